//go:build envtest

package envtest

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/righting-harness/righting/sim/backend"
)

const (
	definitionsPath = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
	widgetCRD       = `{"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
		"metadata": {"name": "widgets.test.example"},
		"spec": {"group": "test.example", "scope": "Namespaced", "names": {"kind": "Widget", "plural": "widgets"},
			"versions": [{"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": {"type": "object"}}}]}}`
)

func start(t *testing.T) *cluster {
	t.Helper()
	p := New()
	t.Cleanup(func() {
		if err := p.Close(); err != nil {
			t.Error(err)
		}
	})
	if _, err := p.NewCluster(t.Context(), backend.Spec{Name: "main"}); err != nil {
		t.Fatal(err)
	}
	return slices.Collect(maps.Keys(p.(*provider).open))[0]
}

func send(t *testing.T, c backend.APIServer, method, path, body string) (int, string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, "http://anywhere"+path, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	response, err := c.Transport().RoundTrip(request)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	text, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(text)
}

func until(t *testing.T, what string, done func() bool) {
	t.Helper()
	err := wait.PollUntilContextTimeout(t.Context(), 10*time.Millisecond, time.Minute, true,
		func(context.Context) (bool, error) { return done(), nil })
	if err != nil {
		t.Fatalf("waiting until %s: %v", what, err)
	}
}

// processesOf returns the id and command line of each process that names a plane's folder.
func processesOf(t *testing.T, dir string) map[int]string {
	t.Helper()
	table, err := exec.Command("ps", "-A", "-ww", "-o", "pid=,args=").Output()
	if err != nil {
		t.Fatal(err)
	}
	found := map[int]string{}
	for line := range strings.Lines(string(table)) {
		if id, args, _ := strings.Cut(strings.TrimSpace(line), " "); strings.Contains(args, dir) {
			pid, _ := strconv.Atoi(id)
			found[pid] = args
		}
	}
	return found
}

func TestKindsAndSubscriptionsFollowADefinition(t *testing.T) {
	t.Setenv("USE_EXISTING_CLUSTER", "true")
	c := start(t)
	resolve := func() (backend.Kind, bool) {
		kinds, err := c.Kinds(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		if event, _ := kinds.Resolve("event"); event.Group != "" || !event.Watchable || !event.Namespaced {
			t.Fatalf("event resolves to %+v", event)
		}
		return kinds.Resolve("Widget")
	}
	var mu sync.Mutex
	present := map[string]bool{}
	expect := func(widget backend.Kind, want int) {
		t.Helper()
		if err := c.Sync(t.Context(), []backend.Kind{widget}); err != nil {
			t.Fatal(err)
		}
		mu.Lock()
		defer mu.Unlock()
		if len(present) != want {
			t.Fatalf("after Sync the subscriber knows %v, want %d widgets", present, want)
		}
	}
	for round := range 2 {
		if _, found := resolve(); found {
			t.Fatal("Widget is served without a definition")
		}
		send(t, c, http.MethodPost, definitionsPath, widgetCRD)
		until(t, "the definition is established", func() bool {
			_, text := send(t, c, http.MethodGet, definitionsPath+"/widgets.test.example", "")
			return strings.Contains(text, "InitialNamesAccepted")
		})
		widget, found := resolve()
		if !found {
			t.Fatal("Widget is not served by an established definition")
		}
		if widget.Schema["type"] != "object" {
			t.Fatalf("Widget has the schema %v, not its definition's", widget.Schema)
		}
		if round == 0 {
			err := c.Subscribe(t.Context(), widget, func(change backend.Change) {
				mu.Lock()
				defer mu.Unlock()
				if present[change.Object.GetName()] = true; change.Deleted {
					delete(present, change.Object.GetName())
				}
			})
			if err != nil {
				t.Fatal(err)
			}
		}
		for i := range 10 {
			send(t, c, http.MethodPost, widget.Path("default", ""),
				fmt.Sprintf(`{"apiVersion": "test.example/v1", "kind": "Widget", "metadata": {"name": "w%d"}}`, i))
			expect(widget, i+1)
		}
		send(t, c, http.MethodDelete, widget.Path("default", "w0"), "")
		expect(widget, 9)
		send(t, c, http.MethodDelete, definitionsPath+"/widgets.test.example", "")
		until(t, "the definition is gone", func() bool {
			code, _ := send(t, c, http.MethodGet, definitionsPath+"/widgets.test.example", "")
			return code == http.StatusNotFound
		})
		expect(widget, 0)
	}

	if notes, err := c.Close(backend.Closing{}); err != nil || notes != nil {
		t.Fatalf("Close = %q, %v", notes, err)
	}
	if left := processesOf(t, c.plane.dir); len(left) != 0 {
		t.Errorf("Close left %v", left)
	}
	if _, err := os.Stat(c.plane.dir); err == nil {
		t.Errorf("Close left %s", c.plane.dir)
	}
}

func TestADeadServerIsReportedWithItsCause(t *testing.T) {
	t.Parallel()
	c := start(t)
	for pid, args := range processesOf(t, c.plane.dir) {
		if strings.Contains(args, apiServer+".real") {
			if err := syscall.Kill(pid, syscall.SIGKILL); err != nil {
				t.Fatal(err)
			}
		}
	}
	err := c.Subscribe(t.Context(), backend.Kind{GroupVersionKind: schema.GroupVersionKind{Version: "v1"}, Plural: "pods"}, func(backend.Change) {})
	logs := filepath.Join(t.TempDir(), "logs")
	syncErr := c.Sync(t.Context(), nil)
	_, closeErr := c.Close(backend.Closing{Logs: backend.Logs{Dir: logs, Redact: strings.Clone}})
	for _, err := range []error{err, syncErr, closeErr} {
		if err == nil || !strings.Contains(err.Error(), `cluster "main": kube-apiserver exited with status 137`) {
			t.Errorf("got %v, want the server's death", err)
		}
	}
	if log, err := os.ReadFile(filepath.Join(logs, "kube-apiserver.log")); len(log) == 0 {
		t.Errorf("no log was saved: %v", err)
	}
}

func TestAKilledHarnessLeavesNothing(t *testing.T) {
	const role = "RIGHTING_TEST_VICTIM"
	if os.Getenv(role) != "" {
		fmt.Println(start(t).plane.dir)
		_, _ = io.Copy(io.Discard, os.Stdin)
		return
	}
	t.Parallel()
	victim := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	victim.Env = append(os.Environ(), role+"=1")
	_, inErr := victim.StdinPipe()
	output, outErr := victim.StdoutPipe()
	if err := victim.Start(); err != nil || inErr != nil || outErr != nil {
		t.Fatal(err, inErr, outErr)
	}
	line, _ := bufio.NewReader(output).ReadString('\n')
	dir := strings.TrimSpace(line)
	if !filepath.IsAbs(dir) || len(processesOf(t, dir)) == 0 {
		t.Errorf("the victim started no cluster: %q", line)
	}
	_ = victim.Process.Kill()
	_ = victim.Wait()
	until(t, "its processes and files are gone", func() bool {
		_, err := os.Stat(dir)
		return err != nil && len(processesOf(t, dir)) == 0
	})
}

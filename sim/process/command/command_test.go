package command

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/righting-harness/righting/sim/process"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/trace"
)

// mirror answers each request with what it was, and each connection with the address that was dialled.
type mirror struct{}

func (mirror) Transport(target string) http.RoundTripper {
	return process.RoundTripper(func(r *http.Request) (*http.Response, error) {
		if r.URL.Path == "/lost" {
			return nil, errors.New("lost")
		}
		reply := httptest.NewRecorder()
		_, err := fmt.Fprintf(reply, "%s %s%s", target, r.URL.RequestURI(), r.Header.Get("Authorization"))
		return reply.Result(), err
	})
}

func (mirror) Dial(_ context.Context, address string) (net.Conn, error) {
	client, server := net.Pipe()
	go func() {
		_, _ = io.WriteString(server, address)
		_ = server.Close()
	}()
	return client, nil
}

func shell(script string, log func(string)) Program {
	return Program{Launcher: Launcher{Place: "righting.yaml:2", Command: []string{"sh", "-c", script}}, Cluster: "main", Reach: mirror{}, Log: log, Secrets: &trace.Secrets{}}
}

// running is a script that has been started.
type running struct {
	lines      chan string
	stop, kill context.CancelFunc
	ended      chan error
}

func start(t *testing.T, script string, adjust ...func(*Program)) running {
	r := running{lines: make(chan string, 100), ended: make(chan error, 1)}
	p := shell(script, func(line string) { r.lines <- line })
	for _, change := range adjust {
		change(&p)
	}
	var kill, stop context.Context
	kill, r.kill = context.WithCancel(t.Context())
	stop, r.stop = context.WithCancel(kill)
	go func() {
		r.ended <- p.Run(stop, kill)
		close(r.ended)
		close(r.lines)
	}()
	t.Cleanup(func() { <-r.ended })
	return r
}

func fetch(client *http.Client, url string) string {
	response, err := client.Get(url)
	if err != nil {
		return "no reply"
	}
	defer func() { _ = response.Body.Close() }()
	body, _ := io.ReadAll(response.Body)
	return fmt.Sprint(response.StatusCode, " ", string(body))
}

func want(t *testing.T, got, start string) {
	t.Helper()
	if !strings.HasPrefix(got, start) {
		t.Errorf("got %q, want %q", got, start)
	}
}

func TestTheKubeconfigIsPrivateAndAloneOpensTheCluster(t *testing.T) {
	t.Setenv("KUBERNETES_SERVICE_HOST", "127.0.0.1")
	r := start(t, `echo "$KUBECONFIG"; echo "{{kubeconfig}}$KUBERNETES_SERVICE_HOST"; echo {{kubeconfig:edge}}; sleep 600`)
	path, same, edge := <-r.lines, <-r.lines, <-r.lines
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 || same != path {
		t.Fatalf("got %v, %v, %q", info, err, same)
	}
	get := func(path, token, urlPath string) string {
		c, err := clientcmd.BuildConfigFromFlags("", path)
		if err != nil {
			t.Fatal(err)
		}
		c.BearerToken = strings.ReplaceAll(token, "own", c.BearerToken)
		client, err := rest.HTTPClientFor(c)
		if err != nil {
			t.Fatal(err)
		}
		return fetch(client, c.Host+urlPath)
	}
	if got := get(path, "own", "/api?a=b"); got != "200 main /api?a=b" {
		t.Errorf("got %q", got)
	}
	want(t, get(edge, "own", "/api"), "200 edge /api")
	want(t, get(path, "", "/api"), "401")
	want(t, get(path, "own2", "/api"), "401")
	want(t, get(path, "own", "/lost"), "no reply")
	r.kill()
	<-r.ended
	if _, err := os.Stat(filepath.Dir(path)); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("its files remain: %v", err)
	}
}

func TestServicesDatastoresAndPortsAreFilledIn(t *testing.T) {
	var secrets trace.Secrets
	r := start(t, `echo "$STORE"; echo {{datastore:db}}; echo {{port}} {{port}} {{port:b}}; sleep 600`, func(p *Program) {
		p.Env, p.Secrets = map[string]string{"STORE": "{{service:store}}"}, &secrets
	})
	service, datastore, ports := <-r.lines, <-r.lines, strings.Fields(<-r.lines)
	want(t, service, "http://127.0.0.1:")
	want(t, fetch(http.DefaultClient, service+"/a/b"), "200 store /a/b")
	slash := strings.LastIndexByte(service, '/')
	want(t, fetch(http.DefaultClient, service[:slash]+"/a/b"), "401")
	conn, err := net.Dial("tcp", datastore)
	if err != nil {
		t.Fatal(err)
	}
	said, _ := io.ReadAll(conn)
	_ = conn.Close()
	r.kill()
	<-r.ended
	if string(said) != "db" || ports[0] != ports[1] || ports[0] == ports[2] || secrets.Redact(service[slash+1:]) != trace.Redacted {
		t.Errorf("got %q, ports %q, service %s", said, ports, secrets.Redact(service))
	}
}

func TestWebhooksAreCalledOverTheIssuedCertificate(t *testing.T) {
	servers := make(chan http.RoundTripper, 1)
	r := start(t, `echo {{certDir}}; echo {{webhookPort}}; sleep 600`, func(p *Program) {
		p.Ready, p.Webhooks = func() {}, func(to http.RoundTripper) { servers <- to }
	})
	dir, port := <-r.lines, <-r.lines
	pair, err := tls.LoadX509KeyPair(dir+"/tls.crt", dir+"/tls.key")
	if err != nil {
		t.Fatal(err)
	}
	listener, err := tls.Listen("tcp", "127.0.0.1:"+port, &tls.Config{Certificates: []tls.Certificate{pair}})
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.Server{Listener: listener, Config: &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, r.URL.Path) })}}
	server.Start()
	defer server.Close()
	want(t, fetch(&http.Client{Transport: <-servers}, "https://hooks.system.svc/mutate"), "200 /mutate")
}

func TestHowAProgramEnds(t *testing.T) {
	r := start(t, `trap 'echo bye; exit 0' TERM; echo up; while :; do sleep 0.05; done 2>/dev/null`)
	<-r.lines
	if r.stop(); <-r.ended != nil || <-r.lines != "bye" {
		t.Error("a stop did not let it finish")
	}
	want(t, fmt.Sprint(<-start(t, "echo out; printf err >&2; exit 3").ended), "exit status 3; its last output was:\n  out\n  err")

	err := <-start(t, "", func(p *Program) { p.Command = []string{"./absent"} }).ended
	if want(t, fmt.Sprint(err), `righting.yaml:2: "./absent" cannot be started`); result.FailureOf(err).Check != result.CheckBadInput {
		t.Error("a missing program is not bad input")
	}
	want(t, fmt.Sprint(Build(t.Context(), "db", "righting.yaml:2", "", []string{"sh", "-c", "echo oops; false"})), "righting.yaml:2: the build of \"db\" failed; mend it or its command: exit status 1; its last output was:\n  oops")
}

// holdFIFO returns a script whose grandchild ignores SIGTERM and holds a FIFO open, and a function that returns once
// that grandchild has started. Reading the FIFO to its end then waits for its death.
func holdFIFO(t *testing.T) (script string, open func() io.Reader) {
	path := filepath.Join(t.TempDir(), "fifo")
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	return `trap '' TERM; (sleep 600 & echo "$KUBECONFIG") >'` + path + `'; sleep 600`, func() io.Reader {
		fifo, err := os.Open(path)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = fifo.Close() })
		return fifo
	}
}

func TestAKillTakesTheWholeGroup(t *testing.T) {
	script, open := holdFIFO(t)
	r := start(t, script)
	fifo := open()
	r.kill()
	_, _ = io.ReadAll(fifo)
	want(t, fmt.Sprint(<-r.ended), "signal: killed")
}

func TestNothingOutlivesAKilledHarness(t *testing.T) {
	const variable = "RIGHTING_TEST_SCRIPT"
	if script := os.Getenv(variable); script != "" {
		t.Fatal(shell(script, func(string) {}).Run(t.Context(), t.Context()))
	}
	script, open := holdFIFO(t)
	harness := exec.Command(os.Args[0], "-test.run="+t.Name())
	harness.Env = append(os.Environ(), variable+"="+script)
	if err := harness.Start(); err != nil {
		t.Fatal(err)
	}
	fifo := bufio.NewReader(open())
	kubeconfig, _ := fifo.ReadString('\n')
	if err := harness.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	_ = harness.Wait()
	_, _ = io.ReadAll(fifo)
	if _, err := os.Stat(strings.TrimSpace(kubeconfig)); kubeconfig == "" || !errors.Is(err, os.ErrNotExist) {
		t.Errorf("%q remains: %v", kubeconfig, err)
	}
}

func TestGoStartsNoTelemetryDaemon(t *testing.T) {
	want(t, <-start(t, "go env GOTELEMETRY").lines, "off")
}

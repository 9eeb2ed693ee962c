package routes

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/righting-harness/righting/steps/vocab"

	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/righting-harness/righting/internal/input/config"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/trace"
)

func TestACommandGetsOnlyWhatItNeeds(t *testing.T) {
	for _, name := range []string{"KUBERNETES_SERVICE_HOST", "GOOGLE_APPLICATION_CREDENTIALS", "AWS_PROFILE", "ALL_PROXY", "XDG_DATA_HOME"} {
		t.Setenv(name, "the-users")
	}
	t.Setenv("SHOP_REGION", "north")
	t.Setenv("SHOP_TOKEN", "passed-through")
	c := shell(`env; echo "alone: $SHOP_TOKEN $DB_PASSWORD $API_KEY in-a-dsn"; go env GOCACHE GOMODCACHE GOFLAGS
		cmp "$HOME/.kube/config" "$KUBECONFIG" && touch "$TMPDIR/a" && echo "at home"; echo "$HOME"; exit 1`)
	c.Build = []string{"sh", "-c", `[ "$AWS_PROFILE" = the-users ]`}
	c.PassEnv = []string{"SHOP_*", "KUBERNETES_*"}
	c.Env = map[string]string{"MODE": "file", "DB_PASSWORD": "in-the-file", "DB": "me:in-a-dsn@tcp(db)/app"}
	outcome := expect(t, newRunner(t, map[string]config.Controller{"c": c}), `Given the environment variable MODE is "{{step}}"
		And the environment variable API_KEY is "in-a-step"
		And the controller "c" is running
		And I wait 1m
		And the environment variable LATE_TOKEN is "in-a-skipped-step"`, result.CheckExit)

	settings, err := exec.Command("go", "env", "GOCACHE", "GOMODCACHE", "GOFLAGS").Output()
	if err != nil {
		t.Fatal(err)
	}
	logs := texts(outcome, trace.Log)
	want := []string{"SHOP_REGION=north", "MODE={{step}}", "at home", "alone:" + strings.Repeat(" "+trace.Redacted, 4)}
	for _, line := range append(want, strings.Split(string(settings), "\n")...) {
		if line != "" && !slices.Contains(logs, line) {
			t.Errorf("the output lacks %q: %q", line, logs)
		}
	}
	if _, err := os.Stat(logs[len(logs)-1]); !os.IsNotExist(err) {
		t.Errorf("its home is still there: %v", err)
	}
	output, err := json.Marshal(outcome)
	for _, leak := range []string{"the-users", "passed-through", "in-the-file", "in-a-"} {
		if err != nil || strings.Contains(string(output), leak) {
			t.Errorf("the outcome holds %q (%v)", leak, err)
		}
	}
}

func TestAControllerInGoDoesNotFindTheUsersCluster(t *testing.T) {
	own := filepath.Join(t.TempDir(), "config")
	const kubeconfig = `{current-context: a, contexts: [{name: a, context: {cluster: a}}], clusters: [{name: a, cluster: {server: "https://real.invalid"}}]}`
	if err := os.WriteFile(own, []byte(kubeconfig), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("KUBECONFIG", own)
	r, found := newRunner(t, nil), make(chan string, 1)
	r.Vocabulary.AddController("stray", vocab.Controller{Setup: func(mgr manager.Manager) error {
		found <- ctrl.GetConfigOrDie().Host
		return setup(mgr)
	}})
	r.Run(t.Context(), job(t, `Given the controller "stray" is running`))
	if during, after := <-found, ctrl.GetConfigOrDie().Host; during != "http://use-mgr.GetConfig.invalid" || after != "https://real.invalid" {
		t.Errorf("it found %s, and after the scenario there is %s", during, after)
	}
}

func TestRedactionLeavesNamesAndCounts(t *testing.T) {
	const goal = `within 1s the number of Pod in namespace "default" is 1000`
	j := job(t, `When I apply:
		"""
		{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {password: postgres, token: orders, key: "1000", user: number, secret: hunter2}}
		"""
		Then `+goal+`
		And Pod "orders-0" exists`)
	j.Scenario.Name = "postgres takes hunter2"
	got := newRunner(t, nil).Run(t.Context(), j).Result
	if got.Name != "postgres takes "+trace.Redacted || got.Failure.Wanted != goal || got.Steps[3].Text != `Pod "orders-0" exists` {
		t.Errorf("got %q, %+v, %+v", got.Name, got.Failure, got.Steps)
	}
}

func TestALongLineOfOutputIsCut(t *testing.T) {
	r := newRunner(t, map[string]config.Controller{"c": shell(`printf 'a %0200000d\nnext\n' 0; exit 1`)})
	outcome := expect(t, r, "Given the controller \"c\" is running\nAnd I wait 1m", result.CheckExit, "a [cut]\n  next")
	if logs := texts(outcome, trace.Log); !slices.Equal(logs, []string{"a [cut]", "next"}) {
		t.Errorf("got %.100q", logs)
	}
}

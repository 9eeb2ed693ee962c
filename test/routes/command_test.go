package routes

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/righting-harness/righting/steps/runner"

	"github.com/righting-harness/righting/internal/input/config"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/trace"
)

func shell(script string) config.Controller {
	return config.Controller{Line: 2, Command: []string{"sh", "-c", script}}
}

func TestAnUnaskedExitFails(t *testing.T) {
	r := newRunner(t, map[string]config.Controller{"done": shell("true"), "broken": shell("echo out of ideas >&2; exit 7")})
	expect(t, r, `Given the controller "done" is running`, result.CheckExit, "exit status 0")
	outcome := expect(t, r, `Given the controller "broken" is running`, result.CheckExit, "exit status 7", "out of ideas")
	if logs := texts(outcome, trace.Log); !slices.Equal(logs, []string{"out of ideas"}) {
		t.Errorf("the trace holds the logs %q", logs)
	}
}

func TestALongOutputDoesNotHideATakenPort(t *testing.T) {
	r := newRunner(t, map[string]config.Controller{"wordy": shell("echo BindException: Address already in use; seq 100; exit 1")})
	expect(t, r, `Given the controller "wordy" is running`, result.CheckExit, "Address already in use", "100")
}

func TestAFaultExcusesNoOtherExit(t *testing.T) {
	r := routes["command"](t)
	once := r.Config.Controllers["echo"]
	once.Command = append([]string{"sh", "-c", `mkdir started || exit 2; exec "$0"`}, once.Command...)
	r.Config.Controllers["once"] = once
	expect(t, r, `Given the controller "once" is running
		When "once" is killed
		And I wait 1m`, result.CheckExit, "exit status 2")
}

func TestAStoppedCommandIsStartedAgain(t *testing.T) {
	outcome := expect(t, routes["command"](t), `Given the controller "echo" is running
		When "echo" is restarted
		And I apply "greeting.yaml"
		And I set data of ConfigMap "greeting" to {say: again}
		Then within 1m ConfigMap "greeting" has data.said "again"`, "")
	if got := texts(outcome, trace.Process); !slices.Equal(got, []string{"started", "asked to stop", "exited", "started"}) {
		t.Errorf("got %q", got)
	}
}

func TestTheCredentialIsRedacted(t *testing.T) {
	r := newRunner(t, map[string]config.Controller{"leaky": shell(`sed -n 's/^ *token: //p' "$KUBECONFIG" | tee token; exit 1`)})
	outcome := expect(t, r, `Given the controller "leaky" is running`, result.CheckExit)
	token, err := os.ReadFile(filepath.Join(r.Config.Dir, "token"))
	shown := outcome.Result.Failure.Message + strings.Join(slices.Concat(texts(outcome, trace.Log), texts(outcome, trace.Process)), "\n")
	if err != nil || len(token) < 20 || strings.Contains(shown, strings.TrimSpace(string(token))) {
		t.Errorf("the token is %q (%v), and the output %q", token, err, shown)
	}
}

func TestBuildRunsOnceAndOnlyIfNeeded(t *testing.T) {
	built := shell("exit 1")
	built.Build = []string{"sh", "-c", "printf x >>builds"}
	broken := shell("true")
	broken.Build = []string{"sh", "-c", "echo syntax error; exit 1"}
	r := newRunner(t, map[string]config.Controller{"built": built, "broken": broken, "absent": {Line: 9, Command: []string{"./absent"}}})
	const start = `Given the controller "built" is running`
	starts := runner.Job{Checked: runner.Checked{Controllers: []string{"built"}}}
	if err := r.Build(t.Context(), []runner.Job{starts, starts}); err != nil {
		t.Fatal(err)
	}
	expect(t, r, start, result.CheckExit)
	if builds, err := os.ReadFile(filepath.Join(r.Config.Dir, "builds")); string(builds) != "x" {
		t.Errorf("got %q, %v", builds, err)
	}
	expect(t, r, `Given the controller "broken" is running`, result.CheckBadInput, "righting.yaml:2", "syntax error")
	expect(t, r, `Given the controller "absent" is running`, result.CheckBadInput, "righting.yaml:9", "build it first")
}

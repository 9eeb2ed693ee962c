//go:build linux

package lockstep_test

import (
	"cmp"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/fstest"
	"time"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/righting-harness/righting/clusters/simulated"
	"github.com/righting-harness/righting/internal/input/config"
	"github.com/righting-harness/righting/internal/input/feature"
	"github.com/righting-harness/righting/sim/backend"
	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/process/lockstep"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/steps/core"
	"github.com/righting-harness/righting/steps/runner"
)

// copier is built once, since a runner keeps what it has built in its Config.
var copier = config.File{Path: "righting.yaml", Controllers: map[string]config.Controller{"copier": {
	Line: 2, Main: ".", Args: []string{"--port={{port}}"}, Env: map[string]string{"DB": "{{datastore:db}}"},
}}}

func runScenario(tb testing.TB, seed uint64, steps string) plan.Outcome {
	tb.Helper()
	return runWith(tb, nil, seed, steps)
}

// runWith runs a scenario as a search does one whose trace it reads.
func runWith(tb testing.TB, history *lockstep.History, seed uint64, steps string) plan.Outcome {
	tb.Helper()
	return runOn(tb, simulated.New(), history, seed, steps)
}

func runOn(tb testing.TB, on backend.Backend, history *lockstep.History, seed uint64, steps string) plan.Outcome {
	tb.Helper()
	scenarios, err := feature.Parse("test.feature", []byte("Feature: f\nScenario: s\nGiven a cluster\n"+steps))
	if err != nil {
		tb.Fatal(err)
	}
	if copier.Dir, err = filepath.Abs("testdata/copier"); err != nil {
		tb.Fatal(err)
	}
	r := &runner.Runner{Vocabulary: core.Vocabulary(), Backend: on, Config: copier, History: history}
	r.T, _ = tb.(*testing.T)
	outcome := r.Run(tb.Context(), runner.Job{Scenario: scenarios[0], Seed: seed, Trace: true, Survey: history != nil})
	if copier = r.Config; copier.Controllers["copier"].Binary.NoVirtualTime != "" || outcome.Leaked {
		tb.Fatal(copier.Controllers["copier"].Binary, outcome.Result.Notes)
	}
	return outcome
}

const (
	running = "And the controller \"copier\" is running\n"
	source  = "When I apply:\n\"\"\"\n{apiVersion: v1, kind: ConfigMap, metadata: {name: source}, data: {a: x, b: x, c: x, d: x, e: x}}\n\"\"\"\n"
	copied  = "Then within 1m ConfigMap \"a\" exists\nAnd within 1m the number of ConfigMap is at least 6\n"

	shipped    = "And \"testdata/shipped.yaml\" is installed\n"
	settings   = "And I apply:\n\"\"\"\n{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {colour: red}}\n\"\"\"\n"
	database   = "And I apply \"testdata/database.yaml\"\nAnd within 1m Pod \"db\" has condition Ready=True\n"
	podsAnswer = "And the pods labelled \"app=db\" answer on port 8000:\n\"\"\"\n- {path: /status, body: {up: true}}\n\"\"\"\n"
)

func withQuirk(quirk string) string {
	return `And the environment variable QUIRK is "` + quirk + "\"\n" + running + source
}

func answers(text string) string {
	return `Then within 1m ConfigMap "answer" has data.value containing ` + ref.Quote(text)
}

// told is all of a run that a user could see.
func told(o plan.Outcome) string {
	var text strings.Builder
	for _, e := range o.Trace.Events {
		fmt.Fprintln(&text, e.At, e.Actor, e.Life, e.Describe(), e.Status, e.Source, string(e.Object))
	}
	return text.String() + strings.Join(o.Result.Notes, "\n")
}

func TestAProgramInVirtualTime(t *testing.T) {
	t.Setenv("OF_THE_USER", "set")
	defer func(usual time.Duration) { lockstep.Patience = usual }(lockstep.Patience)
	const vault = "And a service \"vault\" that answers \"open\"\n"
	for name, c := range map[string]struct {
		steps string
		check result.Check
		// says is a regular expression for the failure's message, and shows one for the trace and the notes.
		says, shows string
		stalls      bool
	}{
		"backs off for hours": {
			steps: running + "And every create of ConfigMap by \"copier\" fails with 503 for 5h\n" + source + `Then within 6h ConfigMap "a" exists`,
			shows: `(?m)^5h.* create ConfigMap/a`,
		},
		"a goal that it misses": {steps: running + source + `Then within 1h ConfigMap "z" exists`, check: result.CheckStep},
		"names the line that met a fault": {
			steps: running + "And the reply to the next create of ConfigMap by \"copier\" is lost\n" + source + copied, shows: `(?s)main\.go:\d+.*connection timed out`,
		},
		"is killed":             {steps: running + "And \"copier\" is killed after its 2nd create of ConfigMap\n" + source + copied, shows: "copier 2 .*create"},
		"stops on a signal":     {steps: running + source + copied + "When \"copier\" is stopped\n" + `Then ConfigMap "stopped" exists`},
		"outlasts an outage":    {steps: running + "When cluster \"main\" goes offline for 1h\n" + source + copied, shows: "connection refused"},
		"loops":                 {steps: running + source + `Then "copier" writes at most 2 times in any 1m`, check: result.CheckInvariant},
		"panics":                {steps: withQuirk("panics") + copied, check: result.CheckPanic, says: `at \S+/quirks.go:\d+: assignment to entry in nil map`},
		"recovers":              {steps: withQuirk("recovers its own panic") + copied},
		"exits":                 {steps: withQuirk("exits") + copied, check: result.CheckExit, says: `(?s)exit status 3.*last words`},
		"spins":                 {steps: withQuirk("spins") + copied, check: result.CheckUnmodelled, says: `spins without waiting at \S+/quirks.go:\d+`, stalls: true},
		"blocks":                {steps: withQuirk("blocks") + copied, check: result.CheckUnmodelled, says: `blocks in a system call at \S+/quirks.go:\d+`, stalls: true},
		"starts a child":        {steps: withQuirk("starts a child") + copied, check: result.CheckUnmodelled, says: `starts the program "/bin/sh"`},
		"speaks HTTP/2":         {steps: vault + withQuirk("speaks HTTP/2") + copied, check: result.CheckUnmodelled, says: "HTTP/2 or gRPC to vault"},
		"calls a service":       {steps: vault + withQuirk("http://vault/a") + answers("open")},
		"calls one over TLS":    {steps: vault + withQuirk("https://vault:8200/a") + answers("open")},
		"calls one that's away": {steps: vault + "And service \"vault\" goes offline\n" + withQuirk("http://vault/a") + answers("connection refused")},
		"calls nobody":          {steps: withQuirk("https://nobody.invalid/") + answers("no such host"), shows: `called nobody.invalid, which no step serves`},
		"reaches a datastore":   {steps: "And a PostgreSQL datastore \"db\"\n" + withQuirk("logs in") + `Then within 1m ConfigMap "answer" has data.value "R"`},
		"a datastore is away": {
			steps: "And a PostgreSQL datastore \"db\"\nAnd datastore \"db\" goes offline\n" + withQuirk("logs in") + answers("connection refused"),
		},
		"looks around":       {steps: withQuirk("looks around") + answers("default copier 2000 true [--port=12000] listen udp :0: network is unreachable")},
		"spins for a moment": {steps: withQuirk("spins until another goroutine has run") + copied},
		"makes a key":        {steps: withQuirk("makes a key") + answers("<nil> false")},
		"starts as its pod": {
			steps: shipped + settings + withQuirk("reads its pod") + answers("[--in=default $(WHERE) $(NONE) 3 --port=12000] default 64 red true red red module <nil> absent") +
				"\nAnd every Pod labelled \"app=copier\" has condition Ready=True",
		},
		"sees a mount change":       {steps: shipped + settings + withQuirk("watches a mount") + "And I set data.colour of ConfigMap \"settings\" to blue\n" + answers("blue red")},
		"lacks a ConfigMap":         {steps: shipped + running + source + copied, check: result.CheckBadInput, says: `cannot start without ConfigMap "settings"`},
		"exits to be started again": {steps: shipped + settings + withQuirk("exits to be started again") + copied, shows: "copier 2 .*create"},
		"keeps exiting":             {steps: shipped + settings + withQuirk("exits with success") + copied, check: result.CheckExit, shows: "copier 4 "},
		"exits with no pod":         {steps: withQuirk("exits with success") + copied, check: result.CheckExit},
		"calls pods by a Service":   {steps: database + podsAnswer + withQuirk("http://db.default.svc:80/status") + answers(`{"up":true}`)},
		"calls a port that nothing serves": {
			steps: database + withQuirk("http://db/jobs/a-b4x7z") + answers("connection refused"),
			shows: `Given the pods labelled "app=db" answer on port 8000:\s+"""\s+- \{method: GET, path: "/jobs/\*"`,
		},
		"calls a path that has no answer": {steps: database + podsAnswer + withQuirk("http://db/other") + answers("404"), shows: "no answer to GET /other"},
		"calls pods that are down": {
			steps: "And pods with image \"db\" crash on start\n" + strings.Replace(database, "Ready=True", "Ready=False", 1) + podsAnswer + withQuirk("http://db/status") + answers("connection refused"),
		},
		"serves a webhook": {
			steps: running + "And I apply \"testdata/webhook.yaml\"\nWhen I apply:\n\"\"\"\n{apiVersion: v1, kind: Secret, metadata: {name: a}}\n\"\"\"",
			check: result.CheckBadInput, says: "the copier objects",
		},
	} {
		t.Run(name, func(t *testing.T) {
			if lockstep.Patience = time.Minute; c.stalls {
				lockstep.Patience = 2 * time.Second
			}
			o := runScenario(t, 1, c.steps)
			got := cmp.Or(o.Result.Failure, &result.Failure{})
			if got.Check != c.check || !regexp.MustCompile(c.says).MatchString(got.Message) || !regexp.MustCompile(c.shows).MatchString(told(o)) {
				t.Errorf("got %q %q, want %q %q, and %q in:\n%.6000s", got.Check, got.Message, c.check, c.says, c.shows, told(o))
			}
		})
	}
	if err := os.Remove("testdata/copier/started"); err == nil {
		t.Error("a child process ran")
	}
}

func TestTheWorldOutsideIsOutOfReach(t *testing.T) {
	var calls atomic.Int32
	outside := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { calls.Add(1) }))
	defer outside.Close()
	if r := runScenario(t, 1, withQuirk(outside.URL)+answers("connection refused")).Result; r.Failure != nil || calls.Load() > 0 {
		t.Errorf("%d calls arrived; %v", calls.Load(), r.Failure)
	}
}

const rough = `And the controller "copier" is running with 2 replicas
And the next 3 creates of ConfigMap by "copier-2" fail with 500
And "copier" is killed after its next create of ConfigMap
` + source + copied + `When "copier-2" is killed
And cluster "main" goes offline for 1m
And I set data.f of ConfigMap "source" to "x"
Then within 5m ConfigMap "f" exists`

var seeds = flag.Uint64("seeds", 10, "how many seeds must replay")

func TestSeedsReplayToTheLastByteAndDiffer(t *testing.T) {
	orders := map[string]bool{}
	for seed := range *seeds {
		first, again := runScenario(t, seed, rough), runScenario(t, seed, rough)
		if diff := gocmp.Diff(told(first), told(again)); diff != "" || first.Result.Failure != nil || first.Result.TraceHash != again.Result.TraceHash {
			t.Fatalf("seed %d: %v\n%.3000s", seed, first.Result.Failure, diff)
		}
		orders[fmt.Sprint(regexp.MustCompile(`create ConfigMap/\w`).FindAllString(told(first), 5))] = true
	}
	if uint64(len(orders)) < *seeds/3 {
		t.Errorf("%d seeds wrote in only %d orders", *seeds, len(orders))
	}
}

func TestNothingOutlivesARun(t *testing.T) {
	runScenario(t, 1, running+source+copied) // builds it
	scratch := t.TempDir()
	t.Setenv("TMPDIR", scratch)
	runScenario(t, 1, rough)
	if left, _ := os.ReadDir(scratch); len(left) > 0 {
		t.Errorf("left: %v", left)
	}
	if pid, _ := syscall.Wait4(-1, nil, syscall.WNOHANG, nil); pid != -1 {
		t.Errorf("a child is left: %d", pid)
	}
}

func TestABuildErrorIsBadInputInGosWords(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, fstest.MapFS{
		"go.mod": {Data: []byte("module broken\n")}, "main.go": {Data: []byte("package main\nfunc main() { missing() }")}, "lib/lib.go": {Data: []byte("package lib")},
	}); err != nil {
		t.Fatal(err)
	}
	for pkg, want := range map[string]string{".": "main.go:2:15: undefined: missing", "./lib": "not one main package", "./absent": "absent"} {
		_, err := lockstep.Main{Dir: dir, Package: pkg}.Build(t.Context(), func(string) {})
		if err == nil || result.FailureOf(err).Check != result.CheckBadInput || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", pkg, err, want)
		}
	}
}

func TestAProgramThatCannotBePatchedRunsOnTheRealClockAndSaysSo(t *testing.T) {
	scenarios, err := feature.Parse("test.feature", []byte("Feature: f\nScenario: s\nGiven a cluster\n"+running+copied))
	if err != nil {
		t.Fatal(err)
	}
	r := &runner.Runner{Vocabulary: core.Vocabulary(), Backend: simulated.New(), T: t, Config: config.File{Controllers: map[string]config.Controller{"copier": {
		Main: ".", Binary: lockstep.Binary{Path: "/bin/sh", NoVirtualTime: "its Go is too new"},
		Args: []string{"-c", "echo in real time; exit 3"},
	}}}}
	got := r.Run(t.Context(), runner.Job{Scenario: scenarios[0]}).Result
	if got.Failure == nil || !strings.HasSuffix(got.Failure.Message, "in real time") || !slices.Contains(got.Notes, `"copier" cannot run in virtual time: its Go is too new`) {
		t.Errorf("got %v, with the notes %q", got.Failure, got.Notes)
	}
}

func BenchmarkARunWithTwoReplicasAndKills(b *testing.B) {
	runScenario(b, 1, rough)
	for b.Loop() {
		runScenario(b, 1, rough)
	}
}

package reports

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/trace"
)

func write(at time.Duration, life int, verb, kind, name, object string) trace.Event {
	return trace.Event{
		At: at, Type: trace.Request, Actor: "db", Life: life, Status: 200, Object: json.RawMessage(object),
		Call: trace.Call{Target: "main", Verb: verb, Kind: kind, Namespace: "default", Name: name},
	}
}

func logged(at time.Duration, life int, line string) trace.Event {
	return trace.Event{At: at, Type: trace.Log, Actor: "db", Life: life, Text: line}
}

func database(status string) string {
	return `{"kind":"Database","metadata":{"name":"orders","uid":"1"},"spec":{"size":"20Gi"},"status":` + status + `}`
}

// crash is a run in which a controller is killed in mid-resize, and then polls for ever.
func crash() (result.Scenario, []trace.Event) {
	const fault = `"db" is killed after its next delete of StatefulSet "orders"`
	const ms = time.Millisecond
	applied := write(0, 0, "create", "Database", "orders", database(`{"phase":"Ready"}`))
	applied.Actor, applied.Role = "scenario", trace.Scenario
	deleted := write(10*ms, 1, "delete", "StatefulSet", "orders", `{"kind":"StatefulSet"}`)
	deleted.Fault = 1
	events := []trace.Event{
		{Type: trace.Step, Text: `When I apply "orders.yaml"`},
		applied,
		write(5*ms, 1, "update", "Database", "orders", database(`{"phase":"Resizing"}`)),
		logged(6*ms, 1, "resizing storage"),
		deleted,
		{At: 10 * ms, Type: trace.FaultStart, Fault: 1, Text: fault},
		{At: 10 * ms, Type: trace.Process, Actor: "db", Life: 1, Text: "killed"},
		{At: 10 * ms, Type: trace.Step, Text: `Then within 5m Database "orders" has status.phase "Ready"`},
		{At: 1010 * ms, Type: trace.Process, Actor: "db", Life: 2, Text: "started"},
		write(1020*ms, 2, "update", "Database", "orders", database(`{"phase":"Waiting"}`)),
	}
	for i := range 50 {
		events = append(events, logged(time.Duration(i+1)*5*time.Second, 2, fmt.Sprintf("no StatefulSet yet attempt=%d", i+1)))
	}
	return result.Scenario{
		File: "features/db.feature", Line: 11, Feature: "Databases", Name: "A resize survives a crash", Tags: []string{"@chaos"},
		Verdict: result.Failed, Backend: "sim", Seed: 41, WallSeconds: 0.05, ClockSeconds: 300, FaultsFired: 1,
		Faults: []result.Fault{{Text: fault, Fired: 1, AtSeconds: 0.01, Where: "db#1 DELETE StatefulSet/orders (resize.go:88)"}},
		Steps: []result.Step{
			{Keyword: "When", Text: `I apply "orders.yaml"`, Line: 13, Verdict: result.Passed},
			{Keyword: "Then", Text: `within 5m Database "orders" has status.phase "Ready"`, Line: 14, Verdict: result.Failed, ClockSeconds: 300},
		},
		Failure: &result.Failure{
			Check: result.CheckStep, Line: 14, Message: `wanted status.phase "Ready", found "Waiting"`,
			Wanted: `Database "orders" has status.phase "Ready"`, Found: `status.phase is "Waiting"`,
			Objects:     []result.Object{{Name: `Database "orders"`, Status: "conditions:\n- type: Ready\n  status: \"False\"\nphase: Waiting\n", UnchangedSeconds: 299}},
			Blockers:    []string{"finalizer db.example/backup"},
			Controllers: []result.ControllerState{{Name: "db", State: "polling", Detail: "every 5s"}},
			Departure:   "the clean run went on to PATCH PersistentVolumeClaim/data-orders-0",
			Cures:       &result.Cures{},
		},
		StandIns: []string{"StatefulSet", "kubelet"}, Command: "righting run out/repro/resize/resize.feature",
	}, events
}

func passing(name string) result.Scenario {
	recovery := 12.5
	return result.Scenario{
		File: "features/db.feature", Line: 3, Feature: "Databases", Name: name, Verdict: result.Passed, Backend: "sim",
		WallSeconds: 0.25, FaultsFired: 1, RecoverySeconds: &recovery,
		Steps: []result.Step{{Keyword: "Given", Text: "a cluster", Line: 4, Verdict: result.Passed}},
	}
}

func stopped(name string, check result.Check, why string) result.Scenario {
	s := passing(name)
	s.Verdict, s.Failure, s.RecoverySeconds = check.Verdict(), result.Errorf(check, "%s", why), nil
	return s
}

func reportOf(scenarios ...result.Scenario) *result.Report {
	r := &result.Report{FormatVersion: result.FormatVersion, Backend: "sim", Seed: 1}
	for _, s := range scenarios {
		r.Add(s)
	}
	return r
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		check(t, err)
		return value
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newFolder(t *testing.T) *Folder {
	t.Helper()
	return must(OpenFolder(filepath.Join(t.TempDir(), "out")))(t)
}

// saved stores a run's trace and reproduction, as the command line does.
func saved(t *testing.T, f *Folder, s result.Scenario, events []trace.Event) result.Scenario {
	t.Helper()
	s.Trace = must(f.SaveTrace(s.Name, trace.File{Events: events}))(t)
	s.Repro = must(f.SaveRepro(s.Name, "r.feature", map[string][]byte{"r.feature": []byte(f.dir), "data/orders.yaml": []byte("kind: Database")}))(t)
	s.Command = "righting run " + ShellWord(filepath.Join(f.dir, s.Repro)) + " --backend sim"
	return s
}

func read(t *testing.T, parts ...string) string {
	t.Helper()
	return string(must(os.ReadFile(filepath.Join(parts...)))(t))
}

func put(t *testing.T, content string, parts ...string) {
	t.Helper()
	name := filepath.Join(parts...)
	check(t, os.MkdirAll(filepath.Dir(name), 0o755))
	check(t, os.WriteFile(name, []byte(content), 0o644))
}

func wantAll(t *testing.T, got string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in:\n%s", want, got[:min(len(got), 8000)])
		}
	}
}

func wantNone(t *testing.T, got string, unwanted ...string) {
	t.Helper()
	for _, bad := range unwanted {
		if strings.Contains(got, bad) {
			t.Errorf("%q is in:\n%s", bad, got[:min(len(got), 8000)])
		}
	}
}

func wantError(t *testing.T, err error, wanted ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error; wanted one with %q", wanted)
	}
	wantAll(t, err.Error(), wanted...)
}

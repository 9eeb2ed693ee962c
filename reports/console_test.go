package reports

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/righting-harness/righting/reports/internal/story"
	"github.com/righting-harness/righting/reports/internal/text"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/trace"
)

func printed(print func(*Console)) string {
	var b strings.Builder
	print(NewConsole(&b))
	return b.String()
}

func TestAFailureExplainsItself(t *testing.T) {
	got := printed(func(c *Console) { c.Scenario(crash()) })
	if want := read(t, "testdata", "failure.txt"); got != want {
		t.Errorf("got:\n%s\nwanted:\n%s", got, want)
	}
}

func TestAPassOrASkipIsOneLine(t *testing.T) {
	got := printed(func(c *Console) {
		c.Scenario(passing("It starts"), nil)
		c.Scenario(stopped("It waits", result.CheckUnsupported, "needs\nvirtual time"), nil)
	})
	want := "PASS features/db.feature:3  It starts  (1 fault, recovered in 12.5s, took 0.25s)\n" +
		`SKIP features/db.feature:3  It waits  (needs\nvirtual time)` + "\n"
	if got != want {
		t.Errorf("got:\n%s\nwanted:\n%s", got, want)
	}
}

func TestALongRunFitsOneScreenAndKeepsTheFaultAndTheEnd(t *testing.T) {
	s, story := crash()
	var events []trace.Event
	busy := func(at time.Duration, life int, prefix string) {
		for i := range 300 {
			events = append(events, write(at, life, "create", "Pod", fmt.Sprint(prefix, i), `{}`), logged(at, life, strings.Repeat("long ", 40+i)))
		}
	}
	busy(0, 1, "early-")
	events = append(events, story...)
	busy(time.Hour, 2, "late-")
	got := printed(func(c *Console) { c.Scenario(s, events) })
	lines := strings.Split(strings.TrimSpace(got), "\n")
	if len(lines) > screenLines {
		t.Errorf("%d lines:\n%s", len(lines), got)
	}
	for _, line := range lines {
		if text.Width(line) > plain.width {
			t.Errorf("too wide: %s", line)
		}
	}
	wantAll(t, got, "DELETE StatefulSet/orders (faulted)", `FAULT     "db" is killed`, "db#2      started", "db#2      CREATE Pod/late-299", "last write at 1h: CREATE Pod/late-299", "⋮")
	wantNone(t, got, "early-1 ", "late-1 ")
}

func TestControllersThatInterleaveStillFold(t *testing.T) {
	var events []trace.Event
	for i := range 60 {
		e := write(time.Duration(i)*time.Second, 1, "update", "Database", "orders", database(fmt.Sprintf(`{"seen":%d}`, i)))
		if i%7 == 3 {
			e = logged(e.At, 1, fmt.Sprintf("request id=%x0 failed", i*987654321))
		}
		events = append(events, e)
	}
	var times []int
	for _, row := range story.Fold(story.Tell(events)) {
		times = append(times, row.Times)
	}
	if got := fmt.Sprint(times); got != "[1 50 9]" {
		t.Errorf("the rows stand for %s events", got)
	}
}

func TestWhatAWriteChanged(t *testing.T) {
	ready := func(status string) string {
		return `{"type":"Ready","status":"` + status + `","lastTransitionTime":"` + status + `"}`
	}
	for _, c := range []struct{ verb, before, after, want string }{
		{"update", `{"status":{"state":"Schedulable"}}`, `{"status":{"state":"ApplyFailed"}}`, "status.state Schedulable -> ApplyFailed"},
		{"update", `{"metadata":{"resourceVersion":"1"}}`, `{"metadata":{"resourceVersion":"2"}}`, "no change"},
		{"update", `{}`, `{"status":{"conditions":[{"type":"Ready","status":"True"}]}}`, "Ready=True"},
		{"update", `{"status":{"conditions":[` + ready("True") + `]}}`, `{"status":{"conditions":[` + ready("False") + `]}}`, "Ready True -> False, Ready.lastTransitionTime True -> False"},
		{"patch", `{"metadata":{"finalizers":["a"]}}`, `{"metadata":{}}`, "finalizers removed"},
		{"patch", `{"spec":{"n":9007199254740992}}`, `{"spec":{"n":9007199254740993}}`, "spec.n 9007199254740992 -> 9007199254740993"},
		{"patch", `{"l":[{"name":"a"},{"name":"b"}]}`, `{"l":[{"name":"b"},{"name":"a"}]}`, "l [{…}, {…}] -> [{…}, {…}]"},
		{"patch", `{}`, `{"a":1,"b":2,"c":3,"status":{"phase":"Up"}}`, "status.phase=Up, a=1, b=2, 1 more"},
		{"patch", `{"metadata":{"uid":"1"}}`, `{"metadata":{"uid":"2"}}`, "created"},
		{"delete", `{}`, `{"metadata":{"finalizers":["a","b"]}}`, "held by [a, b]"},
		{"update", `{}`, `{"kind":"Scale","spec":{"replicas":2}}`, ""},
		{"update", `{}`, `[`, ""},
	} {
		versions := story.Versions{}
		versions.Change(write(0, 1, "create", "Plan", "p", c.before))
		if got := versions.Change(write(0, 1, c.verb, "Plan", "p", c.after)); got != c.want {
			t.Errorf("%s to %s: got %q, wanted %q", c.before, c.after, got, c.want)
		}
	}
}

func TestAWriteWhoseReplyWasLostSaysThatItWasApplied(t *testing.T) {
	e := write(0, 1, "create", "Pod", "a", `{}`)
	e.Status, e.Fault, e.Text = 0, 1, "connection reset"
	if got := story.Tell([]trace.Event{e})[0].Result; got != "applied (created), but connection reset" {
		t.Errorf("got %q", got)
	}
}

func TestColourIsForTerminalsThatWantIt(t *testing.T) {
	for _, c := range []struct{ term, noColour, want string }{
		{"xterm", "", "\x1b[32mPASS\x1b[0m"}, {"xterm", "1", "PASS features"}, {"dumb", "", "PASS features"},
	} {
		t.Setenv("TERM", c.term)
		t.Setenv("NO_COLOR", c.noColour)
		got := printed(func(console *Console) {
			console.useTerminal(func() int { return 100 })
			console.Scenario(passing("a"), nil)
		})
		if !strings.HasPrefix(got, c.want) {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestProgressOnATerminalFitsItsLineAndIsErased(t *testing.T) {
	t.Setenv("TERM", "xterm")
	t.Setenv("NO_COLOR", "1")
	got := printed(func(c *Console) {
		c.useTerminal(func() int { return 10 })
		c.Progress("1 run")
		c.Progress("日本語のシナリオ")
		c.Scenario(passing("a"), nil)
	})
	wantAll(t, got, "1 run\r\x1b[K日本語の…\r\x1b[KPASS")
}

func TestProgressInALogIsRare(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		got := printed(func(c *Console) {
			for second := range 25 {
				c.Progress(fmt.Sprint("at ", second))
				time.Sleep(time.Second)
			}
		})
		if got != "at 10\nat 20\n" {
			t.Errorf("got %q", got)
		}
	})
}

func TestTheSummaryOfASearch(t *testing.T) {
	run, events := crash()
	finding := result.Finding{
		Cause: "stuck after a kill", Count: 12, Faults: 1, Repro: "repro/kill/kill.feature", Run: run,
		Confirmed: map[string]result.Verdict{"envtest": result.Failed, "kind": result.Passed},
	}
	r := reportOf(passing("a"))
	r.Chaos = &result.Chaos{
		Runs: 1500, WallSeconds: 30, Dropped: 7, BrokenRuns: 2, Findings: []result.Finding{finding},
		Recovery: []result.Bucket{{UpToSeconds: 1, Runs: 4}, {UpToSeconds: 10, Runs: 5}, {UpToSeconds: 600, Runs: 1}, {UpToSeconds: 900}},
	}
	wantAll(t, printed(func(c *Console) { c.Finding(finding, events) }),
		"FINDING features/db.feature:11", "in 12 runs; it was not seen again", "; confirmed on envtest; not confirmed on kind (passed)")
	wantAll(t, printed(func(c *Console) { c.Summary(r, "out") }),
		"Failed: 1 finding in 1,500 chaos runs", "3,000 runs a minute", "dropped 7 places", "2 chaos runs could not be judged",
		"at most 10s, and all at most 10m", "out/repro/kill/kill.feature", "Report: out/index.html")
}

func TestDurations(t *testing.T) {
	for seconds, want := range map[float64]string{0: "0.00s", 15.24: "15.2s", 59.99: "1m", 70: "1m10s", 600: "10m", 3600: "1h", 4200: "1h10m"} {
		if got := text.Seconds(seconds); got != want {
			t.Errorf("%v: got %s, wanted %s", seconds, got, want)
		}
	}
}

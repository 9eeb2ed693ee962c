//go:build linux

package lockstep_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/righting-harness/righting/sim/process/lockstep"
)

// newHistory makes a checkpoint wherever it can.
func newHistory(t *testing.T) *lockstep.History {
	usual, history := lockstep.CheckpointAfter, &lockstep.History{}
	lockstep.CheckpointAfter = 0
	t.Cleanup(func() {
		history.Close()
		lockstep.CheckpointAfter = usual
	})
	return history
}

// countStarts returns a step that has the program mark each of its starts, and the function that counts those.
func countStarts(t *testing.T) (step string, count func() int) {
	path := filepath.Join(t.TempDir(), "starts")
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	return fmt.Sprintf("And the environment variable STARTS is %q\n", path), func() int {
		marks, _ := os.ReadFile(path) // it was just made
		return len(marks)
	}
}

// endings each part from the others at some turn after the first.
func endings(last string) (all []string) {
	for _, wait := range []time.Duration{3, 1, 2, 2, 4} {
		all = append(all, fmt.Sprintf("When I wait %v\nAnd I set data.f of ConfigMap \"source\" to \"x\"\n%s", wait*time.Second, last))
	}
	return all
}

func TestARunFromAHistoryIsTheRunWithoutOne(t *testing.T) {
	const f = `Then within 5m ConfigMap "f" exists`
	for name, c := range map[string]struct {
		start, last string
		// starts counts the processes that run main, in all five runs. The first records, and the second makes checkpoints.
		starts int
		fails  bool
	}{
		"plain":               {running + source, f, 2, false},
		"killed":              {running + source, "And \"copier\" is killed\nAnd I set data.g of ConfigMap \"source\" to \"x\"\n" + `Then within 5m ConfigMap "g" exists`, 1 + 4, false},
		"stopped":             {running + source, "And \"copier\" is stopped\n" + `Then ConfigMap "stopped" exists`, 2, false},
		"misses its goal":     {running + source, `Then within 1m ConfigMap "z" exists`, 2, true},
		"a fault has a line":  {running + source, "And the reply to the next create of ConfigMap by \"copier\" is lost\n" + f, 2, false},
		"has written a file":  {withQuirk("keeps a file"), `Then within 1m ConfigMap "kept-8" exists`, 2, false},
		"has made a link":     {withQuirk("keeps a link"), `Then within 1m ConfigMap "kept-8" exists`, 2, false},
		"has a file open":     {withQuirk("holds a file open"), `Then within 1m ConfigMap "kept-2" exists`, 2, false},
		"watches for changes": {shipped + settings + withQuirk("watches a mount"), "And I set data.colour of ConfigMap \"settings\" to blue\n" + answers("blue red"), 2, false},
		"has been called": {
			running + "And I apply \"testdata/webhook.yaml\"\n" + source, "And I apply:\n\"\"\"\n{apiVersion: v1, kind: Secret, metadata: {name: a}}\n\"\"\"", 2, true,
		},
	} {
		t.Run(name, func(t *testing.T) {
			history, starts := newHistory(t), 0
			marks, count := countStarts(t)
			for i, ending := range endings(c.last) {
				want := runScenario(t, 1, marks+c.start+ending)
				starts -= count()
				got := runWith(t, history, 1, marks+c.start+ending)
				if starts += count(); (want.Result.Failure != nil) != c.fails {
					t.Fatalf("run %d: %v", i, want.Result.Failure)
				}
				if diff := gocmp.Diff(told(want), told(got)); diff != "" || want.Result.TraceHash != got.Result.TraceHash {
					t.Fatalf("run %d differs:\n%.3000s", i, diff)
				}
			}
			if starts != c.starts {
				t.Errorf("it started %d times, want %d", starts, c.starts)
			}
		})
	}
}

func TestAProgramThatDoesNotRepeatItselfIsRunAfresh(t *testing.T) {
	history := newHistory(t)
	marks, count := countStarts(t)
	for i, ending := range endings(`Then within 1m ConfigMap "f" exists`)[:3] {
		o := runWith(t, history, 1, marks+withQuirk("tells its starts")+ending)
		if answer := `"` + strings.Repeat("+", count()) + `"`; o.Result.Failure != nil || !strings.Contains(told(o), answer) {
			t.Errorf("run %d: %v; want %s in:\n%.3000s", i, o.Result.Failure, answer, told(o))
		}
	}
}

func TestNothingOutlivesAHistory(t *testing.T) {
	runScenario(t, 1, running+source+copied) // builds it
	scratch, history := t.TempDir(), newHistory(t)
	t.Setenv("TMPDIR", scratch)
	for _, ending := range endings("") {
		runWith(t, history, 1, running+source+ending)
	}
	history.Close()
	if left, _ := os.ReadDir(scratch); len(left) > 0 {
		t.Errorf("left: %v", left)
	}
	if pid, _ := syscall.Wait4(-1, nil, syscall.WNOHANG, nil); pid != -1 {
		t.Errorf("a child is left: %d", pid)
	}
}

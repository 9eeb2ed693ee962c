package checks

import (
	"fmt"
	"testing"
	"time"
)

func TestALoopIsTooManyRepeatsOfOneThingInAWindow(t *testing.T) {
	loops := func(every time.Duration, busyChildren int) bool {
		w := NewWindow()
		for i := range 1000 {
			at := time.Duration(i) * every
			if i < busyChildren {
				w.add(at, fmt.Sprint("child ", i))
			}
			if w.Loops(at, "parent", WritesPerWindow) > 0 {
				return true
			}
		}
		return false
	}
	if !loops(99*time.Millisecond, 0) || !loops(time.Millisecond, 10) {
		t.Error("a loop was missed")
	}
	if loops(100*time.Millisecond, 0) || loops(time.Millisecond, 1000) {
		t.Error("a steady writer, or the parent of many children, was called a loop")
	}
}

func TestWhatVariesAmongCleanRunsIsNotCompared(t *testing.T) {
	state := func(token, size string, pods ...string) State {
		s := State{{Kind: "Database", Name: "a"}: {Fields: map[string]string{"token": token, "size": size}}}
		for _, name := range pods {
			s[Identity{Kind: "Pod", Name: name}] = Object{Fields: map[string]string{}, Created: true}
		}
		return s
	}
	steady, unsteady := Learn([]State{state("x", "1", "p"), state("y", "1", "q")}), Learn([]State{state("x", "1", "p"), state("x", "1", "q", "r")})
	for _, c := range []struct {
		baseline *Baseline
		state    State
		want     string
	}{
		{steady, state("z", "1", "s"), ""},
		{steady, state("z", "2", "s"), "has size 2, where a clean run has 1"},
		{steady, state("z", "1", "s", "t"), "has 2 objects with made-up names, where a clean run has 1"},
		{steady, state("z", "1"), "has 0 objects with made-up names, where a clean run has 1"},
		{unsteady, state("x", "1", "s", "t", "u"), ""},
		{unsteady, State{}, "is missing"},
	} {
		got := ""
		for _, d := range c.baseline.Differences(c.state, func(Identity, string) bool { return false }) {
			got += d.Text
		}
		if got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

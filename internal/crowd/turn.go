package crowd

import (
	"slices"
	"time"
)

// A run is starved if, within one window, it waits for a processor for most of the time and gets hardly any. Its own
// threads cannot do that to it, and the limit is far beyond what a machine that is merely busy does.
const (
	window      = 3 * time.Second
	longestWait = window * 5 / 6
	leastWork   = window / 6
)

// Conditions are those that a run has met.
type Conditions struct {
	// Company says that another run was under way at some time, and Starved that this one was kept from the processors.
	Company, Starved bool
}

// Turn is one run's stay within a Gate, whose lock guards it.
type Turn struct {
	Conditions
	gate     *Gate
	alone    bool
	admitted chan struct{}
	pid      int
	// recent covers the last window.
	recent []share
}

// share is what a run got of a span of time.
type share struct{ span, ran, waited time.Duration }

// Follow names the child process that makes the run. All that it starts counts with it.
func (t *Turn) Follow(pid int) {
	t.gate.mu.Lock()
	defer t.gate.mu.Unlock()
	t.pid = pid
}

func (t *Turn) note(span, ran, waited time.Duration) {
	t.recent = append(t.recent, share{span, ran, min(waited, span)}) // several threads can wait at once
	var sum share
	for i, s := range slices.Backward(t.recent) {
		if sum = (share{sum.span + s.span, sum.ran + s.ran, sum.waited + s.waited}); sum.span >= window {
			t.recent = t.recent[i:]
			break
		}
	}
	t.Starved = t.Starved || sum.waited >= longestWait && sum.ran < leastWork
}

// Leave ends a turn, and says how it went.
func (t *Turn) Leave() Conditions {
	g := t.gate
	g.mu.Lock()
	defer g.mu.Unlock()
	// After a pause of the machine, a run can end before the next measurement.
	if span := time.Since(g.measuredAt); span > tick {
		t.note(span, 0, span-tick)
	}
	isIt := func(other *Turn) bool { return other == t }
	g.running, g.waiting = slices.DeleteFunc(g.running, isIt), slices.DeleteFunc(g.waiting, isIt)
	g.admit()
	return t.Conditions
}

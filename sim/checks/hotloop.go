// Package checks holds the judgements that need no goal from the user: hot loops and end states.
//
// It is internal to Righting: its exports are no promise.
package checks

import (
	"sync"
	"time"
)

// LoopWindow is the time within which repeats count as a loop.
const LoopWindow = 10 * time.Second

// The repeats that one object is allowed in a LoopWindow. Exponential back-off from 5 ms makes 11.
const (
	WritesPerWindow     = 100
	ReconcilesPerWindow = 1000
)

// perBusyObject raises the allowance for each other object that is busy in the window, because a parent is
// rightly rewritten whenever one of its many children changes.
const perBusyObject = 10

// Window counts recent occurrences by key. It is safe for concurrent use.
type Window struct {
	mu     sync.Mutex
	recent []occurrence
	counts map[string]int
}

type occurrence struct {
	at  time.Duration
	key string
}

// NewWindow returns a Window that forgets what is older than LoopWindow.
func NewWindow() *Window { return &Window{counts: map[string]int{}} }

// add notes an occurrence, and returns the count of its key and the number of other keys.
func (w *Window) add(at time.Duration, key string) (count, others int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for len(w.recent) > 0 && w.recent[0].at <= at-LoopWindow {
		old := w.recent[0].key
		if w.counts[old]--; w.counts[old] == 0 {
			delete(w.counts, old)
		}
		w.recent = w.recent[1:]
	}
	w.recent = append(w.recent, occurrence{at, key})
	w.counts[key]++
	return w.counts[key], len(w.counts) - 1
}

// Loops notes an occurrence, and reports its count if that is past the allowance, else 0.
func (w *Window) Loops(at time.Duration, key string, allowance int) int {
	if count, others := w.add(at, key); count > allowance+perBusyObject*others {
		return count
	}
	return 0
}

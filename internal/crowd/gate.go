// Package crowd decides how many runs on a real clock go at once. They mostly wait, so there is room for far more of
// them than there are processors, but only while each gets a processor when it wants one.
//
// It is internal to Righting: its exports are no promise.
package crowd

import (
	"context"
	"runtime"
	"sync"
	"time"
)

const (
	// tick is how often the runs are measured.
	tick = 200 * time.Millisecond
	// busiest is the share of the processors that the runs may want, if another is to start.
	busiest = 0.75
)

// Gate lets runs start in the order in which they come. It is safe for concurrent use.
type Gate struct {
	meter      meter
	processors int

	mu          sync.Mutex
	least, most int
	running     []*Turn
	waiting     []*Turn
	measuring   bool
	measuredAt  time.Time
	// load is how many processors the runs have lately wanted, and largest the most memory that one has held.
	load    float64
	largest uint64
	// spare is how many more may start before the next measurement.
	spare int
}

// NewGate returns a gate that always has room for least runs, and for up to most while it can tell that the machine has.
func NewGate(least, most int) *Gate {
	return &Gate{meter: &procMeter{}, processors: runtime.GOMAXPROCS(0), least: least, most: max(least, most)}
}

// Most is how many runs can ever go at once.
func (g *Gate) Most() int {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.most
}

// Width is how many runs can be under way now.
func (g *Gate) Width() int {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.width()
}

func (g *Gate) width() int { return min(max(g.least, len(g.running)+g.spare), g.most) }

// Serialize has each later run go alone. It reports whether that is a change.
func (g *Gate) Serialize() (changed bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	changed, g.least, g.most = g.most > 1, 1, 1
	return changed
}

// Enter waits until a run may start. One that is to go alone waits for the others to end, and keeps the later ones out.
func (g *Gate) Enter(ctx context.Context, alone bool) (*Turn, error) {
	t := &Turn{gate: g, alone: alone, admitted: make(chan struct{})}
	g.mu.Lock()
	g.waiting = append(g.waiting, t)
	g.admit()
	g.mu.Unlock()
	select {
	case <-t.admitted:
		return t, nil
	case <-ctx.Done():
		t.Leave()
		return nil, context.Cause(ctx)
	}
}

func (g *Gate) admit() {
	for len(g.waiting) > 0 && len(g.running) < g.width() {
		t := g.waiting[0]
		if len(g.running) > 0 && (t.alone || g.running[0].alone) {
			return
		}
		g.waiting, g.running, g.spare = g.waiting[1:], append(g.running, t), max(g.spare-1, 0)
		for _, other := range g.running {
			other.Company = other.Company || len(g.running) > 1
		}
		close(t.admitted)
		if !g.measuring {
			g.measuring, g.measuredAt = true, time.Now()
			go g.measure()
		}
	}
}

// measure follows the runs until there are none.
func (g *Gate) measure() {
	for more := true; more; {
		time.Sleep(tick)
		more = g.take(g.meter.read())
	}
}

// take works out how much room there is from what was used since it was last called. It reports whether any run is left.
func (g *Gate) take(r reading) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	span := time.Since(g.measuredAt)
	g.measuredAt = g.measuredAt.Add(span)
	var wanted time.Duration
	var held uint64
	for _, t := range g.running {
		u := r.uses[t.pid]
		wanted, g.largest = wanted+u.ran+u.waited, max(g.largest, u.memory)
		// What keeps this goroutine from waking, such as a machine that is paused, holds the runs up too.
		t.note(span, u.ran, max(u.waited, span-tick))
	}
	for _, u := range r.uses {
		held += u.memory
	}
	// A run that pauses as it starts is not yet done with the processors.
	const fading = 0.7
	g.load, g.spare = max(wanted.Seconds()/span.Seconds(), fading*g.load), 0
	if idle := busiest*float64(g.processors) - g.load; idle > 0 && g.largest > 0 && len(g.running) > 0 {
		fit := int(min(r.freeMemory+held, r.memoryLimit) / 2 / g.largest)
		g.spare = max(min(max(int(idle), 1), fit-len(g.running)), 0)
	}
	g.admit()
	g.measuring = len(g.running) > 0
	return g.measuring
}

package search

import (
	"cmp"
	"time"

	"github.com/righting-harness/righting/sim/plan"
)

// clock holds the timings that differ between virtual and real time.
type clock struct {
	virtual bool
	grace   time.Duration
}

// newClock takes the default for a grace of 0: back-off reaches 1000 s, which no real run can wait for.
func newClock(virtual bool, grace time.Duration) clock {
	if virtual {
		return clock{true, cmp.Or(grace, 20*time.Minute)}
	}
	return clock{false, cmp.Or(grace, 30*time.Second)}
}

// fit shortens a fault for a real clock, on which the long ones last as long as the grace.
func (c clock) fit(d time.Duration) time.Duration {
	switch {
	case c.virtual:
		return d
	case d <= plan.Brief:
		return min(d, 5*time.Second, c.grace)
	}
	return c.grace
}

// stay is how long a system must stay recovered.
func (c clock) stay() time.Duration {
	if c.virtual {
		return 5 * time.Minute
	}
	return 5 * time.Second
}

package search

import (
	"slices"
	"time"

	"github.com/righting-harness/righting/sim/oracle"
	"github.com/righting-harness/righting/sim/plan"
)

// ForRealClock shortens the waits of a reproduction that was found in virtual time, as a search would to confirm it.
func ForRealClock(steps []plan.Step) []plan.Step {
	if !slices.ContainsFunc(steps, func(s plan.Step) bool { return len(plan.Find[oracle.Grace](s.Action)) > 0 }) {
		return steps
	}
	c := newClock(false, 0)
	steps = slices.Clone(steps)
	for i, step := range steps {
		limit := c.grace
		switch step.Action.(type) {
		case oracle.Grace:
		case oracle.Recovers:
			limit = c.stay()
		default:
			if step.Role != plan.Fault {
				continue
			}
		}
		steps[i].Action, steps[i].Text = plan.Replace(step.Action, func(d time.Duration) time.Duration { return min(d, limit) }), ""
	}
	return steps
}

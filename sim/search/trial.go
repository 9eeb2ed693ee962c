package search

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/righting-harness/righting/sim/fault"
	"github.com/righting-harness/righting/sim/oracle"
	"github.com/righting-harness/righting/sim/plan"
)

// Purpose says what a job is for.
type Purpose int

// The purposes.
const (
	// Trial needs only a verdict.
	Trial Purpose = iota
	// Clean is a run without faults, whose trace and inventory are read.
	Clean
	// Shown is for the user to see.
	Shown
)

// Start is a scenario to search from. J is whatever its runs are made of.
type Start[J any] struct {
	Name        string
	Plan        plan.Plan
	VirtualTime bool
	// Job makes a plan runnable, under a name.
	Job func(p plan.Plan, name string, purpose Purpose) J
}

// base is a scenario that passed without faults, and the faults that can be added to it.
type base struct {
	// start is an index into the search's.
	start int
	name  string
	plan.Plan
	clock clock
	// sweep holds one fault for each place and label, the plainer first. extra holds those that only random runs use.
	sweep, extra []*plan.Placed
	dropped      int
}

// survey asks each kind of fault for its places in the clean runs.
func (b *base) survey(clean []plan.Outcome) {
	ran, _ := trial{base: b}.plan(b.clock)
	s := plan.NewSurvey(b.Steps, ran.Steps, clean)
	for _, kind := range fault.Kinds {
		if kind.Places != nil {
			kind.Places(s)
		}
	}
	for _, p := range s.Placed {
		if p.RandomOnly {
			b.extra = append(b.extra, &p)
		} else {
			b.sweep = append(b.sweep, &p)
		}
	}
	slices.SortStableFunc(b.sweep, func(x, y *plan.Placed) int { return cmp.Or(cmp.Compare(y.Family, x.Family), lasts(x)-lasts(y)) })
	b.dropped = s.Dropped
}

// lasts is 1 for a fault that takes time, and else 0.
func lasts(p *plan.Placed) int {
	if slices.ContainsFunc(plan.Find[time.Duration](p.Action), func(d time.Duration) bool { return d > 0 }) {
		return 1
	}
	return 0
}

// trial is one run: a scenario, the faults added to it, and a schedule.
type trial struct {
	base   *base
	faults []*plan.Placed
	seed   uint64
}

// plan makes a trial a plain scenario that carries its own deadlines and checks, and says at which step each fault is.
func (t trial) plan(c clock) (p plan.Plan, faultSteps []int) {
	own, faultSteps := t.base.Steps, make([]int, len(t.faults))
	steps, after := oracle.Demands(c.grace, c.stay())
	firstWhen := plan.FirstWhen(own)
	for i := range len(own) + 1 {
		for n, f := range t.faults {
			if f.Before != i {
				continue
			}
			step := plan.Step{Action: plan.Replace(f.Action, c.fit), Role: plan.Fault, Keyword: plan.Given}
			// The first When waits for the set-up's reconciles, so that the fault cannot hit those.
			if f.Immediate || i == firstWhen {
				step.Keyword = plan.When
			}
			faultSteps[n], steps = len(steps), append(steps, step)
		}
		steps = append(steps, own[i:min(i+1, len(own))]...)
	}
	return plan.Plan{Steps: append(steps, after...), Seed: t.seed}, faultSteps
}

// fired lists the trial's faults that did their harm.
func (t trial) fired(outcome plan.Outcome) (fired []*plan.Placed) {
	_, faultSteps := t.plan(t.base.clock)
	for n, f := range t.faults {
		if slices.Contains(outcome.Fired, faultSteps[n]) {
			fired = append(fired, f)
		}
	}
	return fired
}

func (t trial) without(i int) trial {
	t.faults = slices.Delete(slices.Clone(t.faults), i, i+1)
	return t
}

func (t trial) with(i int, f *plan.Placed) trial {
	t.faults = slices.Clone(t.faults)
	t.faults[i] = f
	return t
}

// family is the most particular among its faults'.
func (t trial) family() (family plan.Family) {
	for _, f := range t.faults {
		family = max(family, f.Family)
	}
	return family
}

func (t trial) title() string {
	if len(t.faults) == 0 {
		return fmt.Sprintf("%s, with seed %d", t.base.name, t.seed)
	}
	var labels []string
	for _, f := range t.faults {
		labels = append(labels, f.Label)
	}
	return fmt.Sprintf("%s (%s)", t.base.name, strings.Join(labels, ", "))
}

func (t trial) reproName() string {
	if len(t.faults) == 0 {
		return "no fault"
	}
	return t.faults[0].Label + " " + t.faults[0].Place
}

package search

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/righting-harness/righting/sim/change"
	"github.com/righting-harness/righting/sim/oracle"
	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/result"
)

// Purpose says what a job is for.
type Purpose int

// The purposes.
const (
	// Trial needs only a verdict.
	Trial Purpose = iota
	// Clean is a run without faults, whose trace and inventory are read.
	Clean
	// Probe is like Clean, for a scenario that the search has made.
	Probe
	// Shown is for the user to see.
	Shown
)

// Start is a scenario to search from. J is whatever its runs are made of.
type Start[J any] struct {
	Name        string
	Plan        plan.Plan
	VirtualTime bool
	// Setting is the same for two scenarios in which the same steps do the same.
	Setting string
	// Job makes a plan runnable, under a name.
	Job func(p plan.Plan, name string, purpose Purpose) J
}

// trial is one run: a scenario, the faults added to it, and a schedule.
type trial struct {
	base   *base
	faults []*plan.Placed
	seed   uint64
	// upTo, unless it is 0, is the step before which the scenario ends. skipped are earlier ones that it leaves out.
	upTo    int
	skipped []int
	// probe marks the first run of a scenario that the search has made, and alone any that is compared with no other.
	probe, alone bool
	// goalless leaves it to the comparison with clean runs to judge its end.
	goalless bool
	// only, if set, is the one check that it is to make of its end.
	only result.Check
	// mayGiveUp and butForDetails let a reproduction pass once its own bug is fixed.
	mayGiveUp, butForDetails bool
}

func (t trial) end() int { return cmp.Or(t.upTo, len(t.base.Steps)) }

// beginsLife reports whether it is a life's first run, which every shard makes.
func (t trial) beginsLife() bool { return t.probe && t.base.origin.life != nil }

func (t trial) demand(c clock) oracle.Demand {
	d := oracle.Demand{Grace: c.grace, Stay: c.stay(), Goalless: t.base.goalless && t.end() == len(t.base.Steps), MayGiveUp: t.mayGiveUp}
	if t.end() < len(t.base.Steps) {
		d.Goalless = !endsInGoal(t.base.Steps[:t.end()])
	}
	d.Goalless = d.Goalless || t.goalless
	compared := !t.alone && !t.probe
	d.EndState, d.Leftovers, d.ButForDetails = compared, compared, t.butForDetails
	d.History = len(t.faults) > 0 && !slices.ContainsFunc(t.faults, func(f *plan.Placed) bool { return !f.Passing })
	// A controller that is hindered cannot keep its status up to date.
	d.Honest = len(t.faults) == 1 && !t.faults[0].Passing && c.virtual
	if t.only != "" {
		return d.Only(t.only)
	}
	return d
}

// endsInGoal reports whether a goal is stated after the last change.
func endsInGoal(steps []plan.Step) bool {
	for _, step := range slices.Backward(steps) {
		if step.Role == plan.Goal && len(plan.Find[change.AwaitGone](step.Action)) == 0 {
			return true
		}
		if step.Role <= plan.Change {
			break
		}
	}
	return false
}

// plan makes a trial a plain scenario that carries its own deadlines and checks. It says at which step each fault is,
// and for each step which of the base's is the latest.
func (t trial) plan(c clock) (p plan.Plan, faultSteps, latest []int) {
	own, faultSteps := t.base.Steps[:t.end()], make([]int, len(t.faults))
	steps, after := t.demand(c).Steps()
	latest = make([]int, len(steps))
	add := func(i int, step plan.Step) {
		if step.Own == 0 {
			step.Action = plan.Replace(step.Action, c.fit)
		}
		steps, latest = append(steps, step), append(latest, i)
	}
	for i := range len(own) + 1 {
		for n, f := range t.faults {
			if f.Meanwhile != nil && i == goalsAfter(own, f.Before) {
				add(i, plan.Step{Action: f.Meanwhile, Role: plan.Assertion, Keyword: plan.Then})
			}
			if f.Before == i {
				faultSteps[n] = len(steps)
				add(i, t.base.stepOf(f))
				if f.Lead > 0 {
					add(i, plan.Step{Action: change.Wait{For: f.Lead}, Role: plan.Pause, Keyword: plan.When})
				}
			}
		}
		if i < len(own) && !slices.Contains(t.skipped, i) {
			add(i, own[i])
		}
	}
	return plan.Plan{Steps: append(steps, after...), Seed: t.seed}, faultSteps, latest
}

// goalsAfter is the place at which the user's act that begins at a step is over.
func goalsAfter(steps []plan.Step, start int) int {
	for start < len(steps) && steps[start].Keyword != plan.Then {
		start++
	}
	return start
}

// fired lists the trial's faults that did their harm.
func (t trial) fired(outcome plan.Outcome) (fired []*plan.Placed) {
	_, faultSteps, _ := t.plan(t.base.clock)
	for n, f := range t.faults {
		if slices.Contains(outcome.Fired, faultSteps[n]) {
			fired = append(fired, f)
		}
	}
	return fired
}

// endingAt returns the trial that ends before a step, with the faults that come by then.
func (t trial) endingAt(step int) trial {
	if step < t.end() {
		t.upTo, t.faults = step, slices.DeleteFunc(slices.Clone(t.faults), func(f *plan.Placed) bool { return f.Before >= step })
	}
	return t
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

// excuses reports whether its faults are a reason to give up.
func (t trial) excuses() bool {
	return slices.ContainsFunc(t.faults, func(f *plan.Placed) bool { return !f.Routine }) && t.family() != plan.Mistake
}

// labels name what the search has added.
func (t trial) labels() (labels []string) {
	if o := t.base.origin; o != nil && o.label != "" && o.from < t.end() {
		labels = append(labels, o.label)
	}
	for _, f := range t.faults {
		labels = append(labels, f.Label)
	}
	return labels
}

func (t trial) title() string {
	if len(t.labels()) == 0 {
		return fmt.Sprintf("%s, with seed %d", t.base.name, t.seed)
	}
	return fmt.Sprintf("%s (%s)", t.base.name, strings.Join(t.labels(), ", "))
}

package chaos

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/righting-harness/righting/internal/input/feature"
	"github.com/righting-harness/righting/steps"
)

// fault is one step of the public vocabulary, and where it goes in a scenario.
type fault struct {
	// before is the index of the step that it precedes.
	before int
	// text is the step, but for the duration that ends it, if it has one.
	text  string
	lasts time.Duration
	// immediate says that it acts at once, where others lie in wait.
	immediate bool
	// place and sort are its row and column in the coverage map. Of the faults at one place, the plainer come first.
	place, sort string
	trigger     trigger
}

// trigger is a family of faults. Bugs that leave one goal unmet are told apart by it.
type trigger string

const (
	byMistake  trigger = "a corrected mistake"
	byDeletion trigger = "a deletion"
	byFailure  trigger = "a failure"
)

// The lengths of faults on the virtual clock.
const (
	brief   = 30 * time.Second
	lasting = 2 * time.Minute
	long    = time.Hour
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
	case d <= brief:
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

// spell writes a duration as people do: 2m, not 2m0s.
func spell(d time.Duration) string {
	text := max(d.Round(time.Millisecond), time.Millisecond).String()
	if strings.HasSuffix(text, "m0s") {
		text = strings.TrimSuffix(text, "0s")
	}
	if strings.HasSuffix(text, "h0m") {
		text = strings.TrimSuffix(text, "0m")
	}
	return text
}

func (f fault) step(c clock) feature.Step {
	step := feature.Step{Keyword: "Given", Text: f.text}
	if f.immediate {
		step.Keyword = "When"
	}
	if f.lasts > 0 {
		step.Text += " " + spell(c.fit(f.lasts))
	}
	return step
}

// trial is one run: a scenario, the faults added to it, and a schedule.
type trial struct {
	base   *base
	faults []fault
	seed   uint64
}

// job writes a trial as a plain scenario that carries its own deadlines and checks.
func (t trial) job(c clock) steps.Job {
	job, own := t.base.job, t.base.job.Scenario.Steps
	all := []feature.Step{{Keyword: "Given", Text: "deadlines start " + spell(c.grace) + " after the last fault stops"}}
	firstWhen := slices.IndexFunc(own, func(step feature.Step) bool { return step.Keyword == "When" })
	for i := range len(own) + 1 {
		for _, f := range t.faults {
			if f.before != i {
				continue
			}
			step := f.step(c)
			if i == firstWhen {
				step.Keyword = "When" // which waits for the set-up's reconciles, so that the fault cannot hit those
			}
			all = append(all, step)
		}
		all = append(all, own[i:min(i+1, len(own))]...)
	}
	job.Seed, job.Trial = t.seed, true
	job.Scenario.Steps = append(all,
		feature.Step{Keyword: "Then", Text: "it recovers, and stays recovered for " + spell(c.stay())},
		feature.Step{Keyword: "Then", Text: steps.NoMoreLeft},
		feature.Step{Keyword: "Then", Text: steps.SameEndState})
	return job
}

func (t trial) without(i int) trial {
	t.faults = slices.Delete(slices.Clone(t.faults), i, i+1)
	return t
}

func (t trial) with(i int, f fault) trial {
	t.faults = slices.Clone(t.faults)
	t.faults[i] = f
	return t
}

// trigger is the most particular family among its faults.
func (t trial) trigger() trigger {
	for _, family := range []trigger{byMistake, byDeletion} {
		if slices.ContainsFunc(t.faults, func(f fault) bool { return f.trigger == family }) {
			return family
		}
	}
	return byFailure
}

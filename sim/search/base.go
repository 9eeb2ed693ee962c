package search

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/righting-harness/righting/sim/fault"
	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/search/life"
)

// base is a scenario that passed without faults, and the faults that can be added to it.
type base struct {
	// start is an index into the search's.
	start int
	name  string
	plan.Plan
	clock clock
	// origin is nil for a scenario of the user's, and else says how the search came by this one.
	origin *origin
	// goalless says that it states no goal after its last change.
	goalless bool
	// starts are the steps at which its user begins to act.
	starts []int
	// sweep holds one fault for each place and label, the plainer first. extra holds those that only random runs use.
	sweep, extra []*plan.Placed
	dropped      int
	// writes are those of its clean runs.
	writes []plan.Write
}

// origin is a life, or else a first fault that every run has.
type origin struct {
	parent       *base
	life         *life.Life
	place, label string
	// from is the first step that is new, and novel are the writes that only the recovery from a first fault makes.
	from  int
	novel []plan.Write
}

// survey asks each kind of fault for its places in the clean runs.
func (b *base) survey(clean []plan.Outcome) *plan.Survey {
	before, _ := trial{base: b}.demand(b.clock).Steps()
	s := plan.NewSurvey(b.Steps, len(before), clean)
	b.starts, b.writes = s.Starts, nil
	for _, outcome := range clean {
		b.writes = append(b.writes, outcome.Writes...)
	}
	if o := b.origin; o != nil {
		s.Places = slices.DeleteFunc(s.Places, func(p plan.Place) bool {
			return p.Step < o.from || o.life == nil && !slices.Contains(o.novel, plan.WriteOf(p.Event))
		})
	}
	for _, kind := range fault.Kinds {
		if known := len(s.Placed); kind.Places != nil {
			kind.Places(s)
			for i := range s.Placed[known:] {
				s.Placed[known+i].Passing = kind.Passing
			}
		}
	}
	for _, p := range s.Placed {
		switch {
		case !b.takes(p, s):
		case p.RandomOnly:
			b.extra = append(b.extra, &p)
		default:
			b.sweep = append(b.sweep, &p)
		}
	}
	slices.SortStableFunc(b.sweep, func(x, y *plan.Placed) int { return cmp.Or(cmp.Compare(x.Odds, y.Odds), lasts(x)-lasts(y)) })
	b.dropped = s.Dropped
	return s
}

// takes leaves out, of a scenario that the search has made, the faults that its parent has tried, and the unlikely ones.
func (b *base) takes(p plan.Placed, s *plan.Survey) bool {
	switch o := b.origin; {
	case p.Meanwhile != nil: // to tell that a neighbour is away may rightly take longer than a real run has
		return b.clock.virtual && (o == nil || o.life != nil && o.life.Crowded)
	case o == nil:
		return true
	case o.life == nil:
		return p.Passing && p.Odds == plan.Likely && slices.ContainsFunc(s.Places, func(at plan.Place) bool { return at.String() == p.Place })
	case o.life.Crowded:
		return false
	case len(o.life.Steps) == 0: // the parent goes on to delete what would show their harm
		return !p.RandomOnly && (p.Odds == plan.Likely || p.Before == s.End() || p.Family > plan.Unseen)
	default:
		return p.Passing && p.Odds == plan.Likely && p.Before >= o.from
	}
}

// lasts is 1 for a fault that takes time, and else 0.
func lasts(p *plan.Placed) int {
	if slices.ContainsFunc(plan.Find[time.Duration](p.Action), func(d time.Duration) bool { return d > 0 }) {
		return 1
	}
	return 0
}

// with returns the scenario that a life makes of this one.
func (b *base) with(l life.Life) *base {
	first := slices.Concat(b.Steps[:l.At], l.Pause)
	if len(l.Pause) > 0 {
		b = &base{start: b.start, name: b.name, clock: b.clock, starts: b.starts, Plan: plan.Plan{Steps: first, Seed: b.Seed}}
	}
	return &base{
		start: b.start, name: b.name, clock: b.clock, goalless: l.Goalless, Plan: plan.Plan{Steps: slices.Concat(first, l.Steps), Seed: b.Seed},
		origin: &origin{parent: b, life: &l, place: l.Place, label: l.Label, from: len(first)},
	}
}

// keeping returns the scenario in which every run has a fault.
func (b *base) keeping(f *plan.Placed, novel []plan.Write) *base {
	step := b.stepOf(f)
	step.Action = fault.Kept{Fault: step.Action}
	return &base{
		start: b.start, name: b.name, clock: b.clock, Plan: plan.Plan{Steps: slices.Insert(slices.Clone(b.Steps), f.Before, step), Seed: b.Seed},
		origin: &origin{parent: b, place: f.Place, label: f.Label, from: f.Before, novel: novel},
	}
}

func (b *base) stepOf(f *plan.Placed) plan.Step {
	step := plan.Step{Action: f.Action, Role: plan.Fault, Keyword: plan.Given}
	// The first When waits for the set-up's reconciles, so that the fault cannot hit those.
	if f.Immediate || f.Before == plan.FirstWhen(b.Steps) {
		step.Keyword = plan.When
	}
	return step
}

// endOf is the place after the goals that follow a step.
func (b *base) endOf(step int) int {
	for i, start := range b.starts {
		if i > 0 && start > step {
			return start
		}
	}
	return len(b.Steps)
}

// key is the same for two scenarios of one setting only if they take the same steps.
func (b *base) key() string {
	var key strings.Builder
	for _, step := range b.Steps {
		encoded, _ := json.Marshal(plan.Replace(step.Action, func(block ref.Block) ref.Block { return ref.Block{Content: block.Content} })) // at worst its text tells
		fmt.Fprintf(&key, "%s %T %s\n", step.Text, step.Action, encoded)
	}
	return key.String()
}

package fault

import (
	"iter"
	"slices"
	"time"

	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/wire"
	"github.com/righting-harness/righting/sim/world"
)

const outages = "Outages"

// placeOutages takes a target away: before the user acts, in the midst of the work, and once it is done. away makes
// the fault, which is to refuse connections or else to be silent.
func placeOutages(s *plan.Survey, place string, away func(silent bool, d time.Duration) plan.Action) {
	writes := slices.DeleteFunc(s.Writes(), func(p plan.Place) bool { return p.Step >= s.End() })
	midway := func(p plan.Place, label string, action plan.Action, randomOnly bool) {
		s.Add(plan.Placed{Action: rightAfter(p, action), Before: p.Before, Place: place, Label: label, RandomOnly: randomOnly})
	}
	for _, length := range []struct {
		label string
		lasts time.Duration
		odds  plan.Odds
	}{{"away briefly", plan.Brief, plan.Rare}, {"away long", plan.Long, plan.Usual}} {
		for _, before := range append(slices.Clone(s.Starts), s.End()) {
			s.Add(plan.Placed{Action: away(false, length.lasts), Before: before, Immediate: true, Place: place, Label: length.label, Odds: length.odds})
		}
		if len(writes) > 0 {
			midway(writes[len(writes)/2], length.label, away(false, length.lasts), false)
		}
	}
	for _, p := range writes {
		midway(p, "away", away(false, plan.Lasting), true)
		midway(p, "silent", away(true, plan.Lasting), true)
	}
}

// targetsOf lists the names of a survey's targets of one type, each with its name as a place.
func targetsOf(s *plan.Survey, wanted world.TargetType) iter.Seq2[world.Target, string] {
	return func(yield func(world.Target, string) bool) {
		for _, t := range s.Targets {
			if t.Type == wanted && !yield(t, string(t.Type)+" "+ref.Quote(t.Name)) {
				return
			}
		}
	}
}

func linkState(silent bool) wire.LinkState {
	if silent {
		return wire.Silent
	}
	return wire.Cut
}

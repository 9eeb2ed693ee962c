package oracle

import (
	"slices"
	"strings"

	"github.com/righting-harness/righting/sim/claim"
	"github.com/righting-harness/righting/sim/endstate"
	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/world"
)

// HarmOf says what a run that has just failed has left wrong. Its comparison is with the end of clean runs, and so is
// right only for a failure after the scenario's last change.
func HarmOf(w *world.World, failure *result.Failure) plan.Harm {
	harm := plan.Harm{Rank: failure.Check.Rank()}
	switch check := failure.Check; {
	case check == result.CheckHonest:
		harm.What = failure.Kind + " claims health that its workload lacks"
		return harm
	case check == result.CheckGoesOn:
		harm.What = failure.Kind + " waits for work that is stuck elsewhere"
		return harm
	case check == result.CheckHang && strings.Contains(failure.Stack, "client-go/tools/cache.WaitForCacheSync"):
		harm.What = "no-hang while a cache fills" // one limit on reconciles mends it for each kind that is read
		return harm
	case !check.IsUnmetGoal() && !check.Compares():
		return harm
	}
	// One who has said how to go on after a failure expects that to work.
	if !retriesOf(w).declared {
		harm.Admitted, harm.Phased = admission(w)
	}
	for _, d := range w.User.Deleted {
		if object := w.View.Peek(d.Object); object != nil && object.GetUID() == d.UID {
			harm.What, harm.Rank, harm.Admitted = object.GetKind()+" is never gone", result.RankStuck, ""
			return harm
		}
	}
	switch {
	case w.Config.Baseline == nil:
	case failure.Check == result.CheckHistory:
		if all := departures(w); len(all) > 0 {
			harm.What = all[0].Object.Kind + all[0].Collection + " " + all[0].How
		}
	default:
		all := differences(w, everywhere)
		if kind := pausedByChange(w, all); kind != "" {
			return plan.Harm{What: kind + " is paused", Rank: result.RankGivesUp}
		}
		if waitsOnBrokenPod(w, all) {
			return plan.Harm{What: "StatefulSet waits on a broken pod", Rank: result.RankInherited}
		}
		for i := range all {
			all[i].ID = w.View.Short(all[i].ID)
		}
		weigh(&harm, failure.Check, all)
		if missed := w.Judge.Goals.Missed; missed != nil && claim.ReasonOf(missed()) == claim.Stale {
			// The goal is true, so nothing is stuck.
			if harm.BesideGoal = harm.What != ""; !harm.BesideGoal {
				harm.What, harm.Rank = "observedGeneration lags in a status that is otherwise right", result.RankCosmetic
			} else if harm.Rank == result.RankStuck {
				harm.Rank = result.RankWrong
			}
		}
	}
	return harm
}

func weigh(harm *plan.Harm, check result.Check, all []endstate.Difference) {
	if len(all) == 0 {
		return
	}
	first := all[0]
	subject := first.ID.Kind
	if check.IsUnmetGoal() && first.Weight() < endstate.OfHealth {
		harm.Detail = first.ID.String() + " " + first.Text
	}
	if owner, _, owned := strings.Cut(first.Owner, "/"); owned {
		subject += " of " + owner
	}
	switch weight := first.Weight(); {
	case weight < endstate.OfHealth && first.Surplus != nil:
		harm.What = subject + " is left over"
	case weight < endstate.OfHealth:
		harm.What = subject + " ends wrong"
	case weight == endstate.OfHealth:
		harm.What = subject + " ends in another state"
	case check == result.CheckEndState:
		harm.What, harm.Rank = subject+" differs in a detail", result.RankCosmetic
	}
	if slices.ContainsFunc(all, func(d endstate.Difference) bool { return d.Weight() == endstate.OfHealth && d.Owner == "" }) {
		harm.Rank = result.RankStuck
	}
}

package world

import (
	"slices"
	"time"

	"github.com/righting-harness/righting/sim/endstate"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/ref/fieldpath"
	"github.com/righting-harness/righting/sim/result"
)

// The time that each cure is given.
const (
	virtualCureTime = time.Hour
	realCureTime    = 15 * time.Second
)

// TryCures nudges a stuck world, in rising order of force, until the goal that it missed holds. That nothing cures it
// is said only after faults that have all ended: otherwise the goal may simply be out of reach.
// Without wait, it begins with the touch.
func TryCures(w *World, wait bool) *result.Cures {
	goals, faults, patience := w.Judge.Goals, w.Wire.FaultState(), realCureTime
	if goals.Missed == nil {
		return nil
	}
	if w.Sched.Virtual() {
		patience = virtualCureTime
	}
	w.Judge.Dismiss()
	w.Resume()
	cured := func(patience time.Duration) bool {
		held, _ := w.Wait(patience, func() bool { return goals.Missed() == nil }) // a run that breaks now was not cured
		return held
	}
	var cures result.Cures
	if cures.Waiting = wait && cured(patience); cures.Waiting {
		return &cures
	}
	patience = min(patience, time.Minute+goals.All().Limit)
	touch(w)
	if cures.Touching = cured(patience); cures.Touching {
		return &cures
	}
	w.Controllers.KillAll()
	if cures.Restart = cured(patience); !cures.Restart && (faults.Fired == 0 || faults.Active) {
		return nil
	}
	return &cures
}

// touch annotates the stuck objects, and those that the user made.
func touch(w *World) {
	annotation := fieldpath.Path{{Key: "metadata"}, {Key: "annotations"}, {Key: endstate.TouchMark}}
	made := slices.DeleteFunc(w.Ledger.Objects(), func(id ref.Object) bool { return !w.Ledger.MadeByUser(id) })
	for _, o := range slices.Concat(w.Judge.Goals.Blamed(), made) {
		_ = w.User.Set(o, annotation, "true") // what is gone cannot be touched
	}
}

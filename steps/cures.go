package steps

import (
	"time"

	"github.com/righting-harness/righting/sim/endstate"
	"github.com/righting-harness/righting/sim/process"
	"github.com/righting-harness/righting/sim/ref/fieldpath"
	"github.com/righting-harness/righting/sim/result"
)

// The time that each cure is given.
const (
	virtualCureTime = time.Hour
	realCureTime    = 15 * time.Second
)

// tryCures nudges a stuck world, in rising order of force, until the failed goal holds. That nothing
// cures it is said only after faults that have all ended: otherwise the goal may simply be out of reach.
func (w *World) tryCures() *result.Cures {
	patience := realCureTime
	if w.sched.Virtual() {
		patience = virtualCureTime
	}
	faults := w.layer.FaultState()
	w.invariants, w.provisionals, w.foreseen = nil, nil, nil
	w.mu.Lock()
	w.failure, w.waived = nil, waivable
	w.mu.Unlock()
	cured := func(patience time.Duration) bool {
		held, _ := w.Wait(patience, func() bool { return w.stuck() == nil }) // a run that breaks now was not cured
		return held
	}
	var cures result.Cures
	if cures.Waiting = cured(patience); cures.Waiting {
		return &cures
	}
	w.touch()
	if cures.Touching = cured(min(patience, w.cureLimit())); cures.Touching {
		return &cures
	}
	for _, p := range w.processes {
		if !p.OneShot {
			p.Kill(process.RestartDelay)
		}
	}
	if cures.Restart = cured(min(patience, w.cureLimit())); !cures.Restart && (faults.Fired == 0 || faults.Active) {
		return nil
	}
	return &cures
}

// cureLimit is as long as the goals themselves allow, and at least a minute.
func (w *World) cureLimit() time.Duration { return time.Minute + w.allGoals().limit }

const touchedPath = `metadata.annotations["` + endstate.TouchMark + `"]`

// touch annotates the stuck objects, and those that the user wrote.
func (w *World) touch() {
	annotation, _ := fieldpath.Parse(touchedPath)
	refs := w.blamed
	ids, creations := w.ledger.objects()
	for _, id := range ids {
		if creations[id] != nil && creations[id].Actor == userName {
			refs = append(refs, refOf(id))
		}
	}
	for _, ref := range refs {
		_ = w.set(ref, annotation, "true") // what is gone cannot be touched
	}
}

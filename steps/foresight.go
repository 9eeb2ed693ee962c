package steps

import "errors"

// foresight follows the goal of a "within" step from before the change or fault that precedes it. Only so can it be
// told whether a goal that is true when its step comes has been reached, or is merely still true.
type foresight struct {
	statement *binding
	args      Args
	// holds is nil while the claim cannot be made, as before its cluster exists.
	holds    claim
	wasFalse bool
	// byUser says that the user's own write made it true, and byServer that the API server did so in answer.
	byUser, byServer bool
}

const withinPattern = `within {duration} {statement}`

// disturbs reports whether the step at an index is a change or a fault.
func (w *World) disturbs(index int) bool {
	b := w.bindings[index]
	return b.fault || !b.keepsGoals && (!b.custom || w.job.Scenario.Steps[index].Keyword != "Then")
}

// foreseeBefore starts to follow the goals that come after this change and any that are made right after it.
func (w *World) foreseeBefore() {
	steps, index := w.job.Scenario.Steps, w.stepsTaken
	if index == 0 || !w.disturbs(index-1) {
		w.foreseen = nil
	}
	if w.foreseen == nil {
		w.foreseen = make([]*foresight, len(steps))
		for index < len(steps) && w.disturbs(index) {
			index++
		}
		for ; index < len(steps) && !w.disturbs(index); index++ {
			if b := w.bindings[index]; b.pattern == withinPattern && !b.custom {
				w.foreseen[index] = &foresight{statement: b.values[1].nested[0], args: b.args(steps[index])}
			}
		}
	}
	w.eachForesight(func(f *foresight) {
		if !f.byServer {
			f.wasFalse = !w.holdsNow(f)
		}
	})
}

// foreseeAfter notes which goals the step itself has made true. One that took time may have acted on a true goal.
func (w *World) foreseeAfter(tookTime bool) {
	w.eachForesight(func(f *foresight) {
		switch {
		case !w.holdsNow(f):
			f.wasFalse, f.byUser, f.byServer = true, false, false
		case !f.wasFalse:
		case tookTime || f.statement.isOfWhatUsersWrite():
			f.wasFalse, f.byUser, f.byServer = false, true, false
		default:
			f.byServer = true
		}
	})
}

// isOfWhatUsersWrite is false for what the API server sets on the way, such as a new pod's phase or a deletion's
// timestamp, and for a registered statement, of which that cannot be told.
func (b *binding) isOfWhatUsersWrite() bool {
	return !b.namesStatus() && !b.has(func(part *binding) bool { return part.custom || part.pattern == "is being deleted" })
}

func (w *World) eachForesight(visit func(*foresight)) {
	for _, f := range w.foreseen[min(w.stepsTaken, len(w.foreseen)):] {
		if f != nil {
			visit(f)
		}
	}
}

// judgeForesights is called on every change.
func (w *World) judgeForesights() {
	w.eachForesight(func(f *foresight) {
		if !f.wasFalse && f.holds != nil && !w.ragged {
			f.wasFalse = w.tentatively(f.holds) != nil && !w.ragged
		}
	})
}

func (w *World) holdsNow(f *foresight) bool {
	if f.holds == nil {
		_ = w.tentatively(func() error { // a claim that cannot be made yet is false
			holds, err := w.claimOf(f.statement, f.args)
			if err == nil {
				f.holds = asItStands(holds)
				return f.holds() // so that the view follows what it asks about
			}
			return err
		})
	}
	w.refresh()
	return f.holds != nil && w.tentatively(f.holds) == nil
}

// tentatively evaluates a claim before its step, when it may name what is not there yet. That only makes it false.
func (w *World) tentatively(holds claim) (found error) {
	w.rejected = &found
	defer func() {
		if w.rejected = nil; recover() != nil {
			found = errors.New("it cannot be evaluated yet")
		}
	}()
	if answer := holds(); answer != nil {
		return answer
	}
	return found
}

// reject ends the scenario for what a claim has asked about, unless that claim is only being tried.
func (w *World) reject(err error) {
	if w.rejected != nil {
		*w.rejected = err
		return
	}
	w.fail(err)
}

package steps

import (
	"slices"
	"time"

	"github.com/righting-harness/righting/sim/result"
)

// provisional is a "within" goal that has been true ever since the last change or fault. It counts only if it holds
// once that has had its effect. The "within" steps after it go on meanwhile, so that they miss no passing state.
type provisional struct {
	goal
	line  int
	start time.Time
	// byUser says that the user's own write made it true.
	byUser bool
	// found is what it is instead, since lostAt.
	found  error
	lostAt time.Time
	// restsAt is when the run will be at rest, as of the last change. It is zero while that cannot be told.
	restsAt time.Time
}

// pursue is the step "within".
func (w *World) pursue(g goal) error {
	var f *foresight
	if !w.retrying && w.stepsTaken < len(w.foreseen) {
		f = w.foreseen[w.stepsTaken]
	}
	start, err := w.awaitTurn(g)
	if err == nil {
		err = w.awaitGoal(g, start)
	}
	if err != nil || f == nil {
		return err
	}
	if !f.wasFalse {
		w.provisionals = append(w.provisionals, &provisional{goal: g, line: w.step.Line, start: start, byUser: f.byUser})
		return nil
	}
	w.reached(g)
	// A scenario that waits for the user's write to be undone has said that it is a passing state.
	w.provisionals = slices.DeleteFunc(w.provisionals, func(p *provisional) bool { return p.byUser && p.found != nil })
	return nil
}

// awaitTurn returns when a goal holds or its time is up, and says when that time began. Goals come one after another,
// so it begins anew when one before it has been lost and has come back.
func (w *World) awaitTurn(g goal) (start time.Time, err error) {
	for start = time.Now(); len(w.provisionals) > 0; start = w.regainedAt {
		if found, err := w.reach(g, start); err != nil || found == nil {
			return latest(start, w.regainedAt), err
		}
		if at := slices.IndexFunc(w.provisionals, (*provisional).lostInTime); at >= 0 {
			if err := w.decide(w.provisionals[at]); err != nil {
				return start, err
			}
		}
		if !w.regainedAt.After(start) {
			break
		}
	}
	return start, nil
}

// regained notes that a goal which was lost holds again. The time of those after it begins now.
func (w *World) regained(p *provisional) {
	w.reached(p.goal)
	w.regainedAt = time.Now()
	for _, later := range w.provisionals {
		if later.line > p.line {
			later.start, later.found, later.restsAt = w.regainedAt, nil, time.Time{}
		}
	}
}

// judgeProvisionals is called on every change.
func (w *World) judgeProvisionals() {
	for at := 0; at < len(w.provisionals); {
		switch p := w.provisionals[at]; {
		case w.judgeProvisional(p):
			w.provisionals = slices.Delete(w.provisionals, at, at+1)
		case p.lostInTime(): // those after it must wait for their turn
			return
		default:
			at++
		}
	}
}

func (w *World) judgeProvisional(p *provisional) (decided bool) {
	now := time.Now()
	if p.found == nil && !p.restsAt.IsZero() && !now.Before(p.restsAt) {
		return true
	}
	found, sound := w.evaluate(asItStands(p.holds))
	switch {
	case !sound:
		return false
	case found != nil && p.found == nil:
		p.lostAt = now
	case found == nil && p.found != nil && (w.lenient() || !now.After(p.start.Add(p.limit))):
		w.regained(p)
		return true
	case found == nil && p.lostInTime():
		w.failAt(p.line, w.unmet(result.CheckStep, p.text, p.holds, p.found))
		return true
	}
	p.found, p.restsAt = found, time.Time{}
	if at, busy := w.restsAt(); !busy {
		p.restsAt = at
	}
	return false
}

// lostInTime says that the goal was false before its deadline. One that is lost later need only hold at rest.
func (p *provisional) lostInTime() bool {
	return p.found != nil && !p.lostAt.After(p.start.Add(p.limit))
}

// confirmGoals decides the provisional goals. It waits for rest no longer than their own steps might have.
func (w *World) confirmGoals() error {
	for len(w.provisionals) > 0 {
		p := w.provisionals[0]
		err := w.awaitRest(func() bool {
			until := latest(w.deadline(p.start, p.limit), w.lastNodeLoss().Add(nodeNoticed))
			return !slices.Contains(w.provisionals, p) || p.found != nil || !time.Now().Before(until)
		})
		if err == nil && p.found == nil { // a real clock's rest is shorter than this
			_, err = w.Wait(time.Until(w.lastNodeLoss().Add(nodeNoticed)), func() bool { return p.found != nil })
		}
		if err != nil {
			return err
		}
		if err := w.decide(p); err != nil {
			return err
		}
	}
	return nil
}

// decide ends a goal's provisional time. If it is false now, it has what is left of its own.
func (w *World) decide(p *provisional) error {
	at := slices.Index(w.provisionals, p)
	if at < 0 {
		return nil
	}
	later := slices.Clone(w.provisionals[at+1:])
	w.provisionals = w.provisionals[:at]
	var err error
	if p.found != nil {
		err = w.awaitGoal(p.goal, p.start)
	}
	switch w.provisionals = append(w.provisionals, later...); {
	case err != nil:
		w.failAt(p.line, err)
	case p.found != nil:
		w.regained(p)
		w.refresh()
	}
	return w.failed()
}

// failAt ends the scenario, and blames a line unless the failure has its own.
func (w *World) failAt(line int, err error) {
	failure := result.FailureOf(err)
	if failure.Line == 0 {
		failure.Line = line
	}
	w.fail(failure)
}

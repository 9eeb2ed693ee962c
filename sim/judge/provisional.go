package judge

import (
	"slices"
	"time"

	"github.com/righting-harness/righting/sim/claim"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/run"
)

// Provisional holds the "within" goals that have been true ever since the last change or fault. Each counts only if it
// holds once that has had its effect. The "within" steps after it go on meanwhile, so that they miss no passing state.
type Provisional struct {
	goals *Goals
	rest  Rest
	all   []*provisional
	// regainedAt is when one that was lost last came back.
	regainedAt time.Time
}

type provisional struct {
	Goal
	step  run.Step
	start time.Time
	// byUser says that the user's own write made it true.
	byUser bool
	// found is what it is instead, since lostAt.
	found  error
	lostAt time.Time
	// restsAt is when the run will be at rest, as of the last change. It is zero while that cannot be told.
	restsAt time.Time
}

func (p *provisional) lost() bool { return p.found != nil }

// lostInTime says that the goal was false before its deadline. One that is lost later need only hold at rest.
func (p *provisional) lostInTime() bool { return p.lost() && !p.lostAt.After(p.start.Add(p.Limit)) }

// consider takes a goal that has just held, and keeps it if it never was false.
func (ps *Provisional) consider(g Goal, start time.Time, f *Forecast) {
	if !f.wasFalse {
		ps.all = append(ps.all, &provisional{Goal: g, step: ps.goals.run.Step, start: start, byUser: f.byUser})
		return
	}
	ps.goals.reached(g)
	// A scenario that waits for the user's write to be undone has said that it is a passing state.
	ps.all = slices.DeleteFunc(ps.all, func(p *provisional) bool { return p.byUser && p.lost() })
}

// awaitTurn returns when a goal holds or its time is up, and says when that time began. Goals come one after another,
// so it begins anew when one before it has been lost and has come back.
func (ps *Provisional) awaitTurn(g Goal) (start time.Time, err error) {
	for start = time.Now(); len(ps.all) > 0; start = ps.regainedAt {
		if found, err := ps.goals.reach(g, start); err != nil || found == nil {
			return Latest(start, ps.regainedAt), err
		}
		if at := slices.IndexFunc(ps.all, (*provisional).lostInTime); at >= 0 {
			if err := ps.decide(ps.all[at]); err != nil {
				return start, err
			}
		}
		if !ps.regainedAt.After(start) {
			break
		}
	}
	return start, nil
}

// regained notes that a goal which was lost holds again. The time of those after it begins now.
func (ps *Provisional) regained(p *provisional) {
	ps.goals.reached(p.Goal)
	ps.regainedAt = time.Now()
	for _, later := range ps.all {
		if later.step.Index > p.step.Index {
			later.start, later.found, later.restsAt = ps.regainedAt, nil, time.Time{}
		}
	}
}

func (ps *Provisional) judge() {
	for at := 0; at < len(ps.all); {
		switch p := ps.all[at]; {
		case ps.judgeOne(p):
			ps.all = slices.Delete(ps.all, at, at+1)
		case p.lostInTime(): // those after it must wait for their turn
			return
		default:
			at++
		}
	}
}

func (ps *Provisional) judgeOne(p *provisional) (decided bool) {
	gs, now := ps.goals, time.Now()
	if !p.lost() && !p.restsAt.IsZero() && !now.Before(p.restsAt) {
		return true
	}
	found, sound := gs.evaluate(claim.AcceptingStale(p.Holds))
	switch {
	case !sound:
		return false
	case found != nil && !p.lost():
		p.lostAt = now
	case found == nil && p.lost() && (gs.deadlines.Lenient() || !now.After(p.start.Add(p.Limit))):
		ps.regained(p)
		return true
	case found == nil && p.lostInTime():
		gs.run.FailAt(p.step.Line, gs.unmet(result.CheckStep, p.Text, p.Holds, p.found))
		return true
	}
	p.found, p.restsAt = found, time.Time{}
	if at, busy := ps.rest.At(); !busy {
		p.restsAt = at
	}
	return false
}

// Confirm decides the goals before a later step. It waits for rest no longer than their own steps might have.
func (ps *Provisional) Confirm() error {
	for len(ps.all) > 0 {
		p := ps.all[0]
		err := ps.rest.Await(func() bool {
			until := Latest(ps.goals.deadlines.Of(p.start, p.Limit), ps.rest.NoticedAt())
			return !slices.Contains(ps.all, p) || p.lost() || !time.Now().Before(until)
		})
		if err == nil && !p.lost() { // a real clock's rest is shorter than this
			_, err = ps.goals.run.Wait(time.Until(ps.rest.NoticedAt()), p.lost)
		}
		if err != nil {
			return err
		}
		if err := ps.decide(p); err != nil {
			return err
		}
	}
	return nil
}

// Conclude lets the scenario come to rest, and decides the goals then.
func (ps *Provisional) Conclude() error {
	if len(ps.all) > 0 { // on a real clock, rest alone would not show what a lost node does
		if _, err := ps.goals.run.Wait(time.Until(ps.rest.NoticedAt()), func() bool { return len(ps.all) == 0 }); err != nil {
			return err
		}
	}
	for again := true; again; {
		if err := ps.rest.Settle(); err != nil {
			return err
		}
		ps.goals.view.Refresh()
		again = slices.ContainsFunc(ps.all, (*provisional).lost)
		for len(ps.all) > 0 {
			if err := ps.decide(ps.all[0]); err != nil {
				return err
			}
		}
	}
	return ps.goals.view.Err()
}

// decide ends a goal's provisional time. If it is false now, it has what is left of its own.
func (ps *Provisional) decide(p *provisional) error {
	at := slices.Index(ps.all, p)
	if at < 0 {
		return nil
	}
	later := slices.Clone(ps.all[at+1:])
	ps.all = ps.all[:at]
	var err error
	if p.lost() {
		err = ps.goals.await(p.Goal, p.start)
	}
	switch ps.all = append(ps.all, later...); {
	case err != nil:
		ps.goals.run.FailAt(p.step.Line, err)
	case p.lost():
		ps.regained(p)
		ps.goals.view.Refresh()
	}
	return ps.goals.run.Failed()
}

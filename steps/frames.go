package steps

import (
	"errors"
	"fmt"
	"time"

	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/trace"
)

func frameSteps() []definition {
	return []definition{{
		pattern: withinPattern, example: `within 5m Database "orders" exists`,
		doc: "The statement comes true in that time. One that is still true from before a change or a fault counts only once that has had its effect.",
		check: func(_ *scope, a Args) error {
			if a.values[1].nested[0].pattern == writeRatePattern {
				return errors.New(`a bound on writes is true before the first of them, so "within" would prove nothing; write "for"`)
			}
			return nil
		},
		act: framed(1, func(w *World, a Args, g goal) error {
			g.limit = a.Duration(0)
			w.goals = append(w.goals, g)
			return w.pursue(g)
		}),
		keepsGoals: true,
	}, {
		pattern: `for {duration} {statement}`, example: `for 10m Database "orders" has status.phase "Ready"`,
		doc: "The statement is true now, and after every change in that time.",
		act: framed(1, func(w *World, a Args, g goal) error {
			g.holds = asItStands(g.holds)
			w.goals = append(w.goals, g)
			if w.lenient() {
				return w.recoversAndStays(g, a.Duration(0))
			}
			return w.throughout(g, a.Duration(0))
		}),
		keepsGoals: true,
	}, {
		pattern: `it always holds that {statement}`, example: `it always holds that Database "orders" satisfies "self.status.primaries <= 1"`,
		doc: "An invariant, from here to the end. It waits for something to judge; from then on, an object that is gone breaks it too.",
		act: framed(0, func(w *World, _ Args, g goal) error {
			w.Always(g.text, g.holds)
			return nil
		}),
		keepsGoals: true,
	}, {
		pattern: `it never happens that {statement}`, example: `it never happens that Database "orders" has status.phase "Failed"`,
		doc: "An invariant that the statement is false.",
		act: framed(0, func(w *World, _ Args, g goal) error {
			w.invariants = append(w.invariants, &invariant{guarantee: g.text, line: w.step.Line, holds: g.holds, never: true})
			return nil
		}),
		keepsGoals: true,
	}, {
		pattern: `{statement}`, example: `Database "orders" exists`,
		doc: "The statement is true now.",
		act: framed(0, func(w *World, a Args, g goal) error {
			if !a.values[0].nested[0].has((*binding).isCondition) {
				g.holds = asItStands(g.holds)
			}
			w.goals = append(w.goals, g)
			if w.lenient() {
				return w.within(g)
			}
			return w.throughout(g, 0)
		}),
		keepsGoals: true,
	}}
}

// goal is a statement in its frame.
type goal struct {
	text  string
	holds claim
	limit time.Duration
	// check is what its failure is called, if not the usual.
	check result.Check
}

// framed makes the action of a frame whose statement is at the given placeholder.
func framed(at int, judge func(*World, Args, goal) error) func(*World, Args) error {
	return func(w *World, a Args) error {
		holds, err := w.claimOf(a.values[at].nested[0], a)
		if err != nil {
			return err
		}
		w.noteSubjects(a.values[at].nested[0])
		return judge(w, a, goal{text: a.step.Text, holds: holds})
	}
}

func (w *World) claimOf(b *binding, outer Args) (claim, error) {
	return b.statement(w, b.args(outer.step))
}

// within waits for a goal that no step has followed from before.
func (w *World) within(g goal) error {
	holds, wasFalse := g.holds, false
	g.holds = func() error {
		found := holds()
		wasFalse = wasFalse || found != nil && doubtOf(found) != doubtStale
		return found
	}
	err := w.awaitGoal(g, time.Now())
	if err == nil && wasFalse {
		w.reached(g)
	}
	return err
}

// reached notes that a goal which was false has come true. Only that is a recovery.
func (w *World) reached(g goal) {
	w.reachedAt = w.trace.Add(trace.Event{Type: trace.Goal, Role: trace.Scenario, Text: g.text}).At
}

// awaitGoal waits for a goal. If it does not come, the user's declared retry is made, and the goal gets its time again.
func (w *World) awaitGoal(g goal, start time.Time) error {
	for ; ; start = time.Now() {
		found, err := w.reach(g, start)
		if err != nil || found == nil {
			return err
		}
		retried, err := w.userRetries()
		if err != nil {
			return err
		}
		if !retried {
			return w.missed(g, found)
		}
	}
}

// reach returns nil once a goal has held, or else what was found at its deadline.
func (w *World) reach(g goal, start time.Time) (found, err error) {
	w.judged++
	w.refresh()
	found = errors.New("it was never evaluated")
	defer w.openFrame(func() {
		if found == nil || w.viewErr() != nil {
			return
		}
		if answer, sound := w.evaluate(g.holds); sound {
			found = answer
		}
	})()
	for first := true; found != nil && (first || time.Now().Before(w.deadline(start, g.limit))); first = false {
		if _, err := w.Wait(time.Until(w.deadline(start, g.limit)), func() bool { return found == nil }); err != nil {
			return nil, err
		}
	}
	if found == nil {
		return nil, nil
	}
	w.refresh()
	return found, errors.Join(w.failed(), w.viewErr())
}

// throughout demands that a goal holds now and for d.
func (w *World) throughout(g goal, d time.Duration) error {
	broken, err := w.sustain(g, d, result.CheckStep)
	if broken != nil {
		return broken
	}
	return err
}

// sustain returns the failure at the first moment in d at which a goal does not hold.
func (w *World) sustain(g goal, d time.Duration, check result.Check) (broken *result.Failure, err error) {
	w.judged++
	w.refresh()
	start := time.Now()
	defer w.openFrame(func() {
		if broken != nil {
			return
		}
		if found, sound := w.evaluate(g.holds); sound && found != nil && (d == 0 || doubtOf(found) != doubtStale) {
			if d > 0 {
				found = fmt.Errorf("after %v, %w", time.Since(start).Round(time.Millisecond), found)
			}
			broken = w.unmet(check, g.text, g.holds, found)
		}
	})()
	if _, err := w.Wait(d, func() bool { return broken != nil }); err != nil {
		return nil, err
	}
	w.refresh()
	if err := w.failed(); err != nil || broken != nil {
		return broken, err
	}
	return nil, w.viewErr()
}

// missed is the failure of a goal that did not come true.
func (w *World) missed(g goal, found error) error {
	check := g.check
	if check == "" {
		check = result.CheckStep
		if w.lenient() {
			check = result.CheckConverges
		}
	}
	w.stuck = g.holds
	return w.unmet(check, g.text, g.holds, found)
}

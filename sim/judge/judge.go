// Package judge holds claims to their time frames: it evaluates goals and invariants after every change, keeps their
// deadlines, and says what a failure is about.
//
// It is internal to Righting: its exports are no promise.
package judge

import (
	"errors"
	"slices"
	"time"

	"github.com/righting-harness/righting/sim/claim"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/run"
	"github.com/righting-harness/righting/sim/view"
	"github.com/righting-harness/righting/sim/wire"
)

// Rest tells when a change or a fault has had its effect.
type Rest interface {
	// At is when the run will be at rest if nothing more happens. While it is busy, that cannot be told.
	At() (at time.Time, busy bool)
	// Await lets the world run until it is at rest, or until giveUp says so.
	Await(giveUp func() bool) error
	// NoticedAt is when Kubernetes will have noticed the last loss of a node.
	NoticedAt() time.Time
	// Settle is the end of a scenario: its timed faults and restarts are over, and it is at rest.
	Settle() error
}

// Judge is the parts that evaluate claims.
type Judge struct {
	Invariants *Invariants
	Goals      *Goals
	Forecasts  *Forecasts
	// Asserted says that some step has stated something.
	Asserted bool
}

// New returns a judge that follows a view.
func New(r *run.Run, v *view.View, ledger *view.Ledger, deadlines *Deadlines, rest Rest) *Judge {
	e := &evaluator{run: r, view: v, ledger: ledger, deadlines: deadlines}
	j := &Judge{Invariants: &Invariants{evaluator: e}, Forecasts: &Forecasts{view: v}}
	j.Goals = &Goals{evaluator: e, forecasts: j.Forecasts}
	j.Goals.Provisional = &Provisional{goals: j.Goals, rest: rest}
	v.OnChange = func() {
		if j.Invariants.judge() {
			j.Forecasts.judge()
			j.Goals.Provisional.judge()
			for _, frame := range j.Goals.frames {
				frame()
			}
		}
	}
	return j
}

// Lenient reports whether goals must now allow for recovery from a fault.
func (j *Judge) Lenient() bool { return j.Goals.deadlines.Lenient() }

// Dismiss drops all that is still being judged.
func (j *Judge) Dismiss() { j.Invariants.all, j.Goals.Provisional.all, j.Forecasts.all = nil, nil, nil }

// evaluator is what the parts share.
type evaluator struct {
	run       *run.Run
	view      *view.View
	ledger    *view.Ledger
	deadlines *Deadlines
	// blamed are the objects that failures have been about.
	blamed []ref.Object
}

// evaluate returns a claim's answer, and whether it can be trusted.
func (e *evaluator) evaluate(holds claim.Claim) (answer error, sound bool) {
	if e.view.Skewed() {
		return nil, false
	}
	answer = holds()
	if failure, broken := errors.AsType[*result.Failure](answer); broken && failure.Check.Verdict() != result.Failed {
		e.run.Fail(answer)
	}
	return answer, !e.view.Skewed() && e.run.Failed() == nil
}

// Deadlines says when a goal's time is up.
type Deadlines struct {
	Wire *wire.Layer
	// Grace, if set, is the time that controllers get after the last fault before deadlines start.
	Grace time.Duration
}

// Lenient reports whether goals must now allow for recovery from a fault.
func (d *Deadlines) Lenient() bool {
	if d.Grace == 0 {
		return false
	}
	faults := d.Wire.FaultState()
	return faults.Fired > 0 || faults.Temporary
}

// Of is when a goal that was set at start runs out of time, as far as can be told now.
func (d *Deadlines) Of(start time.Time, limit time.Duration) time.Time {
	if d.Lenient() {
		faults := d.Wire.FaultState()
		if faults.Temporary {
			faults.Last = time.Now()
		}
		start = Latest(start, faults.Last.Add(d.Grace))
	}
	return start.Add(limit)
}

// Latest returns the latest of some times.
func Latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }

package world

import (
	"fmt"
	"slices"
	"time"

	"github.com/righting-harness/righting/sim/hotloop"
	"github.com/righting-harness/righting/sim/judge"
	"github.com/righting-harness/righting/sim/process"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/run"
	"github.com/righting-harness/righting/sim/view"
)

// Rest tells when nothing more will happen. It implements judge.Rest.
type Rest struct {
	parts
	// DisturbedAt is when the last change or fault was made.
	DisturbedAt time.Time
	// Loops count repeats. While one finds a loop, the run is not at rest.
	Loops []*hotloop.Counter

	ledger      *view.Ledger
	controllers *Controllers
	outages     *Outages
}

// restTimes are how long a run waits to see that nothing more will happen. On a real clock they cost real time.
type restTimes struct {
	// quiet is how long nothing may change, and lull how long nothing may be asked or reconciled before the first When.
	quiet, lull time.Duration
	// patience ends the wait for a system that never rests, and overtime that for a loop, a hang or a restart.
	patience, overtime time.Duration
	// lastFault is how much of a timed fault is sat out at the end.
	lastFault time.Duration
	// lostNode is how long the loss of a node goes on having effects: on the virtual clock, until its pods are evicted.
	lostNode time.Duration
	// lastWrites is how long those may take after the goals hold.
	lastWrites time.Duration
}

const (
	// nodeNoticed is how long Kubernetes takes to see that a node is lost, with time to act on that.
	nodeNoticed = time.Minute
	// longestSetUp bounds the wait for the set-up's reconciles, of which one may be meant to hang.
	longestSetUp = 5 * time.Second
)

func (r *Rest) times() restTimes {
	if r.run.Sched.Virtual() {
		return restTimes{
			quiet: time.Minute, lull: 100 * time.Millisecond, patience: 10 * time.Minute, overtime: 30 * time.Minute,
			lastFault: run.Forever, lostNode: 7 * time.Minute, lastWrites: time.Minute,
		}
	}
	return restTimes{
		quiet: 2 * time.Second, lull: 300 * time.Millisecond, patience: 20 * time.Second, overtime: 6 * time.Minute,
		lastFault: 5 * time.Minute, lastWrites: 3 * time.Second,
	}
}

// LastWrites is how long those may take after the goals hold.
func (r *Rest) LastWrites() time.Duration { return r.times().lastWrites }

// NoticedAt implements judge.Rest.
func (r *Rest) NoticedAt() time.Time { return r.outages.lastNodeLoss().Add(nodeNoticed) }

// At implements judge.Rest.
func (r *Rest) At() (at time.Time, busy bool) {
	times, faults := r.times(), r.wire.FaultState()
	looping, endless := r.looping()
	if endless { // the check is waived, and waiting would only be slow
		return time.Now(), false
	}
	last, busy := judge.Latest(r.ledger.Activity().ChangedAt, faults.Last, r.DisturbedAt), faults.Temporary || looping
	for _, p := range r.controllers.All {
		activity := p.Activity()
		last, busy = judge.Latest(last, activity.ReadyAt), busy || activity.Starting || !activity.WorkingSince.IsZero()
	}
	return judge.Latest(last.Add(times.quiet), r.outages.lastNodeLoss().Add(times.lostNode)), busy
}

func (r *Rest) looping() (running, endless bool) {
	for _, counter := range r.Loops {
		isRunning, isEndless := counter.Running(r.run.Trace.Now())
		running, endless = running || isRunning, endless || isEndless
	}
	return running, endless
}

// Await implements judge.Rest.
func (r *Rest) Await(giveUp func() bool) error {
	for {
		if at, busy := r.At(); (!busy && !time.Now().Before(at)) || giveUp() {
			return r.run.Failed()
		}
		if _, err := r.run.Wait(r.times().quiet/20, giveUp); err != nil {
			return err
		}
	}
}

// Settle implements judge.Rest. It does not sit out a loop whose check is waived.
func (r *Rest) Settle() error {
	times := r.times()
	faulty := func() bool { return r.wire.EndsBefore(time.Now().Add(times.lastFault)) }
	waived := func() bool {
		_, endless := r.looping()
		return endless
	}
	for again := true; again; again = faulty() {
		if _, err := r.run.Wait(run.Forever, func() bool { return waived() || !faulty() }); err != nil {
			return err
		}
		start := time.Now()
		err := r.Await(func() bool {
			waited := time.Since(start)
			return faulty() || waited >= times.overtime || (waited >= times.patience && !r.undecided())
		})
		if err != nil || waived() {
			return err
		}
	}
	if r.wire.FaultState().Temporary {
		r.run.Note("a fault had more than %v left at the end; on a real clock, what follows it is judged only if a step waits for it", times.lastFault)
	}
	for _, p := range r.controllers.All {
		if r.failsToRestart(p) {
			r.run.Fail(&result.Failure{Check: result.CheckHang, Actor: p.Name,
				Message: fmt.Sprintf("a controller must be able to start again, but %q is not ready %v after the last fault", p.Name, times.overtime)})
		}
	}
	return r.run.Failed()
}

// undecided reports whether something is under way that will fail a check unless it ends.
func (r *Rest) undecided() bool {
	looping, _ := r.looping()
	return looping || slices.ContainsFunc(r.controllers.All, func(p *process.Process) bool {
		since := p.Activity().WorkingSince
		return r.failsToRestart(p) || (r.run.Sched.Virtual() && !p.OneShot && !since.IsZero() && time.Since(since) > time.Minute)
	})
}

func (r *Rest) failsToRestart(p *process.Process) bool {
	activity := p.Activity()
	return activity.Starting && !activity.ReadyAt.IsZero() && !r.wire.FaultState().Active
}

// AwaitSetUp lets the reconciles that the set-up has caused run, so that none is left over to hide a later mistake.
func (r *Rest) AwaitSetUp() error {
	for start := time.Now(); len(r.controllers.All) > 0 && time.Since(start) < longestSetUp; {
		before := time.Now()
		if err := r.run.Sleep(r.times().lull); err != nil {
			return err
		}
		if r.ledger.Activity().RequestedAt.Before(before) && !slices.ContainsFunc(r.controllers.All, func(p *process.Process) bool {
			activity := p.Activity()
			return !p.OneShot && (!activity.WorkingSince.IsZero() || activity.WorkedAt.After(before))
		}) {
			break
		}
	}
	return nil
}

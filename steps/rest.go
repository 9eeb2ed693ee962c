package steps

import (
	"bytes"
	"hash/crc32"
	"slices"
	"strings"
	"time"

	"github.com/righting-harness/righting/sim/process"
	"github.com/righting-harness/righting/sim/result"
)

// restTimes are how long a run waits to see that nothing more will happen. On a real clock they cost real time.
type restTimes struct {
	// quiet is how long nothing may change, and lull how long nothing may be asked or reconciled before the first When.
	quiet, lull time.Duration
	// patience ends the wait for a system that never rests, and overtime that for a loop, a hang or a restart.
	patience, overtime time.Duration
	// lostNode is how long the loss of a node goes on having effects: on the virtual clock, until its pods are evicted.
	lostNode time.Duration
}

// nodeNoticed is how long Kubernetes takes to see that a node is lost, with time to act on that.
const nodeNoticed = time.Minute

func (w *World) restTimes() restTimes {
	if w.sched.Virtual() {
		return restTimes{quiet: time.Minute, lull: 100 * time.Millisecond, patience: 10 * time.Minute, overtime: 30 * time.Minute, lostNode: 7 * time.Minute}
	}
	return restTimes{quiet: 2 * time.Second, lull: 300 * time.Millisecond, patience: 20 * time.Second, overtime: 6 * time.Minute}
}

// fingerprint is the same for two versions of an object that differ only in times and resourceVersion, so that a
// heartbeat is no change.
func fingerprint(object []byte) (sum uint32) {
	skip := 0
	for part := range bytes.SplitSeq(object, []byte(`"`)) {
		isTime := len(part) >= len("2006-01-02T15:04:05Z") && part[4] == '-' && part[10] == 'T' && part[13] == ':'
		switch skip--; {
		case string(part) == "resourceVersion":
			skip = 2
		case skip != 0 && !isTime:
			sum = crc32.Update(sum, crc32.IEEETable, part)
		}
	}
	return sum
}

func latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }

// restsAt is when the run will be at rest if nothing more happens. While it is busy, that cannot be told.
func (w *World) restsAt() (at time.Time, busy bool) {
	times, faults := w.restTimes(), w.layer.FaultState()
	looping, endless := w.looping()
	if endless { // the check is waived, and waiting would only be slow
		return time.Now(), false
	}
	last, busy := latest(w.ledger.lastChange(), faults.Last, w.disturbedAt), faults.Temporary || looping
	for _, p := range w.processes {
		activity := p.Activity()
		last, busy = latest(last, activity.ReadyAt), busy || activity.Starting || !activity.WorkingSince.IsZero()
	}
	return latest(last.Add(times.quiet), w.lastNodeLoss().Add(times.lostNode)), busy
}

func (w *World) looping() (running, endless bool) {
	running, endless = w.loops.Running(w.trace.Now())
	reconciling, reconcilingEndlessly := w.host.Reconciles.Running(w.trace.Now())
	return running || reconciling, endless || reconcilingEndlessly
}

// lastNodeLoss is when the latest node that is still away went, or the zero time.
func (w *World) lastNodeLoss() (at time.Time) {
	for _, o := range w.outages {
		if away := w.layer.AwayFor(o.Target); away > 0 && strings.Contains(o.Target, "/") {
			at = latest(at, time.Now().Add(-away))
		}
	}
	return at
}

// awaitRest lets the world run until it is at rest, or until giveUp says so.
func (w *World) awaitRest(giveUp func() bool) error {
	for {
		at, busy := w.restsAt()
		if !busy && !time.Now().Before(at) || giveUp() {
			return w.failed()
		}
		if _, err := w.Wait(w.restTimes().quiet/20, giveUp); err != nil {
			return err
		}
	}
}

// comeToRest is the end of every scenario: its timed faults and restarts are over, and nothing more changes.
func (w *World) comeToRest() error {
	times := w.restTimes()
	for again := true; again; again = w.layer.FaultState().Temporary {
		if err := w.awaitEvents(2*maxDuration, func() bool { return !w.layer.FaultState().Temporary }); err != nil {
			return err
		}
		start := time.Now()
		err := w.awaitRest(func() bool {
			waited := time.Since(start)
			return w.layer.FaultState().Temporary || waited >= times.overtime || waited >= times.patience && !w.undecided()
		})
		if err != nil {
			return err
		}
		if _, endless := w.looping(); endless {
			return nil
		}
	}
	for _, p := range w.processes {
		if w.failsToRestart(p) {
			w.fail(result.Errorf(result.CheckHang, "a controller must be able to start again, but %q is not ready %v after the last fault", p.Name, times.overtime))
		}
	}
	return w.failed()
}

// awaitEvents is Wait for a time that may be long. It does not sit out a loop whose check is waived.
func (w *World) awaitEvents(limit time.Duration, done func() bool) error {
	_, err := w.Wait(limit, func() bool {
		_, endless := w.looping()
		return endless || done()
	})
	return err
}

// undecided reports whether something is under way that will fail a check unless it ends.
func (w *World) undecided() bool {
	looping, _ := w.looping()
	return looping || slices.ContainsFunc(w.processes, func(p *process.Process) bool {
		since := p.Activity().WorkingSince
		return w.failsToRestart(p) || w.sched.Virtual() && !p.OneShot && !since.IsZero() && time.Since(since) > time.Minute
	})
}

func (w *World) failsToRestart(p *process.Process) bool {
	activity := p.Activity()
	return activity.Starting && !activity.ReadyAt.IsZero() && !w.layer.FaultState().Active
}

// longestSetUp bounds the wait for the set-up's reconciles, of which one may be meant to hang.
const longestSetUp = 5 * time.Second

// awaitSetUp lets the reconciles that the set-up has caused run, so that none is left over to hide a later mistake.
func (w *World) awaitSetUp() error {
	lull := w.restTimes().lull
	for start := time.Now(); len(w.processes) > 0 && time.Since(start) < longestSetUp; {
		before := time.Now()
		if _, err := w.Wait(lull, nil); err != nil {
			return err
		}
		if w.ledger.lastRequest().Before(before) && !slices.ContainsFunc(w.processes, func(p *process.Process) bool {
			activity := p.Activity()
			return !p.OneShot && (!activity.WorkingSince.IsZero() || activity.WorkedAt.After(before))
		}) {
			break
		}
	}
	return nil
}

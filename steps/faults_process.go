package steps

import (
	"cmp"
	"fmt"
	"time"

	"github.com/righting-harness/righting/sim/process"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/wire"
)

func processFaultSteps() []definition {
	return asFaults([]definition{{
		pattern: `{actor} is killed( for {duration})`, example: `"db" is killed`,
		doc: "It loses its connections first, writes nothing more, and restarts cold, after a second by default.",
		act: onProcess(func(w *World, p *process.Process, a Args) error {
			w.kill(p, w.declareFault(), a.Duration(1))
			return nil
		}),
	}, {
		pattern: `the leader of {actor} is killed( for {duration})`, example: `the leader of "db" is killed for 5m`,
		doc: "Of its replicas, the one that last wrote a Lease. It waits up to 1m for there to be one.",
		act: func(w *World, a Args) error {
			if err := w.checkActor(a.Text(0)); err != nil {
				return err
			}
			fault := w.declareFault()
			if _, err := w.Wait(startLimit, func() bool { return w.leaderOf(a.Text(0)) != nil }); err != nil {
				return err
			}
			if leader := w.leaderOf(a.Text(0)); leader != nil {
				w.kill(leader, fault, a.Duration(1))
			}
			return nil
		},
	}, {
		pattern: `{actor} is killed before its {nth} {calls}`, example: `"db" is killed before its next delete of StatefulSet "orders"`,
		doc: "The request never arrives.", act: killAt(wire.KillBefore),
	}, {
		pattern: `{actor} is killed after its {nth} {calls}`, example: `"db" is killed after its next delete of StatefulSet "orders"`,
		doc: "The server acts, and the reply never arrives.", act: killAt(wire.KillAfter),
	}, {
		pattern: `{actor} is stopped`, example: `"db" is stopped`,
		doc: "A graceful stop, as by SIGTERM or Ctrl-C. A controller has 30s to exit, and stays down until it is started.",
		act: onProcess(func(w *World, p *process.Process, _ Args) error { return w.stop(p) }),
	}, {
		pattern: `{actor} is started`, example: `"db" is started`, doc: "After a stop or a kill.",
		act: onProcess(func(w *World, p *process.Process, _ Args) error {
			if p.Running() || p.OneShot {
				return badInput("%q is running, or is a program that runs once; stop a controller before starting it", p.Name)
			}
			w.start(p)
			return nil
		}),
	}, {
		pattern: `{actor} is restarted`, example: `"db" is restarted`, doc: "A graceful stop, and a start.",
		act: onProcess(func(w *World, p *process.Process, _ Args) error {
			err := w.stop(p)
			if !p.OneShot {
				w.start(p)
			}
			return err
		}),
	}})
}

func (w *World) kill(p *process.Process, fault *wire.Fault, down time.Duration) {
	if !p.Running() {
		return
	}
	if down > 0 {
		fault.Last(down, fault.End)
	}
	fault.Fire(p.Life().Actor.String() + " was killed")
	p.Kill(cmp.Or(down, process.RestartDelay))
}

func (w *World) leaderOf(controller string) *process.Process {
	replicas := w.replicasOf(controller)
	w.ledger.mu.Lock()
	defer w.ledger.mu.Unlock()
	var leader *process.Process
	var latest time.Duration
	for _, p := range replicas {
		if at := w.ledger.leased[p.Name]; at > latest && p.Running() {
			leader, latest = p, at
		}
	}
	return leader
}

func killAt(when wire.Effect) func(*World, Args) error {
	return func(w *World, a Args) error {
		match, err := w.matchOf(a.Text(0), a.values[2].calls)
		if err == nil {
			w.layer.AddRule(wire.Rule{Match: match, Fault: w.declareFault(), Effect: when, Skip: a.Int(1), Count: 1})
		}
		return err
	}
}

func (w *World) stop(p *process.Process) error {
	fault := w.declareFault()
	if p.Running() {
		fault.Fire(p.Life().Actor.String() + " was asked to stop")
	}
	p.Stop()
	if p.OneShot {
		return nil // how long it takes to clean up is for the scenario to judge
	}
	// A manager gives up on its reconciles after exactly the grace period, and must have the time to say so.
	if stopped, err := w.Wait(process.StopGrace+time.Second, func() bool { return !p.Running() }); err != nil || stopped {
		return err
	}
	p.Kill(0)
	return &result.Failure{Check: result.CheckHang, Message: fmt.Sprintf("a controller must exit within %v of being stopped, but %q did not", process.StopGrace, p.Name)}
}

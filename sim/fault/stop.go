package fault

import (
	"fmt"
	"slices"
	"time"

	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/process"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/world"
)

var stopKinds = []plan.Kind{{
	Topic: inProcesses, Action: Stop{}, Places: placeStops, Sentence: `{actor} is stopped`, Example: `"db" is stopped`,
	Doc: "A graceful stop, as by SIGTERM or Ctrl-C. A controller has 30s to exit, and stays down until it is started.",
}, {
	Topic: inProcesses, Action: Start{}, Sentence: `{actor} is started`, Example: `"db" is started`, Doc: "Starts a controller that was stopped or killed.",
}, {
	Topic: inProcesses, Action: Stop{Restart: true}, Sentence: `{actor} is restarted`, Example: `"db" is restarted`, Doc: "A graceful stop, and a start.",
}}

// Stop asks a process to exit.
type Stop struct {
	Actor   string
	Restart bool
}

// Do implements plan.Action.
func (a Stop) Do(w *world.World) error {
	p, err := w.Controllers.Get(a.Actor)
	if err != nil {
		return err
	}
	if fault := w.DeclareFault(); p.Running() {
		fault.Fire(p.Life().Actor.String() + " was asked to stop")
	}
	if p.Stop(); p.OneShot {
		return nil // how long it takes to clean up is for the scenario to judge
	}
	if a.Restart {
		defer w.Controllers.Restart(p)
	}
	// A manager gives up on its reconciles after exactly the grace period, and must have the time to say so.
	if stopped, err := w.Wait(process.StopGrace+time.Second, func() bool { return !p.Running() }); err != nil || stopped {
		return err
	}
	p.Kill(0)
	return &result.Failure{Check: result.CheckHang, Actor: p.Name,
		Message: fmt.Sprintf("a controller must exit within %v of being stopped, but %q did not", process.StopGrace, p.Name)}
}

func placeStops(s *plan.Survey) {
	for _, p := range s.Writes() {
		if program := slices.Contains(s.Programs, p.Actor); s.Killable(p.Actor) && (program || p.Created) {
			s.Add(p.With("stop", rightAfter(p, Stop{Actor: p.Actor, Restart: !program})).Rated(plan.Rare))
		}
	}
}

// Start starts a controller that is down.
type Start struct{ Actor string }

// Do implements plan.Action.
func (a Start) Do(w *world.World) error {
	p, err := w.Controllers.Get(a.Actor)
	if err != nil {
		return err
	}
	if p.Running() || p.OneShot {
		return result.BadInput("%q is running, or is a program that runs once; stop a controller before starting it", p.Name)
	}
	w.Controllers.Restart(p)
	return nil
}

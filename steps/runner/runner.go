// Package runner takes a scenario to its verdict: it checks it, builds its world, and has godog run its steps.
//
// It is internal to Righting: its exports are no promise.
package runner

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"slices"
	"testing"
	"time"

	"github.com/righting-harness/righting/internal/input/config"
	"github.com/righting-harness/righting/sim/backend"
	"github.com/righting-harness/righting/sim/oracle"
	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/process/lockstep"
	"github.com/righting-harness/righting/sim/process/manager"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/trace"
	"github.com/righting-harness/righting/sim/world"
	"github.com/righting-harness/righting/steps/vocab"
)

// Runner checks and runs scenarios, one at a time.
type Runner struct {
	Vocabulary *vocab.Vocabulary
	Backend    backend.Backend
	// Bundled holds the files of bundled scenarios.
	Bundled fs.FS
	Config  config.File
	// T is the current test, under "go test".
	T *testing.T
	// Stalled is called when virtual time has not moved for Patience, or by default for defaultPatience. It must end
	// the process.
	Stalled  func(diagnosis string)
	Patience time.Duration
	// Debug, if set, is as in lockstep.Launcher. It also lifts the limits on wall time.
	Debug func(life string, pid int)
	// Debuggable has each main built for a debugger.
	Debuggable bool
	// Building, if set, is told how many packages of a controller have been compiled so far.
	Building func(controller string, packages int)
	// Lessons, if set, is a private folder through which runners share what runs without faults on a real clock teach.
	Lessons string
	// History, if set, spares a search's runs of a main the turns that they share. No run that the user is shown uses it.
	History *lockstep.History

	baselines map[string]*baseline
}

// Run runs a job to its verdict.
func (r *Runner) Run(ctx context.Context, job Job) plan.Outcome {
	manager.SilenceGlobalLoggers()
	s, err := r.scopeOf(job.Scenario)
	if err == nil && len(r.Config.Controllers) > 0 {
		err = r.build(ctx, s.Started)
		s.SetControllers(r.controllers(nil))
	}
	a := attempt{runner: r, job: job, scope: s, steps: s.Steps}
	if err == nil && job.Scenario.HasTag("@virtual-time") && !r.virtual(s) {
		err = result.Errorf(result.CheckUnsupported, "it is tagged @virtual-time, and would run on a real clock here")
	}
	if err != nil {
		return job.Ended(r.Backend.Traits().Name, 0, err)
	}
	var outcome plan.Outcome
	if !slices.ContainsFunc(s.Steps, func(step plan.Step) bool { return oracle.Compares(step.Action) }) {
		outcome = a.run(ctx)
	} else if outcome = a.runLearning(ctx); outcome.Unclean {
		return outcome
	}
	if job.Diagnose && !job.Quiet && outcome.Result.Verdict == result.Failed && r.virtual(s) {
		a.diagnose(ctx, &outcome)
	}
	job.allowForKnownBug(&outcome)
	return outcome
}

// diagnose runs a failed job again to see that it replays, and without its faults to see where it goes wrong.
func (a attempt) diagnose(ctx context.Context, o *plan.Outcome) {
	a.job.Cures, a.job.Trace, a.job.Keep, a.job.LogDir, a.afresh = false, true, false, "", true
	again := a.run(ctx)
	if ctx.Err() != nil {
		return
	}
	if again.Result.TraceHash != o.Result.TraceHash {
		difference := cmp.Or(trace.FirstDifference(o.Trace.Events, again.Trace.Events), "the runs part among the events that a long trace drops")
		o.Result.Failure.Replay = fmt.Sprintf("seed %d does not replay exactly (second verdict: %s): %s. Look for calls made in map order, "+
			"and for values from crypto/rand or from an earlier run", a.job.Seed, again.Result.Verdict, difference)
	}
	if clean := a.withoutFaults(func(*world.World) error { return nil }); len(clean.steps) < len(a.steps) {
		if twin := clean.run(ctx); twin.Result.Verdict == result.Passed {
			o.Result.Failure.Departure = trace.Departure(twin.Trace.Events, o.Trace.Events)
		}
	}
}

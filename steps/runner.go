package steps

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/righting-harness/righting/internal/input/config"
	"github.com/righting-harness/righting/internal/input/feature"
	"github.com/righting-harness/righting/sim/backend"
	"github.com/righting-harness/righting/sim/process"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/sched"
	"github.com/righting-harness/righting/sim/trace"
)

// The wall time that one run may take.
const (
	virtualWallLimit = 10 * time.Minute
	realWallLimit    = 2 * time.Hour
)

// defaultPatience is far above the longest honest pause of the virtual clock, which is to compile a huge CRD.
const defaultPatience = 30 * time.Second

// Runner checks and runs scenarios, one at a time.
type Runner struct {
	Vocabulary *Vocabulary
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

	baselines map[string]*baseline
}

// Plan is what checking a scenario tells of it.
type Plan struct {
	// Files are those that its steps read.
	Files []string
	// Virtual says that it will run in virtual time.
	Virtual bool
	// Faults says of each step whether it is a fault of the core vocabulary.
	Faults []bool
	// Keywords are those of its steps, inferred where it has no When and no Then.
	Keywords []string
}

// Check reports all the bad input in a scenario that can be found without running it.
func (r *Runner) Check(scenario feature.Scenario) (Plan, error) {
	s, err := r.analyse(scenario)
	plan := Plan{Files: s.files, Virtual: r.virtual(s), Keywords: s.keywords()}
	for _, b := range s.bindings {
		plan.Faults = append(plan.Faults, b != nil && b.fault)
	}
	return plan, err
}

// Run runs a job to its verdict.
func (r *Runner) Run(ctx context.Context, job Job) Outcome {
	process.SilenceGlobalLoggers()
	s, err := r.analyse(job.Scenario)
	if err == nil && job.Scenario.HasTag("@virtual-time") && !r.virtual(s) {
		err = result.Errorf(result.CheckUnsupported, "it is tagged @virtual-time, and would run on a real clock here")
	}
	if err == nil && s.needsBaseline {
		job.baseline, err = r.baseline(ctx, job, s)
	}
	if err != nil {
		outcome := Outcome{Result: job.Result(r.Backend.Traits().Name)}
		outcome.Fail(err)
		outcome.AllowForKnownBug(job)
		return outcome
	}
	outcome := r.runCompared(ctx, &job, s)
	if job.Diagnose && !job.Quiet && outcome.Result.Verdict == result.Failed && r.virtual(s) {
		r.diagnose(ctx, job, s, &outcome)
	}
	outcome.AllowForKnownBug(job)
	return outcome
}

func (r *Runner) virtual(s *scope) bool { return r.Backend.Traits().VirtualTime && !s.realClock }

func (r *Runner) runOnce(ctx context.Context, job Job, s *scope) Outcome {
	virtual, limit := r.virtual(s), realWallLimit
	if virtual {
		limit = virtualWallLimit
	}
	// Under "go test", its -timeout is the limit, and a debugger may pause the run.
	if r.T == nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, limit, fmt.Errorf("the run took more than %v of wall time; split the scenario", limit))
		defer cancel()
	}
	start := time.Now()
	var outcome Outcome
	if virtual {
		if r.Stalled != nil {
			defer sched.Watch(cmp.Or(r.Patience, defaultPatience), r.Stalled)()
		}
		leak := sched.Bubble(r.T, func() {
			w := newWorld(ctx, r, job, s, true)
			defer w.forbidRealHTTP()()
			outcome = w.run()
		})
		if outcome.Leaked = leak != nil; outcome.Leaked {
			outcome.Result.Notes = append(outcome.Result.Notes, leak.Error())
		}
	} else {
		outcome = newWorld(ctx, r, job, s, false).run()
	}
	outcome.Result.WallSeconds = time.Since(start).Seconds()
	return outcome
}

// run is the life of a World.
func (w *World) run() Outcome {
	o := Outcome{Result: w.job.Result(w.backendName())}
	o.Result.Verdict = result.Passed
	w.learnSecrets()
	if w.job.baseline != nil {
		w.trace.Secrets.AddAll(&w.job.baseline.secrets)
	}
	steps, err := w.execute()
	if err == nil && w.job.learn != nil {
		o.endState, err = w.settledState()
		w.job.learn.secrets.AddAll(&w.trace.Secrets)
	}
	if w.outer.Err() != nil && err != nil {
		err = context.Cause(w.outer) // whatever failed did so because the run was cut short
	}
	w.record(&o, steps)
	if err != nil {
		o.Fail(err)
		w.nameLackingRules(o.Result.Failure)
		if o.Result.Verdict == result.Failed {
			w.explain(o.Result.Failure)
			if w.job.Cures && w.stuck != nil {
				o.Result.Failure.Cures = w.tryCures()
			}
		}
	}
	// A backend that broke is the likelier cause of a failure than the controller is.
	if broke := w.close(err != nil && w.outer.Err() == nil && o.Result.Verdict != result.Skipped); broke != nil && w.outer.Err() == nil {
		o.Fail(broke)
	}
	w.publish(&o)
	return o
}

// record closes the trace, and notes what the run did.
func (w *World) record(o *Outcome, steps []result.Step) {
	r := &o.Result
	r.TraceHash, r.ClockSeconds = w.trace.Close(), w.trace.Now().Seconds()
	faults := w.layer.FaultState()
	r.Steps, r.Faults, r.FaultsFired, o.StepsPassed = steps, w.layer.Records(), faults.Fired, w.stepsTaken
	afterFault := slices.ContainsFunc(r.Faults, func(f result.Fault) bool { return f.Fired > 0 && f.AtSeconds <= w.reachedAt.Seconds() })
	if lastFault := w.trace.Now() - time.Since(faults.Last); afterFault && w.failed() == nil && w.reachedAt > 0 {
		r.RecoverySeconds = new(max(0, (w.reachedAt - lastFault).Seconds()))
	}
	for _, c := range w.clusters {
		if c.standIns != nil {
			r.StandIns = append(r.StandIns, c.standIns.Used()...)
		}
	}
	slices.Sort(r.StandIns)
	r.StandIns = slices.Compact(r.StandIns)
	w.ledger.mu.Lock()
	o.Moves = slices.Sorted(maps.Keys(w.ledger.moves))
	w.ledger.mu.Unlock()
	if w.job.Survey {
		o.Survey = w.survey()
	}
}

func (w *World) survey() *Survey {
	survey := &Survey{Targets: w.targets}
	for _, p := range w.processes {
		if p.OneShot {
			survey.Programs = append(survey.Programs, p.Name)
		} else {
			survey.Controllers = append(survey.Controllers, p.Name)
		}
	}
	survey.Fields = slices.DeleteFunc(w.supplied, func(f Field) bool {
		return slices.ContainsFunc(w.permanent, func(outer string) bool { return covers(outer, f.Path) })
	})
	return survey
}

// publish readies an outcome for leaving the run: located, and without secrets.
func (w *World) publish(o *Outcome) {
	r := &o.Result
	w.mu.Lock()
	r.Notes = slices.Clone(w.notes)
	w.mu.Unlock()
	if w.job.Quiet {
		r.Steps = nil
	} else if w.job.Trace || r.Verdict != result.Passed {
		o.Trace = w.trace.File()
	}
	if f := r.Failure; f != nil && f.Check == result.CheckBadInput {
		f.Message = w.scope.locate(f.Line, errors.New(f.Message)).Error()
	}
	r.Redact(w.trace.Secrets.Redact)
}

// diagnose runs a failed job again to see that it replays, and without its faults to see where it goes wrong.
func (r *Runner) diagnose(ctx context.Context, job Job, s *scope, o *Outcome) {
	job.Cures, job.Trace, job.Keep, job.LogDir = false, true, false, ""
	again := r.runOnce(ctx, job, s)
	if ctx.Err() != nil {
		return
	}
	if again.Result.TraceHash != o.Result.TraceHash {
		difference := cmp.Or(trace.FirstDifference(o.Trace.Events, again.Trace.Events), "the runs part among the events that a long trace drops")
		o.Result.Failure.Replay = fmt.Sprintf("seed %d does not replay exactly (second verdict: %s): %s. Look for calls made in map order, "+
			"and for values from crypto/rand or from an earlier run", job.Seed, again.Result.Verdict, difference)
	}
	if clean := cleanTwin(job, s); len(clean.Scenario.Steps) < len(job.Scenario.Steps) {
		if twin := r.runOnce(ctx, clean, s); twin.Result.Verdict == result.Passed {
			o.Result.Failure.Departure = trace.Departure(twin.Trace.Events, o.Trace.Events)
		}
	}
}

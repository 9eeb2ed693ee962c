package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/righting-harness/righting/internal/input/feature"
	"github.com/righting-harness/righting/sim/fault"
	"github.com/righting-harness/righting/sim/oracle"
	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/process"
	"github.com/righting-harness/righting/sim/process/lockstep"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/sched"
	"github.com/righting-harness/righting/sim/search"
	"github.com/righting-harness/righting/sim/world"
	"github.com/righting-harness/righting/steps/vocab"
)

// The wall time that one run may take.
const (
	virtualWallLimit = 10 * time.Minute
	realWallLimit    = 2 * time.Hour
)

// defaultPatience is far above the longest honest pause of the virtual clock, which is to compile a huge CRD.
const defaultPatience = 30 * time.Second

// attempt is one life of a world. A job may take several: to learn how clean runs end, and to explain a failure.
type attempt struct {
	runner   *Runner
	job      Job
	scope    *vocab.Scope
	steps    []plan.Step
	baseline *baseline
	// atRest, if set, is called in place of the oracles' verdict once all the steps have passed.
	atRest func(*world.World) error
	// afresh keeps it from using the runner's History.
	afresh bool
}

// withoutFaults leaves out the faults of the core vocabulary, but for those of every run.
func (a attempt) withoutFaults(atRest func(*world.World) error) attempt {
	job := Job{Scenario: a.job.Scenario, Seed: a.job.Seed, Defects: a.job.Defects, Trace: a.job.Trace}
	return attempt{runner: a.runner, job: job, scope: a.scope, steps: slices.DeleteFunc(slices.Clone(a.steps), fault.IsLeftOut), atRest: atRest}
}

func (a attempt) scenario() feature.Scenario {
	return a.runner.Vocabulary.Write(a.job.Scenario, a.steps)
}

func (a attempt) history() *lockstep.History {
	if a.afresh || !a.job.Quiet && !a.job.Survey || !sched.Shortcuts() {
		return nil
	}
	return a.runner.History
}

func (a attempt) run(ctx context.Context) plan.Outcome {
	outcome := a.runOnce(ctx)
	if a.history().Misled() {
		leaked := outcome.Leaked
		outcome = a.runOnce(ctx)
		outcome.Leaked = outcome.Leaked || leaked
	}
	return outcome
}

func (a attempt) runOnce(ctx context.Context) (outcome plan.Outcome) {
	r, config, limit := a.runner, a.config(), realWallLimit
	if config.VirtualTime {
		limit = virtualWallLimit
	}
	// Under "go test", its -timeout is the limit, and a debugger may pause the run.
	if r.T == nil && r.Debug == nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, limit, fmt.Errorf("the run took more than %v of wall time; split the scenario", limit))
		defer cancel()
	}
	defer func(start time.Time) { outcome.Result.WallSeconds = time.Since(start).Seconds() }(time.Now())
	if !config.VirtualTime {
		return a.runIn(ctx, world.New(ctx, config))
	}
	if r.Stalled != nil && r.Debug == nil {
		defer sched.Watch(cmp.Or(r.Patience, defaultPatience), r.Stalled)()
	}
	leak := sched.Bubble(r.T, func() {
		w := world.New(ctx, config)
		defer w.Controllers.Environment.ForbidRealHTTP()()
		outcome = a.runIn(ctx, w)
	})
	if config.Coverage != nil {
		outcome.AddCoverage(config.Coverage.Programs())
	}
	if outcome.Leaked = leak != nil; outcome.Leaked {
		outcome.Result.Notes = append(outcome.Result.Notes, leak.Error())
	}
	return outcome
}

func (a attempt) config() world.Config {
	r, job := a.runner, a.job
	config := world.Config{
		Backend: r.Backend, Seed: job.Seed, VirtualTime: r.virtual(a.scope), Input: a.scope, Controllers: r.controllers(a.history()),
		Clusters: a.scope.Clusters, Actors: a.scope.AllActors(), Survey: job.Survey, Keep: job.Keep, LogDir: job.LogDir,
		Defect: func(name string) (bool, error) {
			return slices.Contains(job.Defects, name), r.Vocabulary.CheckDefect(name)
		},
	}
	if job.Cover {
		config.Coverage = &process.Coverage{List: job.ListBlocks}
	}
	if a.baseline != nil {
		config.Baseline = a.baseline.Baseline
	}
	return config
}

func (a attempt) runIn(ctx context.Context, w *world.World) plan.Outcome {
	o := plan.Outcome{Result: a.job.Result(a.runner.Backend.Traits().Name)}
	o.Result.Verdict = result.Passed
	learnSecrets(&w.Trace.Secrets, a.scope)
	if a.baseline != nil {
		w.Trace.Secrets.AddAll(&a.baseline.secrets)
	}
	moves, atRest := search.FollowMoves(w), oracle.Attach(w)
	writes := search.FollowWrites(w)
	if a.atRest != nil {
		atRest = func() error { return a.atRest(w) }
	}
	execution := plan.NewExecution(w, a.steps)
	err := a.takeSteps(&driver{world: w, execution: execution, steps: a.steps, atRest: atRest})
	switch {
	case err == nil:
	case ctx.Err() != nil:
		err = context.Cause(ctx) // whatever failed did so because the run was cut short
	case !a.job.Trial: // a search's goals need none of the faults that it added
		err = world.UnlessUnserved(w, oracle.UnlessUnfired(w, err))
	}
	if err != nil && ctx.Err() == nil {
		if err = oracle.UnlessGivenUp(w, err); err == nil {
			execution.Excuse()
		}
	}
	if a.job.Learn && err == nil {
		o.Ending = plan.EndingOf(w)
	}
	record(&o, w, execution)
	if o.Moves, o.Writes = moves(), writes(); err != nil {
		a.explain(&o, w, err)
	}
	// A backend that broke is the likelier cause of a failure than the controller is.
	if broke := w.Close(err != nil && ctx.Err() == nil && o.Result.Verdict != result.Skipped); broke != nil && ctx.Err() == nil {
		o.Fail(broke)
	}
	a.publish(&o, w)
	return o
}

// takeSteps leaves godog out of a search's trial in which it would run nothing of the user's.
func (a attempt) takeSteps(d *driver) error {
	users := a.runner.Vocabulary.Godog()
	if a.job.Quiet && len(users) == 0 && sched.Shortcuts() {
		return d.runAlone()
	}
	return d.run(a.scenario(), users)
}

// record closes the trace, and notes what the run did.
func record(o *plan.Outcome, w *world.World, execution *plan.Execution) {
	r, faults, reachedAt := &o.Result, w.Wire.FaultState(), w.Judge.Goals.ReachedAt
	r.TraceHash, r.ClockSeconds, r.StandIns = w.Trace.Close(), w.Trace.Now().Seconds(), w.Targets.StandIns()
	r.Steps, r.Faults, r.FaultsFired = execution.Results, w.Wire.Records(), faults.Fired
	o.StepsPassed, o.Fired = execution.Passed, w.Wire.FiredSteps()
	afterFault := slices.ContainsFunc(r.Faults, func(f result.Fault) bool { return f.Fired > 0 && f.AtSeconds <= reachedAt.Seconds() })
	if lastFault := w.Trace.Now() - time.Since(faults.Last); afterFault && w.Failed() == nil && reachedAt > 0 {
		r.RecoverySeconds = new(max(0, (reachedAt - lastFault).Seconds()))
	}
	if w.Config.Survey {
		o.Inventory = plan.InventoryOf(w)
	}
}

func (a attempt) explain(o *plan.Outcome, w *world.World, err error) {
	o.Fail(err)
	w.Controllers.Permissions.Explain(o.Result.Failure)
	if o.Result.Verdict != result.Failed {
		return
	}
	if w.Controllers.Explain(o.Result.Failure); a.job.Trial {
		o.Harm = oracle.HarmOf(w, o.Result.Failure)
	}
	// A search tells causes apart by their cures. Its grace has been the wait.
	if a.job.Cures || a.job.Trial && a.job.Quiet && w.Config.VirtualTime {
		o.Result.Failure.Cures = world.TryCures(w, a.job.Cures)
	}
}

// publish readies an outcome for leaving the run: located, and without secrets.
func (a attempt) publish(o *plan.Outcome, w *world.World) {
	r := &o.Result
	if r.Notes = w.Notes(); a.job.Quiet {
		r.Steps = nil
	} else if a.job.Trace || r.Verdict != result.Passed {
		o.Trace = w.Trace.File()
	}
	if f := r.Failure; f != nil && f.Check == result.CheckBadInput {
		f.Message = a.scope.Locate(f.Line, errors.New(f.Message)).Error()
	}
	r.Redact(w.Trace.Secrets.Redact)
	o.Harm.What, o.Harm.Detail = w.Trace.Secrets.Redact(o.Harm.What), w.Trace.Secrets.Redact(o.Harm.Detail)
}

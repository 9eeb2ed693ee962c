package worker

import (
	"context"
	"errors"
	"os"

	"github.com/righting-harness/righting/internal/crowd"
	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/process/command"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/steps/runner"
)

// Crowd has the pool's jobs on a real clock go through a gate, and not count against its size. virtual says whether
// the backend has virtual time. It must be called before any job is run.
func (p *Pool) Crowd(gate *crowd.Gate, virtual bool) { p.gate, p.virtual = gate, virtual }

// ShareLessons has the workers share what they learn from runs without faults on a real clock, through a folder that
// lasts until Close or the death of this process. It must be called before any job is run.
func (p *Pool) ShareLessons() error {
	dir, err := os.MkdirTemp("", "righting-lessons-")
	if err != nil {
		return err
	}
	p.settings.Lessons = dir
	if _, p.removeLessons, err = command.StartGuard(dir); err != nil {
		return errors.Join(err, os.Remove(dir))
	}
	return nil
}

// Width is how many jobs can be under way now, which is at most Size.
func (p *Pool) Width() int {
	if p.gate == nil {
		return p.Size()
	}
	return p.gate.Width()
}

func (p *Pool) isCrowded(job runner.Job) bool {
	return p.gate != nil && (!p.virtual || !job.Checked.VirtualTime)
}

// starvedTries is how often a run is made that fails each time for what may be want of a processor. The last goes alone.
const starvedTries = 3

// judgeFairly makes a run until it has an outcome that neither the other runs nor a busy machine can have caused.
func judgeFairly(ctx context.Context, gate *crowd.Gate, say func(string), run func(*crowd.Turn) (plan.Outcome, error)) (plan.Outcome, error) {
	starved, clashed := 0, false
	for {
		turn, err := gate.Enter(ctx, clashed || starved == starvedTries-1)
		if err != nil {
			return plan.Outcome{}, err
		}
		outcome, err := run(turn)
		if clashed && err == nil && ctx.Err() == nil && !mayBeClash(outcome) && gate.Serialize() {
			say("A controller listens on a fixed port, so runs now go one at a time. Give it {{port}} instead, and many can go at once.")
		}
		met, failure := turn.Leave(), outcome.Result.Failure
		switch {
		case err != nil || ctx.Err() != nil || failure == nil:
			return outcome, err
		case met.Company && (mayBeClash(outcome) || gate.Most() == 1):
			clashed = true
		case !met.Starved || !dependsOnSpeed(failure.Check):
			return outcome, nil
		default:
			if starved++; starved == starvedTries {
				return plan.Outcome{}, result.Errorf(result.CheckHarness,
					"the machine is too busy to judge this: in each of %d runs it waited seconds for a processor; stop other work, and try again. The last ended by the check %s: %s",
					starvedTries, failure.Check, failure.Message)
			}
			say("A run failed after it had waited seconds for a processor, so it is being made again.")
		}
	}
}

// mayBeClash reports whether a controller has complained as it would if another copy of it held its port.
func mayBeClash(o plan.Outcome) bool {
	return o.Result.Failure != nil && command.SaysPortIsTaken(o.Result.Failure.Message)
}

func dependsOnSpeed(check result.Check) bool {
	return check != result.CheckPanic && check != result.CheckHotLoop && check.Verdict() != result.Skipped
}

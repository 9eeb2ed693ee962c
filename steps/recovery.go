package steps

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/righting-harness/righting/internal/input/feature"
	"github.com/righting-harness/righting/sim/result"
)

// recovery is the part of a World that says what recovering means in this scenario.
type recovery struct {
	// grace, if set, is the time that controllers get after the last fault before deadlines start.
	grace time.Duration
	// goals are those stated since the user last changed anything.
	goals     []goal
	reachedAt time.Duration
	// stuck is the goal that failed, for trying cures on.
	stuck  claim
	blamed []objectRef

	retry     []feature.Step
	retriedAt time.Time
	retries   int
	retrying  bool

	comparison
}

const retryPattern = `when it stops and waits, its user does this:`

// maxRetries bounds the user's patience, should each retry meet a new fault.
const maxRetries = 10

var waivable = []result.Check{
	result.CheckConverges, result.CheckInvariant, result.CheckStaysRecovered, result.CheckPanic, result.CheckHang,
	result.CheckHotLoop, result.CheckExit, result.CheckLeftovers, result.CheckEndState,
}

func recoverySteps() []definition {
	definitions := []definition{{
		pattern: retryPattern, example: retryPattern,
		doc: "The doc string holds steps. If a goal times out after a fault has fired, they run, and the goal gets its time again. " +
			"They must be harmless when nothing is wrong.",
		check: checkRetry,
		act: func(w *World, a Args) (err error) {
			w.retry, err = feature.ParseSteps(w.job.Scenario.File, *a.step.DocString)
			return err
		},
	}, {
		pattern: `deadlines start {duration} after the last fault stops`, example: `deadlines start 20m after the last fault stops`,
		doc: "Allows for back-off. Once a fault has fired, every Then waits that long before its own time starts to count.",
		act: func(w *World, a Args) error {
			w.grace = a.Duration(0)
			return nil
		},
	}, {
		pattern: `it recovers, and stays recovered for {duration}`, example: `it recovers, and stays recovered for 5m`,
		doc: "Once the faults have stopped, all the goals since the last When hold together, and go on holding (checks converges and stays-recovered).",
		act: func(w *World, a Args) error { return w.recoversAndStays(w.allGoals(), a.Duration(0)) },
	}, {
		pattern: writeRatePattern, example: `"db" writes at most 20 times in any 1m`,
		doc: "Bounds the write rate for the whole scenario, before this step and after it. Refused writes count; Events and Leases do not.",
		act: func(w *World, a Args) error {
			holds, err := w.writeRate(a, 0)
			w.Always(a.step.Text, holds)
			return err
		},
	}, {
		pattern: `a reconcile may take at most {duration}`, example: `a reconcile may take at most 30s`,
		doc: "Changes the limit of the check no-hang from 10m.",
		act: func(w *World, a Args) error {
			w.hangLimit.Store(int64(a.Duration(0)))
			return nil
		},
	}, {
		pattern: `the check {word} is waived`, example: `the check no-hot-loop is waived`,
		doc: fmt.Sprintf("Turns off one of %v.", waivable),
		check: func(_ *scope, a Args) error {
			if !slices.Contains(waivable, result.Check(a.Text(0))) {
				return fmt.Errorf("%s is no check that can be waived; name one of %v", a.Text(0), waivable)
			}
			return nil
		},
		act: func(w *World, a Args) error {
			w.mu.Lock()
			defer w.mu.Unlock()
			w.waived = append(w.waived, result.Check(a.Text(0)))
			return nil
		},
	}}
	definitions = append(definitions, comparisonSteps()...)
	for i := range definitions {
		definitions[i].keepsGoals = true
	}
	return definitions
}

// checkRetry can only bind the steps: they may name what later steps will make.
func checkRetry(s *scope, a Args) error {
	steps, err := feature.ParseSteps(s.scenario.File, *a.step.DocString)
	problems, wasOpen := []error{err}, s.open
	for _, step := range steps {
		s.open = true
		_, err := s.checkStep(step)
		problems = append(problems, err)
	}
	s.open = wasOpen
	return errors.Join(problems...)
}

// lenient reports whether goals must now allow for recovery from a fault.
func (w *World) lenient() bool {
	faults := w.layer.FaultState()
	return w.grace > 0 && (faults.Fired > 0 || faults.Temporary)
}

// deadline is when a goal that was set at start runs out of time, as far as can be told now.
func (w *World) deadline(start time.Time, limit time.Duration) time.Time {
	if w.lenient() {
		faults := w.layer.FaultState()
		if faults.Temporary {
			faults.Last = time.Now()
		}
		if from := faults.Last.Add(w.grace); from.After(start) {
			start = from
		}
	}
	return start.Add(limit)
}

// userRetries does what the scenario says its user would, if a fault has fired since the last time.
func (w *World) userRetries() (bool, error) {
	faults := w.layer.FaultState()
	if w.retry == nil || w.retrying || faults.Fired == 0 || !faults.Last.After(w.retriedAt) || w.retries == maxRetries {
		return false, nil
	}
	w.retries++
	w.retriedAt = time.Now()
	return true, w.runRetry()
}

func (w *World) runRetry() error {
	step, goals := w.step, w.goals
	w.retrying = true
	defer func() { w.step, w.goals, w.retrying = step, goals, false }()
	for _, step := range w.retry {
		if err := w.perform(step); err != nil {
			return err
		}
	}
	return nil
}

// allGoals is the goals since the last When, as one.
func (w *World) allGoals() goal {
	goals := slices.Clone(w.goals)
	all := goal{text: "the scenario's last goals hold once the faults have stopped", check: result.CheckConverges}
	for _, g := range goals {
		all.limit += g.limit
	}
	all.holds = func() error {
		if len(goals) == 0 {
			return badInput("there is no goal to recover to; put a Then step between the last When and this one")
		}
		for _, g := range goals {
			if found := g.holds(); found != nil {
				return unmetGoal{g.text, found}
			}
		}
		return nil
	}
	return all
}

// unmetGoal says which of several goals does not hold.
type unmetGoal struct {
	text string
	error
}

func (u unmetGoal) Unwrap() error { return u.error }

// outlastFaults waits for the faults that end by themselves.
func (w *World) outlastFaults() error {
	_, err := w.Wait(2*maxDuration, func() bool { return !w.layer.FaultState().Temporary })
	return err
}

// recoversAndStays demands that a goal comes to hold for d on end. Until its deadline, a relapse is still recovery.
func (w *World) recoversAndStays(g goal, d time.Duration) error {
	for start := time.Now(); ; {
		if err := w.outlastFaults(); err != nil {
			return err
		}
		retries := w.retries
		if err := w.within(g); err != nil {
			return err
		}
		if w.retries != retries {
			start = w.retriedAt
		}
		broken, err := w.sustain(g, d, result.CheckStaysRecovered)
		switch {
		case err != nil:
			return err
		case broken == nil && !w.layer.FaultState().Temporary:
			return nil
		case broken != nil && !time.Now().Before(w.deadline(start, g.limit)):
			broken.Message = "once recovered it must stay so, but it did not: " + broken.Message
			return broken
		}
	}
}

// settleTime is how long the last writes may take after the goals hold.
func (w *World) settleTime() time.Duration {
	if w.sched.Virtual() {
		return time.Minute
	}
	return 3 * time.Second
}

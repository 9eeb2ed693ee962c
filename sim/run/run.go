// Package run is what all parts of one run share: its clock, its trace, its first failure, and the loop that lets
// time pass.
//
// It is internal to Righting: its exports are no promise.
package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/sched"
	"github.com/righting-harness/righting/sim/trace"
)

const (
	// stepBudget ends a virtual run that is too long, or loops in a way that no check sees.
	stepBudget = 2_000_000
	// longestCall bounds one call that a step makes, such as a write that a webhook holds up.
	longestCall = 10 * time.Minute
	// MaxDuration is the longest that a step may give. It is far below the point at which sums of deadlines would overflow.
	MaxDuration = 365 * 24 * time.Hour
	// Forever is longer than any fault lasts.
	Forever = 2 * MaxDuration
)

// Step is the step that is under way. Index counts the scenario's steps from 0.
type Step struct {
	Index, Line int
	Text        string
}

// Run is one run of one scenario. Unless a field or method says otherwise, it belongs to the goroutine that takes the steps.
type Run struct {
	// Ctx ends with the run.
	Ctx   context.Context
	Sched sched.Scheduler
	Trace *trace.Recorder
	Step  Step
	// Retrying is set while the user's declared retry is being made.
	Retrying bool
	// Waits counts the times that a step has let time pass.
	Waits int
	// CatchUp is called whenever something may have happened.
	CatchUp func()

	// outer ends on an interrupt or at the wall-time limit. It is made outside the bubble, so it can only be polled.
	outer    context.Context
	cancel   context.CancelFunc
	cleanUps []func(failed bool)
	driving  atomic.Bool

	mu       sync.Mutex // guards the rest, for any goroutine
	failure  *result.Failure
	waived   []result.Check
	notes    []string
	deferred []func() error
}

// New starts a run. A virtual one must be made inside a bubble.
func New(outer context.Context, seed uint64, virtual bool) *Run {
	r := &Run{outer: outer, Trace: trace.NewRecorder()}
	if virtual {
		r.Ctx, r.cancel = context.WithCancel(context.Background())
		r.Sched = sched.NewVirtual(seed, stepBudget)
	} else {
		r.Ctx, r.cancel = context.WithCancel(outer)
		r.Sched = sched.NewReal()
	}
	return r
}

// Note tells the user something beside the verdict. Any goroutine may call it.
func (r *Run) Note(format string, args ...any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if text := fmt.Sprintf(format, args...); !slices.Contains(r.notes, text) {
		r.notes = append(r.notes, text)
	}
}

// Notes returns them.
func (r *Run) Notes() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.notes)
}

// Fail ends the scenario, unless it has failed already or the check is waived. Any goroutine may call it.
func (r *Run) Fail(err error) { r.FailAt(0, err) }

// FailAt is Fail that blames a line, unless the failure has its own.
func (r *Run) FailAt(line int, err error) {
	failure := result.FailureOf(err)
	failure.Line = cmp.Or(failure.Line, line)
	r.mu.Lock()
	if r.failure == nil && !slices.Contains(r.waived, failure.Check) {
		r.failure = failure
	}
	r.mu.Unlock()
	r.Sched.Wake()
}

// Failed returns the scenario's failure, or nil.
func (r *Run) Failed() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.failure == nil {
		return nil
	}
	return r.failure
}

// BlameStep gives a failure that has no line that of the current step.
func (r *Run) BlameStep() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.failure != nil && r.failure.Line == 0 {
		r.failure.Line = r.Step.Line
	}
}

// Waive turns checks off.
func (r *Run) Waive(checks ...result.Check) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.waived = append(r.waived, checks...)
}

// Resume lets a run that has failed go on, with every check waived.
func (r *Run) Resume() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.failure, r.waived = nil, result.Waivable
}

// Later has the steps' goroutine call f as soon as it is waiting. Any goroutine may call it.
func (r *Run) Later(f func() error) {
	r.mu.Lock()
	r.deferred = append(r.deferred, f)
	r.mu.Unlock()
	r.Sched.Wake()
}

func (r *Run) takeDeferred() []func() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	due := r.deferred
	r.deferred = nil
	return due
}

// Wait lets the world run until done reports true, or for d. done may be nil. Its error is the scenario's failure.
func (r *Run) Wait(d time.Duration, done func() bool) (bool, error) {
	deadline := time.Now().Add(d)
	if d > 0 {
		r.Waits++
	}
	for {
		var due []func() error
		finished := false
		err := r.drive(deadline, func() bool {
			r.CatchUp()
			due, finished = r.takeDeferred(), done != nil && done()
			return finished || len(due) > 0 || r.Failed() != nil
		})
		if err != nil {
			r.Fail(err)
		}
		for _, f := range due {
			if err := f(); err != nil {
				r.Fail(err)
			}
		}
		if err := r.Failed(); err != nil {
			return false, err
		}
		if finished || !time.Now().Before(deadline) {
			return finished, nil
		}
	}
}

// Sleep lets the world run for d.
func (r *Run) Sleep(d time.Duration) error {
	_, err := r.Wait(d, nil)
	return err
}

// Driving reports whether the steps' goroutine is running the scheduler, and so cannot wait. Any goroutine may call it.
func (r *Run) Driving() bool { return r.driving.Load() }

func (r *Run) drive(deadline time.Time, done func() bool) error {
	if r.driving.Swap(true) {
		return errors.New("a check or a condition tried to wait; it may only read what the scenario has observed")
	}
	defer r.driving.Store(false)
	_, err := r.Sched.RunUntil(r.outer, deadline, done)
	if errors.Is(err, sched.ErrStepBudget) {
		return result.Errorf(result.CheckHarness, "the run took more than %d scheduler steps in %v; shorten its waits and faults, or look in the trace for a loop",
			stepBudget, r.Trace.Now().Round(time.Millisecond))
	}
	return err
}

// Await makes a call that may park, or wait for something that does, while the scheduler runs.
func (r *Run) Await(call func() error) error {
	if !r.Sched.Virtual() || r.Driving() {
		return call()
	}
	ended := make(chan error, 1)
	go func() {
		ended <- call()
		r.Sched.Wake()
	}()
	if err := r.drive(time.Now().Add(longestCall), func() bool { return len(ended) > 0 }); err != nil {
		return err
	}
	if len(ended) == 0 {
		return fmt.Errorf("a call that the step made did not return within %v", longestCall)
	}
	return <-ended
}

// OnClose calls f when the scenario ends, after its processes have been killed.
func (r *Run) OnClose(f func(failed bool)) { r.cleanUps = append(r.cleanUps, f) }

// Close ends the run's context, calls stopped, and then cleans up.
func (r *Run) Close(failed bool, stopped func()) {
	r.cancel()
	stopped()
	for _, cleanUp := range slices.Backward(r.cleanUps) {
		cleanUp(failed)
	}
}

package steps

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/righting-harness/righting/internal/input/feature"
	"github.com/righting-harness/righting/sim/backend"
	"github.com/righting-harness/righting/sim/hotloop"
	"github.com/righting-harness/righting/sim/process"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/sched"
	"github.com/righting-harness/righting/sim/trace"
	"github.com/righting-harness/righting/sim/wire"
)

const (
	// stepBudget ends a virtual run that is too long, or loops in a way that no check sees.
	stepBudget       = 2_000_000
	defaultHangLimit = 10 * time.Minute
)

// World is everything that one run of one scenario has made. Unless a field or method says otherwise, it belongs to
// the goroutine that runs the steps.
type World struct {
	runner *Runner
	job    Job
	scope  *scope
	// outer ends on an interrupt or at the wall-time limit. It is made outside the bubble, so it can only be polled.
	outer  context.Context
	ctx    context.Context
	cancel context.CancelFunc
	sched  sched.Scheduler
	trace  *trace.Recorder
	layer  *wire.Layer
	host   *process.Host
	user   *wire.Actor
	ledger *ledger
	loops  hotloop.Counter

	step       feature.Step
	stepsTaken int
	// bindings are those of the job's steps, which for a clean twin are fewer than its scope's.
	bindings []*binding
	// waits counts the times that a step has let time pass.
	waits int
	// startedAt has the line of the step that started each controller.
	startedAt map[string]int
	clusters  []*cluster
	byName    map[string]*cluster
	prepared  map[string]backend.Cluster
	targets   []Target
	outages   []*outage
	processes []*process.Process
	starting  []*process.Process
	cleanups  []func(failed bool)
	states    sync.Map
	judge
	recovery

	// driving is set while the steps' goroutine runs the scheduler.
	driving   atomic.Bool
	hangLimit atomic.Int64

	mu       sync.Mutex // guards the rest, for any goroutine
	failure  *result.Failure
	waived   []result.Check
	notes    []string
	deferred []func() error
}

func newWorld(outer context.Context, r *Runner, job Job, s *scope, virtual bool) *World {
	w := &World{runner: r, job: job, scope: s, outer: outer, byName: map[string]*cluster{}, startedAt: map[string]int{}, ledger: newLedger(), trace: trace.NewRecorder()}
	if virtual {
		w.ctx, w.cancel = context.WithCancel(context.Background())
		w.sched = sched.NewVirtual(job.Seed, stepBudget)
	} else {
		w.ctx, w.cancel = context.WithCancel(outer)
		w.sched = sched.NewReal()
	}
	w.hangLimit.Store(int64(defaultHangLimit))
	w.layer = wire.New(w.ctx, w.sched, w.trace, w.observeRequest)
	w.user = w.layer.Connect(&wire.Actor{Name: userName, Role: trace.Scenario})
	w.host = &process.Host{
		Context: w.ctx, Sched: w.sched, Trace: w.trace, Layer: w.layer, Fail: w.fail,
		HangLimit: func() time.Duration { return time.Duration(w.hangLimit.Load()) },
	}
	return w
}

// Context ends when the scenario does.
func (w *World) Context() context.Context { return w.ctx }

func (w *World) backendName() string { return w.runner.Backend.Traits().Name }

// Defect reports whether a defect is switched on.
func (w *World) Defect(name string) bool {
	if err := w.runner.Vocabulary.CheckDefect(name); err != nil {
		w.fail(err)
	}
	return slices.Contains(w.job.Defects, name)
}

// Secret redacts a value in every output. Any goroutine may call it.
func (w *World) Secret(value string) { w.trace.Secrets.Add(value) }

// cleanUp calls f when the scenario ends, after its processes have been killed.
func (w *World) cleanUp(f func(failed bool)) { w.cleanups = append(w.cleanups, f) }

// State returns the scenario's one value of a type.
func State[T any](w *World) *T {
	key := (*T)(nil)
	state, found := w.states.Load(key)
	if !found {
		state, _ = w.states.LoadOrStore(key, new(T))
	}
	return state.(*T)
}

// note tells the user something beside the verdict. Any goroutine may call it.
func (w *World) note(format string, args ...any) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if text := fmt.Sprintf(format, args...); !slices.Contains(w.notes, text) {
		w.notes = append(w.notes, text)
	}
}

// fail ends the scenario, unless it has failed already or the check is waived. Any goroutine may call it.
func (w *World) fail(err error) {
	failure := result.FailureOf(err)
	w.mu.Lock()
	if w.failure == nil && !slices.Contains(w.waived, failure.Check) {
		w.failure = failure
	}
	w.mu.Unlock()
	w.sched.Wake()
}

// failed returns the scenario's failure, or nil.
func (w *World) failed() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.failure == nil {
		return nil
	}
	return w.failure
}

// later has the steps' goroutine call f as soon as it is waiting. Any goroutine may call it.
func (w *World) later(f func() error) {
	w.mu.Lock()
	w.deferred = append(w.deferred, f)
	w.mu.Unlock()
	w.sched.Wake()
}

func (w *World) takeDeferred() []func() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	due := w.deferred
	w.deferred = nil
	return due
}

// Wait lets the world run until done reports true, or for d. done may be nil. Its error is the scenario's failure.
func (w *World) Wait(d time.Duration, done func() bool) (bool, error) {
	deadline := time.Now().Add(d)
	if d > 0 {
		w.waits++
	}
	for {
		var due []func() error
		finished := false
		err := w.drive(deadline, func() bool {
			w.catchUp()
			due, finished = w.takeDeferred(), done != nil && done()
			return finished || len(due) > 0 || w.failed() != nil
		})
		if err != nil {
			w.fail(err)
		}
		for _, f := range due {
			if err := f(); err != nil {
				w.fail(err)
			}
		}
		if err := w.failed(); err != nil {
			return false, err
		}
		if finished || !time.Now().Before(deadline) {
			return finished, nil
		}
	}
}

func (w *World) drive(deadline time.Time, done func() bool) error {
	if w.driving.Swap(true) {
		return errors.New("a check or a condition tried to wait; it may only read what the scenario has observed")
	}
	defer w.driving.Store(false)
	_, err := w.sched.RunUntil(w.outer, deadline, done)
	if errors.Is(err, sched.ErrStepBudget) {
		return result.Errorf(result.CheckHarness, "the run took more than %d scheduler steps in %v; shorten its waits and faults, or look in the trace for a loop",
			stepBudget, w.trace.Now().Round(time.Millisecond))
	}
	return err
}

// longestCall bounds one call that a step makes, such as a write that a webhook holds up.
const longestCall = 10 * time.Minute

// await makes a call that may park, or wait for something that does, while the scheduler runs.
func (w *World) await(call func() error) error {
	if !w.sched.Virtual() || w.driving.Load() {
		return call()
	}
	ended := make(chan error, 1)
	go func() {
		ended <- call()
		w.sched.Wake()
	}()
	if err := w.drive(time.Now().Add(longestCall), func() bool { return len(ended) > 0 }); err != nil {
		return err
	}
	if len(ended) == 0 {
		return fmt.Errorf("a call that the step made did not return within %v", longestCall)
	}
	return <-ended
}

// close stops all that the scenario started, and returns the first trouble that a backend reports.
func (w *World) close(failed bool) error {
	w.cancel()
	if !w.sched.Virtual() {
		w.awaitProcesses()
	}
	for _, cleanup := range slices.Backward(w.cleanups) {
		cleanup(failed)
	}
	return w.closeClusters(backend.Closing{Failed: failed, Keep: w.job.Keep, Logs: w.logs()})
}

func (w *World) logs() backend.Logs {
	return backend.Logs{Dir: w.job.LogDir, Redact: w.trace.Secrets.Redact}
}

// awaitProcesses gives up on a process that is hung: its connections are gone, so it can do no harm.
func (w *World) awaitProcesses() {
	gone := make(chan struct{})
	go func() {
		w.host.Wait()
		close(gone)
	}()
	select {
	case <-gone:
	case <-time.After(5 * time.Second):
	}
}

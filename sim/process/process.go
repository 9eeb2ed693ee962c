// Package process runs controllers as processes that can be killed, stopped and restarted. A Launcher
// says what each life runs.
//
// It is internal to Righting: its exports are no promise.
package process

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"time"

	"github.com/righting-harness/righting/sim/hotloop"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/sched"
	"github.com/righting-harness/righting/sim/trace"
	"github.com/righting-harness/righting/sim/wire"
)

const (
	// RestartDelay is how long a killed controller stays down, unless the scenario says otherwise.
	RestartDelay = time.Second
	// maxRestartDelay caps the back-off of a controller that keeps exiting, as a kubelet does.
	maxRestartDelay = 5 * time.Minute
	// StopGrace is how long a stopped controller may take to exit.
	StopGrace = 30 * time.Second
)

// ErrKilled is the result of a process that was killed.
var ErrKilled = errors.New("killed")

// ErrCutOff marks the exit of a process that had lost its lease, or could not reach its cluster as it started.
var ErrCutOff = errors.New("it was cut off from its cluster")

// Host is what the processes of one run share.
type Host struct {
	Context context.Context
	Sched   sched.Scheduler
	Trace   *trace.Recorder
	Layer   *wire.Layer
	Seed    uint64
	// Note tells the user something beside the verdict.
	Note func(format string, args ...any)
	// Fail is told when a controller breaks a check.
	Fail func(error)
	// HangLimit is the longest that a reconcile may take.
	HangLimit func() time.Duration
	// Reconciles counts the reconciles of all processes.
	Reconciles hotloop.Counter
	// Coverage may be nil.
	Coverage *Coverage

	running sync.WaitGroup

	mu sync.Mutex
	// candidates has the processes that have asked for each Lease.
	candidates map[string][]string
}

// Wait returns when every process has returned. The host's context must have ended.
func (h *Host) Wait() { h.running.Wait() }

// Spec describes a process.
type Spec struct {
	Name string
	// Home is the cluster that it runs in, if any.
	Home     string
	Launcher Launcher
	// Placement is zero for a program that runs once.
	Placement Placement
	// Line is that of the step that started it.
	Line int
	// OneShot processes are meant to exit, and are never restarted.
	OneShot bool
}

// Process is a named program through all its lives.
type Process struct {
	Spec
	host *Host

	mu      sync.Mutex
	life    *Life
	lives   int
	crashes int
	// plannedExits counts those that were no failure, though nobody asked for them.
	plannedExits int
	serial       bool
	// epoch changes whenever a pending restart must be forgotten.
	epoch int
	// restarting is set while one is pending.
	restarting bool
	// readyAt is when any life last finished starting.
	readyAt time.Time
}

// New returns a process that has not started.
func (h *Host) New(spec Spec) *Process { return &Process{Spec: spec, host: h} }

// Life returns the process's latest life, or nil.
func (p *Process) Life() *Life {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.life
}

// Running reports whether the process is up.
func (p *Process) Running() bool {
	life := p.Life()
	return life != nil && life.Actor.Alive().Err() == nil
}

// SetLauncher changes what the next life runs.
func (p *Process) SetLauncher(launcher Launcher) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.Launcher = launcher
}

// Serialize lets only one of the process's reconciles run at a time.
func (p *Process) Serialize() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.serial = true
}

// Start begins a new life, cold. It does nothing if the process is running.
func (p *Process) Start() {
	h := p.host
	p.mu.Lock()
	if p.life != nil && p.life.Actor.Alive().Err() == nil || h.Context.Err() != nil {
		p.mu.Unlock()
		return
	}
	p.epoch, p.restarting = p.epoch+1, false
	p.lives++
	life, main := newLife(p), p.Launcher.Launch
	p.life = life
	h.running.Add(1)
	p.mu.Unlock()
	go func() {
		defer h.running.Done()
		// Seeded, because a manager draws its leader-election identity as it is built.
		if h.Sched.ParkSeeded(life.Actor.Alive(), life.Actor.String()+" start") != nil {
			return
		}
		life.note("started")
		p.exited(life, life.run(main))
	}()
}

func (l *Life) run(main func(context.Context, *Life) error) (err error) {
	defer func() {
		if r := recover(); r != nil {
			l.Panicked(r, string(debug.Stack()))
			err = fmt.Errorf("panic: %v", r)
		}
	}()
	return main(l.running, l)
}

func (p *Process) exited(life *Life, err error) {
	h := p.host
	if h.Sched.Park(life.Actor.Alive(), life.Actor.String()+" exit") != nil {
		return
	}
	expected := life.running.Err() != nil || p.OneShot
	if err != nil {
		life.note("exited: " + err.Error())
	} else {
		life.note("exited")
	}
	_, explained := errors.AsType[*result.Failure](err)
	switch {
	case expected, p.plannedExit(err):
	case explained:
		h.Fail(err)
	case !errors.Is(err, ErrCutOff) && !life.Starting() || !life.Actor.MetFault():
		h.Fail(result.Errorf(result.CheckExit, "a controller must keep running, but %q exited: %v", p.Name, err).By(p.Name))
	}
	// Last, because on a real clock a step that waits for this life goes on at once, and the scenario may then pass.
	defer life.end(err)
	if expected {
		return
	}
	p.mu.Lock()
	delay := min(RestartDelay<<min(p.crashes, 10), maxRestartDelay)
	p.crashes++
	p.mu.Unlock()
	p.restartAfter(delay)
}

// Kill drops the process's connections and then ends it, and reports whether it was running. It comes back after
// restart, unless that is 0, it is OneShot, or it had been asked to stop.
func (p *Process) Kill(restart time.Duration) bool {
	if !p.Running() {
		return false
	}
	life := p.Life()
	stopping := life.running.Err() != nil
	life.Actor.Disconnect()
	life.note("killed")
	life.end(ErrKilled)
	if restart > 0 && !p.OneShot && !stopping {
		p.restartAfter(restart)
	}
	return true
}

// Stop asks the process to exit, and to stay down. It keeps its connections until it does.
func (p *Process) Stop() {
	p.mu.Lock()
	p.epoch, p.restarting = p.epoch+1, false
	p.mu.Unlock()
	if p.Running() {
		life := p.Life()
		life.note("asked to stop")
		life.stop()
	}
}

func (p *Process) restartAfter(delay time.Duration) {
	p.mu.Lock()
	p.epoch, p.restarting = p.epoch+1, true
	epoch := p.epoch
	p.mu.Unlock()
	go func() {
		if sched.Sleep(p.host.Context, p.host.Sched, delay, p.Name+" restart") != nil {
			return
		}
		p.mu.Lock()
		current := p.epoch == epoch
		p.mu.Unlock()
		if current {
			p.Start()
		}
	}()
}

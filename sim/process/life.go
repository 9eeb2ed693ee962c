package process

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"sync"
	"time"

	"k8s.io/client-go/rest"

	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/sched"
	"github.com/righting-harness/righting/sim/trace"
	"github.com/righting-harness/righting/sim/wire"
)

// Life is one run of a process, from its start until it exits or is killed.
type Life struct {
	Actor   *wire.Actor
	process *Process
	host    *Host
	running context.Context
	stop    context.CancelFunc
	// turn is held by the one reconcile of a serialised process.
	turn chan struct{}

	mu    sync.Mutex
	ready bool
	// visible says that its reconciles are reported.
	visible bool
	// seesWorkers says that its launcher reports blocked, and hang is when that fails the run.
	seesWorkers bool
	blocked     *Blocked
	hang        *time.Timer
	workers     int // controllers that have started their workers
	ended       bool
	err         error
	reconciles  map[string]*Reconcile // the latest of each object
	// underWay are the reconciles that have not ended, oldest first, and workedAt is when one last did.
	underWay []*Reconcile
	workedAt time.Time
	began    time.Time
}

func newLife(p *Process) *Life {
	life := &Life{began: time.Now(), process: p, host: p.host, turn: make(chan struct{}, 1), reconciles: map[string]*Reconcile{}}
	life.Actor = p.host.Layer.Connect(&wire.Actor{Name: p.Name, Life: p.lives, Home: p.Home, Kill: func() { p.Kill(RestartDelay) }})
	life.running, life.stop = context.WithCancel(life.Actor.Alive())
	return life
}

// Transport reaches a cluster or service through the fault layer. With no target, each request's host names one.
func (l *Life) Transport(target string) http.RoundTripper {
	return l.host.Layer.Transport(l.Actor, target)
}

// Config reaches a cluster through the fault layer.
func (l *Life) Config(cluster string) *rest.Config { return Config(l.Actor.Name, l.Transport(cluster)) }

// Config is a client configuration over a transport of the harness. The user agent names the field manager.
func Config(userAgent string, transport http.RoundTripper) *rest.Config {
	return &rest.Config{
		Host: "http://cluster.invalid", Transport: transport, UserAgent: userAgent, QPS: -1,
		ContentConfig: rest.ContentConfig{ContentType: "application/json"},
	}
}

// Dial reaches a datastore through the fault layer.
func (l *Life) Dial(ctx context.Context, address string) (net.Conn, error) {
	return l.host.Layer.Dial(ctx, l.Actor, address)
}

// Log writes a line to the trace.
func (l *Life) Log(line string) {
	if !l.Dead() {
		l.host.Trace.Add(trace.Event{Type: trace.Log, Actor: l.Actor.Name, Life: l.Actor.Life, Text: line})
	}
}

// MarkReady says that the process has finished starting.
func (l *Life) MarkReady() {
	l.mu.Lock()
	l.ready = true
	l.mu.Unlock()
	l.progressed()
}

// progressed notes the moment at which the life has finished starting.
func (l *Life) progressed() {
	if !l.Starting() && !l.Dead() {
		l.process.mu.Lock()
		l.process.readyAt = time.Now()
		l.process.mu.Unlock()
	}
	l.host.Sched.Wake()
}

// Starting reports whether the life has neither become ready nor ended.
func (l *Life) Starting() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return !l.ended && (!l.ready || l.workers < 0)
}

// Result reports whether the life has ended, and how.
func (l *Life) Result() (ended bool, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.ended, l.err
}

func (l *Life) end(err error) {
	l.Actor.Disconnect()
	l.mu.Lock()
	if !l.ended {
		l.ended, l.err = true, err
	}
	l.mu.Unlock()
	l.host.Sched.Wake()
}

// Dead reports whether it has been killed, or has exited.
func (l *Life) Dead() bool { return l.Actor.Alive().Err() != nil }

func (l *Life) note(what string) {
	l.host.Trace.Add(trace.Event{Type: trace.Process, Actor: l.Actor.Name, Life: l.Actor.Life, Text: what})
}

// Park waits for a turn. A dead process does not wait: it can do no harm, and its code must be able to unwind.
func (l *Life) Park(key string) { l.ParkWhile(l.Actor.Alive(), key) }

// ParkWhile is Park that gives up when ctx ends.
func (l *Life) ParkWhile(ctx context.Context, key string) {
	_ = l.host.Sched.Park(ctx, l.Actor.String()+" "+key)
}

// Panicked fails the run.
func (l *Life) Panicked(value any, stack string) {
	if l.Dead() {
		return // a real process would not have lived to see the errors that it panicked at
	}
	l.host.Fail(&result.Failure{
		Check: result.CheckPanic, Stack: stack, Actor: l.Actor.Name, Source: sched.SourceOf(stack),
		Message: fmt.Sprintf("a controller must not panic, but %q did at %s: %v", l.Actor.Name, sched.PlaceOf(stack), value),
	})
}

// ExpectWorkers counts down for each controller that is added, and up as each starts its workers.
func (l *Life) ExpectWorkers(change int) {
	l.mu.Lock()
	l.workers += change
	l.mu.Unlock()
	l.progressed()
}

// Package wire is the fault layer: the one layer between controllers and everything that they call, on every backend. It reads each
// request as verb, kind and name, records it in the trace, and does to it what the scenario's faults say.
//
// It is internal to Righting: its exports are no promise.
package wire

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/righting-harness/righting/sim/sched"
	"github.com/righting-harness/righting/sim/trace"
)

// Layer is the fault layer of one run. It is safe for concurrent use.
type Layer struct {
	ctx      context.Context
	sched    sched.Scheduler
	trace    *trace.Recorder
	observer func(Observation)

	mu        sync.Mutex
	endpoints map[string]Endpoint
	faults    []*Fault
	rules     []*Rule
	triggers  []*Trigger
	links     []*Link
	holds     []*Hold
	streams   []*stream
	// partial holds the fault in the discovery of each actor.
	partial map[string]*Fault
	// changed is closed and replaced whenever a lasting fault ends.
	changed chan struct{}

	// concurrentWrites counts those made for ConcurrentWrite and conflicts, and pendingConcurrentWrites holds those that wait for a fault to end.
	concurrentWrites        atomic.Int64
	pendingConcurrentWrites sync.Map
	serviceErrors           atomic.Int64
}

// Observation is a finished request.
type Observation struct {
	trace.Event
	// Asked is the name in the request, which for a generated name is its prefix.
	Asked string
	From  *Actor
	// Landed says that the server acted, whatever the caller saw. Reply is a hash of a service's answer to a create, or 0.
	Landed bool
	Reply  uint32
}

// Endpoint is something that actors call: a cluster, a service or a datastore.
type Endpoint struct {
	// Transport serves a cluster or a service.
	Transport http.RoundTripper
	// KindOf is set for a cluster, and names the kind of a resource.
	KindOf func(group, resource string) string
	// Dial serves a datastore.
	Dial func(ctx context.Context) (net.Conn, error)
}

// New returns a layer that lasts as long as ctx, and tells observer of each request.
func New(ctx context.Context, s sched.Scheduler, recorder *trace.Recorder, observer func(Observation)) *Layer {
	return &Layer{ctx: ctx, sched: s, trace: recorder, observer: observer, endpoints: map[string]Endpoint{}, partial: map[string]*Fault{}, changed: make(chan struct{})}
}

// AddEndpoint makes name callable.
func (l *Layer) AddEndpoint(name string, e Endpoint) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if _, taken := l.endpoints[name]; taken {
		return fmt.Errorf("there is already a cluster, service or datastore named %q; choose another name", name)
	}
	l.endpoints[name] = e
	return nil
}

// Endpoint looks up what AddEndpoint added.
func (l *Layer) Endpoint(name string) (Endpoint, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	e, found := l.endpoints[name]
	return e, found
}

// Actor is one life of something that makes requests.
type Actor struct {
	Name string
	Life int
	Role trace.Role
	// Home is the cluster that it runs in. While that is offline, it reaches nothing.
	Home string
	// Kill is what a kill fault calls. It must Disconnect the actor before it returns.
	Kill func()

	alive      context.Context
	disconnect context.CancelFunc
	met        atomic.Bool
	// The rest is guarded by Layer.mu.
	streams int
	// brokenWatches holds the kinds whose watch a fault has broken, and that the actor does not watch again yet.
	brokenWatches map[trace.Call]bool
}

// MetFault reports whether a fault has hit any of the actor's calls.
func (a *Actor) MetFault() bool { return a.met.Load() }

// errKilled is all that a killed process hears.
var errKilled = errors.New("the process was killed")

// Connect readies an actor for making requests.
func (l *Layer) Connect(a *Actor) *Actor {
	a.brokenWatches = map[trace.Call]bool{}
	a.alive, a.disconnect = context.WithCancel(l.ctx)
	return a
}

// Disconnect drops the actor's connections, and fails all that it sends from now on.
func (a *Actor) Disconnect() { a.disconnect() }

// Alive ends when the actor is disconnected.
func (a *Actor) Alive() context.Context { return a.alive }

func (a *Actor) String() string { return a.Name + "#" + strconv.Itoa(a.Life) }

// whileAlive returns a context that also ends when the actor is disconnected.
func (a *Actor) whileAlive(ctx context.Context) (context.Context, context.CancelCauseFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	unhook := context.AfterFunc(a.alive, func() { cancel(errKilled) })
	return ctx, func(cause error) {
		unhook()
		cancel(cause)
	}
}

// stream is something open that a fault can break: a watch, a call to a service, or a connection.
type stream struct {
	actor *Actor
	call  trace.Call
	key   string
	end   context.CancelCauseFunc
}

// open tracks a stream until ctx ends.
func (l *Layer) open(ctx context.Context, a *Actor, call trace.Call, end context.CancelCauseFunc) *stream {
	l.mu.Lock()
	defer l.mu.Unlock()
	a.streams++
	s := &stream{actor: a, call: call, end: end, key: fmt.Sprintf("%s stream %d", a, a.streams)}
	l.streams = append(l.streams, s)
	context.AfterFunc(ctx, func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.streams = slices.DeleteFunc(l.streams, func(other *stream) bool { return other == s })
	})
	return s
}

func (l *Layer) streamsWhere(match func(*stream) bool) []*stream {
	l.mu.Lock()
	defer l.mu.Unlock()
	var matched []*stream
	for _, s := range l.streams {
		if s.actor.alive.Err() == nil && match(s) {
			matched = append(matched, s)
		}
	}
	return matched
}

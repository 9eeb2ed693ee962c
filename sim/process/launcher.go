package process

import (
	"context"
	"fmt"
	"hash/fnv"
	"net/http"

	"github.com/righting-harness/righting/sim/process/pod"
	"github.com/righting-harness/righting/sim/wire"

	"github.com/righting-harness/righting/sim/sched"
	"github.com/righting-harness/righting/sim/trace"
)

// Launcher runs the lives of one sort of program.
type Launcher interface {
	// Launch is one life. Its context ends on a stop or a kill.
	Launch(context.Context, *Life) error
	// VirtualTime reports whether the program can run on the virtual clock.
	VirtualTime() bool
}

// Func launches a function in this process.
type Func func(context.Context, *Life) error

// Launch implements Launcher.
func (f Func) Launch(ctx context.Context, life *Life) error { return f(ctx, life) }

// VirtualTime implements Launcher.
func (Func) VirtualTime() bool { return true }

// Placement is a controller's place in a scenario. Its functions may be called by any goroutine.
type Placement struct {
	// Cluster is the one that it manages.
	Cluster string
	// Namespace is the one that it would run in.
	Namespace func() string
	// ActAs makes requests those of its service account.
	ActAs func(http.RoundTripper) http.RoundTripper
	// ServeWebhooks sends the cluster's webhook calls to a server, for as long as alive lasts.
	ServeWebhooks func(alive context.Context, server http.RoundTripper)
	// Env is the variables that steps have set.
	Env func() map[string]string
	// Pod is the one that it starts as, or nil.
	Pod *pod.Pod
	// Route finds what stands at an address that it dials.
	Route func(host string, port int) Destination
}

// ExecPort stands for the commands that are run in a pod, whose host is then NAMESPACE/NAME.
const ExecPort = -1

// Destination is what stands at an address.
type Destination struct {
	// Endpoint names the cluster, service or datastore, or is "" if nothing answers.
	Endpoint string
	// Known says that the host exists, so that a call is refused and does not fail to find it.
	Known bool
	// Unserved, if set, says what was called, and Step begins the step that would answer for it.
	Unserved, Step string
	// Unchanged, if set, reports whether the pod and the Service that led there are still as they were.
	Unchanged func() bool
}

// Placement says where the life's controller is.
func (l *Life) Placement() Placement { return l.process.Placement }

// OwnCluster reaches the cluster that the controller manages, as its service account.
func (l *Life) OwnCluster() http.RoundTripper {
	place := l.Placement()
	return place.ActAs(l.Transport(place.Cluster))
}

// Sched is the run's scheduler.
func (l *Life) Sched() sched.Scheduler { return l.host.Sched }

// Secrets are the run's.
func (l *Life) Secrets() *trace.Secrets { return &l.host.Trace.Secrets }

// Running ends when the process is asked to stop, or is killed.
func (l *Life) Running() context.Context { return l.running }

// Seed is another for each life of each process, or they would all make up the same names.
func (l *Life) Seed() uint64 {
	sum := fnv.New64a()
	_, _ = fmt.Fprint(sum, l.host.Seed, " ", l.Actor) // a hash takes all
	return sum.Sum64()
}

// Endpoint finds a cluster, service or datastore by name.
func (l *Life) Endpoint(name string) (wire.Endpoint, bool) { return l.host.Layer.Endpoint(name) }

// Note tells the user something beside the verdict.
func (l *Life) Note(format string, args ...any) { l.host.Note(format, args...) }

// Fail ends the run, unless the life is over.
func (l *Life) Fail(err error) {
	if !l.Dead() {
		l.host.Fail(err)
	}
}

// RoundTripper is a function that serves as an http.RoundTripper.
type RoundTripper func(*http.Request) (*http.Response, error)

// RoundTrip implements http.RoundTripper.
func (f RoundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

package process_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/righting-harness/righting/sim/process"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/sched"
	"github.com/righting-harness/righting/sim/trace"
	"github.com/righting-harness/righting/sim/wire"
)

const hangLimit = time.Minute

// fixture is a host in virtual time, with a service "vault".
type fixture struct {
	*process.Host
	t        *testing.T
	began    time.Time
	end      context.CancelFunc
	failures chan *result.Failure
}

func run(t *testing.T, name string, test func(*fixture)) {
	t.Run(name, func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			ctx, end := context.WithCancel(t.Context())
			f := &fixture{t: t, began: time.Now(), end: end, failures: make(chan *result.Failure, 100)}
			f.Host = &process.Host{
				Context: ctx, Sched: sched.NewVirtual(1, 100_000), Trace: trace.NewRecorder(),
				Fail:      func(err error) { f.failures <- result.FailureOf(err) },
				HangLimit: func() time.Duration { return hangLimit },
			}
			f.Layer = wire.New(ctx, f.Sched, f.Trace, func(wire.Observation) {})
			vault := wire.Serve(ctx, http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
			equal(f, "adding the service", f.Layer.AddEndpoint("vault", wire.Endpoint{Transport: vault}), nil)
			defer f.Wait()
			defer end()
			test(f)
			f.failed()
		})
	})
}

func equal[T comparable](f *fixture, what string, got, want T) {
	f.t.Helper()
	if got != want {
		f.t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// pass lets time pass, and then all that is due happen.
func (f *fixture) pass(d time.Duration) {
	f.t.Helper()
	if _, err := f.Sched.RunUntil(f.t.Context(), time.Now().Add(d+time.Millisecond), func() bool { return false }); err != nil {
		f.t.Fatal(err)
	}
	synctest.Wait()
}

// start starts a controller "op".
func (f *fixture) start(main process.Func) *process.Process {
	return f.startSpec(process.Spec{Name: "op", Launcher: main})
}

func (f *fixture) startSpec(spec process.Spec) *process.Process {
	p := f.New(spec)
	p.Start()
	f.pass(0)
	return p
}

// serve is a controller that runs until it is asked to stop.
func serve(ctx context.Context, life *process.Life) error {
	life.ShowReconciles()
	life.MarkReady()
	<-ctx.Done()
	return nil
}

func exitWith(err error) process.Func {
	return func(context.Context, *process.Life) error { return err }
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}

func callVault(life *process.Life) error {
	response, err := (&http.Client{Transport: life.Transport("vault")}).Get("http://vault/")
	if err != nil {
		return err
	}
	return response.Body.Close()
}

// reconcile begins one that takes a time, and ends with a requeue and an error.
func (f *fixture) reconcile(life *process.Life, subject string, takes time.Duration, requeue string, err error) {
	go func() {
		r := life.NewReconcile(subject)
		r.Begin()
		sleep(f.Context, takes)
		r.End(requeue, err)
	}()
	f.pass(0)
}

// second is the second of the run in which something happened, or -1 if it has not.
func (f *fixture) second(at time.Time) int {
	if at.IsZero() {
		return -1
	}
	return int(at.Sub(f.began).Seconds())
}

// traced demands the lives' events and logs, each as "SECOND #LIFE TEXT".
func (f *fixture) traced(want ...string) {
	f.t.Helper()
	var got []string
	for _, e := range f.Trace.File().Events {
		if e.Type == trace.Process || e.Type == trace.Log {
			got = append(got, fmt.Sprintf("%d #%d %s", int(e.At.Seconds()), e.Life, e.Text))
		}
	}
	equal(f, "the trace", strings.Join(got, "; "), strings.Join(want, "; "))
}

// failed demands the checks that have failed since it was last called, and returns the last failure.
func (f *fixture) failed(want ...result.Check) result.Failure {
	f.t.Helper()
	var got []result.Check
	last := &result.Failure{}
	for len(f.failures) > 0 {
		last = <-f.failures
		got = append(got, last.Check)
	}
	equal(f, "the failed checks", fmt.Sprint(got), fmt.Sprint(want))
	return *last
}

func (f *fixture) state(p *process.Process, want string) {
	f.t.Helper()
	state := p.State()
	if got := state.State + ": " + state.Detail; !strings.HasPrefix(got, want) {
		f.t.Errorf("the state is %q, want %q", got, want)
	}
}

func (f *fixture) ended(life *process.Life, want error) {
	f.t.Helper()
	ended, err := life.Result()
	equal(f, "ended", ended, true)
	equal(f, "the result", err, want)
}

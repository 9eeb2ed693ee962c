package wire_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/righting-harness/righting/sim/sched"
	"github.com/righting-harness/righting/sim/trace"
	"github.com/righting-harness/righting/sim/wire"
)

// Requests are written as "METHOD URL BODY".
const (
	pods   = "http://main/api/v1/namespaces/shop/pods"
	get    = "GET " + pods + "/a"
	create = "POST " + pods + ` {"metadata":{"name":"a"}}`
	update = "PUT " + pods + `/a {"metadata":{"name":"a"}}`
	// conditional names the resourceVersion that it expects.
	conditional   = "PUT " + pods + `/a {"metadata":{"resourceVersion":"7"}}`
	watch         = "GET " + pods + "?watch=true"
	streamingList = watch + "&sendInitialEvents=true"
	discovery     = "GET http://main/apis"
	callService   = "GET http://vault/keys"
)

// fixture is a layer in virtual time, with clusters "main" and "edge", a service "vault", and a controller "op"
// that lives in "main".
type fixture struct {
	*wire.Layer
	t        *testing.T
	sched    *sched.Virtual
	recorder *trace.Recorder
	op       *wire.Actor
	observed []wire.Observation
	// served holds the requests that reached a server, and events feeds the watch that was opened last.
	served []*http.Request
	bodies []string
	events chan string
}

func run(t *testing.T, name string, test func(*fixture)) {
	t.Run(name, func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			f := &fixture{t: t, sched: sched.NewVirtual(1, 1000), recorder: trace.NewRecorder()}
			f.Layer = wire.New(t.Context(), f.sched, f.recorder, func(o wire.Observation) { f.observed = append(f.observed, o) })
			kindOf := func(_, resource string) string { return strings.ToUpper(resource[:1]) + resource[1:len(resource)-1] }
			f.must(f.AddEndpoint("main", wire.Endpoint{Transport: f, KindOf: kindOf}))
			f.must(f.AddEndpoint("edge", wire.Endpoint{Transport: f, KindOf: kindOf}))
			f.must(f.AddEndpoint("vault", wire.Endpoint{Transport: f}))
			f.op = f.Connect(&wire.Actor{Name: "op", Life: 1, Home: "main"})
			f.op.Kill = f.op.Disconnect
			test(f)
		})
	})
}

// RoundTrip is the server. It echoes what it is sent, and has every object but "missing".
func (f *fixture) RoundTrip(req *http.Request) (*http.Response, error) {
	var body []byte
	if req.Body != nil {
		body, _ = io.ReadAll(req.Body)
	}
	f.served, f.bodies = append(f.served, req), append(f.bodies, string(body))
	status, reply := http.StatusOK, string(body)
	switch {
	case req.URL.Query().Has("watch"):
		f.events = make(chan string, 10)
		return &http.Response{StatusCode: status, Body: io.NopCloser(eventReader{req.Context(), f.events})}, nil
	case strings.HasSuffix(req.URL.Path, "/missing"):
		status, reply = http.StatusNotFound, `{"message":"it is missing"}`
	case req.Method == http.MethodPost, strings.HasSuffix(req.URL.Path, "/new"):
		status, reply = http.StatusCreated, strings.Replace(reply, `"generateName":"a-"`, `"name":"a-x7"`, 1)
	}
	return &http.Response{StatusCode: status, Body: io.NopCloser(strings.NewReader(reply))}, nil
}

const callStuck = "GET http://stuck/"

// addStuckService adds a service that never answers.
func (f *fixture) addStuckService() {
	handler := http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	f.must(f.AddEndpoint("stuck", wire.Endpoint{Transport: wire.Serve(f.t.Context(), handler)}))
}

type eventReader struct {
	ctx    context.Context
	events <-chan string
}

func (r eventReader) Read(p []byte) (int, error) {
	select {
	case event, open := <-r.events:
		if !open {
			return 0, io.EOF
		}
		return copy(p, event+"\n"), nil
	case <-r.ctx.Done():
		return 0, r.ctx.Err()
	}
}

// reply is what a caller has seen so far.
type reply struct {
	// outcome is "waiting", "open", the status, or the type of error.
	outcome string
	header  http.Header
	body    strings.Builder
	took    time.Duration
	cancel  context.CancelFunc
}

func outcomeOf(err error) string {
	_, unknown := errors.AsType[*net.DNSError](err)
	switch {
	case err == nil:
		return "ok"
	case unknown:
		return "unknown host"
	case errors.Is(err, syscall.ECONNREFUSED):
		return "refused"
	case errors.Is(err, syscall.ECONNRESET):
		return "reset"
	case errors.Is(err, syscall.ETIMEDOUT):
		return "lost"
	case errors.Is(err, os.ErrDeadlineExceeded):
		return "timeout"
	case errors.Is(err, context.Canceled):
		return "cancelled"
	}
	return err.Error()
}

const killed = "the process was killed"

func (f *fixture) send(request string, headers ...string) *reply {
	return f.sendAs(f.op, request, headers...)
}

// sendAs makes a request, and lets a second pass.
func (f *fixture) sendAs(a *wire.Actor, request string, headers ...string) *reply {
	r := f.start(f.t.Context(), a, request, headers...)
	f.wait(time.Second)
	return r
}

func (f *fixture) start(ctx context.Context, a *wire.Actor, request string, headers ...string) *reply {
	method, rest, _ := strings.Cut(request, " ")
	url, body, _ := strings.Cut(rest, " ")
	ctx, cancel := context.WithCancel(ctx)
	req, err := http.NewRequestWithContext(ctx, method, url, strings.NewReader(body))
	f.must(err)
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		req.Header.Set(name, value)
	}
	r, start := &reply{outcome: "waiting", cancel: cancel}, time.Now()
	go func() {
		response, err := f.Transport(a, "").RoundTrip(req)
		r.took = time.Since(start).Round(time.Second)
		if err == nil {
			r.outcome, r.header = "open", response.Header
			_, err = io.Copy(&r.body, response.Body)
			_ = response.Body.Close()
		}
		if r.outcome = outcomeOf(err); err == nil {
			r.outcome = fmt.Sprint(response.StatusCode)
		}
	}()
	synctest.Wait()
	return r
}

// outcomes sends each request in turn.
func (f *fixture) outcomes(requests ...string) string {
	var outcomes []string
	for _, request := range requests {
		outcomes = append(outcomes, f.send(request).outcome)
	}
	return strings.Join(outcomes, " ")
}

func (f *fixture) wait(d time.Duration) {
	_, err := f.sched.RunUntil(f.t.Context(), time.Now().Add(d), func() bool { return false })
	f.must(err)
}

// activeFault starts a fault that lasts for d or, if that is 0, until it is ended.
func (f *fixture) activeFault(d time.Duration) *wire.Fault {
	fault := f.Declare("a fault", 1, 0)
	fault.Last(d, fault.End)
	return fault
}

// addRule arms a rule on the controller's requests.
func (f *fixture) addRule(r wire.Rule) {
	if r.Actor = "op"; r.Fault == nil {
		r.Fault = f.Declare("a fault", 1, 0)
	}
	f.AddRule(r)
}

// fired counts the firings of the first fault.
func (f *fixture) fired() int { return f.Records()[0].Fired }

func (f *fixture) lastEvent() trace.Event {
	f.t.Helper()
	if len(f.observed) == 0 {
		f.t.Fatal("no request was recorded")
	}
	return f.observed[len(f.observed)-1].Event
}

func (f *fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func equal[T comparable](f *fixture, what string, got, want T) {
	f.t.Helper()
	if got != want {
		f.t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func contains(f *fixture, got, want string) {
	f.t.Helper()
	if !strings.Contains(got, want) {
		f.t.Errorf("got %q, want %q in it", got, want)
	}
}

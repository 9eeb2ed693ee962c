package wire

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"syscall"

	"github.com/righting-harness/righting/sim/trace"
)

// errExpired ends a watch with 410 Gone, which makes its client list again.
var errExpired = errors.New("the watch expired")

// Hold keeps back the events of matching watches while its Fault lasts.
type Hold struct {
	Match
	Fault *Fault
	// Lose drops what was held and expires the watch, so that the client sees only the sum of the changes.
	Lose bool
	// Revision, if set, also answers the actor's cache-filling lists as of that resourceVersion.
	Revision string
}

// AddHold arms a hold.
func (l *Layer) AddHold(h Hold) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.holds = append(l.holds, &h)
}

func (l *Layer) holdOn(a *Actor, call trace.Call, stale bool) (*Hold, <-chan struct{}) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, h := range l.holds {
		if h.Fault.active && h.matches(a.Name, call) && (!stale || h.Revision != "") {
			return h, l.changed
		}
	}
	return nil, nil
}

// WentBack reports whether a fault has shown an actor the past.
func (l *Layer) WentBack() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.ContainsFunc(l.holds, func(h *Hold) bool { return h.Revision != "" })
}

// Lags reports whether a fault keeps some cache of an actor's behind the cluster.
func (l *Layer) Lags(a *Actor) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(a.brokenWatches) > 0 || slices.ContainsFunc(l.holds, func(h *Hold) bool { return h.Fault.active && h.Actor == a.Name })
}

func (l *Layer) setWatched(s *stream, watched bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	call := s.call
	call.StreamingList = false // an informer resumes a streaming list with a plain watch
	if watched {
		delete(s.actor.brokenWatches, call)
	} else {
		s.actor.brokenWatches[call] = true
	}
}

// makeStale rewrites an informer's first list to an old revision. It refuses a streaming list, which cannot be had
// at an exact revision, and the informer falls back to a plain one.
func (l *Layer) makeStale(x *exchange) *http.Response {
	if x.event.Verb != "list" && x.event.Verb != "watch" {
		return nil
	}
	hold, _ := l.holdOn(x.actor, x.event.Call, true)
	if hold == nil {
		return nil
	}
	query := x.request.URL.Query()
	if query.Get("sendInitialEvents") == "true" {
		return refusal(http.StatusUnprocessableEntity, x.event.Call)
	}
	// Any other list asks for a consistent read, which even a lagging server gives.
	if x.event.Verb == "list" && query.Get("resourceVersion") == "0" {
		query.Set("resourceVersion", hold.Revision)
		query.Set("resourceVersionMatch", "Exact")
		query.Del("limit")
		address := *x.request.URL
		address.RawQuery = query.Encode()
		x.request.URL, x.event.Fault = &address, hold.Fault.number
		hold.Fault.fireAt(x.actor, x.event.Call, "")
	}
	return nil
}

// EndWatches cuts the matching watches that are open, or expires them.
func (l *Layer) EndWatches(m Match, expire bool, f *Fault) {
	cause := connectionError("read", syscall.ECONNRESET)
	if expire {
		cause = errExpired
	}
	for _, s := range l.streamsWhere(func(s *stream) bool { return s.call.Verb == "watch" && m.matches(s.actor.Name, s.call) }) {
		f.fireAt(s.actor, s.call, "")
		s.end(cause)
	}
}

// watch is the body of a watch. Each event waits for its turn, and for the faults on it to pass.
type watch struct {
	ctx     context.Context
	layer   *Layer
	stream  *stream
	source  io.Closer
	lines   *bufio.Reader
	pending []byte
	err     error
}

func newWatch(ctx context.Context, l *Layer, s *stream, source io.ReadCloser) *watch {
	l.setWatched(s, true)
	return &watch{ctx: ctx, layer: l, stream: s, source: source, lines: bufio.NewReader(source)}
}

func (w *watch) Read(p []byte) (int, error) {
	for len(w.pending) == 0 {
		if w.err != nil {
			return 0, w.err
		}
		w.pending, w.err = w.next()
		if w.err != nil {
			w.pending, w.err = w.last(w.err)
		}
	}
	n := copy(p, w.pending)
	w.pending = w.pending[n:]
	return n, nil
}

func (w *watch) next() ([]byte, error) {
	l, s := w.layer, w.stream
	event, err := w.lines.ReadBytes('\n')
	if err != nil {
		return nil, err
	}
	for {
		if err := l.sched.Park(w.ctx, s.key); err != nil {
			return nil, err
		}
		if _, err := l.applyLinkFaults(w.ctx, s.actor, s.call, s.key, healthCheckTimeout); err != nil {
			return nil, err
		}
		hold, changed := l.holdOn(s.actor, s.call, false)
		if hold == nil {
			return event, nil
		}
		if bytes.HasPrefix(event, []byte(`{"type":"BOOKMARK"`)) && !bytes.Contains(event, []byte("initial-events-end")) {
			return nil, nil // no change, so holding it would prove nothing
		}
		hold.Fault.fireAt(s.actor, s.call, "")
		for hold.Fault.Lasts() {
			select {
			case <-changed:
			case <-w.ctx.Done():
				return nil, w.ctx.Err()
			}
			_, changed = l.brokenLink(s.actor, s.call.Target)
		}
		if hold.Lose {
			return nil, errExpired
		}
	}
}

// last is how the watch ends for its client.
func (w *watch) last(err error) ([]byte, error) {
	if w.ctx.Err() != nil {
		err = context.Cause(w.ctx)
	}
	if errors.Is(err, context.Canceled) {
		return nil, err
	}
	w.layer.setWatched(w.stream, errors.Is(err, io.EOF))
	// Watches that end together would otherwise race for the random draws of their back-off.
	if w.layer.sched.ParkSeeded(w.stream.actor.alive, w.stream.key) != nil {
		return nil, errKilled
	}
	if errors.Is(err, errExpired) {
		return fmt.Appendf(nil, `{"type":"ERROR","object":%s}`+"\n", status(http.StatusGone, w.stream.call)), io.EOF
	}
	return nil, err
}

func (w *watch) Close() error { return w.source.Close() }

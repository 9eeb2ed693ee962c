package wire

import (
	"context"
	"net"
	"os"
	"sync"
	"syscall"
	"time"

	"github.com/righting-harness/righting/sim/trace"
)

// Dial connects an actor to the datastore that address names. The port is ignored.
func (l *Layer) Dial(ctx context.Context, a *Actor, address string) (net.Conn, error) {
	target, _, err := net.SplitHostPort(address)
	if err != nil {
		target = address
	}
	endpoint, _ := l.Endpoint(target)
	if endpoint.Dial == nil {
		return nil, unknownHost(target)
	}
	event := trace.Event{Type: trace.Request, Actor: a.Name, Life: a.Life, Role: a.Role, Call: trace.Call{Target: target, Verb: "connect"}}
	key := a.String() + " " + CallerOf(ctx) + " connect " + target
	ctx, end := a.whileAlive(ctx)
	defer end(nil)
	if err := l.sched.ParkSeeded(ctx, key); err != nil {
		return nil, err
	}
	var raw net.Conn
	met, err := l.applyLinkFaults(ctx, a, event.Call, key, 0)
	if met != nil {
		event.Fault = met.number
	}
	if err == nil {
		raw, err = endpoint.Dial(ctx)
	}
	if err != nil {
		event.Text = err.Error()
	} else {
		event.Status = 200
	}
	if ctx.Err() == nil || l.sched.Park(a.alive, key) == nil {
		l.observer(Observation{Event: l.trace.Add(event), From: a})
	}
	if err != nil {
		return nil, err
	}
	c := &conn{Conn: raw, layer: l}
	open, reset := a.whileAlive(context.Background())
	c.open, c.stream = open, l.open(open, a, event.Call, reset)
	context.AfterFunc(open, func() { _ = raw.Close() })
	return c, nil
}

// conn is a connection whose writes cross the link. A datastore speaks only when spoken to, so that covers reads too.
type conn struct {
	net.Conn
	layer  *Layer
	open   context.Context
	stream *stream

	mu        sync.Mutex
	deadline  time.Time
	interrupt context.CancelCauseFunc // of the write in progress
}

func (c *conn) Write(p []byte) (int, error) {
	ctx, interrupt := context.WithCancelCause(c.open)
	defer interrupt(nil)
	c.mu.Lock()
	c.interrupt = interrupt
	deadline := c.deadline
	c.mu.Unlock()
	if !deadline.IsZero() {
		defer time.AfterFunc(time.Until(deadline), func() { interrupt(os.ErrDeadlineExceeded) }).Stop()
	}
	err := c.layer.sched.Park(ctx, c.stream.key)
	if err == nil {
		_, err = c.layer.applyLinkFaults(ctx, c.stream.actor, c.stream.call, c.stream.key, 0)
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	if err != nil {
		return 0, &net.OpError{Op: "write", Net: "tcp", Err: err}
	}
	return c.Conn.Write(p)
}

func (c *conn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if err != nil && c.open.Err() != nil {
		err = connectionError("read", syscall.ECONNRESET)
	}
	return n, err
}

func (c *conn) SetDeadline(t time.Time) error {
	c.noteDeadline(t)
	return c.Conn.SetDeadline(t)
}

func (c *conn) SetWriteDeadline(t time.Time) error {
	c.noteDeadline(t)
	return c.Conn.SetWriteDeadline(t)
}

// noteDeadline also honours a deadline that has passed, which is how drivers cancel a blocked write.
func (c *conn) noteDeadline(t time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.deadline = t
	if c.interrupt != nil && !t.IsZero() && !t.After(time.Now()) {
		c.interrupt(os.ErrDeadlineExceeded)
	}
}

func (c *conn) Close() error {
	err := c.Conn.Close()
	c.stream.end(net.ErrClosed)
	return err
}

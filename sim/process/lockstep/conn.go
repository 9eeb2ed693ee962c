package lockstep

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"time"
)

// conn is the harness's end of a connection. Writes never block, and deadlines are ignored.
type conn struct {
	// id is the same in every run of a seed.
	id uint32
	// open ends when either side closes.
	open context.Context

	cancel  context.CancelFunc
	program *program
	changed sync.Cond
	unread  []byte
}

// newConn needs p.mu.
func (p *program) newConn(id uint32) *conn {
	c := &conn{id: id, program: p}
	c.open, c.cancel = context.WithCancel(context.Background())
	c.changed.L, p.conns[id] = &p.mu, c
	return c
}

func (p *program) listens(port int) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Contains(p.listening, port)
}

// dial connects to a port of the program. If that has been closed, the connection ends in the next turn.
func (p *program) dial(port int) (stream, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !slices.Contains(p.listening, port) {
		return nil, syscall.ECONNREFUSED
	}
	p.dials++
	c := p.newConn(2 * p.dials)
	if p.put(c.id, frame{frameOpen, c.id, le.AppendUint32(nil, uint32(port))}); p.gone {
		c.end()
	}
	return c, nil
}

// awaitTurn lets the connections that one turn has woken go on one at a time.
func (c *conn) awaitTurn() { c.program.life.Park("connection " + strconv.Itoa(int(c.id))) }

// take and end need the program's mutex.
func (c *conn) take(f frame) {
	if f.kind == frameClose {
		c.end()
		return
	}
	c.unread = append(c.unread, f.payload...)
	c.changed.Broadcast()
}

func (c *conn) end() {
	delete(c.program.conns, c.id)
	c.cancel()
	c.changed.Broadcast()
}

func (c *conn) put(kind byte, payload []byte) error {
	c.program.mu.Lock()
	defer c.program.mu.Unlock()
	if c.open.Err() != nil {
		return net.ErrClosed
	}
	if c.program.put(c.id, frame{kind, c.id, payload}); kind == frameClose {
		c.end()
	}
	return nil
}

// accept completes the program's dial.
func (c *conn) accept() { _ = c.put(frameAccepted, nil) }

// abort fails the program's dial or its next read, with the errno in err or else a reset.
func (c *conn) abort(err error) {
	_ = c.put(frameClose, errnoOf(err))
}

func errnoOf(err error) []byte {
	errno, _ := errors.AsType[syscall.Errno](err)
	return []byte{byte(cmp.Or(errno, syscall.ECONNRESET))}
}

func (c *conn) lifetime() context.Context { return c.open }

func (c *conn) Close() error                { return c.put(frameClose, nil) }
func (c *conn) Write(b []byte) (int, error) { return len(b), c.put(frameData, b) }

// peek waits for data, and returns it without taking it. It is empty once the connection has ended. It needs the program's mutex.
func (c *conn) peek() []byte {
	for len(c.unread) == 0 && c.open.Err() == nil {
		c.changed.Wait()
	}
	return c.unread
}

func (c *conn) startsWith(prefix string) bool {
	c.program.mu.Lock()
	defer c.program.mu.Unlock()
	return bytes.HasPrefix(c.peek(), []byte(prefix))
}

func (c *conn) Read(b []byte) (int, error) {
	c.program.mu.Lock()
	defer c.program.mu.Unlock()
	if len(c.peek()) == 0 {
		return 0, io.EOF
	}
	n := copy(b, c.unread)
	c.unread = c.unread[n:]
	return n, nil
}

func (*conn) LocalAddr() net.Addr              { return &net.TCPAddr{} }
func (*conn) RemoteAddr() net.Addr             { return &net.TCPAddr{} }
func (*conn) SetDeadline(time.Time) error      { return nil }
func (*conn) SetReadDeadline(time.Time) error  { return nil }
func (*conn) SetWriteDeadline(time.Time) error { return nil }

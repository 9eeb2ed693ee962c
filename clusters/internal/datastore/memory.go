package datastore

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"sync"
	"syscall"

	"github.com/righting-harness/righting/sim/backend"
)

// memory is the in-memory server. It uses no socket, so it works inside a synctest bubble.
type memory struct {
	unmodelled func(what string)

	mu       sync.Mutex
	changed  *sync.Cond // of mu: input arrived, a session ended, or a pause did
	login    backend.Login
	stopped  bool
	paused   bool
	sessions map[*session]struct{}
}

// NewMemory starts an in-memory server.
func NewMemory(spec backend.DatastoreSpec) backend.Datastore {
	m := &memory{login: spec.Login, unmodelled: spec.Unmodelled, sessions: map[*session]struct{}{}}
	m.changed = sync.NewCond(&m.mu)
	return m
}

func (m *memory) Dial(ctx context.Context) (net.Conn, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.stopped {
		return nil, &net.OpError{Op: "dial", Net: "tcp", Addr: peer(m.login.Address()), Err: syscall.ECONNREFUSED}
	}
	client, server := net.Pipe()
	s := &session{server: m, conn: server}
	m.sessions[s] = struct{}{}
	speak := speakPostgreSQL
	if m.login.Engine == backend.MariaDB {
		speak = speakMySQL
	}
	go s.receive()
	go func() {
		_ = speak(s) // an error is the client's hanging up, or has been sent to it
		_ = server.Close()
	}()
	return Named(client, m.login.Address()), nil
}

func (m *memory) SetPassword(_ context.Context, password string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.stopped || m.paused {
		return errors.New("the server is not running")
	}
	m.login.Password = password
	return nil
}

func (m *memory) Stop(context.Context) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.stopped, m.paused = true, false
	for s := range m.sessions {
		s.end()
	}
	return nil
}

func (m *memory) Pause(context.Context) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.paused = true
	return nil
}

func (m *memory) Resume(context.Context) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.stopped, m.paused = false, false
	m.changed.Broadcast()
	return nil
}

func (*memory) WriteLog(context.Context, io.Writer) error { return nil }

func (m *memory) Close() error { return m.Stop(context.Background()) }

// session is the server's end of a connection. Like a kernel, it takes in what the client sends even while the
// server is paused or busy writing.
type session struct {
	server *memory
	conn   net.Conn
	input  bytes.Buffer // guarded by server.mu, as is ended
	ended  bool
}

func (s *session) receive() {
	chunk := make([]byte, 1024)
	for {
		n, err := s.conn.Read(chunk)
		s.server.mu.Lock()
		s.input.Write(chunk[:n])
		if err != nil {
			s.end()
			s.server.mu.Unlock()
			return
		}
		s.server.changed.Broadcast()
		s.server.mu.Unlock()
	}
}

// end needs server.mu.
func (s *session) end() {
	s.ended = true
	_ = s.conn.Close()
	delete(s.server.sessions, s)
	s.server.changed.Broadcast()
}

func (s *session) Read(b []byte) (int, error) {
	s.server.mu.Lock()
	defer s.server.mu.Unlock()
	for !s.ended && (s.server.paused || s.input.Len() == 0) {
		s.server.changed.Wait()
	}
	if s.ended {
		return 0, io.EOF
	}
	return s.input.Read(b)
}

func (s *session) Write(b []byte) (int, error) {
	s.server.mu.Lock()
	for !s.ended && s.server.paused {
		s.server.changed.Wait()
	}
	s.server.mu.Unlock()
	return s.conn.Write(b)
}

func (s *session) login() backend.Login {
	s.server.mu.Lock()
	defer s.server.mu.Unlock()
	return s.server.login
}

// refuse reports a request that is not modelled, and returns the message for the client.
func (s *session) refuse(request string) string {
	message := fmt.Sprintf("the in-memory datastore %q answers only logins, pings and SELECT 1, not %s; "+
		"--backend kind runs a real server", s.login().Name, request)
	if s.server.unmodelled != nil {
		s.server.unmodelled(message)
	}
	return message
}

type statement int

const (
	otherStatement statement = iota
	emptyStatement
	selectOne
)

func classify(query string) statement {
	var words []string
	for line := range strings.Lines(query) {
		code, _, _ := strings.Cut(line, "--")
		words = append(words, strings.Fields(code)...)
	}
	switch strings.ToLower(strings.TrimRight(strings.Join(words, " "), "; ")) {
	case "":
		return emptyStatement
	case "select 1":
		return selectOne
	}
	return otherStatement
}

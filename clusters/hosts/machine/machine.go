package machine

import (
	"context"
	"net/http"
	"sync"
	"time"
)

// Surroundings is what a machine needs of the place where it runs.
type Surroundings struct {
	// Store runs the service's child that serves the API from the datastore, until it dies or ctx ends. The child
	// calls up once it serves.
	Store func(ctx context.Context, dataSource string, up func(), log func(line string)) error
	// Call reaches out to an API address.
	Call func(ctx context.Context, call Call) error
	// Sleep waits for d, which may be 0, and then for the service's turn.
	Sleep func(ctx context.Context, d time.Duration) error
	// Changed is told that the state has changed. It must not block, nor call the machine.
	Changed func()
}

// Call is a request to an API address: to join with a token, or with none just to connect.
type Call struct {
	Address string `json:"address"`
	Token   string `json:"token"`
}

// Machine is one host. Its commands are served by ServeHTTP.
type Machine struct {
	http.Handler
	around Surroundings

	mu      sync.Mutex
	state   State
	changed chan struct{} // closed and replaced at each change
	// halt ends the service's goroutine, and halted is closed once it has ended.
	halt   context.CancelFunc
	halted chan struct{}
}

// New returns a host with nothing on it.
func New(around Surroundings) *Machine {
	m := &Machine{around: around, changed: make(chan struct{}), halt: func() {}, halted: make(chan struct{})}
	close(m.halted)
	m.state.Files = map[string]string{}
	m.Handler = m.commands()
	return m
}

// State returns the host as it is now.
func (m *Machine) State() State {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.state
}

// Await returns the first state that done accepts.
func (m *Machine) Await(ctx context.Context, done func(State) bool) (State, error) {
	for {
		m.mu.Lock()
		state, changed := m.state, m.changed
		m.mu.Unlock()
		if done(state) {
			return state, nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return state, ctx.Err()
		}
	}
}

// Tampering is what a scenario does to a host behind every program's back.
type Tampering struct {
	LeaveOldData bool
	StopService  bool
	// SkewClock moves the host's clock ahead.
	SkewClock time.Duration
}

// Tamper changes the host without a lock or a journal entry.
func (m *Machine) Tamper(_ context.Context, how Tampering) error {
	_, err := m.update(func(s *State) error {
		s.Skew += how.SkewClock
		if how.LeaveOldData {
			s.Data, s.OldData = true, true
		}
		if how.StopService {
			m.stopService(s)
		}
		return nil
	})
	return err
}

// Close stops the service and waits for it.
func (m *Machine) Close() error {
	m.mu.Lock()
	halt, halted := m.halt, m.halted
	m.mu.Unlock()
	halt()
	<-halted
	return nil
}

// update applies change to a copy of the state, and keeps the copy unless change fails.
func (m *Machine) update(change func(*State) error) (State, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	next := m.state.clone()
	if err := change(&next); err != nil {
		return m.state, err
	}
	next.Revision++
	m.state = next
	close(m.changed)
	m.changed = make(chan struct{})
	m.around.Changed()
	return next, nil
}

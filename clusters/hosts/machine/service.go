package machine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"
)

// respawnDelay is how long k0s waits before it starts a dead child again.
const respawnDelay = 5 * time.Second

// startService needs m.mu.
func (m *Machine) startService(s *State) error {
	if s.Running {
		return nil
	}
	if s.Unit == "" || s.Files[BinaryFile] == "" {
		return refusal{http.StatusUnprocessableEntity, "the service is not installed"}
	}
	s.Running, s.Stale, s.Data, s.Log = true, false, true, ""
	ctx, halt := context.WithCancel(context.Background())
	previous, halted, facts := m.halted, make(chan struct{}), s.Facts
	m.halt, m.halted = halt, halted
	go func() {
		defer close(halted)
		defer halt()
		<-previous // its child may still hold the port
		if err := m.runService(ctx, facts); err != nil {
			m.report(ctx, func(s *State) { s.Running, s.Ready, s.Log = false, false, err.Error() })
		}
	}()
	return nil
}

// stopService needs m.mu.
func (m *Machine) stopService(s *State) {
	m.halt()
	s.Running, s.Ready, s.Stale = false, false, false
}

// report records news of a service, unless that service has been stopped since.
func (m *Machine) report(service context.Context, change func(*State)) {
	_, _ = m.update(func(s *State) error {
		change(s)
		return service.Err()
	})
}

// runService joins the cluster if it has to, and then keeps a controller's store alive. A failed join ends the
// service; a failing store does not, so the service looks healthy while its API never answers.
func (m *Machine) runService(ctx context.Context, facts Facts) error {
	if err := m.around.Sleep(ctx, 0); err != nil {
		return err
	}
	var config Config
	if err := json.Unmarshal([]byte(facts.Files[ConfigFile]), &config); err != nil {
		return fmt.Errorf("cannot read the configuration: %w", err)
	}
	switch token := facts.Files[TokenFile]; {
	case facts.Joined:
	case token != "":
		if err := m.around.Call(ctx, Call{Address: config.APIAddress, Token: token}); err != nil {
			return fmt.Errorf("cannot join through %s: %w", config.APIAddress, err)
		}
	case facts.Unit == Worker:
		return errors.New("a new worker needs a join token")
	}
	up := func() { m.report(ctx, func(s *State) { s.Ready, s.Joined = true, true }) }
	log := func(line string) { m.report(ctx, func(s *State) { s.Log = line }) }
	if facts.Unit == Worker {
		up()
		return nil
	}
	for {
		if err := m.around.Store(ctx, config.DataSource, up, log); err != nil {
			m.report(ctx, func(s *State) { s.Ready, s.Log = false, err.Error() })
		}
		if err := m.around.Sleep(ctx, respawnDelay); err != nil {
			return err
		}
	}
}

// probeAPI answers once the service is ready or has ended. Until then it hangs, like an API server that accepts
// connections while it waits for its storage.
func (m *Machine) probeAPI(w http.ResponseWriter, r *http.Request) {
	state, err := m.Await(r.Context(), func(s State) bool { return s.Ready || !s.Running })
	if err == nil && !state.Ready {
		err = refusal{http.StatusGone, "the service is not running"}
	}
	reply(w, state.Facts, err)
}

func (m *Machine) reach(w http.ResponseWriter, r *http.Request) {
	if err := m.around.Call(r.Context(), Call{Address: r.PathValue("address")}); err != nil {
		reply(w, nil, refusal{http.StatusBadGateway, err.Error()})
		return
	}
	reply(w, m.State().Facts, nil)
}

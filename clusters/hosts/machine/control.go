package machine

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strconv"
	"sync"
)

// Relay carries the calls of a machine in a container out to the harness, which comes to fetch them. So they pass
// the fault layer, and the harness needs no port that a container could reach.
type Relay struct {
	outbox chan RelayedCall

	mu      sync.Mutex
	last    int
	waiting map[int]chan string
}

// RelayedCall is a call on its way out, or with Error set or not, its outcome on the way back.
type RelayedCall struct {
	Call
	ID    int
	Error string
}

// NewRelay returns a Relay with no calls waiting.
func NewRelay() *Relay { return &Relay{outbox: make(chan RelayedCall), waiting: map[int]chan string{}} }

// Call is for Surroundings.
func (r *Relay) Call(ctx context.Context, call Call) error {
	outcome := make(chan string, 1)
	r.mu.Lock()
	r.last++
	id := r.last
	r.waiting[id] = outcome
	r.mu.Unlock()
	defer func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.waiting, id)
	}()
	select {
	case r.outbox <- RelayedCall{Call: call, ID: id}:
	case <-ctx.Done():
		return ctx.Err()
	}
	select {
	case message := <-outcome:
		if message != "" {
			return errors.New(message)
		}
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Control serves a machine's commands, and under /control/ what the harness needs of one in another process.
func Control(m *Machine, relay *Relay) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/", m)
	mux.HandleFunc("GET /control/state/{revision}", func(w http.ResponseWriter, r *http.Request) {
		revision, _ := strconv.Atoi(r.PathValue("revision"))
		state, err := m.Await(r.Context(), func(s State) bool { return s.Revision >= revision })
		reply(w, state, err)
	})
	mux.HandleFunc("POST /control/tamper", func(w http.ResponseWriter, r *http.Request) {
		var how Tampering
		err := json.NewDecoder(r.Body).Decode(&how)
		if err == nil {
			err = m.Tamper(r.Context(), how)
		}
		reply(w, struct{}{}, err)
	})
	mux.HandleFunc("POST /control/next-call", func(w http.ResponseWriter, r *http.Request) {
		select {
		case call := <-relay.outbox:
			reply(w, call, nil)
		case <-r.Context().Done():
		}
	})
	mux.HandleFunc("POST /control/outcome", func(w http.ResponseWriter, r *http.Request) {
		var call RelayedCall
		err := json.NewDecoder(r.Body).Decode(&call)
		relay.mu.Lock()
		if outcome, ok := relay.waiting[call.ID]; ok {
			outcome <- call.Error
			delete(relay.waiting, call.ID)
		}
		relay.mu.Unlock()
		reply(w, struct{}{}, err)
	})
	return mux
}

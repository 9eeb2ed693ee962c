package machine

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"
)

const (
	// RunHeader names the run that sends a command, for the journal.
	RunHeader = "Run"
	// GuardHeader makes a command conditional on who owns the lock file, as a test before it in one shell line
	// would. The host enforces nothing that it is not asked to: keeping runs apart is the program's job.
	GuardHeader = "If-Lock-Owner"
)

// argument is the body of any command.
type argument struct {
	// Content is a file's content.
	Content string `json:"content"`
	// Role is the role of a unit or a token.
	Role string `json:"role"`
	// Lifetime is a token's.
	Lifetime time.Duration `json:"lifetime"`
	// Replaces is the lock file that a run expects to find, if any.
	Replaces *Lock `json:"replaces"`

	run, name string
}

type refusal struct {
	status  int
	message string
}

func (r refusal) Error() string { return r.message }

func (m *Machine) commands() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /facts", func(w http.ResponseWriter, _ *http.Request) { reply(w, m.State().Facts, nil) })
	mux.HandleFunc("GET /lock", m.readLock)
	mux.HandleFunc("GET /api", m.probeAPI)
	mux.HandleFunc("GET /reach/{address}", m.reach)
	mux.HandleFunc("POST /join", m.admit)
	for _, c := range []struct {
		pattern string
		action  Action
		do      func(*State, argument) error
	}{
		{"PUT /lock", TakeLock, takeLock},
		{"PATCH /lock", RenewLock, renewLock},
		{"DELETE /lock", ReleaseLock, func(s *State, _ argument) error { s.Lock = nil; return nil }},
		{"PUT /files/{name}", WriteFile, writeFile},
		{"DELETE /files/{name}", RemoveFile, func(s *State, a argument) error { delete(s.Files, a.name); return nil }},
		{"PUT /unit", InstallUnit, installUnit},
		{"DELETE /unit", RemoveUnit, removeUnit},
		{"POST /start", StartService, func(s *State, _ argument) error { return m.startService(s) }},
		{"POST /stop", StopService, func(s *State, _ argument) error { m.stopService(s); return nil }},
		{"DELETE /data", RemoveData, removeData},
		{"PUT /tokens/{name}", IssueToken, issueToken},
		{"DELETE /tokens/{name}", RevokeToken, revokeToken},
		{"DELETE /members/{name}", RemoveMember, removeMember},
	} {
		mux.Handle(c.pattern, m.command(c.action, c.do))
	}
	return mux
}

// command serves a change: it checks the guard, makes the change and journals it at once, and replies with the facts.
func (m *Machine) command(action Action, do func(*State, argument) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		a := argument{run: r.Header.Get(RunHeader), name: r.PathValue("name")}
		if r.Body != nil && r.Method == http.MethodPut {
			if err := json.NewDecoder(r.Body).Decode(&a); err != nil {
				reply(w, nil, refusal{http.StatusBadRequest, err.Error()})
				return
			}
		}
		state, err := m.update(func(s *State) error {
			if guard := r.Header.Get(GuardHeader); guard != "" && guard != s.LockOwner() {
				return refusal{http.StatusPreconditionFailed, "the lock is not " + guard + "'s"}
			}
			change := Change{Run: a.run, Action: action, Holder: s.LockOwner(), Joined: s.Joined, OldData: s.OldData}
			if action == TakeLock && s.Lock != nil {
				change.LockAge = s.Now().Sub(s.Lock.Modified)
			}
			if n := len(s.Journal); n == 0 || s.Journal[n-1] != change {
				s.Journal = append(s.Journal, change)
			}
			return do(s, a)
		})
		reply(w, state.Facts, err)
	}
}

func reply(w http.ResponseWriter, body any, err error) {
	if refused, ok := errors.AsType[refusal](err); ok {
		http.Error(w, refused.message, refused.status)
	} else if err != nil {
		http.Error(w, err.Error(), http.StatusGatewayTimeout)
	} else {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(body)
	}
}

func (m *Machine) readLock(w http.ResponseWriter, _ *http.Request) {
	state := m.State()
	reply(w, struct {
		Lock *Lock     `json:"lock"`
		Now  time.Time `json:"now"`
	}{state.Lock, state.Now()}, nil)
}

// takeLock is a compare-and-swap of the lock file. Whether a lock has expired is for the program to judge.
func takeLock(s *State, a argument) error {
	if s.Lock != nil && (a.Replaces == nil || a.Replaces.Owner != s.Lock.Owner || !a.Replaces.Modified.Equal(s.Lock.Modified)) {
		return refusal{http.StatusConflict, "the host is locked by " + s.Lock.Owner}
	}
	s.Lock = &Lock{Owner: a.run, Modified: s.Now()}
	return nil
}

func renewLock(s *State, _ argument) error {
	if s.Lock != nil {
		s.Lock = &Lock{Owner: s.Lock.Owner, Modified: s.Now()}
	}
	return nil
}

func writeFile(s *State, a argument) error {
	if s.Running && s.Files[a.name] != a.Content && (a.name == BinaryFile || a.name == ConfigFile) {
		s.Stale = true
	}
	s.Files[a.name] = a.Content
	return nil
}

func installUnit(s *State, a argument) error {
	switch {
	case a.Role != Controller && a.Role != Worker:
		return refusal{http.StatusBadRequest, fmt.Sprintf("there is no role %q", a.Role)}
	case s.Unit != "":
		return refusal{http.StatusConflict, "a service unit is already installed"}
	}
	s.Unit = a.Role
	return nil
}

var errRunning = refusal{http.StatusConflict, "the service is running: stop it first"}

func removeUnit(s *State, _ argument) error {
	if s.Running {
		return errRunning
	}
	s.Unit, s.Log = "", ""
	return nil
}

func removeData(s *State, _ argument) error {
	if s.Running {
		return errRunning
	}
	s.Data, s.OldData, s.Joined, s.Tokens, s.Members = false, false, false, nil, nil
	return nil
}

func removeMember(s *State, a argument) error {
	s.Members = slices.DeleteFunc(s.Members, func(member string) bool { return member == a.name })
	return nil
}

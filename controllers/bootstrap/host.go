package bootstrap

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"
)

// host sends commands to one machine, as k0sctl does over SSH.
type host struct {
	Host
	run *run
	// facts are from the reply to the last command.
	facts facts
}

type facts struct {
	Files   map[string]string
	Unit    Role
	Running bool
	// Stale says that the service runs with an older binary or configuration than the files hold.
	Stale bool
	Ready bool
	Data  bool
	// Joined says that the host has been ready at some time.
	Joined bool
	Tokens []token
	Log    string
}

type token struct{ Host, Secret string }

// argument is the body of a command.
type argument struct {
	Content  string        `json:"content,omitempty"`
	Role     Role          `json:"role,omitempty"`
	Lifetime time.Duration `json:"lifetime,omitempty"`
	Replaces *lockFile     `json:"replaces,omitempty"`
}

var (
	errLockLost   = errors.New("another run has taken over the lock")
	errNotRunning = errors.New("the service is not running")
)

// do runs a command, and notes the facts that it leaves.
func (h *host) do(ctx context.Context, method, path string, arg *argument) error {
	var after facts
	if err := h.send(ctx, method, path, arg, &after); err != nil {
		return err
	}
	h.facts = after
	return nil
}

// send runs a command and decodes its reply. Any change but taking the lock is made only if the lock is still this
// run's, tested on the host in the same command: a run that was paused must not act on what it knew before.
func (h *host) send(ctx context.Context, method, path string, arg *argument, reply any) error {
	ctx, cancel := h.run.limit(ctx, h.run.Timings.Command)
	defer cancel()
	var body bytes.Buffer
	if arg != nil {
		if err := json.NewEncoder(&body).Encode(arg); err != nil {
			return err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, "http://"+h.Name+path, &body)
	if err != nil {
		return err
	}
	request.Header.Set("Run", h.run.ID)
	if method != http.MethodPut || path != "/lock" {
		request.Header.Set("If-Lock-Owner", h.run.ID)
	}
	response, err := h.run.HTTP.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	answer, err := io.ReadAll(response.Body)
	if ctx.Err() != nil {
		err = ctx.Err()
	}
	switch {
	case err != nil:
		return fmt.Errorf("%s %s on %s: %w", method, path, h.Name, err)
	case response.StatusCode == http.StatusPreconditionFailed:
		return final{fmt.Errorf("%w on %s", errLockLost, h.Name)}
	case response.StatusCode == http.StatusGone:
		return final{errNotRunning}
	case response.StatusCode != http.StatusOK:
		return fmt.Errorf("%s %s on %s: status %d: %s", method, path, h.Name, response.StatusCode, bytes.TrimSpace(answer))
	}
	return json.Unmarshal(answer, reply)
}

func (h *host) look(ctx context.Context) error { return h.do(ctx, http.MethodGet, "/facts", nil) }

func (h *host) start(ctx context.Context) error { return h.do(ctx, http.MethodPost, "/start", nil) }

func (h *host) stop(ctx context.Context) error { return h.do(ctx, http.MethodPost, "/stop", nil) }

func (h *host) remove(ctx context.Context, path string) error {
	return h.do(ctx, http.MethodDelete, path, nil)
}

// setFile makes a file hold content, or with none makes it absent. It trusts the facts.
func (h *host) setFile(ctx context.Context, name, content string) error {
	switch content {
	case h.facts.Files[name]:
		return nil
	case "":
		return h.remove(ctx, "/files/"+name)
	}
	return h.do(ctx, http.MethodPut, "/files/"+name, &argument{Content: content})
}

func (h *host) marked() bool { return h.facts.Files[MarkerFile] != "" }

// describe says in a few words how the host stands.
func (h *host) describe() string {
	switch f := h.facts; {
	case f.Ready:
		return "up"
	case h.marked() && !f.Joined:
		return "half-installed"
	case f.Running:
		return "running but not ready"
	case f.Unit != "":
		return "installed but stopped"
	}
	return "not installed"
}

package bootstrap

import (
	"context"
	"encoding/json"
	"fmt"
)

// marker is on a host from before an install's first change until the host is up. It alone tells a half-install
// from a host whose service is merely down, and it says what was there before.
type marker struct {
	Files map[string]string `json:"files"`
	Data  bool              `json:"data"`
}

func (h *host) mark(ctx context.Context) error {
	content, err := json.Marshal(marker{Files: h.facts.Files, Data: h.facts.Data})
	if err != nil {
		return err
	}
	return h.setFile(ctx, MarkerFile, string(content))
}

func (h *host) unmark(ctx context.Context) error {
	if err := h.setFile(ctx, tokenFile, ""); err != nil {
		return err
	}
	return h.setFile(ctx, MarkerFile, "")
}

// clearLeftovers does the clean-up of a run that was killed, or whose own clean-up failed.
func (r *run) clearLeftovers(ctx context.Context) error {
	for _, h := range r.hosts {
		for _, t := range h.facts.Tokens {
			if err := h.remove(ctx, "/tokens/"+t.Host); err != nil {
				return err
			}
		}
	}
	for _, h := range r.hosts {
		if h.marked() {
			if err := h.rollBack(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

// rollBack undoes an unfinished install, unless the host has come up.
func (h *host) rollBack(ctx context.Context) error {
	if err := h.look(ctx); err != nil || !h.marked() {
		return err
	}
	if h.run.Defects.CleanupLeavesService {
		return h.setFile(ctx, envFile, "")
	}
	// Until it is stopped, the service may still come up.
	if h.facts.Running && !h.facts.Joined {
		if err := h.stop(ctx); err != nil {
			return err
		}
	}
	if h.facts.Joined {
		return inOrder(ctx, h.launch, h.unmark)
	}
	h.run.Log.Info("removing an unfinished install", "host", h.Name)
	var before marker
	if err := json.Unmarshal([]byte(h.facts.Files[MarkerFile]), &before); err != nil {
		return final{fmt.Errorf("the marker on %s cannot be read, so only reset can clear the host: %w", h.Name, err)}
	}
	return h.restore(ctx, before)
}

// restore takes a stopped host back to an earlier state. The marker goes last, so that another run can finish this.
func (h *host) restore(ctx context.Context, before marker) error {
	if h.facts.Data && !before.Data {
		if err := h.remove(ctx, "/data"); err != nil {
			return err
		}
	}
	if h.facts.Unit != "" {
		if err := inOrder(ctx, h.leave, func(ctx context.Context) error { return h.remove(ctx, "/unit") }); err != nil {
			return err
		}
	}
	if err := h.setServiceFiles(ctx, before.Files); err != nil {
		return err
	}
	return h.unmark(ctx)
}

// leave takes a controller off the list of members. It may be on it without knowing: the reply to its join can be lost.
func (h *host) leave(ctx context.Context) error {
	for _, other := range h.run.hosts {
		if h.facts.Unit == Controller && other != h && other.facts.Unit == Controller && other.facts.Joined {
			if err := other.remove(ctx, "/members/"+h.Name); err != nil {
				return err
			}
		}
	}
	return nil
}

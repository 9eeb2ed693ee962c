package bootstrap

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
)

type lockFile struct {
	Owner    string    `json:"owner"`
	Modified time.Time `json:"modified"`
}

// lockHosts goes in order of name, so that two runs cannot each hold what the other waits for.
func (r *run) lockHosts(ctx context.Context) error {
	byName := func(a, b *host) int { return strings.Compare(a.Name, b.Name) }
	for _, h := range slices.SortedFunc(slices.Values(r.hosts), byName) {
		if err := r.lock(ctx, h); err != nil {
			return fmt.Errorf("cannot lock %s: %w", h.Name, err)
		}
	}
	return nil
}

func (r *run) lock(ctx context.Context, h *host) error {
	if err := r.retry(ctx, lockTries, h.tryLock); err != nil {
		_ = h.unlock(r.lifetime) // the last try may have taken it unseen
		return err
	}
	// Renewal starts now: this lock could expire while the run waits for the next.
	held, release := context.WithCancel(r.lifetime)
	r.renewers.Go(func() { r.renew(held, h) })
	r.later("unlock "+h.Name, func(ctx context.Context) error {
		release()
		return h.unlock(ctx)
	})
	return nil
}

// tryLock measures a lock's age by the host's clock, which also dated it, so no skew can matter. It replaces only
// the very lock that it judged, so of two runs that find it expired, one wins.
func (h *host) tryLock(ctx context.Context) error {
	var seen struct {
		Lock *lockFile
		Now  time.Time
	}
	if err := h.send(ctx, http.MethodGet, "/lock", nil, &seen); err != nil {
		return err
	}
	if lock := seen.Lock; lock != nil && lock.Owner != h.run.ID && seen.Now.Sub(lock.Modified) < h.run.Timings.LockExpiry {
		h.run.Log.Info("waiting for the lock", "host", h.Name, "owner", lock.Owner)
		return fmt.Errorf("another run (%s) is working on it", lock.Owner)
	}
	return h.do(ctx, http.MethodPut, "/lock", &argument{Replaces: seen.Lock})
}

func (r *run) renew(held context.Context, h *host) {
	for pause(held, r.Timings.LockRenewal) {
		// A stuck renewal must give way to the next before the lock expires.
		ctx, cancel := r.limit(held, r.Timings.LockRenewal/2)
		err := h.send(ctx, http.MethodPatch, "/lock", nil, &struct{}{})
		cancel()
		if errors.Is(err, errLockLost) {
			r.abort(err)
			return
		}
	}
}

func (h *host) unlock(ctx context.Context) error {
	if err := h.remove(ctx, "/lock"); !errors.Is(err, errLockLost) {
		return err
	}
	return nil
}

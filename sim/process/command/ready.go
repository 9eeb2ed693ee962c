package command

import (
	"context"
	"crypto/tls"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/righting-harness/righting/sim/process"
	"github.com/righting-harness/righting/sim/process/loopback"
)

// Nothing tells from outside that a program has finished starting. It counts as started once it has opened a watch or
// asked for a lease, and then paused; one that does neither is given patience.
const (
	pause    = 250 * time.Millisecond
	patience = 10 * time.Second
	// webhookPatience allows for a program that makes its own certificate, and then polls with back-off for its mount.
	webhookPatience = 50 * time.Second
)

// Activity follows a program's requests.
type Activity struct {
	// ServesWebhooks, if set before the program starts, must also come true before it counts as started.
	ServesWebhooks func() bool

	mu        sync.Mutex
	last      time.Time
	listening bool
	// unanswered is set if a request got no reply before the program was listening, and leaseLost while its latest
	// request about a Lease is refused or unanswered.
	unanswered, leaseLost bool
	// failingAt is when a request about a Lease last failed straight after another.
	failingAt time.Time
	failed    bool
}

// Watch notes the requests that pass to next.
func (a *Activity) Watch(next http.RoundTripper) http.RoundTripper {
	return process.RoundTripper(func(r *http.Request) (*http.Response, error) {
		lease := strings.Contains(r.URL.Path, "/leases") && !r.URL.Query().Has("watch")
		a.mu.Lock()
		a.leaseLost = a.leaseLost || lease // the program may give up, and exit, before the request ends here
		a.mu.Unlock()
		response, err := next.RoundTrip(r)
		a.mu.Lock()
		defer a.mu.Unlock()
		a.last = time.Now()
		a.unanswered = err != nil && !a.listening
		a.listening = a.listening || r.URL.Query().Has("watch") || lease
		if lease {
			a.leaseLost = err != nil || response.StatusCode >= http.StatusBadRequest
			if a.leaseLost && a.failed {
				a.failingAt = a.last
			}
			a.failed = a.leaseLost
		}
		return response, err
	})
}

// CutOff reports whether the program has reason to exit: it has lost its lease, or got no answer as it started.
func (a *Activity) CutOff() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	// A leader that has given up may still manage to release its lease as it shuts down.
	const shutdown = 45 * time.Second
	return a.unanswered || a.leaseLost || time.Since(a.failingAt) < shutdown
}

// Started reports whether a program that began then has finished starting.
func (a *Activity) Started(began time.Time) bool {
	if a.ServesWebhooks != nil && !a.ServesWebhooks() && time.Since(began) < webhookPatience {
		return false
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	return (a.listening && time.Since(a.last) >= pause) || time.Since(began) > patience
}

// poll reports whether done came true before ctx ended.
func poll(ctx context.Context, done func() bool) bool {
	tick := time.NewTicker(25 * time.Millisecond)
	defer tick.Stop()
	for !done() {
		select {
		case <-tick.C:
		case <-ctx.Done():
			return false
		}
	}
	return true
}

// awaitWebhooks returns the way to the program's webhook server once that listens, or nil if ctx ends first.
func awaitWebhooks(ctx context.Context, port string, identity loopback.Identity) http.RoundTripper {
	address := "127.0.0.1:" + port
	dialer := tls.Dialer{Config: identity.Trust()}
	if !poll(ctx, func() bool {
		conn, err := dialer.DialContext(ctx, "tcp", address)
		return err == nil && conn.Close() == nil
	}) {
		return nil
	}
	transport := &http.Transport{TLSClientConfig: identity.Trust()}
	context.AfterFunc(ctx, transport.CloseIdleConnections)
	return process.RoundTripper(func(r *http.Request) (*http.Response, error) {
		r = r.Clone(r.Context())
		r.URL.Scheme, r.URL.Host, r.Host = "https", address, ""
		return transport.RoundTrip(r)
	})
}

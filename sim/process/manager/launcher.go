// Package manager launches a controller-runtime manager in this process. It builds the manager itself, so as to put
// the scheduler's gates inside it.
//
// It is internal to Righting: its exports are no promise.
package manager

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"

	ctrl "sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/webhook"

	"github.com/righting-harness/righting/sim/process"
)

// Launcher runs a manager. Both functions are called afresh for each life.
type Launcher struct {
	// Options may be nil.
	Options func() ctrl.Options
	Setup   func(ctrl.Manager) error
}

// VirtualTime implements process.Launcher.
func (Launcher) VirtualTime() bool { return true }

// Launch implements process.Launcher.
func (l Launcher) Launch(ctx context.Context, life *process.Life) error {
	var options ctrl.Options
	if l.Options != nil {
		options = l.Options()
	}
	life.ShowReconciles()
	place, hooks := life.Placement(), http.NewServeMux()
	place.ServeWebhooks(life.Actor.Alive(), direct{hooks})
	options.WebhookServer = webhook.NewServer(webhook.Options{Port: -1, WebhookMux: hooks}) // no socket, and no certificate
	options.LeaderElectionNamespace = cmp.Or(options.LeaderElectionNamespace, place.Namespace())
	switch err := runManager(ctx, life, process.Config(life.Actor.Name, life.OwnCluster()), options, l.Setup); {
	case err == nil:
		return nil
	case strings.Contains(err.Error(), "timed out waiting for cache"):
		// Which cache it names is a race, and its log has them all.
		return cutOffError{errors.New("its caches did not fill in time")}
	case strings.Contains(err.Error(), "leader election lost"):
		return cutOffError{err}
	default:
		return err
	}
}

// cutOffError is process.ErrCutOff in its cause's own words.
type cutOffError struct{ error }

func (e cutOffError) Unwrap() []error { return []error{e.error, process.ErrCutOff} }

// direct calls a handler on the caller's goroutine.
type direct struct{ http.Handler }

func (d direct) RoundTrip(req *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	d.ServeHTTP(recorder, req)
	return recorder.Result(), nil
}

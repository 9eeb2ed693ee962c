// Package server answers the Kubernetes API from memory, as an http.RoundTripper. Writes go through Kubernetes' own
// request handlers; reads and watches come straight from the store.
//
// It is internal to Righting: its exports are no promise.
package server

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apiserver/pkg/warning"

	"github.com/righting-harness/righting/clusters/simulated/internal/admit"
	"github.com/righting-harness/righting/clusters/simulated/internal/builtin"
	"github.com/righting-harness/righting/clusters/simulated/internal/catalog"
	"github.com/righting-harness/righting/clusters/simulated/internal/custom"
	"github.com/righting-harness/righting/clusters/simulated/internal/hook"
	"github.com/righting-harness/righting/clusters/simulated/internal/rbac"
	"github.com/righting-harness/righting/clusters/simulated/internal/resource"
	"github.com/righting-harness/righting/clusters/simulated/internal/rules"
	"github.com/righting-harness/righting/clusters/simulated/internal/store"
	"github.com/righting-harness/righting/sim/backend"
)

// Server is one cluster's API server. It is safe for concurrent use, and holds no lock while it waits.
type Server struct {
	db         *store.DB
	admission  *admit.Chain
	unmodelled func(what string)
	webhooks   http.RoundTripper
	// partlyChecked is set by a write of a resource that is PartlyChecked.
	partlyChecked atomic.Bool

	mu        sync.Mutex
	revision  uint64 // of the definitions that installed and catalog reflect
	installed []custom.Installed
	catalog   *catalog.Catalog
}

// New returns a server that holds what a new cluster holds.
func New(spec backend.Spec) *Server {
	s := &Server{db: store.NewDB(spec.Name, builtin.Seeds()), unmodelled: spec.Unmodelled, webhooks: spec.Webhooks, catalog: catalog.Of(nil)}
	s.admission = &admit.Chain{DB: s.db, Served: s.Catalog, Terminating: s.terminating}
	return s
}

// Catalog returns what is served now.
func (s *Server) Catalog() *catalog.Catalog {
	s.mu.Lock()
	defer s.mu.Unlock()
	revision := s.db.Changed(custom.Table)
	if revision == s.revision {
		return s.catalog
	}
	installed := custom.InstalledIn(s.db)
	for _, was := range s.installed {
		if !slices.ContainsFunc(installed, func(now custom.Installed) bool { return now.Digest == was.Digest }) {
			s.db.EndWatches(was.Table()) // they show objects by the old schema
		}
	}
	s.revision, s.installed, s.catalog = revision, installed, catalog.Of(installed)
	return s.catalog
}

func (s *Server) terminating(table string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.ContainsFunc(s.installed, func(d custom.Installed) bool { return d.Terminating && d.Table() == table })
}

// Subscribe implements the method of backend.Cluster. notify runs inside each write.
func (s *Server) Subscribe(kind backend.Kind, notify func(backend.Change)) error {
	return s.subscribe(kind, notify, func(form store.Form, r *store.Record) bool {
		if !custom.Shows(r, form) && s.unmodelled != nil {
			s.unmodelled(fmt.Sprintf("judging %s %q as %s, a version in which no conversion webhook gave it when it was written", kind.Kind, r.Key, kind.GroupVersion()))
		}
		return true
	})
}

// SubscribeStandIns leaves out the default roles and bindings until they change, which would cost every run time for nothing.
func (s *Server) SubscribeStandIns(kind backend.Kind, notify func(backend.Change)) error {
	return s.subscribe(kind, notify, func(form store.Form, r *store.Record) bool { return !builtin.IsDefaultRBAC(form.Table(), r) })
}

func (s *Server) subscribe(kind backend.Kind, notify func(backend.Change), wanted func(store.Form, *store.Record) bool) error {
	r := s.Catalog().Find(kind.Resource())
	switch {
	case r != nil && r.Unmodelled != "":
		return resource.Unmodelled(resource.WithReporter(context.Background(), s.unmodelled), r.Unmodelled)
	case r == nil || !r.Watchable:
		return fmt.Errorf("the cluster has no %s to watch in %s", kind.Plural, kind.GroupVersion())
	}
	s.db.Listen(r.Form.Table(), func(change store.Change) {
		if wanted(r.Form, change.After) {
			notify(backend.Change{Object: change.After.Object(custom.AsWritten(change.After, r.Form)), Deleted: change.Deleted,
				OfSystem: builtin.IsSystems(change.After)})
		}
	})
	return nil
}

// Close ends all watches, and says what the user should know. Later requests fail.
func (s *Server) Close() (notes []string) {
	if s.db.Close(); s.partlyChecked.Load() {
		notes = []string{"built-in objects were only partly validated, " + rules.Cure}
	}
	return notes
}

var errClosed = errors.New("the simulated cluster is closed")

// RoundTrip answers a request before it returns. Only a watch's body comes later.
func (s *Server) RoundTrip(req *http.Request) (*http.Response, error) {
	body, err := readBody(req)
	switch {
	case err != nil:
		return nil, err
	case req.Context().Err() != nil:
		return nil, req.Context().Err()
	case s.db.Closed():
		return nil, errClosed
	}
	c := &call{Server: s, request: req, body: body, reply: newReply()}
	// A write that has begun is finished, even if its caller goes away.
	ctx := hook.WithTransport(store.WithDB(context.WithoutCancel(req.Context()), s.db), s.webhooks)
	ctx = resource.WithReporter(resource.WithAuthorizer(ctx, rbac.Authorizer{}), s.unmodelled)
	if err := c.serveSafely(warning.WithWarningRecorder(ctx, c.reply)); err != nil {
		c.reply.fail(err)
	}
	return c.reply.response(req), nil
}

func readBody(req *http.Request) ([]byte, error) {
	if req.Body == nil {
		return nil, nil
	}
	defer func() { _ = req.Body.Close() }()
	const most = resource.MaxBodyBytes + 1
	body := bytes.NewBuffer(make([]byte, 0, min(max(req.ContentLength, 0), most)+bytes.MinRead))
	_, err := body.ReadFrom(io.LimitReader(req.Body, most))
	return body.Bytes(), err
}

// serveSafely turns a fault of the simulator into an inconclusive run, so that no controller is blamed for it.
func (c *call) serveSafely(ctx context.Context) (err error) {
	defer func() {
		if reason := recover(); reason != nil {
			err = apierrors.NewInternalError(resource.Unmodelled(ctx, fmt.Sprintf("%s %s, which made it panic: %v", c.request.Method, c.request.URL.Path, reason)))
		}
	}()
	return c.serve(ctx)
}

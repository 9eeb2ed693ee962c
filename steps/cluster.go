package steps

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/righting-harness/righting/clusters/standins"
	"github.com/righting-harness/righting/sim/backend"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/trace"
	"github.com/righting-harness/righting/sim/wire"
)

const (
	defaultCluster = "main"
	// The limits of a scenario.
	maxClusters     = 1000
	maxRealClusters = 10
	maxNodes        = 1000
)

func clusterSteps() []definition {
	return []definition{{
		pattern: `a cluster( {string})( with {int} node(s))`, example: `a cluster "edge" with 3 nodes`,
		doc: `Starts a cluster. It is named "main" and has one ready node unless the step says otherwise. Nodes are node-1, node-2 and so on.`,
		check: func(s *scope, a Args) error {
			spec := clusterSpec(a)
			s.clusters = append(s.clusters, spec)
			return errors.Join(checkSpec(spec, len(s.clusters)), s.declareTarget(spec.Name))
		},
		act: func(w *World, a Args) error { return w.AddClusters(clusterSpec(a).Nodes, clusterSpec(a).Name) },
	}, {
		pattern: `a service {string} that answers {string}`, example: `a service "vault" that answers "ok"`,
		doc:   "Serves that text at every path of http://NAME/, behind the fault layer.",
		check: func(s *scope, a Args) error { return s.declareTarget(a.Text(0)) },
		act: func(w *World, a Args) error {
			return w.Serve(a.Text(0), http.HandlerFunc(func(reply http.ResponseWriter, _ *http.Request) {
				_, _ = io.WriteString(reply, a.Text(1)) // a caller that has left needs no answer
			}))
		},
	}}
}

func clusterSpec(a Args) backend.Spec {
	spec := backend.Spec{Name: a.Text(0), Nodes: a.count(1)}
	if spec.Name == "" {
		spec.Name = defaultCluster
	}
	return spec
}

func checkSpec(spec backend.Spec, count int) error {
	switch {
	case !isHostName(spec.Name):
		return badInput("%q is no name for a cluster; use lower-case letters, digits and hyphens", spec.Name)
	case spec.Nodes < 0 || spec.Nodes > maxNodes:
		return badInput("a cluster can have up to %d nodes, not %d; ask for fewer", maxNodes, spec.Nodes)
	case count > maxClusters:
		return badInput("a scenario can have up to %d clusters; ask for fewer", maxClusters)
	}
	return nil
}

// cluster is a running cluster, and the scenario's view of it.
type cluster struct {
	backend.Cluster
	name  string
	nodes int
	// standIns is nil where the backend has the real things.
	standIns *standins.Set
	// unreachable counts the outages that really stop its API server.
	unreachable atomic.Int32
	kindNames   sync.Map // schema.GroupResource to kind
	view
}

// Target is something of a scenario's that can be taken away.
type Target struct {
	// Sort is cluster, service or datastore, as steps spell it.
	Sort, Name string
	Nodes      int `json:",omitempty"`
}

// AddClusters starts clusters, all at once on a real clock.
func (w *World) AddClusters(nodes int, names ...string) error {
	specs := make([]backend.Spec, len(names))
	for i, name := range names {
		specs[i] = backend.Spec{Name: name, Nodes: nodes}
		if err := checkSpec(specs[i], len(w.clusters)+len(names)); err != nil {
			return err
		}
		if _, taken := w.layer.Endpoint(name); taken || slices.Index(names, name) < i {
			return badInput("the name %q is taken; give each cluster, service and datastore its own", name)
		}
	}
	// Those that later steps will ask for are made now too, because a real one takes many seconds.
	if err := w.prepareClusters(append(specs, w.scope.clusters...)); err != nil {
		return err
	}
	for _, spec := range specs {
		if err := w.adoptCluster(spec); err != nil {
			return err
		}
	}
	return nil
}

func (w *World) prepareClusters(specs []backend.Spec) error {
	var wanted []backend.Spec
	for _, spec := range specs {
		named := func(other backend.Spec) bool { return other.Name == spec.Name }
		if w.prepared[spec.Name] == nil && !slices.ContainsFunc(wanted, named) {
			spec.Unmodelled, spec.Webhooks = w.unmodelled, w.webhooksOf(spec.Name)
			wanted = append(wanted, spec)
		}
	}
	provider := w.runner.Backend
	if total := len(w.prepared) + len(wanted); total > maxRealClusters && !provider.Traits().VirtualTime {
		return result.Errorf(result.CheckUnsupported, "it needs %d clusters, and %s runs up to %d", total, w.backendName(), maxRealClusters)
	}
	if provider.Traits().RealWorkloads && slices.ContainsFunc(wanted, func(spec backend.Spec) bool { return spec.Nodes == 0 }) {
		return result.Errorf(result.CheckUnsupported, "it needs a cluster with no nodes, and on %s the control plane is one", w.backendName())
	}
	made := make([]backend.Cluster, len(wanted))
	group, ctx := errgroup.WithContext(w.ctx)
	if w.sched.Virtual() {
		group.SetLimit(1)
	}
	for i, spec := range wanted {
		group.Go(func() error {
			c, err := provider.NewCluster(ctx, spec)
			if err != nil {
				return fmt.Errorf("starting cluster %q: %w", spec.Name, err)
			}
			made[i] = c
			return nil
		})
	}
	err := group.Wait()
	if w.prepared == nil {
		w.prepared = map[string]backend.Cluster{}
	}
	for i, c := range made {
		if c != nil {
			w.prepared[wanted[i].Name] = c
		}
	}
	return err
}

func (w *World) adoptCluster(spec backend.Spec) error {
	c := &cluster{Cluster: w.prepared[spec.Name], name: spec.Name, nodes: spec.Nodes}
	kindOf := func(group, resource string) string { return c.kindOf(w.ctx, group, resource) }
	if err := w.addTarget(Target{"cluster", spec.Name, spec.Nodes}, wire.Endpoint{Transport: c.Transport(), KindOf: kindOf}); err != nil {
		return err
	}
	w.clusters, w.byName[spec.Name] = append(w.clusters, c), c
	if w.runner.Backend.Traits().RealWorkloads {
		return nil
	}
	var err error
	c.standIns, err = standins.Start(w.ctx, standins.Config{
		Name: spec.Name, Cluster: c.Cluster, Nodes: spec.Nodes, Gate: w.sched, Unmodelled: w.unmodelled,
		Transport: func(standIn string) http.RoundTripper {
			return w.layer.Transport(w.layer.Connect(&wire.Actor{Name: standIn, Role: trace.StandIn}), spec.Name)
		},
	})
	return err
}

// unmodelled ends a run that asked for something which the harness only pretends to have.
func (w *World) unmodelled(what string) { w.fail(w.notModelled(what)) }

func (w *World) notModelled(what string) error {
	return result.Errorf(result.CheckUnmodelled, "not modelled on %s: %s; run this scenario on a more real backend", w.backendName(), what)
}

// addTarget puts a cluster, service or datastore behind the fault layer.
func (w *World) addTarget(target Target, endpoint wire.Endpoint) error {
	if err := w.layer.AddEndpoint(target.Name, endpoint); err != nil {
		return badInput("%v", err)
	}
	w.targets = append(w.targets, target)
	return nil
}

// Serve runs a fake outside service at http://name/.
func (w *World) Serve(name string, handler http.Handler) error {
	guarded := http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
		defer func() {
			w.sched.Wake() // its state may have changed after its reply began
			if r := recover(); r != nil {
				if r != http.ErrAbortHandler { //nolint:errorlint // net/http compares it so
					w.fail(fmt.Errorf("the service %q panicked: %v", name, r))
				}
				panic(http.ErrAbortHandler)
			}
		}()
		handler.ServeHTTP(reply, request)
	})
	return w.addTarget(Target{Sort: "service", Name: name}, wire.Endpoint{Transport: wire.Serve(w.ctx, guarded)})
}

// cluster finds a cluster by name; "" is the first.
func (w *World) cluster(name string) (*cluster, error) {
	if c := w.byName[name]; c != nil {
		return c, nil
	}
	if len(w.clusters) == 0 {
		return nil, errNoCluster
	}
	if name == "" {
		return w.clusters[0], nil
	}
	return nil, unknown("cluster", name, w.targetNames("cluster"), cureForCluster)
}

// targetNames lists the targets of a sort, or with "" all of them.
func (w *World) targetNames(sort string) []string {
	var names []string
	for _, t := range w.targets {
		if sort == "" || t.Sort == sort {
			names = append(names, t.Name)
		}
	}
	return names
}

// kindOf names the kind of a resource. Any goroutine may call it.
func (c *cluster) kindOf(ctx context.Context, group, resource string) string {
	key := schema.GroupResource{Group: group, Resource: resource}
	if name, known := c.kindNames.Load(key); known {
		return name.(string)
	}
	kinds, _ := c.Kinds(ctx) // with no answer, the resource's own name will do
	for _, k := range kinds {
		if k.Group == group && k.Plural == resource {
			c.kindNames.Store(key, k.Kind)
			return k.Kind
		}
	}
	return resource
}

func (c *cluster) served(ctx context.Context) (backend.Kinds, error) {
	kinds, err := c.Kinds(ctx)
	if err != nil {
		return nil, fmt.Errorf("listing the kinds of cluster %q: %w", c.name, err)
	}
	return kinds, nil
}

// resolve finds a kind as a step spells it.
func (c *cluster) resolve(ctx context.Context, word string) (backend.Kind, error) {
	kinds, err := c.served(ctx)
	if err != nil {
		return backend.Kind{}, err
	}
	if kind, found := kinds.Resolve(word); found {
		return kind, nil
	}
	if kind, builtin := builtinKinds().Resolve(word); builtin {
		return kind, result.Errorf(result.CheckUnmodelled, "this backend does not serve the kind %s; run this scenario on another", kind.Kind)
	}
	return backend.Kind{}, unknownKind(word, kinds)
}

func (w *World) closeClusters(how backend.Closing) error {
	var group errgroup.Group
	for name, c := range w.prepared {
		own := how
		if how.Logs.Dir != "" {
			own.Logs.Dir = filepath.Join(how.Logs.Dir, name)
		}
		group.Go(func() error {
			notes, err := c.Close(own)
			for _, note := range notes {
				w.note("%s", strings.TrimSpace(note))
			}
			if err != nil {
				return fmt.Errorf("cluster %q: %w", name, err)
			}
			return nil
		})
	}
	return group.Wait()
}

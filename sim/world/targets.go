package world

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/righting-harness/righting/internal/source"
	"github.com/righting-harness/righting/sim/backend"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/trace"
	"github.com/righting-harness/righting/sim/wire"
)

// The limits of a scenario.
const (
	maxClusters = 1000
	maxNodes    = 1000
)

// TargetType says what a target is, as steps spell it.
type TargetType string

// The types. AnyTarget stands for all of them.
const (
	ClusterTarget   TargetType = "cluster"
	ServiceTarget   TargetType = "service"
	DatastoreTarget TargetType = "datastore"
	AnyTarget       TargetType = "cluster, service or datastore"
)

// CureForTarget goes with an unknown target, before and during a run.
const CureForTarget = "add it in an earlier step"

// Target is something of a scenario's that is called, and can be taken away.
type Target struct {
	Type  TargetType
	Name  string
	Nodes int `json:",omitempty"`
}

// Targets starts clusters and services, and puts them behind the fault layer.
type Targets struct {
	parts
	All      []Target
	webhooks *Webhooks
	// prepared holds the clusters that have been made, some ahead of their steps.
	prepared map[string]backend.Cluster
	// podPorts are answered by services. The list is replaced whole, so that any goroutine may read it.
	podPorts atomic.Pointer[[]podPort]
}

// IsHostName reports whether something can be called by that name.
func IsHostName(name string) bool { return len(validation.IsDNS1123Label(name)) == 0 }

// CheckCluster says what is wrong with a scenario's nth cluster.
func CheckCluster(spec backend.Spec, count int) error {
	switch {
	case !IsHostName(spec.Name):
		return result.BadInput("%q is no name for a cluster; use lower-case letters, digits and hyphens", spec.Name)
	case spec.Nodes < 0 || spec.Nodes > maxNodes:
		return result.BadInput("a cluster can have up to %d nodes, not %d; ask for fewer", maxNodes, spec.Nodes)
	case count > maxClusters:
		return result.BadInput("a scenario can have up to %d clusters; ask for fewer", maxClusters)
	}
	return nil
}

// AddClusters starts clusters, all at once on a real clock.
func (t *Targets) AddClusters(nodes int, names ...string) error {
	specs := make([]backend.Spec, len(names))
	for i, name := range names {
		specs[i] = backend.Spec{Name: name, Nodes: nodes}
		if err := CheckCluster(specs[i], len(t.view.Clusters())+len(names)); err != nil {
			return err
		}
		if _, taken := t.wire.Endpoint(name); taken || slices.Index(names, name) < i {
			return result.BadInput("the name %q is taken; give each cluster, service and datastore its own", name)
		}
	}
	// Those that later steps will ask for are made now too, because a real one takes many seconds.
	if err := t.prepare(append(specs, t.config.Clusters...)); err != nil {
		return err
	}
	for _, spec := range specs {
		if err := t.start(spec); err != nil {
			return err
		}
	}
	return nil
}

func (t *Targets) prepare(specs []backend.Spec) error {
	var wanted []backend.Spec
	traits := t.traits()
	for _, spec := range specs {
		if t.prepared[spec.Name] != nil || slices.ContainsFunc(wanted, func(other backend.Spec) bool { return other.Name == spec.Name }) {
			continue
		}
		if spec.Nodes < traits.MinNodes {
			return result.Errorf(result.CheckUnsupported, "it needs a cluster with no nodes, and on %s the control plane is one", traits.Name)
		}
		spec.Unmodelled, spec.Webhooks = t.unmodelled, t.webhooks.routerOf(spec.Name)
		wanted = append(wanted, spec)
	}
	if total := len(t.prepared) + len(wanted); traits.MaxClusters > 0 && total > traits.MaxClusters {
		return result.Errorf(result.CheckUnsupported, "it needs %d clusters, and %s runs up to %d", total, traits.Name, traits.MaxClusters)
	}
	made := make([]backend.Cluster, len(wanted))
	err := t.each(len(wanted), func(ctx context.Context, i int) error {
		c, err := t.config.Backend.NewCluster(ctx, wanted[i])
		if err != nil {
			return fmt.Errorf("starting cluster %q: %w", wanted[i].Name, err)
		}
		made[i] = c
		return nil
	})
	for i, c := range made {
		if c != nil {
			t.prepared[wanted[i].Name] = c
		}
	}
	return err
}

// each makes things at once on a real clock, and in turn on the virtual one.
func (p parts) each(count int, makeOne func(ctx context.Context, i int) error) error {
	group, ctx := errgroup.WithContext(p.run.Ctx)
	if p.run.Sched.Virtual() {
		group.SetLimit(1)
	}
	for i := range count {
		group.Go(func() error { return makeOne(ctx, i) })
	}
	return group.Wait()
}

func (t *Targets) start(spec backend.Spec) error {
	c := t.view.Add(spec, t.prepared[spec.Name])
	if err := t.add(Target{ClusterTarget, spec.Name, spec.Nodes}, wire.Endpoint{Transport: t.webhooks.trust.Keep(c.Transport()), KindOf: c.KindOf}); err != nil {
		return err
	}
	return c.Start(t.run.Ctx, t.run.Sched, func(standIn string) http.RoundTripper {
		return t.wire.Transport(t.wire.Connect(&wire.Actor{Name: standIn, Role: trace.StandIn}), spec.Name)
	})
}

func (t *Targets) add(target Target, endpoint wire.Endpoint) error {
	if err := t.wire.AddEndpoint(target.Name, endpoint); err != nil {
		return result.BadInput("%v", err)
	}
	t.All = append(t.All, target)
	return nil
}

// Serve runs a fake outside service at http://name/.
func (t *Targets) Serve(name string, handler http.Handler) error {
	guarded := http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
		defer func() {
			t.run.Sched.Wake() // its state may have changed after its reply began
			if r := recover(); r != nil {
				if r != http.ErrAbortHandler { //nolint:errorlint // net/http compares it so
					t.run.Fail(fmt.Errorf("the service %q panicked: %v", name, r))
				}
				panic(http.ErrAbortHandler)
			}
		}()
		handler.ServeHTTP(reply, request)
	})
	return t.add(Target{Type: ServiceTarget, Name: name}, wire.Endpoint{Transport: wire.Serve(t.run.Ctx, guarded)})
}

// Check reports a name that no target of a type has.
func (t *Targets) Check(wanted TargetType, name string) error {
	var names []string
	for _, target := range t.All {
		if wanted == AnyTarget || target.Type == wanted {
			names = append(names, target.Name)
		}
	}
	if slices.Contains(names, name) {
		return nil
	}
	return source.Unknown(string(wanted), name, names, CureForTarget)
}

// Match picks an actor's requests. With no cluster named, it covers every cluster that the actor calls.
func (t *Targets) Match(actor string, calls ref.Calls) (wire.Match, error) {
	match := wire.Match{Actor: actor, Call: trace.Call{Verb: calls.Verb, Subresource: calls.Subresource}, Itself: calls.Itself}
	if calls.Service != "" {
		match.Target, match.Name = calls.Service, calls.Path
		return match, t.Check(ServiceTarget, calls.Service)
	}
	o := calls.Object
	named, err := t.view.Cluster(o.Cluster)
	if err != nil {
		return match, err
	}
	kind, err := named.Resolve(o.Kind)
	for _, c := range t.view.Clusters() {
		if err != nil && o.Cluster == "" {
			kind, err = c.Resolve(o.Kind)
		}
	}
	if err != nil && named.KindsMayCome { // a misspelt one never fires, and that is reported
		kind.Kind, kind.Namespaced, err = o.Kind, o.Namespace != "", nil
	}
	match.Target, match.Kind, match.Namespace, match.Name = o.Cluster, kind.Kind, o.Namespace, o.Name
	if kind.Namespaced && o.Name != "" {
		match.Namespace = cmp.Or(o.Namespace, ref.DefaultNamespace)
	}
	return match, err
}

// StandIns names those that have acted, in order.
func (t *Targets) StandIns() (names []string) {
	for _, c := range t.view.Clusters() {
		names = append(names, c.StandIns()...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (t *Targets) closeClusters(failed bool) error {
	var group errgroup.Group
	for name, c := range t.prepared {
		how := backend.Closing{Failed: failed, Keep: t.config.Keep, Logs: t.logs()}
		if how.Logs.Dir != "" {
			how.Logs.Dir = filepath.Join(how.Logs.Dir, name)
		}
		group.Go(func() error {
			notes, err := c.Close(how)
			for _, note := range notes {
				t.run.Note("%s", strings.TrimSpace(note))
			}
			if err != nil {
				return fmt.Errorf("cluster %q: %w", name, err)
			}
			return nil
		})
	}
	return group.Wait()
}

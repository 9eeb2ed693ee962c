// Package standins acts for the parts of Kubernetes that a bare API server lacks: the scheduler, the kubelets and the
// controllers of workloads, services, volumes, namespaces and garbage. The same code serves the simulator and envtest.
//
// Each stand-in is told of every change, and queues the keys that it has to look at.
//
// It is internal to Righting: its exports are no promise.
package standins

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/righting-harness/righting/clusters/internal/standins/internal/control"
	"github.com/righting-harness/righting/sim/backend"
	"github.com/righting-harness/righting/sim/sched"
)

// Config says where the stand-ins work.
type Config struct {
	// Name is the cluster's. It keeps the order of turns repeatable when a run has several clusters.
	Name    string
	Cluster backend.APIServer
	Nodes   int
	Gate    sched.Gate
	// Transport gives the traced, parking transport for the requests of one stand-in.
	Transport func(standIn string) http.RoundTripper
	// Unmodelled, if set, is told of each object that asks for something which the stand-ins do not model.
	Unmodelled func(what string)
	// LeaveOut names the stand-ins that are to do nothing, because the real controllers are running.
	LeaveOut []string
}

// Set is the stand-ins of one cluster. None of its methods parks.
type Set struct {
	config    Config
	cache     *control.Cache
	loop      *control.Loop
	clients   []*control.Client
	observers []observer
	started   atomic.Bool
	pods      atomic.Int64

	machines  machines
	rules     podRules
	kubelet   *kubelet
	scheduler *scheduler
	claims    *claimBinder
	nodes     *nodeLifecycle
}

var (
	_ backend.Pods     = (*Set)(nil)
	_ backend.Machines = (*Set)(nil)
	_ backend.Volumes  = (*Set)(nil)
)

// observer is a stand-in as the cache sees it. observe must not block.
type observer interface{ observe(c change) }

// change is one object's step. Entry is its newest state, which for an object that is gone is the same as before.
type change struct {
	*control.Entry
	before *control.Entry
	gone   bool
}

// standIn is what every stand-in works with.
type standIn struct {
	cache *control.Cache
	api   *control.Client
	queue *control.Queue
	set   *Set
}

// Start creates the nodes and starts the stand-ins, which stop with ctx. It does not park.
func Start(ctx context.Context, config Config) (*Set, error) {
	s := &Set{config: config, loop: control.NewLoop(ctx, config.Gate, config.Name)}
	s.cache = control.NewCache(config.Cluster, s.changed)
	s.kubelet, s.nodes, s.scheduler, s.claims = newKubelet(s), newNodeLifecycle(s), newScheduler(s), newClaimBinder(s)
	s.observers = []observer{
		s.kubelet, s.kubelet.static, s.nodes, s.scheduler, newEvictor(s),
		newReplicaSets(s), newDeployments(s), newStatefulSets(s), newDaemonSets(s), newJobs(s), newCronJobs(s),
		s.claims, newResizer(s), newEndpoints(s), newEndpointSlices(s), newBudgets(s), newQuotas(s),
		newCollector(s), newNamespaces(s), newServiceAccounts(s), newTokens(s), newCustomKinds(s),
	}
	s.loop.Freeze(true) // no stand-in may judge by a half-filled cache
	if err := s.populate(ctx); err != nil {
		return nil, fmt.Errorf("starting the stand-ins: %w", err)
	}
	s.started.Store(true)
	s.loop.Freeze(false)
	return s, nil
}

// populate makes what a new cluster has from the start, outside the trace, and fills the cache.
func (s *Set) populate(ctx context.Context) error {
	direct := control.NewClient("righting", s.cache, s.config.Cluster.Transport)
	if err := followKinds(ctx, s); err != nil {
		return err
	}
	for i := range s.config.Nodes {
		if err := registerNode(ctx, direct, s.cache, i); err != nil {
			return err
		}
	}
	return errors.Join(
		ensure(ctx, direct, s.cache, storageClassKind.Kind, standardClass()),
		furnish(ctx, direct, s.cache, metav1.NamespaceDefault),
	)
}

// ensure creates an object, unless there is one of its name.
func ensure(ctx context.Context, api *control.Client, cache *control.Cache, kind backend.Kind, o control.Object) error {
	if cache.Get(kind.GroupKind(), control.KeyOf(o)) != nil {
		return nil
	}
	if _, err := api.Create(ctx, kind, o); !apierrors.IsAlreadyExists(err) {
		return err
	}
	return nil
}

func (s *Set) changed(before, after *control.Entry) {
	c := change{Entry: after, before: before, gone: after == nil}
	if c.gone {
		c.Entry = before
	}
	s.countPods(c)
	for _, o := range s.observers {
		o.observe(c)
	}
}

// countPods reports the pod that is one too many, whichever workloads have added up to it.
func (s *Set) countPods(c change) {
	switch {
	case !c.Is(podKind.Kind):
	case c.gone:
		s.pods.Add(-1)
	case c.before == nil && s.pods.Add(1) > backend.MaxPods && s.config.Unmodelled != nil:
		s.config.Unmodelled(fmt.Sprintf("more than %d pods in a cluster", backend.MaxPods))
	}
}

func (s *Set) standIn(name string, sync func(context.Context, string) error) standIn {
	if slices.Contains(s.config.LeaveOut, name) {
		sync = func(context.Context, string) error { return nil }
	}
	api := control.NewClient(name, s.cache, func() http.RoundTripper { return s.config.Transport(name) })
	s.clients = append(s.clients, api)
	return standIn{cache: s.cache, api: api, queue: s.loop.Queue(name, sync), set: s}
}

// Used names the stand-ins that have acted, in order.
func (s *Set) Used() []string {
	var names []string
	for _, api := range s.clients {
		if api.Used() {
			names = append(names, api.Name())
		}
	}
	slices.Sort(names)
	return names
}

func (s standIn) unmodelled(o control.Object, what string) {
	if report := s.set.config.Unmodelled; report != nil {
		report(fmt.Sprintf("%s, which %s %q asks for", what, o.GetObjectKind().GroupVersionKind().Kind, control.KeyOf(o)))
	}
}

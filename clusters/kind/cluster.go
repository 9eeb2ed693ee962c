package kind

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"

	"github.com/righting-harness/righting/sim/sched"

	"github.com/righting-harness/righting/clusters/internal/remote"
	"github.com/righting-harness/righting/clusters/internal/standins/certmanager"
	"github.com/righting-harness/righting/clusters/kind/internal/fates"
	"github.com/righting-harness/righting/clusters/kind/internal/tunnel"
	"github.com/righting-harness/righting/sim/backend"
)

var (
	_ backend.Machines  = (*cluster)(nil)
	_ backend.Tunneller = (*cluster)(nil)
	_ backend.Pods      = (*cluster)(nil)
)

// cluster is one scenario's use of a kindCluster.
type cluster struct {
	*remote.Server
	*certmanager.StandIn
	provider    *provider
	kindCluster *kindCluster
	name        string
	notes       []string
	judge       *fates.Judge
	// notReusable says that no reset could be trusted.
	notReusable atomic.Bool
	closed      atomic.Bool

	// life ends at Close, or with the first error of the work in background.
	life       context.Context
	end        context.CancelCauseFunc
	background sync.WaitGroup

	// imageNames holds each name that has been seen to, and whether it is an alias. It spares most requests the wait for mu.
	imageNames sync.Map

	// mu is held for all work on the nodes.
	mu sync.Mutex
	// wholeOutage is empty unless all nodes are away. outages holds, for each node, how it alone is away.
	wholeOutage backend.Outage
	outages     []backend.Outage
	// aliases holds the images that every node is to have, by full name: true for the workload, false for the daemon's.
	aliases map[string]bool
	// overdue holds, for each node, the images that it has yet to get.
	overdue [][]string
}

func open(ctx context.Context, b *provider, s *kindCluster, name string) (*cluster, error) {
	server, err := remote.Connect(s.admin)
	if err != nil {
		return nil, err
	}
	c := &cluster{
		Server: server, provider: b, kindCluster: s, name: name,
		outages: make([]backend.Outage, len(s.containers)),
		aliases: map[string]bool{}, overdue: make([][]string, len(s.containers)),
	}
	c.life, c.end = context.WithCancelCause(context.Background())
	// Every later Sync then reports the failure.
	context.AfterFunc(c.life, func() { server.Disconnect(context.Cause(c.life)) })
	c.judge = &fates.Judge{Dir: s.fatesDir(), Vanish: c.forceDelete}
	if err := c.watchPods(ctx); err != nil {
		c.end(remote.ErrClosed)
		return nil, err
	}
	return c, nil
}

// Subscribe marks what came with the cluster, such as the pods of its control plane, DNS and network.
func (c *cluster) Subscribe(ctx context.Context, kind backend.Kind, notify func(backend.Change)) error {
	return c.Server.Subscribe(ctx, kind, func(change backend.Change) {
		change.OfSystem = c.kindCluster.objects.IsSystems(change.Object)
		notify(change)
	})
}

// fail breaks the cluster, if err is not nil.
func (c *cluster) fail(err error) {
	if err != nil {
		c.end(fmt.Errorf("cluster %q: %w", c.name, err))
	}
}

func (c *cluster) Close(how backend.Closing) (notes []string, err error) {
	if c.closed.Swap(true) {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), cleanupTimeout)
	defer cancel()
	err = context.Cause(c.life)
	notes = c.notes
	if (how.Failed || err != nil) && how.Logs.Dir != "" {
		notes = append(notes, c.saveLogs(ctx, how.Logs))
	}
	keep := how.Failed && how.Keep
	if keep {
		err = errors.Join(err, c.BringBack(ctx, ""), c.judge.RevokeAll())
		for node := range c.outages {
			err = errors.Join(err, c.BringBack(ctx, backend.NodeName(node)))
		}
	}
	c.end(remote.ErrClosed)
	c.Disconnect(remote.ErrClosed)
	c.background.Wait()
	switch {
	case keep:
		c.provider.keep()
		c.provider.removeFromPool(c.kindCluster)
		return append(notes, fmt.Sprintf("cluster %q is kept until `righting clean`: KUBECONFIG=%s", c.name, c.kindCluster.kubeconfig())), err
	case err != nil || c.notReusable.Load():
		return notes, errors.Join(err, c.provider.discard(c.kindCluster))
	}
	return notes, c.provider.release(c.kindCluster)
}

func (c *cluster) Tunnel(address string) (string, error) {
	return tunnel.Open(c.life, c.kindCluster.containers[0], address)
}

// Start only readies the add-ons: the cluster's nodes and controllers are real.
func (c *cluster) Start(_ context.Context, gate sched.Gate, transport func(string) http.RoundTripper) error {
	c.StandIn = &certmanager.StandIn{Cluster: c.name, API: c, Gate: gate, Connect: transport}
	return nil
}

func (c *cluster) StandIns() []string { return c.Used() }

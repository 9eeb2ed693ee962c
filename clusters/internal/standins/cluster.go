package standins

import (
	"context"
	"net/http"

	"github.com/righting-harness/righting/clusters/internal/standins/certmanager"
	"github.com/righting-harness/righting/sim/backend"
	"github.com/righting-harness/righting/sim/sched"
)

// Around makes a whole cluster of a bare API server.
func Around(server backend.APIServer, spec backend.Spec) backend.Cluster {
	return &cluster{APIServer: server, spec: spec}
}

type cluster struct {
	backend.APIServer
	*Set
	*certmanager.StandIn
	spec backend.Spec
}

func (c *cluster) Start(ctx context.Context, gate sched.Gate, transport func(standIn string) http.RoundTripper) (err error) {
	c.StandIn = &certmanager.StandIn{Cluster: c.spec.Name, API: c.APIServer, Gate: gate, Connect: transport}
	c.Set, err = Start(ctx, Config{Name: c.spec.Name, Cluster: c.APIServer, Nodes: c.spec.Nodes, Gate: gate, Transport: transport, Unmodelled: c.spec.Unmodelled})
	return err
}

func (c *cluster) StandIns() []string {
	if c.Set == nil {
		return nil
	}
	return append(c.Set.Used(), c.StandIn.Used()...)
}

func (c *cluster) Unserved() []backend.Unserved {
	if c.Set == nil {
		return nil
	}
	return append(c.Set.Unserved(), c.StandIn.Unserved()...)
}

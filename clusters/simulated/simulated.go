// Package simulated is the sim backend: clusters whose API server is in memory, and works on a virtual clock as on the
// real one. It stands on Kubernetes' own request handlers, registry, validation and apply libraries. docs/fidelity.md
// lists how it differs from kube-apiserver.
//
// It is internal to Righting: its exports are no promise.
package simulated

import (
	"context"
	"net/http"

	"github.com/righting-harness/righting/clusters"
	"github.com/righting-harness/righting/clusters/simulated/internal/server"
)

// New returns the sim backend. It needs nothing of the machine.
func New() clusters.Backend { return backend{} }

type backend struct{}

func (backend) Traits() clusters.Traits     { return clusters.Traits{Name: "sim", VirtualTime: true} }
func (backend) Check(context.Context) error { return nil }
func (backend) Close() error                { return nil }

func (backend) NewCluster(_ context.Context, spec clusters.Spec) (clusters.Cluster, error) {
	return cluster{server.New(spec)}, nil
}

type cluster struct{ server *server.Server }

func (c cluster) Transport() http.RoundTripper { return c.server }

func (c cluster) Kinds(context.Context) (clusters.Kinds, error) { return c.server.Catalog().Kinds, nil }

func (c cluster) Subscribe(_ context.Context, kind clusters.Kind, notify func(clusters.Change)) error {
	return c.server.Subscribe(kind, notify)
}

// Sync has nothing to wait for: subscribers are told inside each write.
func (cluster) Sync(context.Context, []clusters.Kind) error { return nil }

func (c cluster) Close(clusters.Closing) ([]string, error) {
	c.server.Close()
	return nil, nil
}

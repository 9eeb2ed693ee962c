// Package simulated is the sim backend: clusters whose API server is in memory, and works on a virtual clock as on the
// real one. It stands on Kubernetes' own request handlers, registry, validation and apply libraries. docs/fidelity.md
// lists how it differs from kube-apiserver.
//
// It is internal to Righting: its exports are no promise.
package simulated

import (
	"context"
	"net/http"

	"github.com/righting-harness/righting/clusters/internal/inmemory"
	"github.com/righting-harness/righting/clusters/internal/standins"

	"github.com/righting-harness/righting/clusters/simulated/internal/server"
	"github.com/righting-harness/righting/sim/backend"
)

// New returns the sim backend. It needs nothing of the machine.
func New() backend.Backend { return provider{} }

type provider struct{ inmemory.Servers }

func (provider) Traits() backend.Traits      { return backend.Traits{Name: "sim", VirtualTime: true} }
func (provider) Check(context.Context) error { return nil }
func (provider) Close() error                { return nil }

func (provider) NewCluster(_ context.Context, spec backend.Spec) (backend.Cluster, error) {
	api := server.New(spec)
	return whole{standins.Around(cluster{api}, spec), api}, nil
}

// whole is the cluster as a scenario sees it.
type whole struct {
	backend.Cluster
	server *server.Server
}

func (w whole) Subscribe(_ context.Context, kind backend.Kind, notify func(backend.Change)) error {
	return w.server.Subscribe(kind, notify)
}

// cluster is the API server as the stand-ins see it.
type cluster struct{ server *server.Server }

func (c cluster) Transport() http.RoundTripper { return c.server }

func (c cluster) Kinds(context.Context) (backend.Kinds, error) { return c.server.Catalog().Kinds, nil }

func (c cluster) Subscribe(_ context.Context, kind backend.Kind, notify func(backend.Change)) error {
	return c.server.SubscribeStandIns(kind, notify)
}

// Sync has nothing to wait for: subscribers are told inside each write.
func (cluster) Sync(context.Context, []backend.Kind) error { return nil }

func (c cluster) Close(backend.Closing) ([]string, error) {
	return c.server.Close(), nil
}

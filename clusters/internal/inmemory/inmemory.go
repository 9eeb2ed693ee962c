// Package inmemory gives datastores and hosts to a backend that runs no containers.
package inmemory

import (
	"context"

	"github.com/righting-harness/righting/clusters/hosts"
	"github.com/righting-harness/righting/clusters/internal/datastore"
	"github.com/righting-harness/righting/sim/backend"
)

// Servers is that part of a backend.Backend.
type Servers struct{ hosts.Balancers }

// NewDatastore implements backend.Backend.
func (Servers) NewDatastore(_ context.Context, spec backend.DatastoreSpec) (backend.Datastore, error) {
	return datastore.NewMemory(spec), nil
}

// NewHost implements backend.Backend.
func (Servers) NewHost(_ context.Context, spec backend.HostSpec) (backend.Host, error) {
	return hosts.NewMemory(spec), nil
}

// Package backends is the table of the backends that every program links. kind is not among them, since it brings
// Docker's client with it.
package backends

import (
	"github.com/righting-harness/righting/clusters/envtest"
	"github.com/righting-harness/righting/clusters/simulated"
	"github.com/righting-harness/righting/sim/backend"
)

// New returns the backend of a name, or nil.
func New(name string) backend.Backend {
	switch name {
	case "sim":
		return simulated.New()
	case "envtest":
		return envtest.New()
	}
	return nil
}

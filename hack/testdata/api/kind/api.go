// Package kind declares what clusters/kind offered at the last release.
package kind

import "github.com/righting-harness/righting/sim/backend"

// New's result is only for cmd.Options.Kind. Its methods are no promise, and are not compared.
func New(nodeImage string) backend.Backend { panic(0) }

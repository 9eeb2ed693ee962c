// Package cmd declares what cmd offered at the last release.
package cmd

import (
	"io/fs"

	"github.com/righting-harness/righting"
	"github.com/righting-harness/righting/sim/backend"
)

func Main(options Options) {}

type Options struct {
	Suite    *righting.Suite
	Features fs.FS
	Kind     func(nodeImage string) backend.Backend
}

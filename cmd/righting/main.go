// Command righting tests whether Kubernetes controllers recover from faults. It holds the five reference systems and
// their scenarios, and runs controllers that righting.yaml gives as commands.
package main

import (
	"github.com/righting-harness/righting"
	"github.com/righting-harness/righting/clusters/kind"
	_ "github.com/righting-harness/righting/clusters/simulated/upstream" // Kubernetes' own rules for built-in kinds
	"github.com/righting-harness/righting/cmd"
	"github.com/righting-harness/righting/features"
	"github.com/righting-harness/righting/steps/systems/autopilot"
	"github.com/righting-harness/righting/steps/systems/bootstrap"
	"github.com/righting-harness/righting/steps/systems/fleet"
	"github.com/righting-harness/righting/steps/systems/installer"
	"github.com/righting-harness/righting/steps/systems/upgrader"
)

func main() {
	cmd.Main(cmd.Options{Suite: references(), Features: features.FS, FeaturesAreExamples: true, Kind: kind.New})
}

func references() *righting.Suite {
	suite := righting.New()
	autopilot.Register(suite)
	upgrader.Register(suite)
	bootstrap.Register(suite)
	fleet.Register(suite)
	installer.Register(suite)
	return suite
}

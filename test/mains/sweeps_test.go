//go:build mains && sweeps && linux

package mains

import (
	"maps"
	"slices"
	"testing"

	"github.com/righting-harness/righting"
	"github.com/righting-harness/righting/examples/bugs"
	bugcontrollers "github.com/righting-harness/righting/examples/bugs/controllers"
	"github.com/righting-harness/righting/test/internal/sweep"
	"github.com/righting-harness/righting/test/miniatures"
	minicontrollers "github.com/righting-harness/righting/test/miniatures/controllers"
)

func TestTheSweepFindsWhatItDoesByTheLinkedRoute(t *testing.T) {
	for _, name := range slices.Sorted(maps.Keys(minicontrollers.ByName)) {
		t.Run(name, func(t *testing.T) {
			finds(t, miniatures.Steps(), name, name, "../miniatures/testdata/features/happy/"+name+".feature", "")
		})
	}
	for _, name := range slices.Sorted(maps.Keys(bugcontrollers.ByName)) {
		if name != "stale_deletion" { // no route finds it
			t.Run(name, func(t *testing.T) {
				finds(t, bugs.Steps(), "operator", name, "../recall/testdata/examples.feature", "^"+name+"$")
			})
		}
	}
}

func finds(t *testing.T, steps *righting.Suite, actor, controller, file, scenario string) {
	buggy, jobs := sweep.LoadWith(t, steps, operatorAs(t, actor, controller, true), file, scenario)
	correct, _ := sweep.LoadWith(t, steps, operatorAs(t, actor, controller, false), file, scenario)
	sweep.Finds(t, buggy, correct, jobs)
}

//go:build mains && sweeps && linux

package mains

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/righting-harness/righting"
	"github.com/righting-harness/righting/examples/bugs"
	bugcontrollers "github.com/righting-harness/righting/examples/bugs/controllers"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/search"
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

// finds demands a finding that fails the run, and whose reproduction passes on the correct form.
func finds(t *testing.T, steps *righting.Suite, actor, controller, file, scenario string) {
	buggy, jobs := sweep.LoadWith(t, steps, operatorAs(t, actor, controller, true), file, scenario)
	if buggy.Run(t.Context(), jobs[0]).Result.Verdict == result.Failed {
		return
	}
	correct, _ := sweep.LoadWith(t, steps, operatorAs(t, actor, controller, false), file, scenario)
	judged, counts := 0, false
	found := sweep.Until(t, buggy, jobs, search.Options{Sweep: true}, func(found *sweep.Sweep) bool {
		for ; judged < len(found.Findings) && !counts; judged++ {
			job := found.Reproductions[judged]
			job.Trial = false
			counts = found.Findings[judged].Fails() && correct.Run(t.Context(), job).Result.Verdict == result.Passed
		}
		return counts
	})
	if !counts {
		t.Errorf("nothing that counts in %d runs:\n%s", found.Runs, strings.Join(found.Failures, "\n"))
	}
}

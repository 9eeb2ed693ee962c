//go:build mains && linux

package mains

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/righting-harness/righting"
	"github.com/righting-harness/righting/examples/bugs"
	bugcontrollers "github.com/righting-harness/righting/examples/bugs/controllers"
	"github.com/righting-harness/righting/internal/input/config"
	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/test/internal/sweep"
	"github.com/righting-harness/righting/test/miniatures"
	minicontrollers "github.com/righting-harness/righting/test/miniatures/controllers"
)

func TestTheExamplesGetTheVerdictsOfTheLinkedRoute(t *testing.T) {
	eachForm(t, slices.Sorted(maps.Keys(bugcontrollers.ByName)), func(t *testing.T, name string, bug bool) {
		file := "../../examples/bugs/features/" + name + ".feature"
		agree(t, bug, runFile(t, bugs.Suite(name, bug), config.File{}, file), runFile(t, bugs.Steps(), operatorAs(t, "operator", name, bug), file))
	})
}

func TestTheMiniaturesGetTheVerdictsOfTheLinkedRoute(t *testing.T) {
	eachForm(t, slices.Sorted(maps.Keys(minicontrollers.ByName)), func(t *testing.T, name string, bug bool) {
		file := "../miniatures/testdata/features/known/" + name + ".feature"
		agree(t, bug, runFile(t, miniatures.Suite(name, bug), config.File{}, file), runFile(t, miniatures.Steps(), operatorAs(t, name, name, bug), file))
	})
}

func eachForm(t *testing.T, names []string, test func(t *testing.T, name string, bug bool)) {
	for _, name := range names {
		for _, bug := range []bool{true, false} {
			t.Run(fmt.Sprint(name, "/bug=", bug), func(t *testing.T) { test(t, name, bug) })
		}
	}
}

func runFile(t *testing.T, suite *righting.Suite, settings config.File, file string) plan.Outcome {
	t.Helper()
	harness, jobs := sweep.LoadWith(t, suite, settings, file, "")
	jobs[0].Trace = true
	return harness.Run(t.Context(), jobs[0])
}

// agree demands the right verdict of both routes, by the same check. The step may differ, as it may between two seeds.
func agree(t *testing.T, bug bool, linked, built plan.Outcome) {
	t.Helper()
	verdict := result.Passed
	if bug {
		verdict = result.Failed
	}
	want, got := cmp.Or(linked.Result.Failure, &result.Failure{}), cmp.Or(built.Result.Failure, &result.Failure{})
	if linked.Result.Verdict != verdict || built.Result.Verdict != verdict || got.Check != want.Check {
		t.Errorf("want both %s, alike\nlinked: %s %s, line %d: %s\nmain: %s %s, line %d: %s\n%s", verdict,
			linked.Result.Verdict, want.Check, want.Line, want.Message, built.Result.Verdict, got.Check, got.Line, got.Message, ending(built))
	}
}

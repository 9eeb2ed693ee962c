package miniatures

import (
	"maps"
	"slices"
	"testing"

	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/search"
	"github.com/righting-harness/righting/steps/runner"
	"github.com/righting-harness/righting/test/internal/sweep"
	"github.com/righting-harness/righting/test/miniatures/controllers"
)

const buggy, correct = true, false

var names = slices.Sorted(maps.Keys(controllers.ByName))

// load reads the scenarios that match, of a miniature's file in the folder "known" or "happy".
func load(t *testing.T, name string, form bool, folder, match string) (*runner.Runner, []runner.Job) {
	return sweep.Load(t, Suite(name, form), "testdata/features/"+folder+"/"+name+".feature", match)
}

func TestAKnownScenarioTellsTheFormsApart(t *testing.T) {
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			for form, want := range map[bool]result.Verdict{buggy: result.Failed, correct: result.Passed} {
				harness, jobs := load(t, name, form, "known", "")
				if got := harness.Run(t.Context(), jobs[0]).Result; got.Verdict != want {
					t.Errorf("buggy=%v: got %s, want %s: %v", form, got.Verdict, want, got.Failure)
				}
			}
		})
	}
}

func TestTheSweepFindsTheSecretThatIsNeverMade(t *testing.T) {
	harness, jobs := load(t, "second-secret", buggy, "happy", "changed")
	const want = `Secret "sample-tls-internal" is missing`
	sweep.Until(t, harness, jobs, search.Options{Sweep: true}, func(s *sweep.Sweep) bool { return s.Says(want) }).Expect(want)
}

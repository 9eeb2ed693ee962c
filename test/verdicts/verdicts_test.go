package verdicts

import (
	"testing"

	"github.com/righting-harness/righting/steps/runner"
	"github.com/righting-harness/righting/steps/vocab"

	"github.com/righting-harness/righting/clusters/simulated"
	"github.com/righting-harness/righting/internal/input/feature"
	"github.com/righting-harness/righting/sim/result"
)

func TestEachScenarioEndsAsItsTagSays(t *testing.T) {
	scenarios, err := feature.Load([]string{"features"})
	if err != nil {
		t.Fatal(err)
	}
	for _, scenario := range scenarios {
		t.Run(scenario.Name, func(t *testing.T) {
			harness := &runner.Runner{Vocabulary: (*vocab.Vocabulary)(suite()), Backend: simulated.New(), T: t}
			r := harness.Run(t.Context(), runner.Job{Scenario: scenario, Seed: 1}).Result
			got, why := string(r.Verdict), ""
			if r.Verdict != result.Passed {
				got, why = string(r.Failure.Check), r.Failure.Message
			}
			if want := scenario.TagValues("@ends:"); len(want) != 1 || got != want[0] {
				t.Errorf("%s:%d ends as %s, want %v: %s", scenario.File, scenario.Line, got, want, why)
			}
		})
	}
}

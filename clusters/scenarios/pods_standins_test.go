package scenarios

import (
	"testing"

	"github.com/righting-harness/righting/steps/core"
	"github.com/righting-harness/righting/steps/runner"

	"github.com/righting-harness/righting/clusters/simulated"
	"github.com/righting-harness/righting/internal/input/feature"
	"github.com/righting-harness/righting/sim/result"
)

// These scenarios rely on the stand-ins' exact timings, so they are not among the bundled ones, which also run on kind.
func TestTheStandInsDoWhatTheirManualSays(t *testing.T) {
	scenarios, err := feature.Load([]string{"testdata/standins"})
	if err != nil {
		t.Fatal(err)
	}
	vocabulary := core.Vocabulary()
	for _, scenario := range scenarios {
		t.Run(scenario.Name, func(t *testing.T) {
			r := &runner.Runner{Vocabulary: vocabulary, Backend: simulated.New(), T: t}
			if r := r.Run(t.Context(), runner.Job{Scenario: scenario, Seed: 1}).Result; r.Verdict != result.Passed {
				t.Errorf("%s:%d: %s", scenario.File, r.Failure.Line, r.Failure.Message)
			}
		})
	}
}

func TestAskingAStandInForWhatItLacksIsInconclusive(t *testing.T) {
	const pods = `selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: app, image: app}]}}`
	apply := func(version, kind, spec string) string {
		return "Given a cluster\nWhen I apply:\n\"\"\"\n{apiVersion: " + version + ", kind: " + kind +
			", metadata: {name: x}, spec: {" + spec + "}}\n\"\"\"\nAnd I wait 5s\n"
	}
	update := func(kind, spec string) string {
		return apply("apps/v1", kind, spec+", "+pods) + "And I set spec.template.spec.containers[0].image of " + kind + " \"x\" to next\nAnd I wait 5s"
	}
	runStories(t, core.Vocabulary(), map[string]story{
		"DaemonSet": {update("DaemonSet", "updateStrategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}"), result.CheckUnmodelled, "maxSurge"},
		"Job": {apply("batch/v1", "Job", `backoffLimitPerIndex: 1, completionMode: Indexed, completions: 2,
			template: {spec: {restartPolicy: Never, containers: [{name: app, image: app}]}}`), result.CheckUnmodelled, "backoffLimitPerIndex"},
	})
}

package limits

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/righting-harness/righting/steps/core"
	"github.com/righting-harness/righting/steps/runner"

	"github.com/righting-harness/righting/clusters/simulated"
	"github.com/righting-harness/righting/internal/input/feature"
	"github.com/righting-harness/righting/sim/backend"
	"github.com/righting-harness/righting/sim/result"
)

// onRealClock passes the simulator off as a real backend.
type onRealClock struct{ backend.Backend }

func (onRealClock) Traits() backend.Traits { return backend.Traits{Name: "real", MaxClusters: 10} }

func expect(t *testing.T, r *runner.Runner, text string, check result.Check, message string) {
	t.Helper()
	scenarios, err := feature.Parse("a.feature", []byte("Feature: F\nScenario: S\n"+text))
	if err != nil {
		t.Fatal(err)
	}
	failure := r.Run(t.Context(), runner.Job{Scenario: scenarios[0], Seed: 1}).Result.Failure
	if failure == nil || failure.Check != check || !strings.Contains(failure.Message, message) {
		t.Errorf("got %+v, want %s: %s", failure, check, message)
	}
}

func TestRealClustersAreLimited(t *testing.T) {
	var text strings.Builder
	for i := range 11 {
		fmt.Fprintf(&text, "Given a cluster \"c%d\"\n", i)
	}
	r := &runner.Runner{Vocabulary: core.Vocabulary(), Backend: onRealClock{simulated.New()}}
	expect(t, r, text.String(), result.CheckUnsupported, "it needs 11 clusters, and real runs up to 10")
}

func TestWallTimeIsLimited(t *testing.T) {
	r := &runner.Runner{Vocabulary: core.Vocabulary(), Backend: onRealClock{simulated.New()}}
	synctest.Test(t, func(t *testing.T) {
		expect(t, r, "When I wait 3h", result.CheckHarness, "more than 2h0m0s of wall time")
	})
}

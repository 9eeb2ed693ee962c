package worker

import (
	"encoding/json"
	"os"
	"slices"
	"testing"

	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/steps/runner"
)

// TestMain is also a worker, which answers each job with how many it has had.
func TestMain(m *testing.M) {
	if !slices.Equal(os.Args[1:], []string{Command}) {
		os.Exit(m.Run())
	}
	jobs, send := json.NewDecoder(os.NewFile(3, "jobs")), replier(os.NewFile(4, "outcomes"))
	for had := 0; jobs.Decode(new(json.RawMessage)) == nil; had++ {
		if had > 0 { // the first is its settings
			send(reply{Outcome: plan.Outcome{StepsPassed: had}})
		}
	}
}

func TestAWorkerIsReplacedAfterSoManyRuns(t *testing.T) {
	defer func(usual int) { runsOfAWorker = usual }(runsOfAWorker)
	runsOfAWorker = 3
	pool := NewPool(1, Settings{})
	var had []int
	for range 7 {
		had = append(had, pool.Run(t.Context(), runner.Job{}).StepsPassed)
	}
	if err := pool.Close(); err != nil || !slices.Equal(had, []int{1, 2, 3, 1, 2, 3, 1}) {
		t.Errorf("the workers had %v; %v", had, err)
	}
}

package righting_test

import (
	"runtime"
	"testing"

	"github.com/righting-harness/righting/steps/runner"
	"github.com/righting-harness/righting/steps/vocab"

	"github.com/righting-harness/righting"
	"github.com/righting-harness/righting/clusters/simulated"
	"github.com/righting-harness/righting/internal/input/feature"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/steps/systems/autopilot"
)

// BenchmarkRun is one run as chaos makes it, but in this process, for profiling. Its live heap must not grow with the
// number of runs.
func BenchmarkRun(b *testing.B) {
	suite := righting.New()
	autopilot.Register(suite)
	harness := &runner.Runner{Vocabulary: (*vocab.Vocabulary)(suite), Backend: simulated.New()}
	scenarios, err := feature.Load([]string{"features/autopilot"})
	if err != nil {
		b.Fatal(err)
	}
	jobs, err := harness.Select(scenarios, runner.Selection{Tags: "@chaos"})
	if err != nil {
		b.Fatal(err)
	}
	job := jobs[0]
	job.Quiet = true
	for _, check := range []string{"it recovers, and stays recovered for 5m", "the end state is that of a run without faults"} {
		job.Scenario.Steps = append(job.Scenario.Steps, feature.Step{Keyword: "Then", Text: check})
	}
	run := func() {
		job.Seed++
		if r := harness.Run(b.Context(), job).Result; r.Verdict != result.Passed {
			b.Fatalf("seed %d: %v", job.Seed, r.Failure)
		}
	}
	run() // learns the baseline, and fills the caches
	b.ReportAllocs()
	for b.Loop() {
		run()
	}
	var memory runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&memory)
	b.ReportMetric(float64(memory.HeapAlloc)/(1<<20), "live-MiB")
}

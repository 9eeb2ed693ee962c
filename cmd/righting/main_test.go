package main

import (
	"cmp"
	"flag"
	"slices"
	"testing"

	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/steps/runner"
	"github.com/righting-harness/righting/steps/vocab"

	"github.com/righting-harness/righting/clusters/simulated"
	"github.com/righting-harness/righting/features"
	"github.com/righting-harness/righting/internal/clitest"
	"github.com/righting-harness/righting/internal/input/feature"
	"github.com/righting-harness/righting/internal/worker"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/sched"
	"github.com/righting-harness/righting/sim/trace"
)

var (
	seeds = flag.Uint64("seeds", 3, "how many seeds TestSeedsReplay tries")
	tags  = flag.String("scenarios", "@headline", "the tag expression that picks the scenarios of TestSeedsReplay")
)

func TestMain(m *testing.M) { clitest.Main(m, main) }

func TestScripts(t *testing.T) { clitest.Scripts(t) }

func TestScenarios(t *testing.T) { references().Test(t, "../../features") }

func bundled(tb testing.TB, tags string) []runner.Job {
	scenarios, err := feature.LoadBundled(features.FS)
	if err != nil {
		tb.Fatal(err)
	}
	harness := runner.Runner{Vocabulary: (*vocab.Vocabulary)(references()), Backend: simulated.New(), Bundled: features.FS}
	jobs, err := harness.Select(scenarios, runner.Selection{Tags: tags, Seed: 1})
	if err != nil {
		tb.Fatal(err)
	}
	return jobs
}

// runAll runs jobs in fresh workers, and demands that they pass.
func runAll(tb testing.TB, backend string, workers int, jobs []runner.Job, env ...string) []plan.Outcome {
	pool := worker.NewPool(workers, worker.Settings{Backend: backend}, env...)
	outcomes := make([]plan.Outcome, len(jobs))
	pool.Each(tb.Context(), jobs, func(i int, o plan.Outcome) {
		if outcomes[i] = o; o.Result.Verdict != result.Passed {
			tb.Errorf("%s:%d, seed %d: %s: %v", o.Result.File, o.Result.Line, o.Result.Seed, o.Result.Verdict, o.Result.Failure)
		}
	})
	if err := pool.Close(); err != nil {
		tb.Error(err)
	}
	return outcomes
}

// Each seed runs twice: in other processes, in the opposite order, with another number of workers and of processors.
func TestSeedsReplay(t *testing.T) {
	var jobs []runner.Job
	for _, job := range bundled(t, *tags) {
		for seed := range *seeds {
			job.Seed, job.Quiet = seed+1, true
			jobs = append(jobs, job)
		}
	}
	first := runAll(t, "sim", 2, jobs, "GOMAXPROCS=1")
	backward := slices.Clone(jobs)
	slices.Reverse(backward)
	second := runAll(t, "sim", 3, backward, "GOMAXPROCS=2")
	slices.Reverse(second)
	hashes := map[string]bool{}
	for i, job := range jobs {
		hashes[first[i].Result.TraceHash] = true
		if first[i].Result.TraceHash != second[i].Result.TraceHash {
			t.Errorf("%s:%d, seed %d, does not replay: %s", job.Scenario.File, job.Scenario.Line, job.Seed, difference(t, job))
		}
	}
	if *seeds > 1 && len(hashes) <= len(jobs)/int(*seeds) {
		t.Errorf("%d runs gave only %d hashes, so the seed does not vary the schedule", len(jobs), len(hashes))
	}
	t.Logf("%d runs, each made twice, gave %d hashes", len(jobs), len(hashes))
}

// The quick worker has run each scenario before, with other seeds and faults, and so has its writes by heart.
func TestShortcutsChangeNoTrace(t *testing.T) {
	var jobs []runner.Job
	for _, job := range bundled(t, "@headline or @chaos") {
		for seed := range uint64(2) {
			job.Seed, job.Quiet = seed+1, true
			jobs = append(jobs, job)
		}
	}
	quick, slow := runAll(t, "sim", 1, jobs), runAll(t, "sim", 1, jobs, sched.NoShortcuts+"=1")
	for i, job := range jobs {
		if quick[i].Result.TraceHash != slow[i].Result.TraceHash {
			t.Errorf("%s:%d, seed %d, has another trace without the short cuts", job.Scenario.File, job.Scenario.Line, job.Seed)
		}
	}
}

func difference(t *testing.T, job runner.Job) string {
	job.Quiet, job.Trace = false, true
	runs := runAll(t, "sim", 1, slices.Repeat([]runner.Job{job}, 8), "GOMAXPROCS=2")
	found := ""
	for _, run := range runs[1:] {
		found = cmp.Or(found, trace.FirstDifference(runs[0].Trace.Events, run.Trace.Events))
	}
	return cmp.Or(found, "eight more runs showed no difference")
}

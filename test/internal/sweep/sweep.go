// Package sweep runs scenarios, and the search's sweep, inside a test.
package sweep

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/righting-harness/righting"
	"github.com/righting-harness/righting/clusters/simulated"
	"github.com/righting-harness/righting/internal/input/config"
	"github.com/righting-harness/righting/internal/input/feature"
	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/search"
	"github.com/righting-harness/righting/steps/runner"
	"github.com/righting-harness/righting/steps/vocab"
)

// Load checks the scenarios of a file whose names match, and returns them with a runner on the simulator.
func Load(t *testing.T, suite *righting.Suite, file, name string) (*runner.Runner, []runner.Job) {
	t.Helper()
	return LoadWith(t, suite, config.File{}, file, name)
}

// LoadWith is Load with a righting.yaml.
func LoadWith(t *testing.T, suite *righting.Suite, settings config.File, file, name string) (*runner.Runner, []runner.Job) {
	t.Helper()
	harness := &runner.Runner{Vocabulary: (*vocab.Vocabulary)(suite), Backend: simulated.New(), Config: settings, T: t}
	scenarios, err := feature.Load([]string{file})
	if err != nil {
		t.Fatal(err)
	}
	jobs, err := harness.Select(scenarios, runner.Selection{Seed: 1, Name: name})
	if err != nil {
		t.Fatal(err)
	}
	return harness, jobs
}

// Sweep is what a sweep came upon.
type Sweep struct {
	result.Chaos
	// Failures describe the findings, and Reproductions repeat them.
	Failures      []string
	Reproductions []runner.Job

	t *testing.T
	// running is held by the one run that a process may make at a time.
	running sync.Mutex
	check   func()
}

// Run sweeps. A scenario that fails without faults, a run that cannot be judged, and a sweep of nothing fail the test.
func Run(t *testing.T, harness *runner.Runner, jobs []runner.Job) *Sweep {
	t.Helper()
	return Until(t, harness, jobs, search.Options{Sweep: true}, func(*Sweep) bool { return false })
}

// Until is Run for any search, which ends early once it has seen enough. No run is under way while that is asked.
func Until(t *testing.T, harness *runner.Runner, jobs []runner.Job, options search.Options, enough func(*Sweep) bool) *Sweep {
	t.Helper()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	s := &Sweep{t: t}
	s.check = func() {
		s.running.Lock()
		defer s.running.Unlock()
		if ctx.Err() == nil && enough(s) {
			stop()
		}
	}
	options.Seed, options.Parallel = cmp.Or(options.Seed, 1), 1
	sweep := search.Search[runner.Job]{Options: options, Observer: observer{s}, Result: &s.Chaos, Run: func(ctx context.Context, job runner.Job) plan.Outcome {
		s.running.Lock()
		defer s.running.Unlock()
		return harness.Run(ctx, job)
	}}
	sweep.Explore(ctx, harness.Starts(jobs))
	if len(s.Coverage) == 0 && len(s.Failures) == 0 {
		t.Errorf("no fault fired in %d runs", s.Runs)
	}
	return s
}

// Finds demands a finding that fails the search, and whose reproduction fails on the buggy form and passes on the correct
// one. A happy path that fails by itself will do.
func Finds(t *testing.T, buggy, correct *runner.Runner, jobs []runner.Job) {
	t.Helper()
	if slices.ContainsFunc(jobs, func(job runner.Job) bool { return buggy.Run(t.Context(), job).Result.Verdict == result.Failed }) {
		t.Log("the happy path itself fails")
		return
	}
	judged, counts := 0, false
	found := Until(t, buggy, jobs, search.Options{Sweep: true}, func(found *Sweep) bool {
		for ; judged < len(found.Findings) && !counts; judged++ {
			finding, job := found.Findings[judged], found.Reproductions[judged]
			job.Trial = false
			with := buggy.Run(t.Context(), job).Result
			job.Defects = nil
			without := correct.Run(t.Context(), job).Result
			counts = finding.Fails() && with.Verdict == result.Failed && without.Verdict == result.Passed
			t.Logf("run %d, %s, %s: %s, and %s on the correct form", found.Runs, finding.Rank, finding.Cause, with.Verdict, without.Verdict)
		}
		return counts
	})
	if !counts {
		t.Fatalf("nothing that counts in %d runs:\n%s", found.Runs, strings.Join(found.Failures, "\n"))
	}
	t.Log(found.Failures[judged-1])
}

// Says reports whether some finding says a text.
func (s *Sweep) Says(text string) bool {
	return text != "" && strings.Contains(strings.Join(s.Failures, "\n"), text)
}

// Expect demands that some finding says a text or, with "", that there is none.
func (s *Sweep) Expect(text string) {
	s.t.Helper()
	if all := strings.Join(s.Failures, "\n"); text == "" && all != "" || !strings.Contains(all, text) {
		s.t.Errorf("want %q; the %d findings of %d runs are:\n%s", text, len(s.Failures), s.Runs, all)
	}
}

type observer struct{ *Sweep }

func describe(job runner.Job, failure *result.Failure) string {
	return fmt.Sprintf("%s: %s\n%s", failure.Check, failure.Message, job.Scenario.Gherkin())
}

func (o observer) Clean(job runner.Job, outcome plan.Outcome) {
	if failure := outcome.Result.Failure; failure != nil {
		o.t.Errorf("without faults: %s", describe(job, failure))
	}
}

func (o observer) Reproduce(job runner.Job, _ string, failure *result.Failure, _ string) result.Scenario {
	o.Failures, o.Reproductions = append(o.Failures, describe(job, failure)), append(o.Reproductions, job)
	return result.Scenario{}
}

func (o observer) Broke(job runner.Job, outcome plan.Outcome) result.Scenario {
	o.t.Errorf("not judged: %s", describe(job, outcome.Result.Failure))
	return outcome.Result
}

func (o observer) Found(f result.Finding) {
	o.Failures[len(o.Failures)-1] += strings.Join(f.Run.Notes, "\n")
}

func (observer) Sighted(result.Finding) {}

func (observer) Confirmed(result.Finding, result.Scenario) {}
func (o observer) Progress(string)                         { o.check() }

// Package sweep runs scenarios, and the search's sweep, inside a test.
package sweep

import (
	"fmt"
	"strings"
	"testing"

	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/search"
	"github.com/righting-harness/righting/steps/runner"
	"github.com/righting-harness/righting/steps/vocab"

	"github.com/righting-harness/righting"
	"github.com/righting-harness/righting/clusters/simulated"
	"github.com/righting-harness/righting/internal/input/config"
	"github.com/righting-harness/righting/internal/input/feature"
	"github.com/righting-harness/righting/sim/result"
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
	// Failures describe the findings, each with its reproduction.
	Failures []string

	t *testing.T
}

// Run sweeps. A scenario that fails without faults, a run that cannot be judged, and a sweep of nothing fail the test.
func Run(t *testing.T, harness *runner.Runner, jobs []runner.Job) *Sweep {
	t.Helper()
	s := &Sweep{t: t}
	sweep := search.Search[runner.Job]{Options: search.Options{Seed: 1, Sweep: true, Parallel: 1}, Run: harness.Run, Observer: observer{s}, Result: &s.Chaos}
	sweep.Explore(t.Context(), harness.Starts(jobs))
	if len(s.Coverage) == 0 {
		t.Errorf("no fault fired in %d runs", s.Runs)
	}
	return s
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
	o.Failures = append(o.Failures, describe(job, failure))
	return result.Scenario{}
}

func (o observer) Broke(job runner.Job, outcome plan.Outcome) result.Scenario {
	o.t.Errorf("not judged: %s", describe(job, outcome.Result.Failure))
	return outcome.Result
}

func (observer) Found(result.Finding)                      {}
func (observer) Confirmed(result.Finding, result.Scenario) {}
func (observer) Progress(string)                           {}

package righting

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/righting-harness/righting/steps/runner"

	"github.com/righting-harness/righting/internal/backends"
	"github.com/righting-harness/righting/internal/input/config"
	"github.com/righting-harness/righting/internal/input/feature"
	"github.com/righting-harness/righting/reports"
	"github.com/righting-harness/righting/sim/backend"
	"github.com/righting-harness/righting/sim/result"
)

// Test runs each scenario at the paths, which are files, folders or FILE:LINE, as a subtest of its own name. It fails
// on bad input, on a scenario that fails or is inconclusive, and if every scenario was skipped. Runs on the virtual
// clock seed process-wide random sources, so do not call it from a parallel test.
//
// These environment variables stand for the flags of "righting run":
//
//	RIGHTING_BACKEND  sim (the default) or envtest
//	RIGHTING_SEED     1 by default
//	RIGHTING_TAGS     a tag expression
//	RIGHTING_DEFECTS  names, separated by commas
//
// Controllers given as commands are read from righting.yaml in the test's folder, if there is one.
func (s *Suite) Test(t *testing.T, paths ...string) {
	t.Helper()
	harness, jobs := s.prepare(t, paths)
	started, skipped := 0, 0
	for _, job := range jobs {
		t.Run(job.Scenario.Name, func(t *testing.T) {
			started++
			harness.T, job.Diagnose, job.Cures = t, true, true
			outcome := harness.Run(t.Context(), job)
			outcome.Result.Command = goTestCommand(t, outcome.Result)
			var text strings.Builder
			reports.NewConsole(&text).Scenario(outcome.Result, outcome.Trace.Events)
			_, _ = t.Output().Write([]byte(text.String()))
			switch outcome.Result.Verdict {
			case result.Passed:
			case result.Skipped:
				skipped++
				t.SkipNow()
			default:
				t.Fail()
			}
		})
	}
	if started > 0 && skipped == started {
		t.Error("every scenario was skipped, so nothing was tested")
	}
}

// Result is how one scenario ended.
type Result struct {
	Name string
	// Verdict is "passed", "failed", "inconclusive" or "skipped".
	Verdict string
	// Check and Message say why it did not pass, as in result.json.
	Check, Message string
	// TraceHash is the same for two runs in which the same things happened in the same order.
	TraceHash string
}

// Results runs scenarios as Test does, but leaves their verdicts to the caller: to prove that one fails, for example.
func (s *Suite) Results(t *testing.T, paths ...string) []Result {
	t.Helper()
	harness, jobs := s.prepare(t, paths)
	results := make([]Result, len(jobs))
	for i, job := range jobs {
		r := harness.Run(t.Context(), job).Result
		results[i] = Result{Name: r.Name, Verdict: string(r.Verdict), TraceHash: r.TraceHash}
		if r.Failure != nil {
			results[i].Check, results[i].Message = string(r.Failure.Check), r.Failure.Message
		}
	}
	return results
}

// prepare reads and checks all the input, and ends the test if any is bad.
func (s *Suite) prepare(t *testing.T, paths []string) (*runner.Runner, []runner.Job) {
	t.Helper()
	backend, backendErr := testBackend()
	settings, configErr := config.Load("")
	selection, selectionErr := testSelection()
	scenarios, loadErr := feature.Load(paths)
	if err := errors.Join(backendErr, configErr, selectionErr, loadErr); err != nil {
		t.Fatal(err)
	}
	harness := &runner.Runner{Vocabulary: s.vocabulary(), Backend: backend, Config: settings, T: t, Stalled: exitStalled}
	jobs, err := harness.Select(scenarios, selection)
	if err == nil {
		err = backend.Check(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := backend.Close(); err != nil {
			t.Error(err)
		}
	})
	return harness, jobs
}

// exitStalled ends the test binary, because nothing can end a run whose virtual clock is stuck.
func exitStalled(diagnosis string) {
	fmt.Fprintln(os.Stderr, "--- FAIL: righting:", diagnosis)
	os.Exit(result.ExitInconclusive)
}

func testBackend() (backend.Backend, error) {
	name := cmp.Or(os.Getenv("RIGHTING_BACKEND"), "sim")
	if b := backends.New(name); b != nil {
		return b, nil
	}
	return nil, fmt.Errorf("RIGHTING_BACKEND is %q; set it to sim or envtest, or for kind use package cmd", name)
}

func testSelection() (runner.Selection, error) {
	selection := runner.Selection{
		Tags: os.Getenv("RIGHTING_TAGS"), Seed: 1,
		Defects: strings.FieldsFunc(os.Getenv("RIGHTING_DEFECTS"), func(r rune) bool { return r == ',' || r == ' ' }),
	}
	if text := os.Getenv("RIGHTING_SEED"); text != "" {
		seed, err := strconv.ParseUint(text, 10, 64)
		if err != nil {
			return selection, fmt.Errorf("RIGHTING_SEED is %q; set it to a whole number", text)
		}
		selection.Seed, selection.SeedChosen = seed, true
	}
	return selection, nil
}

func goTestCommand(t *testing.T, r result.Scenario) string {
	words := []string{fmt.Sprint("RIGHTING_SEED=", r.Seed)}
	if r.Backend != "sim" {
		words = append(words, "RIGHTING_BACKEND="+r.Backend)
	}
	if len(r.Defects) > 0 {
		words = append(words, "RIGHTING_DEFECTS="+reports.ShellWord(strings.Join(r.Defects, ",")))
	}
	dir, _ := filepath.Abs(".") // without it, the command is still right in the test's own folder
	return strings.Join(slices.Concat(words, []string{"go test", reports.ShellWord(cmp.Or(dir, ".")), "-run", reports.TestPattern(t.Name())}), " ")
}

// Package repro turns a run into a reproduction: one plain feature file, which reads the project's files where they lie.
package repro

import (
	"fmt"

	"github.com/righting-harness/righting/steps/runner"

	"github.com/righting-harness/righting/internal/input/feature"
)

// pin returns a job's scenario with its seed and defects as tags, and without the tags that would make it a starting
// point for chaos, a second headline or a known bug.
func pin(job runner.Job) feature.Scenario {
	scenario := job.Scenario.Unmarked()
	scenario.Tags = append(scenario.Tags, fmt.Sprint("@seed:", job.Seed))
	for _, defect := range job.Defects {
		scenario.Tags = append(scenario.Tags, "@defect:"+defect)
	}
	return scenario
}

// AsSaved returns the job that running its reproduction would be, so that a failure gives the lines of that file.
func AsSaved(job runner.Job, comment ...string) (runner.Job, error) {
	parsed, err := feature.Parse(job.Scenario.File, pin(job).Gherkin(comment...))
	if err != nil {
		return job, fmt.Errorf("the reproduction cannot be read back: %w", err)
	}
	parsed[0].Bundled = job.Scenario.Bundled
	job.Scenario = parsed[0]
	return job, nil
}

// Feature returns the reproduction of a job.
func Feature(harness *runner.Runner, job runner.Job, comment ...string) ([]byte, error) {
	scenario, withheld := harness.WithholdSecrets(pin(job))
	if withheld || len(job.Checked.Files) > 0 {
		var err error
		if scenario, err = scenario.Anchored(harness.Bundled); err != nil {
			return nil, err
		}
	}
	return scenario.Gherkin(comment...), nil
}

// Package repro turns a run into a reproduction: a plain feature file, with the files that it reads beside it.
package repro

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/righting-harness/righting/steps"
	"github.com/righting-harness/righting/steps/feature"
)

// pin returns a job's scenario with its seed and defects as tags, and without the tags that would make it a starting
// point for chaos, a second headline or a known bug.
func pin(job steps.Job) feature.Scenario {
	scenario := job.Scenario
	scenario.Tags = slices.DeleteFunc(slices.Clone(scenario.Tags), func(tag string) bool {
		name, _, _ := strings.Cut(tag, ":")
		return slices.Contains([]string{"@seed", "@defect", "@catches", "@chaos", "@headline", "@known-bug"}, name)
	})
	scenario.Tags = append(scenario.Tags, fmt.Sprint("@seed:", job.Seed))
	for _, defect := range job.Defects {
		scenario.Tags = append(scenario.Tags, "@defect:"+defect)
	}
	return scenario
}

// AsSaved returns the job that running its reproduction would be, so that a failure gives the lines of that file.
func AsSaved(job steps.Job, comment ...string) (steps.Job, error) {
	parsed, err := feature.Parse(job.Scenario.File, pin(job).Gherkin(comment...))
	if err != nil {
		return job, fmt.Errorf("the reproduction cannot be read back: %w", err)
	}
	parsed[0].Bundled = job.Scenario.Bundled
	job.Scenario = parsed[0]
	return job, nil
}

// Files lays out the reproduction of a job, by relative path. The files that it reads keep their places relative to
// the feature, so that no step and no kustomization needs rewriting.
func Files(job steps.Job, bundled fs.FS, name string, comment ...string) (featureFile string, files map[string][]byte, err error) {
	locate, load := filepath.Abs, os.ReadFile
	if job.Scenario.Bundled {
		locate = func(path string) (string, error) { return filepath.Join("/", path), nil }
		load = func(path string) ([]byte, error) { return fs.ReadFile(bundled, path) }
	}
	home, err := locate(filepath.Dir(job.Scenario.File))
	if err != nil {
		return "", nil, err
	}
	featureFile = filepath.Join(home, name+".feature")
	contents, root := map[string][]byte{featureFile: pin(job).Gherkin(comment...)}, home
	for _, file := range job.Plan.Files {
		path, err := locate(file)
		if err != nil {
			return "", nil, err
		}
		if contents[path], err = load(file); err != nil {
			return "", nil, fmt.Errorf("copying a file into the reproduction: %w", err)
		}
		for !strings.HasPrefix(path, strings.TrimSuffix(root, "/")+"/") {
			root = filepath.Dir(root)
		}
	}
	relative := func(path string) string { return strings.TrimPrefix(strings.TrimPrefix(path, root), "/") }
	files = map[string][]byte{}
	for path, content := range contents {
		files[relative(path)] = content
	}
	return relative(featureFile), files, nil
}

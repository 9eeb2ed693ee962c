package runner

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/righting-harness/righting/internal/input/feature"
	"github.com/righting-harness/righting/sim/numbers"
)

// Selection says which scenarios to run, and how.
type Selection struct {
	// Tags is a tag expression and Name a regular expression. Empty ones match everything.
	Tags, Name string
	Seed       uint64
	// SeedChosen makes Seed win over a scenario's @seed.
	SeedChosen bool
	Defects    []string
}

// Select picks scenarios and checks each, and reports all that is wrong at once.
func (r *Runner) Select(scenarios []feature.Scenario, s Selection) ([]Job, error) {
	tagged, tagsErr := feature.ParseTags(s.Tags)
	name, nameErr := regexp.Compile(s.Name)
	if nameErr != nil {
		nameErr = fmt.Errorf("the name %q is no regular expression: %w; put a backslash before brackets and other signs", s.Name, nameErr)
	}
	problems := []error{r.Vocabulary.Err(), tagsErr, nameErr}
	for _, defect := range s.Defects {
		problems = append(problems, r.Vocabulary.CheckDefect(defect))
	}
	if err := errors.Join(problems...); err != nil {
		return nil, err
	}
	var jobs []Job
	for _, scenario := range scenarios {
		if tagged(scenario.Tags) && name.MatchString(scenario.Name) {
			scenario, err := r.restoreSecrets(scenario)
			job := newJob(scenario, s)
			if err == nil {
				job.Checked, err = r.Check(scenario)
			}
			jobs, problems = append(jobs, job), append(problems, err)
		}
	}
	if len(jobs) == 0 {
		return nil, nothingSelected(scenarios, s)
	}
	return jobs, withoutRepeats(errors.Join(problems...))
}

func nothingSelected(scenarios []feature.Scenario, s Selection) error {
	if len(scenarios) == 0 {
		return errors.New("there is no scenario to run; give the path of a .feature file, or of a folder that holds some")
	}
	var tags []string
	for _, scenario := range scenarios {
		tags = append(tags, slices.DeleteFunc(slices.Clone(scenario.Tags), func(tag string) bool { return strings.Contains(tag, ":") })...)
	}
	slices.Sort(tags)
	return fmt.Errorf("nothing is selected: of %s, none fits the tags %q and the name %q; the tags in use are %v",
		numbers.Count(len(scenarios), "scenario"), s.Tags, s.Name, slices.Compact(tags))
}

// withoutRepeats says once what is wrong in a Background or an Outline, however many scenarios share it.
func withoutRepeats(err error) error {
	if err == nil {
		return nil
	}
	seen := map[string]bool{}
	lines := slices.DeleteFunc(strings.Split(err.Error(), "\n"), func(line string) bool {
		repeated := seen[line]
		seen[line] = true
		return repeated
	})
	return errors.New(strings.Join(lines, "\n"))
}

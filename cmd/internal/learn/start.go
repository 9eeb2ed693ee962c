package learn

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/righting-harness/righting/sim/plan"
)

var unserved = regexp.MustCompile(`which no step serves|has no answer to`)

// cures go with what programs usually print as they give up. The first that fits is the likeliest.
var cures = []struct {
	symptom *regexp.Regexp
	cure    string
}{
	{regexp.MustCompile(`flag provided but not defined|unknown (shorthand )?(flag|command)`), "it is not the program that the workload runs; name the right package with --main"},
	{regexp.MustCompile(`no matches for|could not find the requested resource|if kind is a CRD|no kind is registered`), "it needs a CRD that is not installed; add that with --install"},
	{regexp.MustCompile(`is forbidden|lack a rule`), "its roles do not allow what it does; add the manifests of the others with --install"},
	{unserved, "it needs a service; save the step that the note gives in a file, and name that with --steps"},
	{regexp.MustCompile(`no such file or directory`), "it needs a file of its image; give it the path of yours under args or env in righting.yaml"},
	{regexp.MustCompile(`(?i)environment variable|must be (set|provided|specified)|is required|not set`), "it lacks a setting; give that with --values, or under args or env in righting.yaml"},
}

// WhyNotStarted explains the outcome of Script.Start, or returns nil if the operator is running.
func WhyNotStarted(outcome plan.Outcome) error {
	failure := outcome.Result.Failure
	if failure == nil {
		return nil
	}
	lines := []string{"the operator does not start: " + failure.Message}
	for _, note := range Telling(outcome.Result.Notes) {
		lines = append(lines, "note: "+note)
	}
	said := strings.Join(lines, "\n")
	for _, c := range cures {
		if c.symptom.MatchString(said) {
			return errors.New(said + "\nlikely cure: " + c.cure)
		}
	}
	return errors.New(said)
}

// Telling leaves out the notes that every run of an install has.
func Telling(notes []string) []string {
	return slices.DeleteFunc(slices.Clone(notes), func(note string) bool { return strings.HasPrefix(note, "left out of ") })
}

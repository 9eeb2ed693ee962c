package reports

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/righting-harness/righting/sim/numbers"
	"github.com/righting-harness/righting/sim/result"
)

// WholeRun names the entry for what is wrong with no one scenario.
const WholeRun = "The run as a whole"

// entry is one item of a report: a scenario, a finding's run, or the run as a whole.
type entry struct {
	result.Scenario
	finding *result.Finding
}

func findingEntry(f result.Finding) entry {
	e := entry{Scenario: f.Run, finding: &f}
	if e.Verdict = result.Failed; !f.Fails() {
		e.Verdict = result.Skipped
	}
	if f.Repro != "" {
		e.Repro = f.Repro
	}
	if e.Failure == nil {
		e.Failure = result.Errorf(f.Check, "%s", f.Cause)
	}
	return e
}

// entries lists all that a report holds. A run that did not pass always has an entry that did not,
// so that a tool that reads only the entries cannot take it for a pass.
func entries(r *result.Report) []entry {
	all := make([]entry, 0, len(r.Scenarios))
	for _, s := range r.Scenarios {
		all = append(all, entry{Scenario: s})
	}
	if r.Chaos != nil {
		for _, f := range slices.SortedStableFunc(slices.Values(r.Chaos.Findings), func(a, b result.Finding) int { return a.Rank.Compare(b.Rank) }) {
			all = append(all, findingEntry(f))
		}
		for _, s := range r.Chaos.Broken {
			all = append(all, entry{Scenario: s})
		}
	}
	problems := runProblems(r)
	if len(problems) > 0 {
		all = append(all, entry{Scenario: result.Scenario{
			Feature: "Righting", Name: WholeRun, Verdict: result.Inconclusive,
			Failure: result.Errorf(result.CheckHarness, "%s", strings.Join(problems, "\n")),
		}})
	}
	return all
}

// runProblems lists what is wrong with the run as a whole.
func runProblems(r *result.Report) []string {
	var found []string
	if r.Error != "" {
		found = append(found, r.Error)
	}
	if r.Interrupted {
		found = append(found, "The run was interrupted, so these results are partial.")
	}
	if r.Chaos != nil && r.Chaos.BrokenRuns > 0 {
		found = append(found, numbers.Count(r.Chaos.BrokenRuns, "chaos run")+" could not be judged.")
	}
	if r.Chaos != nil && r.Chaos.CutShort() {
		found = append(found, "The sweep was cut short, with "+numbers.Count(r.Chaos.Untried, "fault")+" untried; give it more time, or more shards.")
	}
	if len(found) == 0 && r.ExitCode() == result.ExitInconclusive && r.Summary.Inconclusive == 0 {
		if r.Summary.Passed == 0 {
			return []string{"No scenario ran, so nothing was tested."}
		}
		return []string{"No fault fired in any chaos run, so no recovery was tested."}
	}
	return found
}

// needsAttention is false for a pass or a skip.
func (e entry) needsAttention() bool {
	return e.Verdict != result.Passed && e.Verdict != result.Skipped
}

// title tells a finding from the scenario that it started from, and from that scenario's other findings.
func (e entry) title() string {
	if e.finding == nil {
		return e.Name
	}
	return fmt.Sprintf("%s [%s]", e.Name, e.finding.Cause)
}

// place is the file and line of the scenario.
func (e entry) place() string {
	if e.Line == 0 {
		return e.File
	}
	return fmt.Sprintf("%s:%d", e.File, e.Line)
}

// reason is the message of the entry's failure, if it has one.
func (e entry) reason() string {
	if e.Failure == nil {
		return ""
	}
	return e.Failure.Message
}

// standing gives a finding's ID and rank, and why it does not fail the run, if it does not.
func standing(f *result.Finding) string {
	switch {
	case f.ID == "":
		return ""
	case f.Accepted != "":
		return fmt.Sprintf("%s, %s; accepted: %s", f.ID, f.Rank, f.Accepted)
	case !f.Fails():
		return fmt.Sprintf("%s, %s, which does not fail the run", f.ID, f.Rank)
	}
	return fmt.Sprintf("%s, %s", f.ID, f.Rank)
}

// evidence says how far a finding can be believed.
func evidence(f *result.Finding) string {
	parts := []string{"in " + numbers.Count(f.Count, "run"), "reproduced with " + numbers.Count(f.Faults, "fault")}
	if !f.Repeats {
		parts[1] = "it was not seen again"
	}
	for _, backend := range slices.Sorted(maps.Keys(f.Confirmed)) {
		if verdict := f.Confirmed[backend]; verdict == result.Failed {
			parts = append(parts, "confirmed on "+backend)
		} else {
			parts = append(parts, fmt.Sprintf("not confirmed on %s (%s)", backend, verdict))
		}
	}
	return strings.Join(parts, "; ")
}

package result

import "slices"

// The exit codes of the command line.
const (
	ExitPassed       = 0
	ExitFailed       = 1
	ExitBadInput     = 2
	ExitInconclusive = 3
	ExitInterrupted  = 130
)

// Add appends a scenario and counts it.
func (r *Report) Add(s Scenario) {
	r.Scenarios = append(r.Scenarios, s)
	switch s.Verdict {
	case Passed:
		r.Summary.Passed++
	case Failed:
		r.Summary.Failed++
	case Inconclusive:
		r.Summary.Inconclusive++
	case Skipped:
		r.Summary.Skipped++
	}
}

// ExitCode is the contract's code for the report: 2 wins over 1, and 1 over 3.
func (r *Report) ExitCode() int {
	if r.Interrupted {
		return ExitInterrupted
	}
	for _, s := range r.Scenarios {
		if s.Failure != nil && s.Failure.Check == CheckBadInput {
			return ExitBadInput
		}
	}
	switch {
	case r.Summary.Failed > 0, r.Chaos != nil && slices.ContainsFunc(r.Chaos.Findings, Finding.Fails):
		return ExitFailed
	case r.Summary.Inconclusive > 0, r.Summary.Passed == 0, r.Error != "":
		return ExitInconclusive
	case r.Chaos != nil && (r.Chaos.BrokenRuns > 0 || r.Chaos.CutShort() || r.Chaos.Runs == r.Chaos.Unfired):
		return ExitInconclusive
	}
	return ExitPassed
}

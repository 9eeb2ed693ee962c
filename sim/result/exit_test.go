package result

import "testing"

func TestExitCode(t *testing.T) {
	const pass Check = ""
	for name, c := range map[string]struct {
		report Report
		runs   []Check
		want   int
	}{
		"passes and skips":       {runs: []Check{pass, CheckUnsupported}, want: ExitPassed},
		"nothing ran":            {want: ExitInconclusive},
		"all were skipped":       {runs: []Check{CheckUnsupported}, want: ExitInconclusive},
		"a fault never fired":    {runs: []Check{pass, CheckUnfired}, want: ExitInconclusive},
		"the run broke":          {report: Report{Error: "disk full"}, runs: []Check{pass}, want: ExitInconclusive},
		"1 wins over 3":          {runs: []Check{CheckHarness, CheckPanic}, want: ExitFailed},
		"2 wins over 1":          {runs: []Check{CheckStep, CheckBadInput}, want: ExitBadInput},
		"interrupted":            {report: Report{Interrupted: true}, runs: []Check{CheckStep}, want: ExitInterrupted},
		"a search finds nothing": {report: Report{Chaos: &Chaos{Runs: 2, Unfired: 1}}, runs: []Check{pass}, want: ExitPassed},
		"a search fires nothing": {report: Report{Chaos: &Chaos{Runs: 2, Unfired: 2}}, runs: []Check{pass}, want: ExitInconclusive},
		"a search has a hole":    {report: Report{Chaos: &Chaos{Runs: 2, BrokenRuns: 1}}, runs: []Check{pass}, want: ExitInconclusive},
		"a sweep is cut short":   {report: Report{Chaos: &Chaos{Runs: 2, Untried: 1}}, runs: []Check{pass}, want: ExitInconclusive},
		"a short sweep finds":    {report: Report{Chaos: &Chaos{Runs: 2, Untried: 1, Findings: []Finding{{}}}}, runs: []Check{pass}, want: ExitFailed},
		"a budget is used up":    {report: Report{Chaos: &Chaos{Runs: 2, Untried: 1, Budgeted: true}}, runs: []Check{pass}, want: ExitPassed},
		"minor and accepted findings": {
			report: Report{Chaos: &Chaos{Runs: 2, Findings: []Finding{{Rank: RankGivesUp}, {Rank: RankStuck, Accepted: "why"}}}}, runs: []Check{pass}, want: ExitPassed,
		},
		"the least serious finding": {report: Report{Chaos: &Chaos{Runs: 2, Findings: []Finding{{Rank: RankWrong}}}}, runs: []Check{pass}, want: ExitFailed},
		"a finding":                 {report: Report{Chaos: &Chaos{Runs: 2, Findings: []Finding{{}}}}, runs: []Check{pass}, want: ExitFailed},
	} {
		for _, check := range c.runs {
			run := Scenario{Verdict: Passed}
			if check != pass {
				run = Scenario{Verdict: check.Verdict(), Failure: &Failure{Check: check}}
			}
			c.report.Add(run)
		}
		if got := c.report.ExitCode(); got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}

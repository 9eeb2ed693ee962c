package reports

import (
	"io/fs"

	"github.com/righting-harness/righting/reports/internal/page"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/trace"
)

// html gives index.html. It words what the console also says, so that the two never differ.
func html(r *result.Report, all []entry, folder fs.FS) ([]byte, error) {
	word, _ := outcome(r)
	content := page.Content{Report: r, Outcome: word, Totals: totals(r), Facts: chaosFacts(r.Chaos), Troubles: runProblems(r)}
	for _, e := range all {
		if e.File == "" && e.Name == WholeRun {
			continue // It is among runProblems.
		}
		run := page.Run{Scenario: e.Scenario, Slug: Slug(e.Name), Replay: e.replay(), Setting: setting(e.Scenario)}
		if e.Failure != nil {
			run.Cures = cures(e.Failure.Cures)
		}
		if e.finding != nil {
			run.Slug, run.Cause, run.Evidence = "finding-"+Slug(e.finding.Cause), e.finding.Cause, evidence(e.finding)
			if e.finding.ID != "" {
				run.Evidence += "; finding " + standing(e.finding)
			}
		}
		content.Runs = append(content.Runs, run)
	}
	return page.Render(content, func(name string) (trace.File, error) { return loadTrace(folder, name) })
}

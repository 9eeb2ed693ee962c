package reports

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/righting-harness/righting/reports/internal/text"
	"github.com/righting-harness/righting/sim/numbers"
	"github.com/righting-harness/righting/sim/result"
)

// summary closes the console's output: what to look at, the totals, and where the report is.
func (st style) summary(r *result.Report, outDir string) []string {
	const most = 20
	lines := []string{""}
	var wrong []entry
	for _, e := range entries(r) {
		if (e.needsAttention() || e.finding != nil) && e.File != "" {
			wrong = append(wrong, e)
		}
	}
	// A lone scenario was printed just above.
	if len(r.Scenarios) > 1 || r.Chaos != nil {
		for _, e := range wrong[:min(most, len(wrong))] {
			lines = append(lines, st.failureSummary(e, outDir)...)
		}
		if len(wrong) > most {
			lines = append(lines, st.more(len(wrong)-most))
		}
	}
	for _, trouble := range runProblems(r) {
		for _, line := range text.Lines(trouble) {
			lines = append(lines, st.paint(yellow, line))
		}
	}
	word, colour := outcome(r)
	lines = append(lines, st.paint(colour, word)+": "+text.Line(totals(r)))
	for _, fact := range chaosFacts(r.Chaos) {
		lines = append(lines, "  "+text.Line(fact))
	}
	if outDir != "" {
		lines = append(lines, "Report: "+st.paint(cyan, text.Line(filepath.Join(outDir, pageFile))))
	}
	return lines
}

func (st style) failureSummary(e entry, outDir string) []string {
	lines := []string{st.heading(e)}
	if e.finding != nil {
		lines = append(lines, st.field("finding", standing(e.finding), 2)...)
		lines = append(lines, st.field("cause", e.finding.Cause, 1)...)
		lines = append(lines, st.field("seen", evidence(e.finding), 1)...)
		if !e.finding.Fails() {
			lines = append(lines, st.field("why", cmp.Or(e.Failure.Found, e.reason()), 2)...)
		}
		if e.Repro != "" && outDir != "" {
			lines = append(lines, st.labelled("repro", text.Line(filepath.Join(outDir, e.Repro))))
		}
	}
	return lines
}

// outcome is the exit code in a word.
func outcome(r *result.Report) (string, colourCode) {
	switch r.ExitCode() {
	case result.ExitPassed:
		return "Passed", green
	case result.ExitFailed:
		return "Failed", red
	case result.ExitBadInput:
		return "Bad input", red
	case result.ExitInterrupted:
		return "Interrupted", yellow
	}
	return "Inconclusive", yellow
}

// totals counts the findings and the scenarios in one sentence.
func totals(r *result.Report) string {
	counts := []string{numbers.Grouped(r.Summary.Passed) + " passed"}
	add := func(n int, verdict result.Verdict) {
		if n > 0 {
			counts = append(counts, numbers.Grouped(n)+" "+string(verdict))
		}
	}
	add(r.Summary.Failed, result.Failed)
	add(r.Summary.Inconclusive, result.Inconclusive)
	add(r.Summary.Skipped, result.Skipped)
	sentence := strings.Join(counts, ", ")
	if c := r.Chaos; c != nil {
		failing, noted := len(slices.DeleteFunc(slices.Clone(c.Findings), func(f result.Finding) bool { return !f.Fails() })), ""
		if others := len(c.Findings) - failing; others > 0 {
			noted = fmt.Sprintf(", and %s minor or accepted", numbers.Grouped(others))
		}
		sentence = fmt.Sprintf("%s in %s%s; without faults, %s", numbers.Count(failing, "finding"), numbers.Count(c.Runs, "chaos run"), noted, sentence)
	}
	if r.Backend == "" { // the run never started
		return sentence
	}
	return fmt.Sprintf("%s (%s, seed %d)", sentence, r.Backend, r.Seed)
}

// chaosFacts says how much a search covered, a line each.
func chaosFacts(c *result.Chaos) []string {
	if c == nil {
		return nil
	}
	var facts []string
	add := func(when bool, format string, args ...any) {
		if when {
			facts = append(facts, fmt.Sprintf(format, args...))
		}
	}
	if c.WallSeconds > 0 {
		add(c.Runs > 0, "took %s, at %s a minute", text.Seconds(c.WallSeconds), numbers.Count(int(float64(c.Runs)*60/c.WallSeconds), "run"))
	}
	add(len(c.Shards) > 0, "%s: %s", numbers.Count(len(c.Shards), "shard"), text.Clip(strings.Join(c.Shards, ", "), 100))
	add(c.Dropped > 0, "dropped %s that cannot matter", numbers.Count(c.Dropped, "place"))
	add(c.Untried > 0 && c.Budgeted, "stopped with %s untried, the less likely ones", numbers.Count(c.Untried, "fault"))
	add(len(c.Unmet) > 0, "accepted, but not met by this sweep: %s", text.Clip(strings.Join(c.Unmet, ", "), 200))
	add(c.Unfired > 0, "in %s no fault fired", numbers.Count(c.Unfired, "run"))
	add(c.States > 0, "reached %s", numbers.Count(c.States, "distinct state"))
	if len(c.Recovery) > 0 {
		add(true, "half of the recoveries took at most %s, and all at most %s", text.Seconds(quantile(c.Recovery, 0.5)), text.Seconds(quantile(c.Recovery, 1)))
	}
	return facts
}

// quantile is the bound of the bucket that completes the given share of runs.
func quantile(buckets []result.Bucket, share float64) float64 {
	total, seen := 0, 0
	for _, b := range buckets {
		total += b.Runs
	}
	for _, b := range buckets {
		if seen += b.Runs; float64(seen) >= share*float64(total) {
			return b.UpToSeconds
		}
	}
	return 0
}

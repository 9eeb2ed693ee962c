package reports

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/righting-harness/righting/sim/result"
)

// origins says which folder each run of a merged report came from.
type origins struct {
	scenarios, broken []string
	// findings is by cause.
	findings map[string]string
}

// of yields each run of the merged report, with its folder.
func (o origins) of(r *result.Report) iter.Seq2[*result.Scenario, string] {
	return func(yield func(*result.Scenario, string) bool) {
		more := true
		for i, dir := range o.scenarios {
			more = more && yield(&r.Scenarios[i], dir)
		}
		for i, dir := range o.broken {
			more = more && yield(&r.Chaos.Broken[i], dir)
		}
		for i := range len(o.findings) {
			finding := &r.Chaos.Findings[i]
			more = more && yield(&finding.Run, o.findings[finding.Cause])
		}
	}
}

// combine adds reports together. It touches no file.
func combine(sources []source) (*result.Report, origins) {
	first := sources[0].report
	merged := &result.Report{FormatVersion: result.FormatVersion, Version: first.Version, Seed: first.Seed}
	from := origins{findings: map[string]string{}}
	var backends, problems []string
	clean := map[string]string{}
	for _, s := range sources {
		r := s.report
		if !slices.Contains(backends, r.Backend) {
			backends = append(backends, r.Backend)
		}
		merged.Interrupted = merged.Interrupted || r.Interrupted
		for problem := range strings.SplitSeq(r.Error, "\n") {
			if problem != "" && !strings.HasPrefix(problem, missingShardsPrefix) && !slices.Contains(problems, problem) {
				problems = append(problems, problem)
			}
		}
		for _, run := range r.Scenarios {
			// Each shard of a search makes the same clean runs.
			key := fmt.Sprintln(run.File, run.Line, run.Name, r.Backend, run.Defects, run.Verdict)
			if r.Chaos != nil {
				if clean[key] = cmp.Or(clean[key], s.dir); clean[key] != s.dir {
					continue
				}
			}
			merged.Add(run)
			from.scenarios = append(from.scenarios, s.dir)
		}
		if r.Chaos != nil {
			merged.Chaos = cmp.Or(merged.Chaos, &result.Chaos{})
			addChaos(merged.Chaos, s, &from)
		}
	}
	problems = append(problems, missingShards(sources)...)
	merged.Backend, merged.Error = strings.Join(backends, ", "), strings.Join(problems, "\n")
	return merged, from
}

func addChaos(sum *result.Chaos, s source, from *origins) {
	c := s.report.Chaos
	sum.Runs += c.Runs
	sum.Untried += c.Untried
	sum.Budgeted = c.Budgeted && (sum.Budgeted || sum.Untried == c.Untried) || sum.Budgeted && c.Untried == 0
	if sum.Unmet = nil; sum.Runs == c.Runs { // only a whole sweep can tell
		sum.Unmet = c.Unmet
	}
	sum.Unfired += c.Unfired
	sum.BrokenRuns += c.BrokenRuns
	// Shards run side by side, drop the same places and reach many of the same states.
	sum.WallSeconds = max(sum.WallSeconds, c.WallSeconds)
	sum.Dropped = max(sum.Dropped, c.Dropped)
	sum.States = max(sum.States, c.States)
	for _, shard := range c.Shards {
		if !slices.Contains(sum.Shards, shard) {
			sum.Shards = append(sum.Shards, shard)
		}
	}
	slices.SortFunc(sum.Shards, func(a, b string) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) })
	for _, run := range c.Broken {
		if len(sum.Broken) < max(result.MaxBroken, len(c.Broken)) {
			sum.Broken, from.broken = append(sum.Broken, run), append(from.broken, s.dir)
		}
	}
	for _, finding := range c.Findings {
		addFinding(sum, finding, s.dir, from)
	}
	sum.Coverage = addCoverage(sum.Coverage, c.Coverage)
	for _, bucket := range c.Recovery {
		sum.AddRecovery(bucket)
	}
}

// addFinding keeps, for each cause, the reproduction that is most to be believed and then the smallest.
func addFinding(sum *result.Chaos, f result.Finding, dir string, from *origins) {
	f.Run.Repro = cmp.Or(f.Repro, f.Run.Repro)
	if f.Cause == "" {
		f.Cause = fmt.Sprintf("%s: %s", f.Check, f.Repro)
	}
	at := slices.IndexFunc(sum.Findings, func(known result.Finding) bool { return known.Cause == f.Cause })
	if at < 0 {
		sum.Findings, from.findings[f.Cause] = append(sum.Findings, f), dir
		return
	}
	known := &sum.Findings[at]
	count := known.Count + f.Count
	if cmp.Or(confirmationLevel(f)-confirmationLevel(*known), known.Faults-f.Faults) > 0 {
		*known, from.findings[f.Cause] = f, dir
	}
	known.Count = count
}

func confirmationLevel(f result.Finding) int {
	switch {
	case slices.Contains(slices.Collect(maps.Values(f.Confirmed)), result.Failed):
		return 2
	case f.Repeats:
		return 1
	}
	return 0
}

func addCoverage(sum, more []result.Coverage) []result.Coverage {
	index := map[[3]string]int{}
	for i, c := range sum {
		index[[3]string{c.Scenario, c.Place, c.Fault}] = i
	}
	for _, c := range more {
		key := [3]string{c.Scenario, c.Place, c.Fault}
		if at, ok := index[key]; ok {
			sum[at].Runs += c.Runs
			sum[at].Failed += c.Failed
		} else {
			index[key], sum = len(sum), append(sum, c)
		}
	}
	return sum
}

package cmd

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/righting-harness/righting/steps/runner"

	"github.com/righting-harness/righting/internal/input/feature"
	"github.com/righting-harness/righting/sim/result"
)

const chaosTag = "@chaos"

// place identifies a scenario, however its path was spelled.
type place struct {
	file string
	line int
}

func placeOf(s feature.Scenario) place { return place{feature.RealPath(s.File), s.Line} }

// namedPath is a path that was given to chaos, and the scenarios to search from for it.
type namedPath struct {
	path   string
	folder bool
	starts []runner.Job
}

// chooseStarts narrows the selection to the scenarios that a search starts from. Each path is taken on its own, so that
// the tags under one do not displace another.
func (in *input) chooseStarts() ([]namedPath, error) {
	if len(in.paths) == 0 {
		in.selected = in.preferChaosTag(in.selected)
		return nil, nil
	}
	var named []namedPath
	chosen := map[place]bool{}
	for _, path := range in.paths {
		n, err := in.startsAt(path)
		if err != nil {
			return nil, err
		}
		for _, job := range n.starts {
			chosen[placeOf(job.Scenario)] = true
		}
		named = append(named, n)
	}
	in.selected = slices.DeleteFunc(in.selected, func(job runner.Job) bool { return !chosen[placeOf(job.Scenario)] })
	return named, nil
}

func (in *input) startsAt(path string) (namedPath, error) {
	n := namedPath{path: path}
	info, err := os.Stat(path)
	byLine := err != nil
	n.folder = !byLine && info.IsDir()
	file := feature.RealPath(path)
	holds := func(p place) bool { return p.file == file } // a file is not read again, as it may be a pipe
	if byLine || n.folder {
		scenarios, err := feature.Load([]string{path})
		if err != nil {
			return n, err
		}
		places := map[place]bool{}
		for _, s := range scenarios {
			places[placeOf(s)] = true
		}
		holds = func(p place) bool { return places[p] }
	}
	n.starts = slices.DeleteFunc(slices.Clone(in.selected), func(job runner.Job) bool { return !holds(placeOf(job.Scenario)) })
	if !byLine {
		n.starts = in.preferChaosTag(n.starts)
	}
	return n, nil
}

// preferChaosTag returns the jobs that are tagged @chaos, if there are any and --tags does not name that tag itself.
func (in *input) preferChaosTag(jobs []runner.Job) []runner.Job {
	tagged := slices.DeleteFunc(slices.Clone(jobs), func(job runner.Job) bool { return !job.Scenario.HasTag(chaosTag) })
	if len(tagged) > 0 && !strings.Contains(in.Tags, chaosTag) {
		return tagged
	}
	return jobs
}

// unsearched names what the user asked for and the search left alone: any scenario of a file, or the whole of a folder.
func unsearched(named []namedPath, report *result.Report) (problems []string) {
	for _, n := range named {
		var left []string
		for _, job := range n.starts {
			if why := whyUnsearched(job.Scenario, report); why != "" {
				left = append(left, fmt.Sprintf("Nothing was searched from %s:%d: %s.", job.Scenario.File, job.Scenario.Line, why))
			}
		}
		if !n.folder || len(left) == len(n.starts) {
			problems = append(problems, left...)
		}
	}
	slices.Sort(problems)
	return slices.Compact(problems)
}

// whyUnsearched is empty for a scenario that was searched from, or whose own verdict says that it was not.
func whyUnsearched(s feature.Scenario, report *result.Report) string {
	at := slices.IndexFunc(report.Scenarios, func(run result.Scenario) bool { return run.File == s.File && run.Line == s.Line })
	if at < 0 {
		return "it did not run"
	}
	switch run := report.Scenarios[at]; {
	case run.Verdict == result.Skipped:
		return "it was skipped (" + cmp.Or(run.Failure, &result.Failure{}).Message + "); choose a backend that can run it, or leave it out"
	case run.Verdict == result.Passed && run.Failure != nil:
		return "it is a @known-bug, which fails without faults; fix the bug, or leave it out with --tags 'not @known-bug'"
	}
	return ""
}

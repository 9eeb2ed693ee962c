package page

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/righting-harness/righting/reports/internal/text"
	"github.com/righting-harness/righting/sim/numbers"
	"github.com/righting-harness/righting/sim/result"
)

// The most bytes that each part may take. With the assets they come to under 10 MB.
const (
	runBytes      = 3_000_000
	traceBytes    = 5_000_000
	coverageBytes = 1_000_000
)

// mostTraces bounds the time that rendering takes.
const mostTraces = 400

// data is the JSON that the scripts read.
type data struct {
	Outcome  string         `json:"outcome"`
	Totals   string         `json:"totals"`
	Version  string         `json:"version"`
	Facts    []string       `json:"facts,omitempty"`
	Troubles []string       `json:"troubles,omitempty"`
	LeftOut  []string       `json:"leftOut,omitempty"`
	Summary  result.Summary `json:"summary"`
	// Runs holds values of type Run, the worst first.
	Runs []json.RawMessage `json:"runs"`
	// Traces holds each packed trace by its path, and TraceErrors why one is not there.
	Traces      map[string]string `json:"traces"`
	TraceErrors map[string]string `json:"traceErrors"`
	Chaos       *chaos            `json:"chaos,omitempty"`
}

type chaos struct {
	Runs     int `json:"runs"`
	Findings int `json:"findings"`
	// Coverage holds values of type result.Coverage.
	Coverage []json.RawMessage `json:"coverage,omitempty"`
	Recovery []result.Bucket   `json:"recovery,omitempty"`
}

func collect(c Content, load Loader) (*data, error) {
	d := &data{
		Outcome: c.Outcome, Totals: clip(c.Totals), Version: clip(c.Report.Version), Summary: c.Report.Summary,
		Facts: clipAll(c.Facts), Troubles: clipAll(c.Troubles),
		Traces: map[string]string{}, TraceErrors: map[string]string{},
	}
	runs := slices.Clone(c.Runs)
	slices.SortStableFunc(runs, func(a, b Run) int { return verdictPriority[b.Verdict] - verdictPriority[a.Verdict] })
	used := map[string]int{}
	var err error
	d.Runs, err = fit(runs, runBytes, func(run Run) Run {
		// No slug holds a dot, so these cannot clash.
		if used[run.Slug]++; used[run.Slug] > 1 {
			run.Slug += fmt.Sprintf(".%d", used[run.Slug])
		}
		return bounded(run)
	})
	if err != nil {
		return nil, err
	}
	if left := runs[len(d.Runs):]; len(left) > 0 {
		passed := 0
		for _, run := range left {
			if run.Verdict == result.Passed {
				passed++
			}
		}
		d.LeftOut = append(d.LeftOut, fmt.Sprintf("%s, of which %s passed. All are in result.json.", numbers.Count(len(left), "run"), numbers.Grouped(passed)))
	}
	if err := d.addTraces(runs[:len(d.Runs)], load); err != nil {
		return nil, err
	}
	if c.Report.Chaos != nil {
		err = d.addChaos(c.Report.Chaos)
	}
	return d, err
}

var verdictPriority = map[result.Verdict]int{result.Failed: 3, result.Inconclusive: 2, result.Skipped: 1}

// fit encodes the first items, as many as the budget allows.
func fit[T any](items []T, budget int, prepare func(T) T) ([]json.RawMessage, error) {
	encoded := []json.RawMessage{}
	for _, item := range items {
		content, err := json.Marshal(prepare(item))
		if err != nil {
			return nil, err
		}
		if budget -= len(content) + 1; budget < 0 {
			break
		}
		encoded = append(encoded, content)
	}
	return encoded, nil
}

func (d *data) addTraces(runs []Run, load Loader) error {
	budget, tried, left := traceBytes, 0, 0
	for _, run := range runs {
		if run.Trace == "" {
			continue
		}
		if tried++; tried > mostTraces || budget < 0 {
			left++
			continue
		}
		name := clip(run.Trace)
		file, err := load(run.Trace)
		if err != nil {
			d.TraceErrors[name] = text.Clip(err.Error(), 300)
			budget -= 6 * (len(name) + len(d.TraceErrors[name])) // JSON may spell a byte as six.
			continue
		}
		packed, err := pack(file)
		if err != nil {
			return err
		}
		if budget -= len(packed) + 6*len(name); budget < 0 {
			left++
			continue
		}
		d.Traces[name] = packed
	}
	if left > 0 {
		d.LeftOut = append(d.LeftOut, fmt.Sprintf("The timelines of %s. Their traces are in the traces folder.", numbers.Count(left, "run")))
	}
	return nil
}

func (d *data) addChaos(c *result.Chaos) (err error) {
	const mostBuckets = 200
	d.Chaos = &chaos{Runs: c.Runs, Findings: len(c.Findings)}
	for group := range slices.Chunk(c.Recovery, len(c.Recovery)/mostBuckets+1) {
		joined := result.Bucket{UpToSeconds: group[len(group)-1].UpToSeconds}
		for _, bucket := range group {
			joined.Runs += bucket.Runs
		}
		d.Chaos.Recovery = append(d.Chaos.Recovery, joined)
	}
	cells := slices.Clone(c.Coverage)
	slices.SortStableFunc(cells, func(a, b result.Coverage) int { return cmp.Compare(min(b.Failed, 1), min(a.Failed, 1)) })
	d.Chaos.Coverage, err = fit(cells, coverageBytes, func(cell result.Coverage) result.Coverage {
		cell.Scenario, cell.Place, cell.Fault = clip(cell.Scenario), clip(cell.Place), clip(cell.Fault)
		return cell
	})
	if left := len(cells) - len(d.Chaos.Coverage); left > 0 {
		d.LeftOut = append(d.LeftOut, numbers.Count(left, "cell")+" of the fault map. All are in result.json.")
	}
	return err
}

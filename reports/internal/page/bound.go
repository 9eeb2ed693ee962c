package page

import (
	"github.com/righting-harness/righting/reports/internal/text"
	"github.com/righting-harness/righting/sim/numbers"
	"github.com/righting-harness/righting/sim/result"
)

// bounded cuts the parts of a run that can grow without limit, so that no one run crowds out the rest.
func bounded(run Run) Run {
	run.Name, run.Feature, run.Trace, run.Cause = clip(run.Name), clip(run.Feature), clip(run.Trace), clip(run.Cause)
	run.Command = "" // Replay has it.
	run.Notes, run.Tags = clipAll(run.Notes), clipAll(run.Tags)
	run.Steps = first(run.Steps, 300, func(s *result.Step) { s.Text = clip(s.Text) })
	run.Faults = first(run.Faults, 50, func(f *result.Fault) { f.Text, f.Where = clip(f.Text), clip(f.Where) })
	if run.Failure == nil {
		return run
	}
	f := *run.Failure
	for _, field := range []*string{&f.Message, &f.Wanted, &f.Found, &f.Departure, &f.Replay, &f.Stack} {
		*field = clipLong(*field)
	}
	f.Blockers = clipAll(f.Blockers)
	f.Objects = first(f.Objects, 20, func(o *result.Object) { o.Name, o.Status = clip(o.Name), clipLong(o.Status) })
	f.Controllers = first(f.Controllers, 50, func(c *result.ControllerState) { c.Name, c.Detail = clip(c.Name), clip(c.Detail) })
	run.Failure = &f
	return run
}

func clip(s string) string     { return text.Clip(s, 1000) }
func clipLong(s string) string { return text.Clip(s, 8000) }

func clipAll(items []string) []string {
	const most = 30
	clipped := first(items, most, func(s *string) { *s = clip(*s) })
	if len(items) > most {
		clipped = append(clipped, "and "+numbers.Grouped(len(items)-most)+" more, in result.json")
	}
	return clipped
}

// first copies at most n items, and edits each copy.
func first[T any](items []T, n int, edit func(*T)) []T {
	copied := append([]T{}, items[:min(n, len(items))]...)
	for i := range copied {
		edit(&copied[i])
	}
	return copied
}

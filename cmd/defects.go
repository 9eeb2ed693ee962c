package cmd

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"text/tabwriter"

	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/steps/runner"

	"github.com/spf13/cobra"

	"github.com/righting-harness/righting/reports"
	"github.com/righting-harness/righting/sim/result"
)

func (a *app) defectsCommand() *cobra.Command {
	var f flags
	var check bool
	c := &cobra.Command{
		Use:   "defects [--check [PATH...]]",
		Short: "List the reference defects, or prove that each is caught",
		RunE: func(c *cobra.Command, paths []string) error {
			if !check && (len(paths) > 0 || c.Flags().NFlag() > 0) {
				return errors.New("paths and flags say what to check; add --check, or leave them out")
			}
			if !check {
				table := tabwriter.NewWriter(a.out, 0, 0, 2, ' ', 0)
				for _, d := range a.vocabulary().Defects() {
					_, _ = fmt.Fprintf(table, "%s\t%s\n", d.Name, d.Description) // Flush reports it
				}
				return asTrouble(table.Flush())
			}
			in, err := a.read(c, f, paths)
			if err != nil {
				return err
			}
			return a.checkDefects(c.Context(), in)
		},
	}
	c.Flags().BoolVar(&check, "check", false, "run each defect's @catches scenarios: they must fail with it, and pass without")
	f.addSelecting(c)
	return c
}

// trials are the runs that prove defects caught. defects holds, for each job, the one under test, or "" for none.
type trials struct {
	jobs    []runner.Job
	defects []string
}

func trialsOf(selected []runner.Job) trials {
	var t trials
	for _, job := range selected {
		catches := job.Scenario.TagValues("@catches:")
		if len(catches) > 0 {
			t.jobs, t.defects = append(t.jobs, job), append(t.defects, "")
		}
		for _, defect := range catches {
			faulty := job
			faulty.Defects = append(slices.Clone(job.Defects), defect)
			t.jobs, t.defects = append(t.jobs, faulty), append(t.defects, defect)
		}
	}
	return t
}

func (a *app) checkDefects(ctx context.Context, in *input) error {
	t := trialsOf(in.selected)
	if len(t.jobs) == 0 {
		return errors.New("no selected scenario has a @catches tag, so there is nothing to check")
	}
	workers, err := in.pool(ctx)
	if err != nil {
		return err
	}
	console, caught, wrong, unsure := reports.NewConsole(a.out), map[string]bool{}, 0, 0
	badInput := false
	workers.Each(ctx, t.jobs, func(i int, o plan.Outcome) {
		r, defect := o.Result, t.defects[i]
		badInput = badInput || r.Failure != nil && r.Failure.Check == result.CheckBadInput
		switch {
		case r.Verdict == result.Skipped, defect == "" && r.Verdict == result.Passed:
		case r.Verdict == result.Inconclusive:
			unsure++
			console.Scenario(r, o.Trace.Events)
		case defect == "":
			wrong++
			console.Scenario(r, o.Trace.Events)
		case r.Verdict == result.Passed:
			wrong++
			console.Line(fmt.Sprintf("MISSED %s: %s:%d passes with it", defect, r.File, r.Line))
		case t.jobs[i].Unexpected(o) != nil:
			unsure++
			console.Line(fmt.Sprintf("UNSURE %s: %s:%d: %v: %s", defect, r.File, r.Line, t.jobs[i].Unexpected(o), r.Failure.Message))
		default:
			caught[defect] = true
			console.Line(fmt.Sprintf("caught %s: %s:%d fails by %s", defect, r.File, r.Line, r.Failure.Check))
		}
	})
	if err := errors.Join(workers.Close(), ctx.Err()); err != nil {
		return trouble{err}
	}
	// A selection limits the check to the defects that it names.
	whole, wanted := in.Tags == "" && in.Name == "" && len(in.paths) == 0, 0
	for _, d := range a.vocabulary().Defects() {
		switch tried := slices.Contains(t.defects, d.Name); {
		case tried:
			wanted++
		case whole:
			wanted, wrong = wanted+1, wrong+1
			console.Line(fmt.Sprintf("MISSED %s: no scenario is tagged @catches:%[1]s", d.Name))
		}
	}
	console.Line(fmt.Sprintf("%d of %d defects caught on %s; %d wrong, %d inconclusive", len(caught), wanted, in.backend, wrong, unsure))
	switch {
	case badInput:
		a.exitCode = result.ExitBadInput
	case wrong > 0:
		a.exitCode = result.ExitFailed
	case unsure > 0 || len(caught) < wanted:
		a.exitCode = result.ExitInconclusive
	}
	return nil
}

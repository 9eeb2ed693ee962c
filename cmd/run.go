package cmd

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/righting-harness/righting/internal/worker"
	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/steps/runner"

	"github.com/spf13/cobra"
)

func (a *app) runCommand() *cobra.Command {
	var f flags
	var confirm string
	c := &cobra.Command{
		Use:     "run [PATH[:LINE]...]",
		Short:   "Run scenarios",
		Long:    "Runs the scenarios at the paths. With none, it runs ./features or, outside a project, the bundled ones.",
		Example: "  " + a.name + " run --tags '@headline and @autopilot' --defect autopilot/plan-edit-ignored",
		RunE: func(c *cobra.Command, paths []string) error {
			if err := errors.Join(checkConfirm(confirm), a.needFeatures(f, paths)); err != nil {
				return err
			}
			in, err := a.read(c, f, paths)
			if err != nil {
				return err
			}
			if f.debug && !debuggable(in) {
				return errors.New("--debug is for one scenario that runs a main on sim; give its FILE:LINE, or a reproduction")
			}
			confirmers, err := a.confirmers(c.Context(), in, confirm)
			if err != nil {
				return err
			}
			o, err := a.begin(c.Context(), in)
			if err != nil {
				return err
			}
			if o.runAll(confirmers); confirmers != nil {
				o.must(confirmers.Close())
			}
			o.finish()
			return nil
		},
	}
	f.addAll(c)
	c.Flags().StringVar(&confirm, "confirm", "", "run each scenario that fails again on a real `backend`: envtest or kind")
	c.Flags().BoolVar(&f.debug, "debug", false, "have each start of a Go main wait for Delve, with no limit on wall time")
	return c
}

func debuggable(in *input) bool {
	checked := in.selected[0].Checked
	return len(in.selected) == 1 && checked.VirtualTime &&
		slices.ContainsFunc(checked.Controllers, func(name string) bool { return in.runner.Config.Controllers[name].Main != "" })
}

func (o *output) runAll(confirmers *worker.Pool) {
	for i := range o.selected {
		o.selected[i] = o.inFull(o.selected[i])
	}
	progress := func(done int) {
		o.console.Progress(fmt.Sprintf("%d of %d scenarios done on %s", done, len(o.selected), o.backend))
	}
	progress(0)
	// Failures are confirmed side by side, and reported in order.
	reports := make(chan func(), len(o.selected))
	go func() {
		defer close(reports)
		o.workers.Each(o.ctx, o.selected, func(i int, outcome plan.Outcome) {
			var confirming sync.WaitGroup
			confirming.Go(func() { o.confirm(confirmers, o.selected[i], &outcome) })
			reports <- func() {
				confirming.Wait()
				o.add(o.selected[i], outcome)
				progress(i + 1)
			}
		})
	}()
	for report := range reports {
		report()
	}
}

// inFull asks of a job all that a report can show. Cures are tried only where they cost no real time.
func (o *output) inFull(job runner.Job) runner.Job {
	job.Trace, job.Diagnose, job.Keep, job.Cures = true, !o.debug, o.keep, job.Checked.VirtualTime && !o.debug
	if !o.runner.Backend.Traits().VirtualTime {
		job.LogDir = o.folder.LogDir(job.Scenario.Name)
	}
	return job
}

package cmd

import (
	"errors"
	"fmt"
	"slices"

	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/steps/runner"

	"github.com/spf13/cobra"
)

func (a *app) runCommand() *cobra.Command {
	var f flags
	c := &cobra.Command{
		Use:     "run [PATH[:LINE]...]",
		Short:   "Run scenarios",
		Long:    "Runs the scenarios at the paths. With none, it runs ./features or, outside a project, the bundled ones.",
		Example: "  " + a.name + " run --tags '@headline and @autopilot' --defect autopilot/plan-edit-ignored",
		RunE: func(c *cobra.Command, paths []string) error {
			if err := a.needFeatures(f, paths); err != nil {
				return err
			}
			in, err := a.read(c, f, paths)
			if err != nil {
				return err
			}
			if f.debug && !debuggable(in) {
				return errors.New("--debug is for one scenario that runs a main on sim; give its FILE:LINE, or a reproduction")
			}
			o, err := a.begin(c.Context(), in)
			if err != nil {
				return err
			}
			o.runAll()
			o.finish()
			return nil
		},
	}
	f.addAll(c)
	c.Flags().BoolVar(&f.debug, "debug", false, "have each start of a Go main wait for Delve, with no limit on wall time")
	return c
}

func debuggable(in *input) bool {
	checked := in.selected[0].Checked
	return len(in.selected) == 1 && checked.VirtualTime &&
		slices.ContainsFunc(checked.Controllers, func(name string) bool { return in.runner.Config.Controllers[name].Main != "" })
}

func (o *output) runAll() {
	for i := range o.selected {
		o.selected[i] = o.inFull(o.selected[i])
	}
	progress := func(done int) {
		o.console.Progress(fmt.Sprintf("%d of %d scenarios done on %s", done, len(o.selected), o.backend))
	}
	progress(0)
	o.workers.Each(o.ctx, o.selected, func(i int, outcome plan.Outcome) {
		o.add(o.selected[i], outcome)
		progress(i + 1)
	})
}

// inFull asks of a job all that a report can show. Cures are tried only where they cost no real time.
func (o *output) inFull(job runner.Job) runner.Job {
	job.Trace, job.Diagnose, job.Keep, job.Cures = true, !o.debug, o.keep, job.Checked.VirtualTime && !o.debug
	if !o.runner.Backend.Traits().VirtualTime {
		job.LogDir = o.folder.LogDir(job.Scenario.Name)
	}
	return job
}

package cmd

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/righting-harness/righting/cmd/internal/coverage"
	"github.com/righting-harness/righting/sim/numbers"
	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/process/lockstep"
	"github.com/righting-harness/righting/steps/runner"
)

// covering runs the jobs of a search, and follows which code of each main they reach.
type covering struct {
	*output
	tally coverage.Tally
}

// followCoverage has each main in virtual time list its code.
func (o *output) followCoverage() *covering {
	c := &covering{output: o}
	for _, job := range o.selected {
		unknown := slices.DeleteFunc(c.mainsOf(job), c.tally.Knows)
		if len(unknown) == 0 {
			continue
		}
		job.Cover, job.ListBlocks, job.Quiet = true, true, true
		listed := o.workers.Run(o.ctx, job).Coverage
		for _, main := range unknown {
			if reached := listed[main.Path]; reached != nil {
				c.tally.Describe(main, reached.Blocks)
			}
		}
	}
	return c
}

func (c *covering) mainsOf(job runner.Job) (mains []lockstep.Binary) {
	for _, name := range job.Checked.Controllers {
		if main := c.runner.Config.Controllers[name].Binary; main.Path != "" && job.Checked.VirtualTime {
			mains = append(mains, main)
		}
	}
	return mains
}

func (c *covering) run(ctx context.Context, job runner.Job) plan.Outcome {
	job.Cover = len(c.mainsOf(job)) > 0
	outcome := c.workers.Run(ctx, job)
	c.tally.Add(outcome.Coverage, outcome.Result.FaultsFired == 0)
	outcome.Coverage = nil
	return outcome
}

// report says how far a search of a main got.
func (c *covering) report() {
	line, text := c.tally.Report()
	if line == "" {
		return
	}
	file, err := c.folder.SaveCoverage(text)
	c.must(err)
	chaos := c.output.report.Chaos
	c.console.Line(fmt.Sprintf("%-10s %s in %.0f s; %s (%s)", "searched", numbers.Count(chaos.Runs, "run"), chaos.WallSeconds, line, filepath.Join(c.out, file)))
}

package cmd

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/righting-harness/righting/sim/search"
	"github.com/righting-harness/righting/steps/runner"

	"github.com/spf13/cobra"

	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/sched"
)

type chaosFlags struct {
	flags
	search         search.Options
	shard, confirm string
}

func (a *app) chaosCommand() *cobra.Command {
	var f chaosFlags
	c := &cobra.Command{
		Use:   "chaos [PATH...]",
		Short: "Search for faults that break recovery",
		Long: "Starts from fault-free scenarios, by default those tagged @chaos, adds faults, lets them stop, and demands recovery.\n" +
			"Each finding is shrunk, and saved as a feature that \"run\" replays. With no --runs or --for, it sweeps.",
		Example: fmt.Sprintf("  %s chaos --sweep\n  %[1]s chaos --for 30m --shard 0/4 --seed 7", a.name),
		RunE: func(c *cobra.Command, paths []string) error {
			flagsErr := f.settle(c)
			if f.Tags == "" && f.Name == "" && len(paths) == 0 {
				f.Tags = chaosTag
			}
			if err := a.needFeatures(f.flags, paths); err != nil && flagsErr == nil {
				return err
			}
			in, err := a.read(c, f.flags, paths)
			if err := errors.Join(flagsErr, err); err != nil {
				return err
			}
			return a.search(c.Context(), in, f)
		},
	}
	f.add(c)
	return c
}

func (f *chaosFlags) add(c *cobra.Command) {
	f.addAll(c)
	seed := c.Flags().Lookup("seed")
	seed.DefValue, seed.Usage = "0", "the `number` that decides the search (default: drawn, and printed)"
	c.Flags().BoolVar(&f.search.Sweep, "sweep", false, "try one fault at each place of a clean run, and change what it applies")
	c.Flags().BoolVar(&f.search.FailFast, "fail-fast", false, "stop at the first finding that fails the run")
	c.Flags().IntVar(&f.search.Runs, "runs", 0, "make this `many` random runs")
	c.Flags().DurationVar(&f.search.For, "for", 0, "make random runs for this long, such as 30m")
	c.Flags().DurationVar(&f.search.Grace, "grace", 0, "the time for back-off after the last fault (default 20m of virtual time, 30s of real)")
	c.Flags().StringVar(&f.shard, "shard", "", "do part `I/N` of the work, with I from 0")
	c.Flags().StringVar(&f.confirm, "confirm", "", "replay each finding on a real `backend`: envtest or kind")
}

// settle checks the flags, and fills in what they leave open.
func (f *chaosFlags) settle(c *cobra.Command) error {
	problems := []error{checkConfirm(f.confirm)}
	for _, flag := range []struct {
		name     string
		positive bool
	}{{"runs", f.search.Runs > 0}, {"for", f.search.For > 0}, {"grace", f.search.Grace > 0}} {
		if c.Flags().Changed(flag.name) && !flag.positive {
			problems = append(problems, fmt.Errorf("--%s must be above zero", flag.name))
		}
	}
	if c.Flags().Changed("shard") {
		index, total, _ := strings.Cut(f.shard, "/")
		i, indexErr := strconv.Atoi(index)
		n, totalErr := strconv.Atoi(total)
		if indexErr != nil || totalErr != nil || i < 0 || i >= n {
			problems = append(problems, fmt.Errorf("--shard is %q; write I/N with I from 0 and below N, such as 0/4", f.shard))
		}
		f.search.Shard, f.search.Shards = i, n
	}
	f.search.Sweep = f.search.Sweep || f.search.Runs == 0 && f.search.For == 0
	// The shards of a sweep must read the same clean runs, so they cannot each draw a seed.
	if !c.Flags().Changed("seed") && (!f.search.Sweep || f.shard == "") {
		f.Seed = uint64(rand.Uint32())
	}
	f.search.Seed, f.SeedChosen = f.Seed, true
	return errors.Join(problems...)
}

func (a *app) search(ctx context.Context, in *input, f chaosFlags) error {
	named, err := in.chooseStarts()
	if err != nil {
		return err
	}
	confirmers, err := a.confirmers(ctx, in, f.confirm)
	if err != nil {
		return err
	}
	o, err := a.begin(ctx, in)
	if err != nil {
		return err
	}
	o.console.Line(fmt.Sprintf("Searching on %s with --seed %d", in.backend, in.Seed))
	for _, n := range named {
		if len(n.starts) == 0 {
			o.console.Line("--tags or --name leaves out all of " + n.path)
		}
	}
	o.report.Chaos, f.search.Parallel = &result.Chaos{}, o.workers.Size()
	if o.onRealClock(o.runner.Backend.Traits()) && sched.Shortcuts() {
		f.search.Width = o.workers.Width
	}
	f.search.Accept = o.runner.Config.Accept
	covered := o.followCoverage()
	s := search.Search[runner.Job]{Options: f.search, Run: covered.run, Observer: newObserver(o), Result: o.report.Chaos}
	s.Explore(o.ctx, o.runner.Starts(o.selected))
	if covered.report(); o.ctx.Err() == nil {
		o.report.Error = strings.Join(unsearched(named, &o.report), "\n")
	}
	if confirmers != nil {
		s.Confirm(o.ctx, f.confirm, confirmers.Run)
		o.must(confirmers.Close())
	}
	o.finish()
	return nil
}

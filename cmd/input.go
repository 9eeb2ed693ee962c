package cmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/righting-harness/righting/steps/runner"

	"github.com/spf13/cobra"

	"github.com/righting-harness/righting/internal/input/config"
	"github.com/righting-harness/righting/internal/input/feature"
	"github.com/righting-harness/righting/internal/worker"
	"github.com/righting-harness/righting/reports"
)

const (
	configUsage = "the settings `file` (default righting.yaml, if it is there)"
	defaultOut  = "righting-out"
)

// flags are those of the commands that run scenarios.
type flags struct {
	runner.Selection
	backend, config, out string
	jobs                 int
	keep, debug          bool
}

func (f *flags) addSelecting(c *cobra.Command) {
	c.Flags().StringVar(&f.backend, "backend", "sim", "the `name` of the backend: sim, envtest or kind")
	c.Flags().StringVar(&f.Tags, "tags", "", "a tag `expression`, such as '@fleet and not @headline'")
	c.Flags().StringVar(&f.Name, "name", "", "a `regexp` that scenarios' names must match")
	c.Flags().Uint64Var(&f.Seed, "seed", 1, "the `number` that decides the schedule")
	c.Flags().IntVar(&f.jobs, "jobs", 0, "run this `many` at once (default: the processors; on a real clock as many as the machine has room for, and 1 on kind)")
	c.Flags().StringVar(&f.config, "config", "", configUsage)
	_ = c.RegisterFlagCompletionFunc("backend", cobra.FixedCompletions(backendNames, cobra.ShellCompDirectiveNoFileComp)) // it was just added
}

func (f *flags) addAll(c *cobra.Command) {
	f.addSelecting(c)
	c.Flags().StringArrayVar(&f.Defects, "defect", nil, "switch on a reference defect, `SYSTEM/NAME`; repeatable")
	c.Flags().StringVar(&f.out, "out", defaultOut, "the `folder` for results")
	c.Flags().BoolVar(&f.keep, "keep", false, "leave the kind clusters of a failed scenario running")
}

func (f *flags) check(c *cobra.Command) error {
	if c.Flags().Changed("jobs") && f.jobs < 1 {
		return fmt.Errorf("--jobs is %d; give 1 or more", f.jobs)
	}
	return nil
}

// input is what a command is to run, all checked.
type input struct {
	flags
	paths    []string
	runner   *runner.Runner
	selected []runner.Job
	// workers are made when they are first needed.
	workers *worker.Pool
}

// read loads and checks everything before anything starts, and reports all that is wrong at once.
func (a *app) read(c *cobra.Command, f flags, paths []string) (*input, error) {
	f.SeedChosen = f.SeedChosen || c.Flags().Changed("seed")
	settings, configErr := config.Load(f.config)
	in := &input{flags: f, paths: paths}
	scenarios, loadErr := a.load(paths)
	var backendErr error
	in.runner, backendErr = a.runner(worker.Settings{Backend: f.backend, Config: settings})
	in.runner.Building, in.runner.Debuggable = a.showBuild(), f.debug
	err := errors.Join(f.check(c), configErr, loadErr)
	if err != nil || backendErr != nil {
		return nil, cmp.Or(err, backendErr)
	}
	in.selected, err = in.runner.Select(scenarios, f.Selection)
	return in, err
}

// showBuild says why a long build is long, and how far it has come.
func (a *app) showBuild() func(controller string, packages int) {
	const many = 20 // more than an edit makes Go compile
	console := reports.NewConsole(a.errOut)
	return func(controller string, packages int) {
		if packages == many {
			console.Line(fmt.Sprintf("Building %q for virtual time. The first build compiles all that it imports, and can take minutes.", controller))
		}
		if packages%(5*many) == 0 {
			console.Line(fmt.Sprintf("  %d packages compiled", packages))
		}
	}
}

func (a *app) load(paths []string) ([]feature.Scenario, error) {
	if len(paths) > 0 {
		return feature.Load(paths)
	}
	if info, err := os.Stat(feature.Dir); err == nil && info.IsDir() {
		return feature.Load([]string{feature.Dir})
	}
	if a.Features == nil {
		return nil, errors.New("there is no ./features; give the path of a .feature file, or of a folder that holds some")
	}
	return feature.LoadBundled(a.Features)
}

// needFeatures keeps a project that has no scenarios from passing on the strength of the bundled ones.
func (a *app) needFeatures(f flags, paths []string) error {
	if len(paths) > 0 || a.Features != nil && !a.FeaturesAreExamples || !feature.NoneIn(feature.Dir) {
		return nil
	}
	for _, mark := range []string{cmp.Or(f.config, config.Name), "go.mod"} {
		if _, err := os.Stat(mark); err != nil {
			continue
		}
		problem := fmt.Sprintf(`this project has %s but no feature in ./features, so nothing was tested; write a first one with "%s init", or give the path of yours`, mark, a.name)
		if a.Features != nil {
			problem += ". The bundled scenarios run in a folder that is no project"
		}
		return trouble{errors.New(problem)}
	}
	return nil
}

// files lists what the selected scenarios read from the disk.
func (in *input) files() []string {
	var files []string
	for _, job := range in.selected {
		if !job.Scenario.Bundled {
			files = append(append(files, job.Scenario.File), job.Checked.Files...)
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// pool returns the workers, if the backend can run.
func (in *input) pool(ctx context.Context) (*worker.Pool, error) {
	if in.workers != nil {
		return in.workers, nil
	}
	if err := usable(ctx, in.runner.Backend); err != nil {
		return nil, err
	}
	if err := in.runner.Build(ctx, in.selected); err != nil {
		return nil, err
	}
	settings := worker.Settings{Backend: in.backend, Config: in.runner.Config, Debug: in.debug}
	var err error
	in.workers, err = in.newWorkers(in.runner.Backend.Traits(), settings)
	return in.workers, err
}

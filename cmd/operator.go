package cmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/righting-harness/righting/cmd/internal/learn"
	"github.com/righting-harness/righting/cmd/internal/project"
	"github.com/righting-harness/righting/internal/input/config"
	"github.com/righting-harness/righting/internal/input/feature"
	"github.com/righting-harness/righting/internal/source"
	"github.com/righting-harness/righting/internal/worker"
	"github.com/righting-harness/righting/reports"
	"github.com/righting-harness/righting/sim/numbers"
	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/shipped"
	"github.com/righting-harness/righting/sim/trace"
	"github.com/righting-harness/righting/steps/runner"
)

// hintFlags correct what explore and init would guess.
type hintFlags struct {
	project.Hints
	steps string
}

func (f *hintFlags) add(c *cobra.Command) {
	c.Flags().StringArrayVar(&f.Mains, "main", nil, "the operator's main `package`, such as ./cmd; repeatable")
	c.Flags().StringArrayVar(&f.Installs, "install", nil, "a `path` to install: a file, a folder, a kustomization or a Helm chart; repeatable")
	c.Flags().StringArrayVar(&f.Values, "values", nil, "a `file` of values for the Helm chart; repeatable")
	c.Flags().StringArrayVar(&f.Samples, "sample", nil, "the `path` of objects for the operator to act on; repeatable")
	c.Flags().StringVar(&f.steps, "steps", "", "a `file` of steps to take before the operator starts, such as fakes of what it calls")
}

// operator is one that explore, init or doctor has been pointed at.
type operator struct {
	learn.Script
	app     *app
	console *reports.Console
	// config is the righting.yaml that starts it, and guessed says that the user has none that does.
	config  config.File
	guessed bool
	// noted are the notes that have been shown.
	noted []string
}

// findOperator looks at a project. Its features will lie in a folder, and chosen is the righting.yaml that the user names.
func (a *app) findOperator(ctx context.Context, args []string, hints hintFlags, chosen, features string) (*operator, error) {
	p, err := project.Open(ctx, append(args, ".")[0])
	if err != nil {
		return nil, err
	}
	o := &operator{app: a, console: reports.NewConsole(a.out), Script: learn.Script{Project: p}}
	if o.Dir, err = filepath.Abs(features); err != nil {
		return nil, err
	}
	if _, absent := os.Stat(filepath.Join(p.Dir, config.Name)); chosen == "" && absent == nil && p.Module == nil {
		chosen = filepath.Join(append(args, ".")[0], config.Name)
	}
	if chosen != "" {
		if o.config, err = config.Load(chosen); err != nil {
			return nil, err
		}
	}
	o.guessed = len(o.config.Controllers) == 0 || len(hints.Mains) > 0
	if o.Steps, err = readSteps(hints.steps); err != nil {
		return nil, err
	}
	if err := p.Inspect(hints.Hints, o.guessed); err != nil {
		return nil, err
	}
	for _, c := range p.Controllers {
		o.Controllers = append(o.Controllers, c.Name)
	}
	if !o.guessed {
		o.Controllers = slices.SortedFunc(maps.Keys(o.config.Controllers), func(a, b string) int {
			return o.config.Controllers[a].Line - o.config.Controllers[b].Line
		})
	}
	o.sayWhatItIs()
	return o, nil
}

func readSteps(file string) (string, error) {
	if file == "" {
		return "", nil
	}
	data, err := source.Read(nil, file)
	if err != nil {
		return "", source.Unreadable(file, err)
	}
	problems := &source.Problems{File: file}
	text, _ := source.Decode(data, 1, problems)
	if err := problems.Err(); err != nil {
		return "", err
	}
	_, err = feature.ParseSteps(file, feature.DocString{Line: 1, Content: text})
	return text, err
}

// say prints a line under a heading, and the rest of a text that has several beneath it.
func (o *operator) say(heading, text string) {
	for line := range strings.Lines(strings.ReplaceAll(text, o.Project.Dir+"/", "")) {
		o.console.Line(fmt.Sprintf("%-10s %s", heading, strings.TrimSuffix(line, "\n")))
		heading = ""
	}
}

// news returns the notes that are yet to be shown.
func (o *operator) news(notes []string) []string {
	notes = slices.DeleteFunc(learn.Telling(notes), func(note string) bool { return slices.Contains(o.noted, note) })
	o.noted = append(o.noted, notes...)
	return notes
}

func (o *operator) sayWhatItIs() {
	var lines, installs []string
	for _, c := range o.Project.Controllers {
		lines = append(lines, fmt.Sprintf("%s, as %s %s/%s (--main)", c.Main, c.Workload.GetKind(), c.Workload.Account.Namespace, c.Workload.GetName()))
	}
	if !o.guessed {
		lines = []string{strings.Join(o.Controllers, ", ") + ", as " + o.config.Path + " says"}
	}
	for _, install := range o.Project.Installs {
		installs = append(installs, o.Project.Show(install.Path))
	}
	crds, webhooks := 0, 0
	for _, object := range o.Project.Objects {
		if webhooks += shipped.Webhooks(object); shipped.IsCRD(object) {
			crds++
		}
	}
	o.say("operator", strings.Join(lines, "\n"))
	o.say("installs", fmt.Sprintf("%s: %s, %s (--install)", strings.Join(installs, ", "), numbers.Count(crds, "CRD"), numbers.Count(webhooks, "webhook")))
	o.say("", strings.Join(o.Project.Notes, "\n"))
}

// useGuess has the operator start as a righting.yaml at a path would say, and returns the text of that.
func (o *operator) useGuess(path string) (text string, err error) {
	dir, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return "", err
	}
	text = learn.Config(o.Project, dir)
	guess, err := config.Parse(path, []byte(text))
	o.config.Path, o.config.Dir, o.config.Controllers = path, dir, guess.Controllers
	return text, err
}

// rehearsal runs features that are in no file.
type rehearsal struct {
	*input
	file string
	// checking is held while the runner is in use.
	checking sync.Mutex
}

// start builds the operator, and sees that it starts. The caller must close the workers, unless there is an error.
func (o *operator) start(ctx context.Context, f flags) (t *rehearsal, err error) {
	t = &rehearsal{input: &input{flags: f}, file: filepath.Join(o.Dir, o.Controllers[0]+".feature")}
	if t.runner, err = o.app.runner(worker.Settings{Backend: f.backend, Config: o.config}); err != nil {
		return nil, err
	}
	t.runner.Building = o.app.showBuild()
	if t.selected, err = t.jobsOf(o.Start(), runner.Selection{Seed: 1}); err != nil {
		return nil, err
	}
	if _, err = t.pool(ctx); err != nil {
		return nil, err
	}
	t.workers.Say = o.console.Line
	o.VirtualTime = t.selected[0].Checked.VirtualTime
	outcome := t.run(ctx, o.Start(), 1)
	if err := cmp.Or(ctx.Err(), learn.WhyNotStarted(outcome)); err != nil {
		return nil, trouble{errors.Join(err, t.workers.Close())}
	}
	o.say("", strings.Join(o.news(outcome.Result.Notes), "\n"))
	return t, nil
}

func (t *rehearsal) jobsOf(text string, selection runner.Selection) ([]runner.Job, error) {
	scenarios, err := feature.Parse(t.file, []byte(text))
	if err != nil {
		return nil, err
	}
	return t.runner.Select(scenarios, selection)
}

func (t *rehearsal) run(ctx context.Context, text string, seed uint64) (outcome plan.Outcome) {
	t.checking.Lock()
	jobs, err := t.jobsOf(text, runner.Selection{Seed: seed})
	t.checking.Unlock()
	if err != nil {
		outcome.Fail(result.BadInput("%v", err))
		return outcome
	}
	jobs[0].Learn, jobs[0].Quiet = true, true
	return t.workers.Run(ctx, jobs[0])
}

// learn starts the operator, tries its samples, and returns those that settle. The caller must close the workers, unless there is an error.
func (o *operator) learn(ctx context.Context, f flags) (*rehearsal, []learn.Lesson, error) {
	if len(o.Project.Samples) == 0 {
		return nil, nil, errors.New("the project has no sample of a kind that its manifests define; write a file of objects that the operator acts on, and give it with --sample")
	}
	t, err := o.start(ctx, f)
	if err != nil {
		return nil, nil, err
	}
	o.console.Progress("trying the samples without faults")
	lessons := learn.Teacher{Script: o.Script, Run: func(text string, seed uint64) plan.Outcome { return t.run(ctx, text, seed) }}.Learn()
	if ctx.Err() != nil {
		return nil, nil, errors.Join(ctx.Err(), t.workers.Close())
	}
	kept := learn.Kept(lessons)
	o.sayWhatWasLearnt(lessons, kept)
	if len(kept) == 0 {
		return nil, nil, trouble{errors.Join(t.workers.Close(),
			errors.New("no sample settles, so nothing was tested; give one that does with --sample, what it refers to with --install, or fakes with --steps"))}
	}
	return t, kept, nil
}

func (o *operator) sayWhatWasLearnt(lessons, kept []learn.Lesson) {
	const width = 300
	lines := []string{fmt.Sprintf("%d of %d settle (--sample)", len(kept), len(lessons))}
	for _, l := range lessons {
		if l.LeftOut != "" {
			lines = append(lines, trace.Shorten(o.Project.Show(l.Path)+" "+strings.Join(strings.Fields(strings.ReplaceAll(l.LeftOut, o.Project.Dir+"/", "")), " "), width))
		}
		for _, note := range o.news(l.Notes) {
			lines = append(lines, "  "+strings.ReplaceAll(note, "\n", "\n  "))
		}
	}
	o.say("samples", strings.Join(lines, "\n"))
	lines = nil
	for _, l := range kept {
		lines = append(lines, fmt.Sprintf("%s (%s)", l.Summary, o.Project.Show(l.Path)))
	}
	o.say("learned", strings.Join(lines, "\n"))
}

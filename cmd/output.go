package cmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/steps/runner"

	"github.com/righting-harness/righting/internal/repro"
	"github.com/righting-harness/righting/reports"
	"github.com/righting-harness/righting/sim/result"
)

// output takes the results of run or chaos as they come.
type output struct {
	*input
	app     *app
	console *reports.Console
	folder  *reports.Folder
	report  result.Report
	// ctx ends on an interrupt, or when results can no longer be saved.
	ctx   context.Context
	abort context.CancelCauseFunc
}

func (a *app) begin(ctx context.Context, in *input) (*output, error) {
	workers, err := in.pool(ctx)
	if err != nil {
		return nil, err
	}
	folder, err := a.openFolder(in.out, in.files()...)
	if err != nil {
		return nil, err
	}
	o := &output{input: in, app: a, console: reports.NewConsole(a.out), folder: folder}
	workers.Say = o.console.Line
	o.report = result.Report{Version: version(), Backend: in.backend, Seed: in.Seed}
	o.ctx, o.abort = context.WithCancelCause(ctx)
	o.checkpoint() // from here on, not even a kill leaves the earlier results to pass for this run's
	return o, nil
}

// must stops the run if a result could not be saved.
func (o *output) must(err error) {
	if err != nil {
		o.abort(trouble{err})
	}
}

// add saves and prints one scenario's outcome.
func (o *output) add(job runner.Job, outcome plan.Outcome) {
	r := &outcome.Result
	o.store(job, &outcome, r.Name)
	o.report.Add(*r)
	o.console.Scenario(*r, outcome.Trace.Events)
	if r.Verdict != result.Passed && r.Verdict != result.Skipped {
		o.checkpoint()
	}
}

// store saves a run's trace and, if it went wrong, its reproduction.
func (o *output) store(job runner.Job, outcome *plan.Outcome, name string, comment ...string) {
	r := &outcome.Result
	var err error
	if len(outcome.Trace.Events) > 0 {
		r.Trace, err = o.folder.SaveTrace(name, outcome.Trace)
		o.must(err)
	}
	if r.Verdict == result.Passed || r.Verdict == result.Skipped || r.Failure.Check == result.CheckBadInput || r.Failure.Check == result.CheckKnownBug {
		return
	}
	// A search adds steps, so its runs are not those of the file.
	if own := o.folder.Repro(job.Scenario.File); own != "" && o.report.Chaos == nil && !job.Scenario.Bundled {
		r.Repro, r.Command = own, o.replayCommand(fmt.Sprintf("%s:%d", filepath.Join(o.out, own), job.Scenario.Line), o.overrides()...)
		return
	}
	text, err := repro.Feature(o.runner, job, comment...)
	if file := reports.Slug(name) + ".feature"; err == nil {
		r.Repro, err = o.folder.SaveRepro(name, file, map[string][]byte{file: text})
	}
	o.must(err)
	if err == nil {
		r.Command = o.replayCommand(filepath.Join(o.out, r.Repro))
	}
}

// overrides are the flags of this run that go beyond a scenario's own tags.
func (o *output) overrides() (words []string) {
	if o.SeedChosen {
		words = append(words, "--seed", fmt.Sprint(o.Seed))
	}
	for _, defect := range o.Defects {
		words = append(words, "--defect", defect)
	}
	return words
}

func (o *output) replayCommand(path string, more ...string) string {
	if strings.HasPrefix(path, "-") {
		path = "./" + path
	}
	words := append([]string{o.app.program(), "run", path}, more...)
	if o.backend != "sim" {
		words = append(words, "--backend", o.backend)
	}
	if o.config != "" {
		words = append(words, "--config", o.config)
	}
	for i, word := range words {
		words[i] = reports.ShellWord(word)
	}
	return strings.Join(words, " ")
}

// checkpoint saves what is known so far, marked as partial in case the process is killed.
func (o *output) checkpoint() {
	partial := o.report
	partial.Interrupted = true
	o.must(o.folder.Save(&partial))
}

// finish stops the workers, writes the reports and sets the exit code.
func (o *output) finish() {
	o.console.Progress("")
	problem := o.workers.Close()
	if cause, aborted := errors.AsType[trouble](context.Cause(o.ctx)); aborted {
		problem = errors.Join(cause, problem)
	} else {
		o.report.Interrupted = o.ctx.Err() != nil
	}
	o.abort(nil)
	if problem != nil {
		o.report.Error = strings.TrimSpace(problem.Error() + "\n" + o.report.Error)
	}
	o.app.publish(o.folder, &o.report, o.out)
}

// publish renders a report in every form, and sets the exit code.
func (a *app) publish(folder *reports.Folder, report *result.Report, dir string) {
	err := folder.Render(report)
	if err != nil {
		report.Error, dir = cmp.Or(report.Error, "the results could not all be saved"), ""
	}
	reports.NewConsole(a.out).Summary(report, dir)
	a.exitCode = report.ExitCode()
	if err = errors.Join(err, reports.GitHub(a.out, report)); err != nil {
		reports.NewConsole(a.errOut).Error(err)
		if a.exitCode == result.ExitPassed {
			a.exitCode = result.ExitInconclusive
		}
	}
}

// Package cmd is Righting's command line, as a function of what is registered. A main of your own gets run, chaos and
// the rest for your controllers:
//
//	func main() {
//		suite := righting.New()
//		suite.Controller("db", righting.Controller{Options: options, Setup: setup})
//		cmd.Main(cmd.Options{Suite: suite})
//	}
//
// Scenarios run in child processes of the same binary, so main must register the same things each time.
package cmd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/righting-harness/righting/steps/vocab"

	"github.com/spf13/cobra"

	"github.com/righting-harness/righting"
	"github.com/righting-harness/righting/reports"
	"github.com/righting-harness/righting/sim/backend"
	"github.com/righting-harness/righting/sim/result"
)

// Options says what the command line offers. Every field may be left out.
type Options struct {
	// Suite holds the controllers and steps.
	Suite *righting.Suite
	// Features are run when no path is given and there is no ./features.
	Features fs.FS
	// FeaturesAreExamples says that Features test nothing of the user's. They then do not stand in for the missing
	// ./features of a folder with a go.mod or a righting.yaml.
	FeaturesAreExamples bool
	// Kind is New from package clusters/kind, for a program that wants the kind backend and its dependencies.
	// No other function will do: the methods of a backend are no promise.
	Kind func(nodeImage string) backend.Backend
}

// Main runs the command line on this process's arguments, and exits.
func Main(options Options) {
	ctx := untilSignalled()
	if options.Suite == nil {
		options.Suite = righting.New()
	}
	a := &app{Options: options, name: filepath.Base(os.Args[0]), out: os.Stdout, errOut: os.Stderr}
	os.Exit(a.execute(ctx, os.Args[1:]))
}

// app is one invocation.
type app struct {
	Options
	name        string
	out, errOut io.Writer
	// exitCode is that of a command which returns no error.
	exitCode int
	// locked is the results folder, held open for its lock.
	locked *os.File
}

// program is how a shell finds this very binary: by its name if that is on the PATH, else as it was called.
func (a *app) program() string {
	path, _ := exec.LookPath(a.name) // a path that is not found is no file
	self, _ := os.Executable()
	found, foundErr := os.Stat(path)
	own, ownErr := os.Stat(self)
	if foundErr == nil && ownErr == nil && os.SameFile(found, own) {
		return a.name
	}
	return os.Args[0]
}

func (a *app) vocabulary() *vocab.Vocabulary { return (*vocab.Vocabulary)(a.Suite) }

func (a *app) printf(format string, args ...any) {
	_, _ = fmt.Fprintf(a.out, format, args...) // there is nobody else to tell
}

// trouble is an error that is not the fault of the user's input.
type trouble struct{ error }

func (t trouble) Unwrap() error { return t.error }

func asTrouble(err error) error {
	if err == nil {
		return nil
	}
	return trouble{err}
}

func (a *app) execute(ctx context.Context, args []string) int {
	root := &cobra.Command{
		Use:   a.name,
		Short: "Test whether a Kubernetes controller recovers from faults",
		Long: "Righting runs Gherkin scenarios that start clusters and controllers, inject faults, and assert recovery.\n\n" +
			"Exit codes: 0 passed, 1 a controller failed, 2 bad input, 3 inconclusive, 130 interrupted.",
		SilenceErrors: true, SilenceUsage: true,
	}
	root.AddCommand(a.exploreCommand(), a.runCommand(), a.chaosCommand(), a.defectsCommand(), a.stepsCommand(), a.reportCommand(), a.initCommand(),
		a.doctorCommand(), a.setupCommand(), a.cleanCommand(), a.versionCommand(), a.workerCommand())
	root.SetFlagErrorFunc(func(c *cobra.Command, err error) error {
		return fmt.Errorf("%w; see \"%s --help\"", err, c.CommandPath())
	})
	root.SetArgs(args)
	root.SetOut(a.out)
	root.SetErr(a.errOut)
	if c, _, err := root.Find(args); err == nil && c.Flags().Lookup("out") != nil {
		outliveReader()
	}
	c, err := root.ExecuteContextC(ctx)
	if err == nil {
		return a.exitCode
	}
	console, exitCode := reports.NewConsole(a.errOut), result.ExitBadInput
	if _, notInput := errors.AsType[trouble](err); notInput {
		exitCode = result.ExitInconclusive
	}
	if ctx.Err() != nil {
		exitCode = result.ExitInterrupted
	} else {
		console.Error(err)
	}
	if err := a.withdrawResults(c, args, exitCode); err != nil {
		console.Error(err)
	}
	return exitCode
}

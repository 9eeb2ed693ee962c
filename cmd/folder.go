package cmd

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/righting-harness/righting/reports"
	"github.com/righting-harness/righting/sim/result"
)

// openFolder makes a results folder this process's own, until it exits.
func (a *app) openFolder(dir string, inputs ...string) (*reports.Folder, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, fmt.Errorf("the results folder: %w", err)
	}
	if err := a.lock(dir); err != nil {
		return nil, err
	}
	return reports.OpenFolder(dir, inputs...)
}

func (a *app) lock(dir string) error {
	if a.locked != nil {
		return nil
	}
	folder, err := os.Open(dir)
	if err != nil {
		return fmt.Errorf("the results folder: %w", err)
	}
	// Any other error is of a file system without locks, which can still hold results.
	if err := syscall.Flock(int(folder.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); errors.Is(err, syscall.EWOULDBLOCK) {
		_ = folder.Close()
		return fmt.Errorf("another run is writing its results to %s; wait for it, or choose another folder with --out", dir)
	}
	a.locked = folder
	return nil
}

// withdrawResults keeps the reports of an earlier run from passing for those of a command that could not start.
func (a *app) withdrawResults(c *cobra.Command, args []string, exitCode int) error {
	if c.Flags().Lookup("out") == nil {
		return nil
	}
	dir, others := outAmong(args)
	// Saved results that were to be read, or may have been meant, are not to be replaced.
	if c.Name() == "report" && (len(others) < 2 || slices.ContainsFunc(others, func(other string) bool { return reports.SameFile(other, dir) })) {
		return nil
	}
	if a.lock(dir) != nil {
		return nil // there is no such folder, or it is another run's
	}
	// The error itself may quote a secret, which only a run would know for one.
	report := &result.Report{Version: version(), Interrupted: exitCode == result.ExitInterrupted}
	check := result.CheckHarness
	if exitCode == result.ExitBadInput {
		check = result.CheckBadInput
	}
	failure := result.Errorf(check, "%q stopped before it had any result, with exit code %d; its output says why", c.CommandPath(), exitCode)
	report.Add(result.Scenario{Feature: "Righting", Name: reports.WholeRun, Verdict: check.Verdict(), Failure: failure})
	return reports.Supersede(dir, report)
}

// outAmong finds the value of --out, and the words that are no flags, in arguments that need not parse. The folder is
// empty if the value is missing.
func outAmong(args []string) (dir string, others []string) {
	dir = defaultOut
	for i := 0; i < len(args); i++ {
		switch value, joined := strings.CutPrefix(args[i], "--out="); {
		case args[i] == "--":
			return dir, append(others, args[i+1:]...)
		case joined:
			dir = value
		case args[i] == "--out":
			if dir, i = "", i+1; i < len(args) {
				dir = args[i]
			}
		case !strings.HasPrefix(args[i], "-"):
			others = append(others, args[i])
		}
	}
	return dir, others
}

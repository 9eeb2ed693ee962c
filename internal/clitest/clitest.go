// Package clitest helps tests whose binary doubles as the command line.
package clitest

import (
	"errors"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// Main runs the tests, or main if the binary was called as "righting" or with a subcommand, as a worker is.
func Main(m *testing.M, main func()) {
	if len(os.Args) > 1 && !strings.HasPrefix(os.Args[1], "-") {
		main()
	}
	testscript.Main(m, map[string]func(){"righting": main})
}

// Scripts runs the scripts in testdata. Beside the usual commands they have "exits CODE PROGRAM ARGUMENT...".
func Scripts(t *testing.T) {
	testscript.Run(t, testscript.Params{Dir: "testdata", RequireExplicitExec: true, Cmds: map[string]func(*testscript.TestScript, bool, []string){
		"exits": func(ts *testscript.TestScript, negated bool, args []string) {
			if negated || len(args) < 2 {
				ts.Fatalf("usage: exits CODE PROGRAM ARGUMENT...")
			}
			if code := ExitCode(ts.Exec(args[1], args[2:]...)); strconv.Itoa(code) != args[0] {
				ts.Fatalf("the exit code is %d, not %s", code, args[0])
			}
		},
	}})
}

// Command returns the command line, to be run in dir. Under GitHub Actions, it leaves the job's summary alone.
func Command(tb testing.TB, dir string, args ...string) *exec.Cmd {
	self, err := os.Executable()
	if err != nil {
		tb.Fatal(err)
	}
	command := exec.CommandContext(tb.Context(), self, args...)
	command.Dir, command.Env = dir, append(os.Environ(), "GITHUB_ACTIONS=")
	return command
}

// ExitCode reads the error of a command. It is -1 if the command did not run, or was killed.
func ExitCode(err error) int {
	if exit, exited := errors.AsType[*exec.ExitError](err); exited {
		return exit.ExitCode()
	}
	if err != nil {
		return -1
	}
	return 0
}

// PeakMiB is the most memory that an ended process, or the largest of its children, held at once.
func PeakMiB(state *os.ProcessState) float64 {
	peak := float64(state.SysUsage().(*syscall.Rusage).Maxrss) / 1024
	if runtime.GOOS == "darwin" {
		peak /= 1024 // it counts bytes, not KiB
	}
	return peak
}

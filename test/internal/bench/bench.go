// Package bench runs the command line for the benchmarks of "make bench", and shows what it costs.
package bench

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/righting-harness/righting/internal/clitest"
	"github.com/righting-harness/righting/sim/result"
)

// Setting reads a variable that sizes a benchmark.
func Setting(name, usual string) string { return cmp.Or(os.Getenv(name), usual) }

// Program is a build of the command line.
type Program struct{ Name, Path string }

// Now is that of this commit.
func Now(tb testing.TB) Program {
	path := os.Getenv("BENCH_NOW")
	if path == "" {
		tb.Skip(`run it with "make bench"`)
	}
	return Program{"now", path}
}

// Programs are Now and, if there is one, the base with which it is compared.
func Programs(tb testing.TB) []Program {
	if path := os.Getenv("BENCH_BASE"); path != "" {
		return []Program{Now(tb), {"base", path}}
	}
	return []Program{Now(tb)}
}

// Show prints a figure for each of Programs, and their ratio.
func Show(what string, figures ...float64) {
	line := fmt.Sprintf("  %-68s now %9.2f", what, figures[0])
	if len(figures) > 1 {
		line += fmt.Sprintf("   base %9.2f   now/base %.3g", figures[1], figures[0]/figures[1])
	}
	fmt.Println(line)
}

// Each maps a list to its figures.
func Each[T any](all []T, figure func(T) float64) (figures []float64) {
	for _, one := range all {
		figures = append(figures, figure(one))
	}
	return figures
}

// Median is the middle one of some figures, or the greater of two.
func Median(figures []float64) float64 { return slices.Sorted(slices.Values(figures))[len(figures)/2] }

// Run is a command that has ended.
type Run struct {
	result.Report
	// Dir holds its results, and Output is what it printed.
	Dir, Output string
	Wall, CPU   time.Duration
	// PeakMiB is that of its largest process.
	PeakMiB float64
}

// Causes are those of its findings, in order.
func (r Run) Causes() (causes []string) {
	for _, f := range r.Chaos.Findings {
		causes = append(causes, f.Cause)
	}
	slices.Sort(causes)
	return causes
}

// Command is one use of a program.
type Command struct {
	Args []string
	// Dir is for its results, and by default a temporary folder.
	Dir string
	// Offline gives it no network, not even loopback.
	Offline bool
	// OnLine, if set, is told each line that it prints.
	OnLine func(process *os.Process, line string)
}

// Run runs a program with some arguments.
func (p Program) Run(tb testing.TB, args ...string) Run { return p.Do(tb, Command{Args: args}) }

// Do runs a command, which must pass, fail or be interrupted.
func (p Program) Do(tb testing.TB, c Command) Run {
	tb.Helper()
	r := Run{Dir: cmp.Or(c.Dir, tb.TempDir())}
	words := slices.Concat([]string{p.Path}, c.Args, []string{"--out", r.Dir})
	if c.Offline {
		words = slices.Insert(words, 0, "unshare", "--map-root-user", "--net")
	}
	command := exec.CommandContext(tb.Context(), words[0], words[1:]...)
	printed, err := command.StdoutPipe()
	command.Env, command.Stderr = append(os.Environ(), "GITHUB_ACTIONS="), command.Stdout
	began := time.Now()
	if err = cmp.Or(err, command.Start()); err != nil {
		tb.Fatal(err)
	}
	var output strings.Builder
	for lines := bufio.NewScanner(printed); lines.Scan(); {
		if output.WriteString(lines.Text() + "\n"); c.OnLine != nil {
			c.OnLine(command.Process, lines.Text())
		}
	}
	code, state := clitest.ExitCode(command.Wait()), command.ProcessState
	r.Output = output.String()
	r.Wall, r.CPU, r.PeakMiB = time.Since(began), state.UserTime()+state.SystemTime(), clitest.PeakMiB(state)
	stored, _ := os.ReadFile(filepath.Join(r.Dir, "result.json"))
	if !slices.Contains([]int{result.ExitPassed, result.ExitFailed, result.ExitInterrupted}, code) || json.Unmarshal(stored, &r.Report) != nil {
		tb.Fatalf("%v exits %d:\n%s", words, code, &output)
	}
	return r
}

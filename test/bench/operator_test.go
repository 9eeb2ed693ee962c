package bench

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/righting-harness/righting/test/internal/bench"
)

// project writes a scenario in which the miniature second-secret makes so many Stores, and returns the arguments that
// give it to a command. starts is the line of righting.yaml that starts the operator.
func project(b *testing.B, starts string, bug bool, stores int, ending string) []string {
	config, err := filepath.Abs("../miniatures/testdata/config")
	sample, readErr := os.ReadFile(filepath.Join(config, "samples/second-secret.yaml"))
	if err = cmp.Or(err, readErr); err != nil {
		b.Fatal(err)
	}
	var samples []string
	for i := range stores - 1 {
		samples = append(samples, strings.Replace(string(sample), "name: sample", fmt.Sprint("name: sample-", i), 1))
	}
	dir := b.TempDir()
	for name, text := range map[string]string{
		"stores.yaml":   strings.Join(append(samples, string(sample)), "---\n"),
		"righting.yaml": fmt.Sprintf("controllers:\n  second-secret:\n    %s\n    env: {CONTROLLER: second-secret, BUG: \"%t\"}\n", starts, bug),
		"stores.feature": `Feature: Store
			Scenario: A Store is made
				Given a cluster
				And "` + config + `/crd/second-secret.yaml" is installed
				And the controller "second-secret" is running
				When I apply "stores.yaml"
				` + ending,
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			b.Fatal(err)
		}
	}
	return []string{filepath.Join(dir, "stores.feature"), "--config", filepath.Join(dir, "righting.yaml")}
}

func BenchmarkCommand(b *testing.B) {
	programs, operator := bench.Programs(b), filepath.Join(b.TempDir(), "operator")
	if printed, err := exec.CommandContext(b.Context(), "go", "build", "-o", operator, "../mains/operator").CombinedOutput(); err != nil {
		b.Fatal(err, string(printed))
	}
	starts := fmt.Sprintf(`command: [%q, "--health-probe-bind-address=127.0.0.1:{{port:probes}}", "--metrics-bind-address=127.0.0.1:{{port}}"]`, operator)
	for _, form := range []string{"correct", "buggy"} {
		b.Run(form, func(b *testing.B) {
			args := project(b, starts, form == "buggy", 1, `Then within 30s Store "sample" has condition Ready=True`)
			var runs []bench.Run
			for _, p := range programs {
				runs = append(runs, p.Run(b, append([]string{"chaos", "--sweep", "--seed", "1", "--shard", bench.Setting("BENCH_COMMAND_SHARD", "0/1")}, args...)...))
			}
			bench.Show("runs in a sweep of a command, "+form, bench.Each(runs, func(r bench.Run) float64 { return float64(r.Chaos.Runs) })...)
			bench.Show("its findings", bench.Each(runs, func(r bench.Run) float64 { return float64(len(r.Chaos.Findings)) })...)
			bench.Show("its CPU seconds", bench.Each(runs, func(r bench.Run) float64 { return r.CPU.Seconds() })...)
			bench.Show("its seconds (goal: a tenth)", bench.Each(runs, func(r bench.Run) float64 { return r.Wall.Seconds() })...)
			for _, cause := range runs[len(runs)-1].Causes() {
				if !slices.Contains(runs[0].Causes(), cause) {
					b.Errorf("only the base finds %q", cause)
				}
			}
			if form == "correct" && runs[0].ExitCode() != 0 {
				b.Errorf("it exits %d, and finds %q", runs[0].ExitCode(), runs[0].Causes())
			}
		})
	}
}

// BenchmarkObjects has a main in virtual time make Stores, of six objects each, and be killed. The run is compared with three clean ones.
func BenchmarkObjects(b *testing.B) {
	const maxGrowth = 12
	few, err := strconv.Atoi(bench.Setting("BENCH_STORES", "100"))
	operator, absErr := filepath.Abs("../mains/operator")
	if err = cmp.Or(err, absErr); err != nil {
		b.Fatal(err)
	}
	const ending = `Then within 10m every Store has condition Ready=True
		When "second-secret" is killed
		Then it recovers, and stays recovered for 5m
		And the end state is that of a run without faults`
	var times, memories []float64
	for _, p := range bench.Programs(b) {
		var runs []bench.Run
		for _, stores := range []int{1, 1, few, 10 * few} { // the first builds it, and the second costs only what every command does
			r := p.Run(b, append([]string{"run"}, project(b, fmt.Sprintf("main: %q", operator), false, stores, ending)...)...)
			if runs = append(runs, r); r.ExitCode() != 0 {
				b.Fatalf("%s, with %d: %v", p.Name, stores, r.Scenarios[0].Failure)
			}
		}
		small, large := runs[2], runs[3]
		small.CPU, large.CPU = small.CPU-runs[1].CPU, large.CPU-runs[1].CPU
		if small.CPU < time.Second {
			b.Fatalf("%d Stores cost too little to measure; raise BENCH_STORES", few)
		}
		fmt.Printf("  %s: %d Stores take %.1f CPU seconds and %.0f MiB, and %d take %.1f and %.0f\n",
			p.Name, few, small.CPU.Seconds(), small.PeakMiB, 10*few, large.CPU.Seconds(), large.PeakMiB)
		times, memories = append(times, large.CPU.Seconds()/small.CPU.Seconds()), append(memories, large.PeakMiB/small.PeakMiB)
	}
	bench.Show("growth of CPU time at ten times the objects (goal: at most 12)", times...)
	bench.Show("growth of memory", memories...)
	if times[0] > maxGrowth || memories[0] > maxGrowth {
		b.Error("it does not grow linearly")
	}
}

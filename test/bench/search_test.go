package bench

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/righting-harness/righting/test/internal/bench"
)

const autopilot = "@chaos and @autopilot"

func randomRuns(b *testing.B, workers string) (runs []bench.Run) {
	for _, p := range bench.Programs(b) {
		runs = append(runs, p.Run(b, "chaos", "--tags", autopilot, "--seed", "1", "--runs", bench.Setting("BENCH_RUNS", "1500"), "--jobs", workers))
	}
	return runs
}

func rate(r bench.Run) float64 { return 60 * float64(r.Chaos.Runs) / r.Chaos.WallSeconds }

func BenchmarkAutopilot(b *testing.B) {
	var seconds []float64
	for seed := range 3 {
		r := bench.Now(b).Run(b, "run", "--backend", "envtest", "--tags", autopilot, "--seed", fmt.Sprint(seed+1))
		if r.Summary.Passed != 1 || len(r.Scenarios) != 1 {
			b.Fatalf("on envtest: %+v", r.Scenarios)
		}
		seconds = append(seconds, r.Scenarios[0].WallSeconds)
	}
	envtest, runs := 60/bench.Median(seconds), randomRuns(b, "1")
	bench.Show("autopilot on envtest, runs a minute", envtest)
	bench.Show("random runs a minute, one worker", bench.Each(runs, rate)...)
	bench.Show("random runs a CPU-minute", bench.Each(runs, func(r bench.Run) float64 { return float64(r.Chaos.Runs) / r.CPU.Minutes() })...)
	bench.Show("times envtest's rate (goal: 1,000)", bench.Each(runs, func(r bench.Run) float64 { return rate(r) / envtest })...)
}

func BenchmarkWorkers(b *testing.B) {
	one, two := bench.Each(randomRuns(b, "1"), rate), bench.Each(randomRuns(b, "2"), rate)
	bench.Show("random runs a minute, two workers", two...)
	for i := range two {
		two[i] /= one[i]
	}
	bench.Show("times one worker's rate (goal: 1.8)", two...)
}

// BenchmarkNight makes one long search on a fresh seed. It must find nothing, and the memory of its last fifth is held to
// that of the second, since caches fill during the first.
func BenchmarkNight(b *testing.B) {
	const parts, margin = 5, 1.1
	var held []float64
	var stop func()
	seed := fmt.Sprint(rand.Uint32())
	args := []string{"chaos", "--seed", seed, "--runs", bench.Setting("BENCH_NIGHT_RUNS", "100000"), "--for", bench.Setting("BENCH_NIGHT_FOR", "12h")}
	r := bench.Now(b).Do(b, bench.Command{Args: args, OnLine: func(process *os.Process, _ string) {
		if stop != nil {
			return
		}
		stop = bench.Follow(process.Pid, func(family map[int]bench.Member) {
			sum := 0.0
			for _, member := range family {
				sum += member.MiB
			}
			held = append(held, sum)
		})
	}})
	stop()
	bench.Show("random runs of the reference systems, seed "+seed, float64(r.Chaos.Runs))
	bench.Show("their minutes", r.Wall.Minutes())
	bench.Show("their CPU-minutes", r.CPU.Minutes())
	bench.Show("their findings (goal: 0)", float64(len(r.Chaos.Findings)))
	if r.ExitCode() != 0 || len(r.Chaos.Findings) > 0 {
		b.Errorf("they exit %d, and find %q", r.ExitCode(), r.Causes())
	}
	part := len(held) / parts
	if part == 0 || slices.Max(held) == 0 {
		b.Fatal("no memory was measured; that needs Linux, and some seconds")
	}
	early, late := slices.Max(held[part:2*part]), slices.Max(held[len(held)-part:])
	bench.Show("peak MiB of the search and its workers, second fifth", early)
	bench.Show("the same, last fifth (goal: at most 10% more)", late)
	if late > margin*early {
		b.Error("memory is not flat")
	}
}

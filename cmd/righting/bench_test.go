package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/righting-harness/righting/internal/clitest"
	"github.com/righting-harness/righting/sim/result"
)

// timeRuns runs a scenario under so many seeds in one worker. Each run includes the start of its clusters.
func timeRuns(b *testing.B, backend, tags string, count int) (first, median float64) {
	jobs := slices.Repeat(bundled(b, tags)[:1], count)
	for i := range jobs {
		jobs[i].Seed = uint64(i + 1)
	}
	var seconds []float64
	for _, o := range runAll(b, backend, 1, jobs) {
		seconds = append(seconds, o.Result.WallSeconds)
	}
	return seconds[0], slices.Sorted(slices.Values(seconds))[count/2]
}

func BenchmarkHeadline(b *testing.B) {
	const tags = "@headline and @autopilot"
	for b.Loop() {
		cold, sim := timeRuns(b, "sim", tags, 101)
		_, envtest := timeRuns(b, "envtest", tags, 3)
		b.ReportMetric(1000*sim, "sim-ms")
		b.ReportMetric(1000*cold, "sim-first-run-ms")
		b.ReportMetric(1000*envtest, "envtest-ms")
		b.ReportMetric(envtest/sim, "times-faster")
	}
	b.ReportMetric(0, "ns/op")
}

const chaosScenario = "@chaos and @autopilot"

// search makes random runs, and gives their rate a minute and the peak memory of the largest process.
func search(b *testing.B, runs, workers int) (rate, peakMiB float64) {
	dir := b.TempDir()
	command := clitest.Command(b, dir, "chaos", "--tags", chaosScenario, "--seed", "1", "--runs", strconv.Itoa(runs), "--jobs", strconv.Itoa(workers))
	if output, err := command.CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, output)
	}
	var report result.Report
	saved, err := os.ReadFile(filepath.Join(dir, "righting-out", "result.json"))
	if err == nil {
		err = json.Unmarshal(saved, &report)
	}
	if err != nil {
		b.Fatal(err)
	}
	return 60 * float64(report.Chaos.Runs) / report.Chaos.WallSeconds, clitest.PeakMiB(command.ProcessState)
}

func BenchmarkChaos(b *testing.B) {
	for b.Loop() {
		_, envtest := timeRuns(b, "envtest", chaosScenario, 3)
		one, _ := search(b, 1_500, 1)
		two, _ := search(b, 1_500, 2)
		b.ReportMetric(one, "runs/min@1")
		b.ReportMetric(two, "runs/min@2")
		b.ReportMetric(two/one, "speed-up")
		b.ReportMetric(1000*envtest, "envtest-ms")
		b.ReportMetric(envtest/(60/one), "times-cheaper")
	}
	b.ReportMetric(0, "ns/op")
}

func BenchmarkWorkerMemory(b *testing.B) {
	for b.Loop() {
		_, peak := search(b, 10_000, 1)
		b.ReportMetric(peak, "peak-MiB")
	}
	b.ReportMetric(0, "ns/op")
}

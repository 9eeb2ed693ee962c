package main

import (
	"slices"
	"testing"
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

package fleet

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/righting-harness/righting"
	"github.com/righting-harness/righting/internal/clitest"
)

const sizeVariable = "FLEET_CLUSTERS"

// TestHeadlineAtScale runs the bundled headline, invariants and all, with more downstream clusters than its two.
func TestHeadlineAtScale(t *testing.T) {
	size, err := strconv.Atoi(cmp.Or(os.Getenv(sizeVariable), "4"))
	if err != nil || size < 3 {
		t.Fatalf("%s must be a number of clusters, 3 or more", sizeVariable)
	}
	feature, err := os.ReadFile("../../../features/fleet/stale-status.feature")
	if err != nil {
		t.Fatal(err)
	}
	const two = `And Fleet manages the clusters "a, b" labelled "env=prod"`
	before, after, found := strings.Cut(string(feature), two)
	if !found {
		t.Fatalf("the headline no longer says: %s", two)
	}
	path := filepath.Join(t.TempDir(), "scaled.feature")
	scaled := fmt.Appendf(nil, "%s%s\nAnd Fleet manages %d more clusters labelled \"env=prod\"%s", before, two, size-2, after)
	if err := os.WriteFile(path, scaled, 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("RIGHTING_TAGS", "@headline")
	s := righting.New()
	Register(s)
	s.Test(t, path)
}

// BenchmarkFleet compares 20 downstream clusters with 200. Each run is a process, to have a peak memory of its own.
func BenchmarkFleet(b *testing.B) {
	const maxGrowth, maxMiB = 12, 1024
	var small, large cost
	for b.Loop() {
		small.add(runHeadline(b, 20))
		large.add(runHeadline(b, 200))
	}
	timeGrowth, memoryGrowth := large.wall.Seconds()/small.wall.Seconds(), large.peakMiB/small.peakMiB
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(small.wall.Seconds()/float64(b.N), "s@20")
	b.ReportMetric(large.wall.Seconds()/float64(b.N), "s@200")
	b.ReportMetric(small.peakMiB, "MiB@20")
	b.ReportMetric(large.peakMiB, "MiB@200")
	b.ReportMetric(timeGrowth, "time-growth")
	b.ReportMetric(large.cpu.Seconds()/small.cpu.Seconds(), "cpu-growth")
	b.ReportMetric(memoryGrowth, "memory-growth")
	if timeGrowth > maxGrowth || memoryGrowth > maxGrowth || large.peakMiB > maxMiB {
		b.Errorf("time grew %.1f times and memory %.1f times, to %.0f MiB; the limits are %d times and %d MiB",
			timeGrowth, memoryGrowth, large.peakMiB, maxGrowth, maxMiB)
	}
}

type cost struct {
	wall, cpu time.Duration
	peakMiB   float64
}

func (c *cost) add(run cost) {
	*c = cost{c.wall + run.wall, c.cpu + run.cpu, max(c.peakMiB, run.peakMiB)}
}

func runHeadline(b *testing.B, size int) cost {
	self, err := os.Executable()
	if err != nil {
		b.Fatal(err)
	}
	command := exec.CommandContext(b.Context(), self, "-test.run=^TestHeadlineAtScale$")
	command.Env = append(os.Environ(), fmt.Sprint(sizeVariable, "=", size), "RIGHTING_BACKEND=sim")
	start := time.Now()
	if output, err := command.CombinedOutput(); err != nil {
		b.Fatalf("with %d clusters: %v\n%s", size, err, output)
	}
	state := command.ProcessState
	return cost{time.Since(start), state.UserTime() + state.SystemTime(), clitest.PeakMiB(state)}
}

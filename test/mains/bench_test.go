//go:build mains && linux

package mains

import (
	"syscall"
	"testing"
	"time"

	"github.com/righting-harness/righting"
	"github.com/righting-harness/righting/clusters/simulated"
	"github.com/righting-harness/righting/internal/input/config"
	"github.com/righting-harness/righting/internal/input/feature"
	"github.com/righting-harness/righting/steps/runner"
	"github.com/righting-harness/righting/steps/vocab"
	"github.com/righting-harness/righting/test/miniatures"
)

// BenchmarkRoutes gives the CPU time of one run of a miniature's happy path, with that of child processes.
func BenchmarkRoutes(b *testing.B) {
	const name = "second-secret"
	scenarios, err := feature.Load([]string{"../miniatures/testdata/features/happy/" + name + ".feature"})
	if err != nil {
		b.Fatal(err)
	}
	onRealClock := operatorAs(b, name, name, false)
	c := onRealClock.Controllers[name]
	c.Binary.NoVirtualTime = "it is being measured"
	onRealClock.Controllers[name] = c
	for _, route := range []struct {
		name     string
		suite    *righting.Suite
		settings config.File
	}{
		{"linked", miniatures.Suite(name, false), config.File{}},
		{"main", miniatures.Steps(), operatorAs(b, name, name, false)},
		{"real-clock", miniatures.Steps(), onRealClock},
	} {
		b.Run(route.name, func(b *testing.B) {
			r := &runner.Runner{Vocabulary: (*vocab.Vocabulary)(route.suite), Backend: simulated.New(), Config: route.settings}
			run := func() {
				if got := r.Run(b.Context(), runner.Job{Scenario: scenarios[0], Seed: 1, Quiet: true}).Result; got.Failure != nil {
					b.Fatal(got.Failure)
				}
			}
			run() // fills the caches
			before := cpuTime()
			for b.Loop() {
				run()
			}
			b.ReportMetric((cpuTime()-before).Seconds()*1000/float64(b.N), "cpu-ms/op")
		})
	}
}

func cpuTime() (total time.Duration) {
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		_ = syscall.Getrusage(who, &usage) // both are valid
		total += time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	return total
}

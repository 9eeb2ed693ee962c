package cmd

import (
	"cmp"
	"runtime"
	"slices"

	"github.com/righting-harness/righting/internal/crowd"
	"github.com/righting-harness/righting/internal/worker"
	"github.com/righting-harness/righting/sim/backend"
	"github.com/righting-harness/righting/sim/sched"
	"github.com/righting-harness/righting/steps/runner"
)

// Runs on a real clock mostly wait, so up to this many share a processor, and up to this many the machine.
const mostOnAProcessor, mostOnAMachine = 32, 128

// newWorkers returns a pool for the selected jobs, which have been built.
func (in *input) newWorkers(traits backend.Traits, settings worker.Settings) (*worker.Pool, error) {
	processors := runtime.GOMAXPROCS(0)
	least := cmp.Or(in.jobs, min(processors, cmp.Or(traits.MaxJobs, processors)))
	if traits.Containers && traits.Name != in.backend { // --jobs was not chosen with these in mind
		least = min(least, traits.MaxJobs)
	}
	pool := worker.NewPool(least, settings)
	if !in.onRealClock(traits) {
		return pool, nil
	}
	most := min(mostOnAProcessor*processors, mostOnAMachine)
	// Containers are no children of this process, so what they use cannot be measured.
	if in.jobs > 0 || traits.Containers || !sched.Shortcuts() {
		most = least
	}
	pool.Crowd(crowd.NewGate(least, most), traits.VirtualTime)
	if most == 1 || !sched.Shortcuts() {
		return pool, nil
	}
	return pool, asTrouble(pool.ShareLessons())
}

// onRealClock reports whether any of the selected jobs would run on one.
func (in *input) onRealClock(traits backend.Traits) bool {
	return !traits.VirtualTime || slices.ContainsFunc(in.selected, func(job runner.Job) bool { return !job.Checked.VirtualTime })
}

//go:build sweeps

package miniatures

import (
	"testing"

	"github.com/righting-harness/righting/test/internal/sweep"
)

func TestTheSweepPassesEachCorrectForm(t *testing.T) {
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			runner, jobs := load(t, name, correct, "happy", "")
			found := sweep.Run(t, runner, jobs)
			found.Expect("")
			t.Logf("%d runs", found.Runs)
		})
	}
}

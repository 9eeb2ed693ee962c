//go:build corpus && linux

package corpus

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/righting-harness/righting/test/internal/bench"
)

// sweepInShards sweeps Reloader whole and in four shards, and demands the same findings of both.
func sweepInShards(t testing.TB, p bench.Program) (whole, merged bench.Run) {
	const shards = 4
	sweep := func(more ...string) bench.Run {
		dir := t.TempDir()
		return p.Do(t, bench.Command{Args: append(named("reloader").explore(t, dir), more...), Dir: dir, Offline: true})
	}
	merge := []string{"report"}
	for i := range shards {
		merge = append(merge, sweep("--shard", fmt.Sprintf("%d/%d", i, shards)).Dir)
	}
	whole, merged = sweep(), p.Run(t, merge...)
	if diff := cmp.Diff(whole.Causes(), merged.Causes()); diff != "" || len(whole.Causes()) == 0 || whole.ExitCode() != merged.ExitCode() {
		t.Errorf("the whole finds %q and exits %d; the shards exit %d, and differ by:\n%s", whole.Causes(), whole.ExitCode(), merged.ExitCode(), diff)
	}
	for _, f := range merged.Chaos.Findings {
		if _, err := os.Stat(filepath.Join(merged.Dir, f.Repro)); f.Repro == "" || err != nil {
			t.Errorf("%q has lost its reproduction: %v", f.Cause, err)
		}
	}
	return whole, merged
}

func TestShardsFindWhatTheWholeDoes(t *testing.T) {
	t.Run("reloader", func(t *testing.T) {
		whole, merged := sweepInShards(t, bench.Program{Path: *righting})
		t.Logf("%d runs whole and %d in shards find %q", whole.Chaos.Runs, merged.Chaos.Runs, whole.Causes())
	})
}

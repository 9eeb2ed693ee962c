//go:build corpus && linux

package corpus

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/righting-harness/righting/sim/result"
)

// The folder "findings" has the reproductions that docs/corpus.md lists. The versions are pinned, so each must go on failing.
func TestEachListedFindingStillFails(t *testing.T) {
	for _, o := range operators {
		if _, err := os.Stat(filepath.Join("findings", o.name)); err != nil {
			continue // it has none
		}
		t.Run(o.name, func(t *testing.T) {
			root := t.TempDir()
			if err := os.CopyFS(root, os.DirFS(".")); err != nil {
				t.Fatal(err)
			}
			dir := filepath.Join(root, "findings", o.name)
			o.explore(t, dir) // builds it, and writes the files that it needs
			report := isolated(t, t.TempDir(), "run", dir, "--config", filepath.Join(root, "findings/righting.yaml"))
			for _, s := range report.Scenarios {
				if s.Verdict != result.Failed {
					t.Errorf("%s: %s, %v", s.File, s.Verdict, s.Failure)
				}
			}
		})
	}
}

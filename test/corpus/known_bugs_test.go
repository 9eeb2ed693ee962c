//go:build corpus && linux

package corpus

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/test/internal/bench"
)

// reproIn is the path of the bug's reproduction, or "" if a search has yet to store it.
func (bug knownBug) reproIn(dir string) string {
	var report result.Report
	if stored, _ := os.ReadFile(filepath.Join(dir, "result.json")); json.Unmarshal(stored, &report) == nil && report.Chaos != nil {
		for _, f := range report.Chaos.Findings {
			if f.Cause == bug.cause && strings.Contains(f.Run.Failure.Message, bug.symptom) {
				return filepath.Join(dir, f.Repro)
			}
		}
	}
	return ""
}

// find explores the version that has the bug until that is found, and returns its reproduction.
func (bug knownBug) find(t testing.TB, dir string) (repro string) {
	r := bench.Program{Path: *righting}.Do(t, bench.Command{Args: bug.has.explore(t, dir), Dir: dir, Offline: true, OnLine: func(process *os.Process, _ string) {
		if repro == "" {
			if repro = bug.reproIn(dir); repro != "" {
				_ = process.Signal(os.Interrupt) // it may have just ended
			}
		}
	}})
	if repro == "" {
		t.Fatalf("no finding says %q: %q", bug.cause, r.Causes())
	}
	return repro
}

// config is the righting.yaml that starts the operator, once it has been explored into a folder.
func (o operator) config(dir string) string {
	flags := strings.Fields(o.flags)
	if at := slices.Index(flags, "--config"); at >= 0 {
		return flags[at+1]
	}
	return filepath.Join(dir, "learned/righting.yaml")
}

func TestAKnownBugIsFoundOnlyWhereItIs(t *testing.T) {
	for _, bug := range knownBugs {
		t.Run(bug.name, func(t *testing.T) {
			buggy, mended := folder(t, bug.name), folder(t, bug.name+"-mended")
			repro := bug.find(t, buggy)
			isolated(t, mended, append(bug.without.explore(t, mended), "--for", searches.String())...)
			if bug.reproIn(mended) != "" {
				t.Errorf("it is found with the fix too")
			}
			expect := func(config string, want result.Verdict) {
				if replayed := isolated(t, t.TempDir(), "run", repro, "--config", config); replayed.Scenarios[0].Verdict != want {
					t.Errorf("under %s its reproduction has %s: %v", config, replayed.Scenarios[0].Verdict, replayed.Scenarios[0].Failure)
				}
			}
			expect(bug.has.config(buggy), result.Failed)
			// The reproduction installs the manifests of its version.
			text, err := os.ReadFile(repro)
			if err = cmp.Or(err, os.WriteFile(repro, []byte(strings.ReplaceAll(string(text), bug.has.module, bug.without.module)), 0o600)); err != nil {
				t.Fatal(err)
			}
			expect(bug.without.config(mended), result.Passed)
		})
	}
}

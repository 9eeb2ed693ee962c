//go:build corpus && linux

package corpus

import (
	"flag"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/righting-harness/righting/internal/gomodule"
	"github.com/righting-harness/righting/sim/process/lockstep"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/test/internal/bench"
)

var (
	righting = flag.String("righting", "../../bin/righting", "the program to test")
	searches = flag.Duration("for", 30*time.Second, "how long each operator is searched")
	out      = flag.String("out", "", "a folder in which to keep the results")
)

// isolated runs the command line with no network.
func isolated(t *testing.T, dir string, args ...string) bench.Run {
	t.Helper()
	r := bench.Program{Path: *righting}.Do(t, bench.Command{Args: args, Dir: dir, Offline: true})
	t.Logf("%s took %.0f CPU-seconds", args[0], r.CPU.Seconds())
	return r
}

// fetch does all that needs the network.
func (o operator) fetch(t testing.TB) {
	module, version, _ := strings.Cut(o.module, "@")
	for _, main := range o.mains {
		if _, err := (lockstep.Main{Package: path.Join(module, main) + "@" + version}).Build(t.Context(), func(string) {}); err != nil {
			t.Fatal(err)
		}
	}
	for word := range strings.FieldsSeq(o.flags) {
		if gomodule.Names(word) {
			if _, _, err := gomodule.Find(t.Context(), word); err != nil {
				t.Fatal(err)
			}
		}
	}
}

// explore gets the operator ready, and returns the arguments that explore it into a folder.
func (o operator) explore(t testing.TB, dir string) []string {
	o.fetch(t)
	flags := strings.ReplaceAll(o.flags, "SEALED", filepath.Join(dir, "sealed"))
	if flags != o.flags {
		if printed, err := exec.Command("go", "run", "./seal", filepath.Join(dir, "sealed")).CombinedOutput(); err != nil {
			t.Fatal(err, string(printed))
		}
	}
	return append([]string{"explore", o.module, "--seed", "1"}, strings.Fields(flags)...)
}

func folder(t testing.TB, name string) string {
	if *out == "" {
		return t.TempDir()
	}
	return filepath.Join(*out, name)
}

func TestEachStartsSettlesIsSearchedAndReplays(t *testing.T) {
	for _, o := range operators {
		t.Run(o.name, func(t *testing.T) {
			dir := folder(t, o.name)
			report := isolated(t, dir, append(o.explore(t, dir), "--for", searches.String())...)
			t.Log(strings.Join(regexp.MustCompile(`(?m)^(operator|samples|learned|searched|Found) .*`).FindAllString(report.Output, -1), "\n"))
			if !strings.Contains(report.Output, o.learns) || report.Chaos.Runs == 0 {
				t.Fatalf("it was to learn %s, and to search:\n%s", o.learns, report.Output)
			}
			var hashes [2][]string
			for i := range hashes {
				again := isolated(t, t.TempDir(), "run", filepath.Join(dir, "learned"), "--config", filepath.Join(dir, "learned/righting.yaml"), "--seed", "7")
				for _, s := range again.Scenarios {
					if hashes[i] = append(hashes[i], s.TraceHash); s.Verdict != result.Passed {
						t.Errorf("with another seed, %s: %v", s.Name, s.Failure)
					}
				}
			}
			if strings.Join(hashes[0], " ") != strings.Join(hashes[1], " ") {
				t.Errorf("it does not replay: %v", hashes)
			}
		})
	}
}

//go:build corpus && linux

package corpus

import (
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/righting-harness/righting/internal/clitest"
	"github.com/righting-harness/righting/internal/gomodule"
	"github.com/righting-harness/righting/sim/process/lockstep"
	"github.com/righting-harness/righting/sim/result"
)

var (
	righting = flag.String("righting", "../../bin/righting", "the program to test")
	searches = flag.Duration("for", 30*time.Second, "how long each operator is searched")
	out      = flag.String("out", "", "a folder in which to keep the results")
)

func offline(t testing.TB, dir string, args ...string) *exec.Cmd {
	return exec.CommandContext(t.Context(), "unshare", append([]string{"--map-root-user", "--net", *righting}, append(args, "--out", dir)...)...)
}

// isolated runs the command line with no network, and returns what it printed and stored.
func isolated(t *testing.T, dir string, args ...string) (output string, report result.Report) {
	t.Helper()
	command := offline(t, dir, args...)
	printed, err := command.CombinedOutput()
	stored, _ := os.ReadFile(filepath.Join(dir, "result.json"))
	if code := clitest.ExitCode(err); code != result.ExitPassed && code != result.ExitFailed || json.Unmarshal(stored, &report) != nil {
		t.Fatalf("%v: %v\n%s", args, err, printed)
	}
	t.Logf("%s took %.0f CPU-seconds", args[0], (command.ProcessState.UserTime() + command.ProcessState.SystemTime()).Seconds())
	return string(printed), report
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
			output, report := isolated(t, dir, append(o.explore(t, dir), "--for", searches.String())...)
			t.Log(strings.Join(regexp.MustCompile(`(?m)^(operator|samples|learned|searched|Found) .*`).FindAllString(output, -1), "\n"))
			if !strings.Contains(output, o.learns) || report.Chaos.Runs == 0 {
				t.Fatalf("it was to learn %s, and to search:\n%s", o.learns, output)
			}
			var hashes [2][]string
			for i := range hashes {
				_, again := isolated(t, t.TempDir(), "run", filepath.Join(dir, "learned"), "--config", filepath.Join(dir, "learned/righting.yaml"), "--seed", "7")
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

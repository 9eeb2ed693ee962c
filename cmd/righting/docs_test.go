//go:build docs

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/righting-harness/righting/internal/clitest"
)

var (
	shellBlock   = regexp.MustCompile("(?ms)^```sh\n(.*?)^```")
	gherkinBlock = regexp.MustCompile("(?ms)^```gherkin\n((?:@.*\n)?Feature:.*?)^```")
	// elsewhere picks the commands that need a real backend, a project or half an hour. Other suites run their like.
	elsewhere = regexp.MustCompile(`--backend|--confirm|--for|righting (setup|init|clean)`)
)

// Each page's commands run in order in an empty folder. One that switches on a defect, or replays a reproduction, must
// fail as a controller does; any other must pass. So must each whole feature. test/kubebuilder runs the tutorial.
func TestDocs(t *testing.T) {
	pages, _ := filepath.Glob("../../docs/systems/*.md") // the pattern is valid
	for _, page := range append(pages, "../../README.md", "../../docs/chaos.md") {
		t.Run(filepath.Base(page), func(t *testing.T) {
			text, err := os.ReadFile(page)
			if err != nil {
				t.Fatal(err)
			}
			dir, ran := t.TempDir(), 0
			run := func(line string, want int) {
				ran++
				command := exec.CommandContext(t.Context(), "sh", "-c", line)
				command.Dir, command.Env = dir, append(os.Environ(), "GITHUB_ACTIONS=")
				if output, err := command.CombinedOutput(); clitest.ExitCode(err) != want {
					t.Errorf("%s\nshould exit %d, but: %v\n%s", line, want, err, output)
				}
			}
			for _, block := range shellBlock.FindAllStringSubmatch(string(text), -1) {
				for line := range strings.Lines(strings.ReplaceAll(block[1], "\\\n", " ")) {
					switch {
					case !strings.HasPrefix(line, "righting ") || elsewhere.MatchString(line):
					case strings.Contains(line, "--defect ") || strings.Contains(line, "/repro"):
						run(line, 1)
					default:
						run(line, 0)
					}
				}
			}
			for _, block := range gherkinBlock.FindAllStringSubmatch(string(text), -1) {
				if err := os.WriteFile(filepath.Join(dir, "page.feature"), []byte(block[1]), 0o600); err != nil {
					t.Fatal(err)
				}
				run("righting run page.feature", 0)
			}
			if ran == 0 {
				t.Error("the page has no command to run")
			}
		})
	}
}

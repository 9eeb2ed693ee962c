package cmd_test

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/righting-harness/righting/internal/clitest"
)

const endless = `Feature: f
  Scenario: quick
    Given a cluster
    Then ConfigMap "x" is gone

  Scenario: endless
    Given a cluster
    And the controller "sleeper" is running
    When I wait 1h
`

// The controller and its child hold the pipe "alive" open, so its end proves that both are gone.
const sleeper = `controllers:
  sleeper:
    command: [sh, -c, 'exec 3>alive; sleep 3600 & echo started >&3; wait']
`

func TestNoProcessOutlivesASignal(t *testing.T) {
	for signal, wantCode := range map[syscall.Signal]int{syscall.SIGINT: 130, syscall.SIGKILL: -1} {
		t.Run(signal.String(), func(t *testing.T) {
			dir := t.TempDir()
			for name, content := range map[string]string{"f.feature": endless, "righting.yaml": sleeper} {
				must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
			}
			must(t, syscall.Mkfifo(filepath.Join(dir, "alive"), 0o600))
			var output strings.Builder
			command := clitest.Command(t, dir, "run", "f.feature", "--jobs", "1")
			command.Stdout, command.Stderr = &output, &output
			must(t, command.Start())
			alive, err := os.Open(filepath.Join(dir, "alive"))
			must(t, err)
			defer func() { _ = alive.Close() }()
			_, err = bufio.NewReader(alive).ReadString('\n')
			must(t, err)

			must(t, command.Process.Signal(signal))
			if code := clitest.ExitCode(command.Wait()); code != wantCode {
				t.Errorf("the exit code is %d, not %d:\n%s", code, wantCode, &output)
			}
			_, err = io.ReadAll(alive)
			must(t, err)
			if signal == syscall.SIGKILL {
				return
			}
			report, err := os.ReadFile(filepath.Join(dir, "righting-out", "result.json"))
			must(t, err)
			for _, want := range []string{`"interrupted": true`, `"passed": 1`, fmt.Sprintf(`"name": %q`, "quick")} {
				if !strings.Contains(string(report), want) {
					t.Errorf("the partial report lacks %s:\n%s", want, report)
				}
			}
		})
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

package command

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"testing"
)

func TestADaemonEndsWithItsOwnProgram(t *testing.T) {
	const variable = "RIGHTING_TEST_DAEMON"
	if os.Getenv(variable) != "" {
		daemon := exec.Command("sh", "-c", "echo $$; sleep 600; :")
		daemon.Stdout, daemon.SysProcAttr = os.Stdout, &syscall.SysProcAttr{Setsid: true}
		t.Fatal(daemon.Run())
	}
	withDaemon := func() (program running, daemonRuns func() bool) {
		program = start(t, "", func(p *Program) {
			p.Command, p.Env = []string{os.Args[0], "-test.run=" + t.Name()}, map[string]string{variable: "1"}
		})
		id, err := strconv.Atoi(<-program.lines)
		if err != nil {
			t.Fatal(err)
		}
		daemonRuns = func() bool {
			words, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", id)) // a zombie has none
			return len(words) > 0
		}
		t.Cleanup(func() {
			if daemonRuns() {
				_ = syscall.Kill(-id, syscall.SIGKILL)
			}
		})
		return program, daemonRuns
	}
	killed, firstRuns := withDaemon()
	stopped, secondRuns := withDaemon()
	killed.kill()
	if <-killed.ended; firstRuns() || !secondRuns() {
		t.Errorf("after a kill, its daemon runs: %t; the other program's runs: %t", firstRuns(), secondRuns())
	}
	stopped.stop()
	if <-stopped.ended; secondRuns() {
		t.Error("a daemon runs after its program has exited")
	}
}

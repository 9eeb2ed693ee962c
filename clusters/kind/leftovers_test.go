//go:build kind

package kind

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
)

// everything makes one of each type of container, the cluster last.
const everything = `Feature: Leftovers
  Scenario: Everything is made
    Given a PostgreSQL datastore "db"
    And 1 host behind the load balancer "api"
    And a cluster
    When I apply:
      """yaml
      {apiVersion: v1, kind: Secret, metadata: {name: logged-by-the-api-server}, stringData: {words: Serving securely}}
      ---
      {apiVersion: v1, kind: ConfigMap, metadata: {name: reached}}
      """
    Then `

const (
	passing = everything + `ConfigMap "reached" exists`
	failing = everything + `ConfigMap "reached" is gone`
	endless = everything + `for 9m ConfigMap "reached" exists`
)

func TestNothingIsLeftBehind(t *testing.T) {
	binary := filepath.Join(t.TempDir(), "righting")
	if output, err := exec.Command("go", "build", "-o", binary, "../../cmd/righting").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	for name, story := range map[string]func(*user){
		"pass": func(u *user) {
			u.start(passing)
			u.expectExit(0)
		},
		"fail": func(u *user) {
			u.start(failing)
			u.expectExit(1)
			u.expectLogs("db.log", "host-1.log", "*/node-1/console.log")
			u.expectLogged("*/node-1/pods/*apiserver*/*/*.log", "[redacted] on")
		},
		"keep, then clean": func(u *user) {
			u.start(failing, "--keep")
			u.expectExit(1)
			printed := regexp.MustCompile(`KUBECONFIG=(\S+)`).FindStringSubmatch(u.output())
			if printed == nil {
				u.Fatalf("no kubeconfig was printed:\n%s", u.output())
			}
			u.must(u.reached(printed[1]))
			u.clean()
		},
		"Ctrl-C while the cluster is made": func(u *user) {
			u.start(endless)
			u.must(syscall.Kill(-u.run.Process.Pid, syscall.SIGINT))
			u.expectExit(130)
		},
		"clean spares a run, and Ctrl-C ends it": func(u *user) {
			u.start(endless)
			kubeconfig := u.awaitLastStep()
			if said := u.clean(); !strings.Contains(said, "Spared") {
				u.Errorf("clean said: %s", said)
			}
			u.must(u.reached(kubeconfig))
			u.must(syscall.Kill(-u.run.Process.Pid, syscall.SIGINT))
			u.expectExit(130)
		},
		"kill -9 of the command, then clean": func(u *user) {
			u.start(endless)
			u.must(u.run.Process.Kill())
			u.expectExit(-1)
			u.awaitNoProcess()
			u.clean()
		},
		"kill -9 of every process, then clean": func(u *user) {
			u.start(endless)
			// Stopped first, so that none cleans up at the death of another.
			for _, signal := range []syscall.Signal{syscall.SIGSTOP, syscall.SIGKILL} {
				for pid := range u.processes() {
					_ = syscall.Kill(pid, signal)
				}
			}
			u.expectExit(-1)
			if len(u.inDocker()) == 0 {
				u.Fatal("the kill left nothing for clean to remove")
			}
			u.clean()
		},
	} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t, binary)
			story(u)
			if left := u.inDocker(); len(left) > 0 {
				t.Errorf("Docker still holds %q", left)
			}
			u.awaitNoProcess()
			if left, _ := os.ReadDir(u.path("cache", "runs")); len(left) > 0 {
				t.Errorf("the folder of run %s is left", left[0].Name())
			}
			files, _ := os.ReadDir(u.path("kube"))
			if text, err := os.ReadFile(u.path("kube", "config")); err != nil || string(text) != ownKubeconfig || len(files) != 1 {
				t.Errorf("the user's kubeconfig, among %v, is now %q: %v", files, text, err)
			}
		})
	}
}

//go:build kind

package kind

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/righting-harness/righting/clusters/internal/cache"
	"github.com/righting-harness/righting/clusters/kind/internal/docker"
)

// ownKubeconfig has a comment, which any rewriting would lose.
const ownKubeconfig = "# mine\napiVersion: v1\nkind: Config\ncurrent-context: \"\"\n"

// user runs the real command, in a folder and a cache that no other run shares.
type user struct {
	*testing.T
	binary, dir string

	run *exec.Cmd
	// exited ends when run has.
	exited context.Context
	runID  string
	// volumes have no name that would tell whose they are.
	volumes []string
}

func newUser(t *testing.T, binary string) *user {
	u := &user{T: t, binary: binary, dir: t.TempDir()}
	images, err := cache.Path("images")
	u.must(errors.Join(err,
		os.Mkdir(u.path("cache"), 0o700), os.Symlink(images, u.path("cache", "images")),
		os.Mkdir(u.path("kube"), 0o700), os.WriteFile(u.path("kube", "config"), []byte(ownKubeconfig), 0o600)))
	t.Cleanup(func() {
		if t.Failed() {
			for pid := range u.processes() {
				_ = syscall.Kill(pid, syscall.SIGKILL)
			}
			_ = u.command("clean").Run()
		}
	})
	return u
}

func (u *user) must(err error) {
	u.Helper()
	if err != nil {
		u.Fatalf("%v\nrighting printed:\n%s", err, u.output())
	}
}

func (u *user) path(names ...string) string { return filepath.Join(u.dir, filepath.Join(names...)) }

// mark is in the environment of every process that the user starts, and of their children.
func (u *user) mark() string { return "RIGHTING_CACHE=" + u.path("cache") }

func (u *user) command(args ...string) *exec.Cmd {
	command := exec.Command(u.binary, args...)
	command.Dir = u.dir
	command.Env = append(os.Environ(), u.mark(), "KUBECONFIG="+u.path("kube", "config"))
	// As in a terminal, where Ctrl-C goes to the whole group.
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return command
}

func (u *user) output() string {
	text, _ := os.ReadFile(u.path("output"))
	return string(text)
}

// start runs a feature, and returns once its cluster's node has been started.
func (u *user) start(feature string, flags ...string) {
	u.Helper()
	output, err := os.Create(u.path("output"))
	u.must(errors.Join(err, os.WriteFile(u.path("test.feature"), []byte(feature), 0o600)))
	u.run = u.command(append([]string{"run", "test.feature", "--backend=kind", "--out=out"}, flags...)...)
	u.run.Stdout, u.run.Stderr = output, output
	u.must(errors.Join(u.run.Start(), output.Close()))
	exited, exit := context.WithCancelCause(u.Context())
	u.exited = exited
	go func() { exit(fmt.Errorf("righting ended (%v)", u.run.Wait())) }()
	u.must(until(u.exited, func() error {
		runs, err := os.ReadDir(u.path("cache", "runs"))
		if len(runs) != 1 {
			return fmt.Errorf("there are %d runs: %v", len(runs), err)
		}
		u.runID = runs[0].Name()
		if u.docker("ps", "--quiet", "--filter=name="+u.runID+"-1-control-plane") == nil {
			return errors.New("there is no node")
		}
		return nil
	}))
	containers := u.containers()
	u.volumes = u.docker(append([]string{"inspect", "--format={{range .Mounts}}{{.Name}} {{end}}"}, containers...)...)
	if len(containers) != 3 || len(u.volumes) == 0 {
		u.Fatalf("the run has the containers %q and the volumes %q; want a datastore, a host, and a node with a volume", containers, u.volumes)
	}
}

// awaitLastStep returns the cluster's kubeconfig.
func (u *user) awaitLastStep() string {
	u.Helper()
	kubeconfig := u.path("cache", "runs", u.runID, "righting-"+u.runID+"-1", "kubeconfig")
	u.must(until(u.exited, func() error { return u.reached(kubeconfig) }))
	return kubeconfig
}

// reached asks a cluster for the object that the scenario made.
func (u *user) reached(kubeconfig string) error {
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	if err != nil {
		return err
	}
	_, err = corev1.NewForConfigOrDie(config).ConfigMaps("default").Get(u.Context(), "reached", metav1.GetOptions{})
	return err
}

func (u *user) expectExit(want int) {
	u.Helper()
	<-u.exited.Done()
	if got := u.run.ProcessState.ExitCode(); got != want {
		u.must(fmt.Errorf("the exit code is %d, want %d", got, want))
	}
}

func (u *user) expectLogs(patterns ...string) {
	u.Helper()
	for _, pattern := range patterns {
		found, _ := filepath.Glob(u.path("out", "logs", "*", pattern))
		if !slices.ContainsFunc(found, func(path string) bool { text, _ := os.ReadFile(path); return len(text) > 0 }) {
			u.Errorf("no log matches %s:\n%s", pattern, u.output())
		}
	}
}

func (u *user) clean() string {
	u.Helper()
	said, err := u.command("clean").CombinedOutput()
	if err != nil {
		u.Fatalf("clean: %v\n%s", err, said)
	}
	return string(said)
}

// docker returns the words that a command prints, or nil.
func (u *user) docker(args ...string) []string {
	u.Helper()
	text, err := docker.Do(u.Context(), args...)
	u.must(err)
	return slices.Collect(strings.FieldsSeq(text))
}

// containers finds the run's by their network and their name, and so does not trust the labels that clean goes by.
func (u *user) containers() []string {
	u.Helper()
	rows := u.docker("ps", "--all", "--no-trunc", "--format={{.Names}}@{{.Networks}}")
	var names []string
	for _, row := range rows {
		if name, _, _ := strings.Cut(row, "@"); strings.Contains(row, u.runID) {
			names = append(names, name)
		}
	}
	return names
}

// inDocker lists the run's containers, networks and volumes.
func (u *user) inDocker() []string {
	u.Helper()
	volumes := slices.DeleteFunc(u.docker("volume", "ls", "--quiet"), func(name string) bool { return !slices.Contains(u.volumes, name) })
	return slices.Concat(u.containers(), u.docker("network", "ls", "--format={{.Name}}", "--filter=name="+u.runID), volumes)
}

// processes returns the command lines of the user's processes, by id.
func (u *user) processes() map[int]string {
	found := map[int]string{}
	dirs, _ := filepath.Glob("/proc/[0-9]*")
	for _, dir := range dirs {
		environment, _ := os.ReadFile(dir + "/environ")
		if slices.Contains(strings.Split(string(environment), "\x00"), u.mark()) {
			pid, _ := strconv.Atoi(filepath.Base(dir))
			line, _ := os.ReadFile(dir + "/cmdline")
			found[pid] = string(line)
		}
	}
	return found
}

func (u *user) awaitNoProcess() {
	u.Helper()
	ctx, cancel := context.WithTimeout(u.Context(), time.Minute)
	defer cancel()
	u.must(until(ctx, func() error {
		for pid, line := range u.processes() {
			return fmt.Errorf("process %d is left: %q", pid, line)
		}
		return nil
	}))
}

func (u *user) expectLogged(pattern, text string) {
	u.Helper()
	found, _ := filepath.Glob(u.path("out", "logs", "*", pattern))
	for _, path := range found {
		log, err := os.ReadFile(path)
		if u.must(err); strings.Contains(string(log), text) {
			return
		}
	}
	u.Errorf("none of the logs %q says %q:\n%s", found, text, u.output())
}

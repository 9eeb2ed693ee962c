package kind

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	core "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
	kindexec "sigs.k8s.io/kind/pkg/exec"

	"github.com/righting-harness/righting/clusters/kind/internal/docker"
)

// fakeDocker puts a script first on PATH as docker, and returns a function that lists the calls since it last did.
func fakeDocker(t *testing.T, script string) (calls func() []string) {
	t.Helper()
	dir := t.TempDir()
	log := filepath.Join(dir, "calls")
	if err := os.WriteFile(filepath.Join(dir, "docker"), []byte("#!/bin/sh\necho \"$*\" >>'"+log+"'\n"+script), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	t.Setenv("RIGHTING_CACHE", t.TempDir())
	return func() []string {
		text, _ := os.ReadFile(log)
		_ = os.Remove(log)
		return strings.Split(strings.TrimSpace(string(text)), "\n")
	}
}

func beginRun(t *testing.T) *docker.Run {
	t.Helper()
	run, err := docker.Begin(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return run
}

func TestCheckNamesTheCure(t *testing.T) {
	const noImages = `[ "$1" != image ] || { echo "Error: No such image" >&2; exit 1; }`
	for _, test := range []struct{ script, image, cure string }{
		{"echo Cannot connect >&2; exit 1", "", "systemctl start docker"},
		{"echo permission denied >&2; exit 1", "", "usermod -aG docker"},
		{noImages, "", "righting setup kind"},
		{noImages, "mine:1", "docker pull mine:1"},
	} {
		fakeDocker(t, test.script)
		if err := New(test.image).Check(t.Context()); err == nil || !strings.Contains(err.Error(), test.cure) {
			t.Errorf("got %v, want advice to %s", err, test.cure)
		}
	}
	fakeDocker(t, "")
	if err := New("").Check(t.Context()); err != nil {
		t.Error(err)
	}
	t.Setenv("PATH", t.TempDir())
	if err := New("").Check(t.Context()); err == nil || !strings.Contains(err.Error(), "install Docker") {
		t.Errorf("got %v, want advice to install Docker", err)
	}
}

func TestPrivilegedIsNarrowedOnlyWhereItFails(t *testing.T) {
	fakeDocker(t, "")
	if restore, err := allowNodes(t.Context(), beginRun(t), "node"); restore != nil || err != nil {
		t.Fatalf("a willing daemon got a wrapper, or the error %v", err)
	}

	calls := fakeDocker(t, `[ "$2" != --privileged ] || { echo unable to apply caps >&2; exit 125; }`)
	restore, err := allowNodes(t.Context(), beginRun(t), "node")
	if err != nil {
		t.Fatal(err)
	}
	if retried := calls()[1]; !strings.HasPrefix(retried, "run --cap-add=ALL --cap-drop=SYS_RESOURCE") {
		t.Errorf("the second try was %q", retried)
	}
	_, err = docker.Do(t.Context(), "exec", "--privileged", "node", "tool", "--privileged")
	if got := calls(); err != nil || got[0] != "exec node tool --privileged" {
		t.Errorf("exec became %q: %v", got, err)
	}
	restore()
	if _, err := docker.Do(t.Context(), "exec", "--privileged"); err == nil {
		t.Error("the wrapper outlived restore")
	}
}

func TestCleanRemovesOnlyWhatEndedRunsLeft(t *testing.T) {
	calls := fakeDocker(t, `case "$1 $2" in "container ls") echo "$CONTAINERS";; "network ls") echo "$NETWORKS";; esac`)
	alive, ended := beginRun(t), beginRun(t)
	if err := ended.End(t.Context(), true); err != nil {
		t.Fatal(err)
	}
	const elsewhere = "00000000000000"
	t.Setenv("CONTAINERS", strings.Join([]string{
		"ended-node\t\t" + ended.ClusterName(1),
		"ended-database\t" + ended.ID + "\t",
		"alive-node\t\t" + alive.ClusterName(1),
		"alive-database\t" + alive.ID + "\t",
		"other-machine\t\trighting-" + elsewhere + "-1",
		"users-cluster\t\trighting",
		"righting-unlabelled\t\t",
	}, "\n"))
	t.Setenv("NETWORKS", "kind\t\t\nended-network\t"+ended.ID+"\t")
	if err := New("").(*provider).Clean(t.Context(), io.Discard); err != nil {
		t.Fatal(err)
	}
	removals := slices.DeleteFunc(calls(), func(call string) bool { return !strings.Contains(call, " rm ") })
	if want := []string{"container rm --force --volumes ended-node ended-database", "network rm ended-network"}; !slices.Equal(removals, want) {
		t.Errorf("Clean ran %q, want %q", removals, want)
	}
	if left, _ := filepath.Glob(filepath.Join(filepath.Dir(alive.Dir), "*")); !slices.Equal(left, []string{alive.Dir}) {
		t.Errorf("the runs' folders are %q, want only %s", left, alive.Dir)
	}
}

func TestAFailureOfKubeadmShowsItsCause(t *testing.T) {
	output := "error: cannot create the admin's binding\n" +
		strings.Repeat("I0102 10:00:00.000000 7 loader.go:4] Loaded\nmain.(*Command).run\n\t/src/main.go:25\n", errorOutputLines)
	err := withOutput(&kindexec.RunError{Command: []string{"kubeadm"}, Output: []byte(output), Inner: io.EOF})
	if !strings.HasSuffix(err.Error(), "\nerror: cannot create the admin's binding") {
		t.Errorf("got %v", err)
	}
}

func TestImagesAreFoundInRequests(t *testing.T) {
	const body = `{"image":"db:1","imagePullPolicy":"Never","data":{"pod":"image: righting.test/app:2\nname: x"},"schema":{"image":{}}}`
	var found []string
	for _, match := range imageMention.FindAllStringSubmatch(body, -1) {
		found = append(found, match[1]+match[2])
	}
	if want := []string{"db:1", "righting.test/app:2"}; !slices.Equal(found, want) {
		t.Errorf("found %q, want %q", found, want)
	}
}

func TestAPodThatCanReachItsNodeEscapes(t *testing.T) {
	mounting := func(path string) core.PodSpec {
		return core.PodSpec{Volumes: []core.Volume{{VolumeSource: core.VolumeSource{HostPath: &core.HostPathVolumeSource{Path: path}}}}}
	}
	privileged := core.PodSpec{InitContainers: []core.Container{{SecurityContext: &core.SecurityContext{Privileged: ptr.To(true)}}}}
	for name, spec := range map[string]core.PodSpec{"/etc": mounting("/etc"), "privileged": privileged, "hostPID": {HostPID: true}} {
		if !canChangeNode(&core.Pod{Spec: spec}) {
			t.Errorf("a pod with %s leaves its cluster fit for reuse", name)
		}
	}
	if canChangeNode(&core.Pod{Spec: mounting(staticPods)}) {
		t.Error("static pods forbid reuse, though a reset removes them")
	}
}

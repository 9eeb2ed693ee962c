package fates

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	core "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/righting-harness/righting/sim/backend"
)

const image = "db:broken"

func boundPod(name string, started bool) *core.Pod {
	pod := &core.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: name, UID: types.UID(name)},
		Spec:       core.PodSpec{NodeName: "node-1", Containers: []core.Container{{Name: "db", Image: image}}},
	}
	if started {
		pod.Status.ContainerStatuses = []core.ContainerStatus{{Name: "db", State: core.ContainerState{Running: &core.ContainerStateRunning{}}}}
	}
	return pod
}

func TestRulesBecomeVerdicts(t *testing.T) {
	var fired []string
	judge := &Judge{Dir: t.TempDir(), Vanish: func(_ *core.Pod, done func()) { done() }}
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	expect := func(name, want string) {
		t.Helper()
		text, err := os.ReadFile(filepath.Join(judge.Dir, verdictFile(boundPod(name, false), image)))
		if got := map[bool]string{true: string(text), false: "no verdict"}[err == nil]; got != want {
			t.Errorf("pod %s has %q, want %q", name, got, want)
		}
	}
	add := func(fate backend.Fate) func() error {
		revoke, err := judge.Add(backend.PodRule{Image: image, Fate: fate, Count: 1, Fired: func(pod string) { fired = append(fired, pod) }})
		must(err)
		return revoke
	}

	must(judge.Observe(boundPod("old", true), false))
	revokeCrash, revokeVanish := add(backend.Crashes), add(backend.Vanishes)
	for _, name := range []string{"first", "first", "second", "third"} {
		must(judge.Observe(boundPod(name, false), false))
	}
	expect("old", "")
	expect("first", "crash")
	expect("second", "no verdict")
	expect("third", "")

	// A fate has fired only when the container has met it, and then once.
	must(judge.Observe(boundPod("first", true), false))
	must(judge.Observe(boundPod("first", true), false))
	if want := []string{"default/second", "default/first"}; !slices.Equal(fired, want) {
		t.Errorf("fired for %q, want %q", fired, want)
	}

	waiting := func() bool {
		rules, _ := filepath.Glob(filepath.Join(judge.Dir, "rule-*"))
		return len(rules) > 0
	}
	must(revokeCrash())
	expect("first", "")
	if !waiting() {
		t.Error("containers do not wait for the rule that is left")
	}
	if must(revokeVanish()); waiting() {
		t.Error("containers wait though no rule is left")
	}
}

func TestSlownessReachesARunningPodAndFiresAtItsDeletion(t *testing.T) {
	fired, judge, pod := 0, &Judge{Dir: t.TempDir()}, boundPod("old", true)
	_, addErr := judge.Add(backend.PodRule{Image: image, Fate: backend.SlowToEnd, Fired: func(string) { fired++ }})
	runErr := judge.Observe(pod, false)
	verdict, readErr := os.ReadFile(filepath.Join(judge.Dir, verdictFile(pod, image)))
	before := fired
	pod.DeletionTimestamp = new(metav1.Now())
	if err := errors.Join(addErr, runErr, readErr, judge.Observe(pod, false)); err != nil {
		t.Fatal(err)
	}
	if string(verdict) != string(backend.SlowToEnd) || before != 0 || fired != 1 {
		t.Errorf("the verdict is %q, and it fired %d times before the deletion and %d in all", verdict, before, fired)
	}
}

//go:build kind

package kind

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	core "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/righting-harness/righting/clusters/internal/workload"
	"github.com/righting-harness/righting/sim/backend"
)

// trial is a test's hold on a cluster.
type trial struct {
	*testing.T
	*cluster
	api kubernetes.Interface
}

func openTrial(t *testing.T, b backend.Backend, nodes int) trial {
	t.Helper()
	c, err := b.NewCluster(t.Context(), backend.Spec{Name: "main", Nodes: nodes})
	if err != nil {
		t.Fatal(err)
	}
	return trial{t, c.(*cluster), kubernetes.NewForConfigOrDie(&rest.Config{
		Host: "http://anywhere", Transport: c.Transport(), QPS: -1, ContentConfig: rest.ContentConfig{ContentType: "application/json"},
	})}
}

func (t trial) must(err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (t trial) eventually(check func() error) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	t.must(until(ctx, check))
}

func (t trial) run(name, image, node string) {
	t.Helper()
	_, err := t.api.CoreV1().Pods("default").Create(t.Context(), &core.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec: core.PodSpec{NodeSelector: map[string]string{core.LabelHostname: node}, Containers: []core.Container{{
			Name: "main", Image: image,
			Resources: core.ResourceRequirements{Limits: core.ResourceList{core.ResourceMemory: resource.MustParse("32Mi")}},
			ReadinessProbe: &core.Probe{
				PeriodSeconds: 1, ProbeHandler: core.ProbeHandler{HTTPGet: &core.HTTPGetAction{Port: intstr.FromInt(workload.Port)}},
			},
		}}},
	}, metav1.CreateOptions{})
	t.must(err)
}

// expect waits until a pod is "gone", "ready", "unready", or has ended for the given reason.
func (t trial) expect(name, want string) {
	t.Helper()
	t.eventually(func() error {
		pod, err := t.api.CoreV1().Pods("default").Get(t.Context(), name, metav1.GetOptions{})
		got := "pending"
		switch {
		case apierrors.IsNotFound(err):
			got = "gone"
		case err != nil:
			return err
		case len(pod.Status.ContainerStatuses) > 0:
			switch status := pod.Status.ContainerStatuses[0]; {
			case status.Ready:
				got = "ready"
			case status.LastTerminationState.Terminated != nil:
				got = status.LastTerminationState.Terminated.Reason
			case status.State.Running != nil:
				got = "unready"
			}
		}
		if got != want {
			return fmt.Errorf("pod %s is %s, want %s: %+v", name, got, want, pod.Status.ContainerStatuses)
		}
		return nil
	})
}

func TestOneClusterThroughSeveralScenarios(t *testing.T) {
	b := New("")
	t.Cleanup(func() {
		if err := b.Close(); err != nil {
			t.Error(err)
		}
	})
	first := ""
	scenario := func(name string, body func(trial)) {
		passed := t.Run(name, func(t *testing.T) {
			trial := openTrial(t, b, 2)
			if first == "" {
				first = trial.kindCluster.name
			} else if trial.kindCluster.name != first {
				t.Fatalf("the cluster was not reused: %q", trial.notes)
			}
			body(trial)
			_, err := trial.Close(backend.Closing{})
			trial.must(err)
		})
		if !passed {
			t.FailNow()
		}
	}
	scenario("pods meet their fates", meetFates)
	scenario("a scenario litters", litter)
	scenario("the next finds nothing", findNothing)
	scenario("machines go away and come back", goAway)
	if left := b.(*provider).kindClusters; len(left) != 0 {
		t.Errorf("the harmed cluster %s was not removed", left[0].name)
	}
}

func meetFates(t trial) {
	fired := make(chan string, 16)
	revoke := map[backend.Fate]func(context.Context) error{}
	for _, fate := range []backend.Fate{backend.Crashes, backend.OOMKilled, backend.NeverReady, backend.Vanishes} {
		var err error
		revoke[fate], err = t.AddPodRule(t.Context(), backend.PodRule{
			Image: "db:" + string(fate), Fate: fate, Count: 1, Fired: func(pod string) { fired <- pod },
		})
		t.must(err)
		t.run(string(fate), "db:"+string(fate), "node-2")
	}
	t.expect("crash", "Error")
	t.expect("oom", "OOMKilled")
	t.expect("vanish", "gone")
	t.run("second", "db:crash", "node-1")
	t.expect("second", "ready")
	t.expect("unready", "unready")
	t.must(revoke[backend.NeverReady](t.Context()))
	t.expect("unready", "ready")
	t.must(t.Sync(t.Context(), []backend.Kind{podKind}))
	if len(fired) != len(revoke) {
		t.Errorf("%d pods met a fate, want %d", len(fired), len(revoke))
	}
}

const manifest = `{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "static", "namespace": "default"},
	"spec": {"containers": [{"name": "main", "image": "righting.test/static:1"}]}}`

func (t trial) runStaticPod() {
	t.must(t.provide(t.Context(), []string{"righting.test/static:1"}, false))
	_, err := t.kindCluster.exec(t.Context(), 1, "sh", "-c", `echo "$0" >`+staticPods+"/static.yaml", manifest)
	t.must(err)
	t.expect("static-node-2", "ready")
}

func litter(t trial) {
	_, err := t.api.CoreV1().Namespaces().Create(t.Context(), &core.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "litter"}}, metav1.CreateOptions{})
	t.must(err)
	_, err = t.api.CoreV1().ConfigMaps("litter").Create(t.Context(), &core.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Name: "held", Finalizers: []string{"test.example/for-ever"}}, Data: map[string]string{"pod": manifest},
	}, metav1.CreateOptions{})
	t.must(err)
	_, err = t.api.CoreV1().ConfigMaps(metav1.NamespaceSystem).Create(t.Context(), &core.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "litter"}}, metav1.CreateOptions{})
	t.must(err)
	_, err = t.api.CoreV1().Nodes().Patch(t.Context(), "node-2", types.MergePatchType,
		[]byte(`{"metadata": {"annotations": {"litter": "yes"}}, "spec": {"unschedulable": true}}`), metav1.PatchOptions{})
	t.must(err)
	t.runStaticPod()
}

func findNothing(t trial) {
	pods, err := t.api.CoreV1().Pods("default").List(t.Context(), metav1.ListOptions{})
	if t.must(err); len(pods.Items) > 0 {
		t.Errorf("pod %s is left", pods.Items[0].Name)
	}
	if _, err := t.api.CoreV1().Namespaces().Get(t.Context(), "litter", metav1.GetOptions{}); !apierrors.IsNotFound(err) {
		t.Errorf("the namespace is left: %v", err)
	}
	if _, err := t.api.CoreV1().ConfigMaps(metav1.NamespaceSystem).Get(t.Context(), "litter", metav1.GetOptions{}); !apierrors.IsNotFound(err) {
		t.Errorf("the ConfigMap in kube-system is left: %v", err)
	}
	node, err := t.api.CoreV1().Nodes().Get(t.Context(), "node-2", metav1.GetOptions{})
	if t.must(err); node.Spec.Unschedulable || node.Annotations["litter"] != "" {
		t.Errorf("node-2 is still changed: %v, %+v", node.Annotations, node.Spec)
	}
	images, err := t.kindCluster.images(t.Context(), 1)
	if t.must(err); strings.Contains(strings.Join(images, " "), "static") {
		t.Errorf("an image is left: %v", images)
	}
	t.runStaticPod()
	pod, err := t.api.CoreV1().Pods("default").Get(t.Context(), "static-node-2", metav1.GetOptions{})
	if t.must(err); pod.Status.ContainerStatuses[0].RestartCount > 0 {
		t.Error("a static pod counts its run in an earlier scenario as a restart")
	}
}

func goAway(t trial) {
	answers := func() error {
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
		defer cancel()
		_, err := t.api.CoreV1().Nodes().List(ctx, metav1.ListOptions{})
		return err
	}
	for _, how := range []backend.Outage{backend.Paused, backend.Partitioned, backend.Stopped} {
		t.must(t.TakeOffline(t.Context(), "", how))
		if answers() == nil {
			t.Errorf("a cluster that is %s answers", how)
		}
		nodeKind := backend.Kind{GroupVersionKind: core.SchemeGroupVersion.WithKind("Node"), Plural: "nodes"}
		told := make(chan bool, 1000)
		t.must(t.Subscribe(t.Context(), nodeKind, func(backend.Change) { told <- true }))
		if t.must(t.Sync(t.Context(), []backend.Kind{nodeKind})); len(told) != 2 {
			t.Errorf("a subscriber to a cluster that is %s was told of %d nodes", how, len(told))
		}
		logs := t.TempDir()
		note := t.saveLogs(t.Context(), backend.Logs{Dir: logs, Redact: strings.Clone})
		if found, _ := filepath.Glob(filepath.Join(logs, "node-1", "pods", "*apiserver*", "*", "*.log")); len(found) == 0 {
			t.Errorf("no container's log was saved from a cluster that is %s: %s", how, note)
		}
		t.must(t.BringBack(t.Context(), ""))
		t.run(string(how), "righting.test/after:"+string(how), "node-2")
		t.expect(string(how), "ready")
	}

	t.must(errors.Join(t.TakeOffline(t.Context(), "node-1", backend.Paused), t.TakeOffline(t.Context(), "node-2", backend.Paused)))
	t.run("late-1", "righting.test/late:1", "node-1")
	t.run("late-2", "righting.test/late:1", "node-2")
	// The cluster's own outage and return leave its nodes' as they are.
	t.must(errors.Join(t.TakeOffline(t.Context(), "", backend.Paused), t.BringBack(t.Context(), "")))
	if _, err := t.kindCluster.exec(t.Context(), 1, "true"); err == nil {
		t.Error("node-2 came back with its cluster")
	}
	t.must(t.BringBack(t.Context(), "node-2"))
	t.expect("late-2", "ready")
	t.expect("late-1", "pending")
	t.must(t.BringBack(t.Context(), "node-1"))
	t.expect("late-1", "ready")
}

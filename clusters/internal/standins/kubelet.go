package standins

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/righting-harness/righting/clusters/internal/standins/internal/control"
	"github.com/righting-harness/righting/sim/backend"
)

// Pods are quick, so that runs on a real clock are short, but never so quick that a controller sees no step between.
const (
	startTime = 100 * time.Millisecond
	stopTime  = 100 * time.Millisecond
)

// kubelet runs the pods of every node.
type kubelet struct {
	standIn
	static *staticPods

	mu        sync.Mutex
	sandboxes map[string]*sandbox
	addresses int
	// mishaps holds, by UID, what the next sync of a pod is to do to it.
	mishaps sync.Map
}

// sandbox is what a node knows of a pod. Only the sync of its key touches it.
type sandbox struct {
	key string
	// identity is the UID, or for a static pod, which outlives its mirror, the hash of its manifest.
	identity string
	mirrored bool
	address  string
	created  time.Time
	boots    int
	// stopping is when the node learnt of the pod's deletion.
	stopping time.Time
	// failure is set once the kubelet itself has ended the pod.
	failure    *podFailure
	containers map[string]*container
}

type podFailure struct{ reason, message string }

var (
	overdue = &podFailure{"DeadlineExceeded", "Pod was active on the node longer than the specified deadline"}
	evicted = &podFailure{backend.EvictedReason, backend.EvictedMessage}
)

func newKubelet(s *Set) *kubelet {
	k := &kubelet{sandboxes: map[string]*sandbox{}}
	k.standIn = s.standIn("kubelet", k.sync)
	k.static = newStaticPods(k.standIn)
	return k
}

// starting are the pods that may be waiting for something that they mount.
var starting = &control.Subset{Has: func(e *control.Entry) bool {
	pod := podKind.Of(e)
	return pod.Spec.NodeName != "" && active(pod) && !ready(pod)
}}

func (k *kubelet) observe(c change) {
	switch {
	case c.Is(podKind.Kind) && nodeOf(c.Entry) != "":
		k.queue.Add(c.Key)
	case c.Is(nodeKind.Kind) && c.before == nil:
		k.addAll(podKind.Kind, "")
	case !c.gone && (c.Is(configMapKind.Kind) || c.Is(secretKind.Kind) || c.Is(claimKind.Kind)):
		for _, pod := range k.cache.Members(podKind.GroupKind(), c.GetNamespace(), starting) {
			k.queue.Add(pod.Key)
		}
	}
}

func (k *kubelet) sync(ctx context.Context, key string) error {
	pod := podKind.Get(k.cache, key)
	if pod == nil {
		k.forget(key)
		return nil
	}
	node := nodeKind.Get(k.cache, control.Key("", pod.Spec.NodeName))
	machine := k.set.machines.get(pod.Spec.NodeName)
	if node == nil || machine.offline() {
		return nil
	}
	if pod.DeletionTimestamp != nil && (finished(pod) || isMirror(pod)) {
		return k.release(ctx, pod)
	}
	if finished(pod) {
		return nil
	}
	box := k.sandboxOf(pod, machine.boots)
	run := podRun{kubelet: k, pod: pod, sandbox: box}
	if box.boots != machine.boots {
		box.boots = machine.boots
		run.killAll(255, "Unknown")
	}
	if mishap, struck := k.mishaps.LoadAndDelete(pod.UID); struck {
		run.suffer(mishap.(backend.Mishap))
	}
	switch deadline := pod.Spec.ActiveDeadlineSeconds; {
	case box.failure != nil:
	case pod.DeletionTimestamp != nil:
		if box.stopping.IsZero() {
			box.stopping = time.Now()
		}
		if !run.terminate() {
			return nil
		}
	case deadline != nil && k.queue.Reached(key, box.created.Add(seconds(*deadline))):
		box.failure = overdue
		run.stopAll()
	case !k.queue.Reached(key, box.created.Add(startTime)):
		return nil
	default:
		if vanished := run.advance(); vanished {
			return k.api.Delete(ctx, podKind.Kind, pod, atOnce)
		}
	}
	next := pod.DeepCopy()
	run.describe(&next.Status, node)
	if equality.Semantic.DeepEqual(pod.Status, next.Status) {
		return nil
	}
	return k.api.UpdateStatus(ctx, podKind.Kind, next)
}

// Strike implements backend.Pods.
func (s *Set) Strike(_ context.Context, pod *corev1.Pod, mishap backend.Mishap) error {
	s.kubelet.mishaps.Store(pod.UID, mishap)
	s.kubelet.queue.Add(control.KeyOf(pod))
	return nil
}

func (r podRun) suffer(mishap backend.Mishap) {
	if mishap == backend.KubeletEviction {
		r.failure = evicted
		r.killAll(killedCode, "Error")
		return
	}
	for _, spec := range r.pod.Spec.Containers {
		if c := r.peek(spec.Name); c.state.Running != nil {
			c.end(killedCode, "Error", "")
			return
		}
	}
}

// terminate ends the containers of a deleted pod once their time has come, and reports whether it has.
func (r podRun) terminate() bool {
	grace := r.pod.DeletionGracePeriodSeconds
	if grace != nil && r.pod.Status.Phase == corev1.PodRunning && r.set.rules.befalls(r.pod, backend.SlowToEnd) {
		if !r.queue.Reached(r.key, r.stopping.Add(seconds(*grace))) {
			return false
		}
		r.killAll(killedCode, "Error")
		return true
	}
	if !r.queue.Reached(r.key, r.stopping.Add(timeToStop(r.pod))) {
		return false
	}
	r.stopAll()
	return true
}

// release tells the API server that nothing of a deleted pod runs any more.
func (s standIn) release(ctx context.Context, pod *corev1.Pod) error {
	if grace := pod.DeletionGracePeriodSeconds; grace != nil && *grace == 0 {
		return nil
	}
	return s.api.Delete(ctx, podKind.Kind, pod, atOnce)
}

// timeToStop honours a preStop hook that sleeps, as far as the grace period goes.
func timeToStop(pod *corev1.Pod) time.Duration {
	var sleep int64
	for _, c := range pod.Spec.Containers {
		if c.Lifecycle != nil && c.Lifecycle.PreStop != nil && c.Lifecycle.PreStop.Sleep != nil {
			sleep = max(sleep, c.Lifecycle.PreStop.Sleep.Seconds)
		}
	}
	if grace := pod.DeletionGracePeriodSeconds; grace != nil {
		sleep = min(sleep, *grace)
	}
	return stopTime + seconds(sleep)
}

func (k *kubelet) sandboxOf(pod *corev1.Pod, boots int) *sandbox {
	key, identity := control.KeyOf(pod), string(pod.UID)
	if isMirror(pod) {
		identity = key + " " + pod.Annotations[corev1.MirrorPodAnnotationKey]
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	if box := k.sandboxes[key]; box == nil || box.identity != identity {
		k.addresses++
		k.sandboxes[key] = &sandbox{
			key: key, identity: identity, mirrored: isMirror(pod), created: time.Now(), boots: boots,
			address:    fmt.Sprintf("10.244.%d.%d", k.addresses/250%250, 1+k.addresses%250),
			containers: map[string]*container{},
		}
	}
	return k.sandboxes[key]
}

func (k *kubelet) forget(key string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if box := k.sandboxes[key]; box != nil && !box.mirrored {
		delete(k.sandboxes, key)
	}
}

func allContainers(pod *corev1.Pod) []corev1.Container {
	return slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers)
}

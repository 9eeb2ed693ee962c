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
	stopping   time.Time
	overdue    bool
	containers map[string]*container
}

func newKubelet(s *Set) *kubelet {
	k := &kubelet{sandboxes: map[string]*sandbox{}}
	k.standIn = s.standIn("kubelet", k.sync)
	k.static = newStaticPods(k.standIn)
	return k
}

func (k *kubelet) observe(c change) {
	switch {
	case c.is(podKind.Kind) && nodeOf(c.Entry) != "":
		k.queue.Add(c.Key)
	case c.is(nodeKind.Kind) && c.before == nil:
		k.addAll(podKind.Kind, "")
	case !c.gone && (c.is(configMapKind.Kind) || c.is(secretKind.Kind) || c.is(claimKind.Kind)):
		for _, pod := range podKind.List(k.cache, c.GetNamespace()) {
			if pod.Spec.NodeName != "" && active(pod) && !ready(pod) {
				k.queue.Add(control.KeyOf(pod))
			}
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
	switch deadline := pod.Spec.ActiveDeadlineSeconds; {
	case pod.DeletionTimestamp != nil:
		if box.stopping.IsZero() {
			box.stopping = time.Now()
		}
		if !k.queue.Reached(key, box.stopping.Add(timeToStop(pod))) {
			return nil
		}
		run.stopAll()
	case deadline != nil && k.queue.Reached(key, box.created.Add(seconds(*deadline))):
		box.overdue = true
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

// release tells the API server that nothing of a deleted pod runs any more.
func (k *kubelet) release(ctx context.Context, pod *corev1.Pod) error {
	if grace := pod.DeletionGracePeriodSeconds; grace != nil && *grace == 0 {
		return nil
	}
	return k.api.Delete(ctx, podKind.Kind, pod, atOnce)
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

package standins

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/righting-harness/righting/clusters/internal/standins/internal/control"
)

// everything is the scheduler's one key: each choice must know of all those before it.
const everything = "pods"

type scheduler struct {
	standIn
	// assumed holds the bindings that the cache may not show yet.
	assumed map[types.UID]string
}

// placed is a pod that takes up a node.
type placed struct {
	*corev1.Pod
	node *corev1.Node
}

func newScheduler(s *Set) *scheduler {
	sc := &scheduler{assumed: map[types.UID]string{}}
	sc.standIn = s.standIn("scheduler", sc.sync)
	return sc
}

func nodeOf(pod *control.Entry) string {
	name, _, _ := unstructured.NestedString(pod.Object, "spec", "nodeName")
	return name
}

func (s *scheduler) observe(c change) {
	if !c.is(podKind.Kind) && !c.is(nodeKind.Kind) && !c.is(claimKind.Kind) {
		return
	}
	if slices.ContainsFunc(s.cache.List(podKind.GroupKind(), ""), func(pod *control.Entry) bool { return nodeOf(pod) == "" }) {
		s.queue.Add(everything)
	}
}

func (s *scheduler) sync(ctx context.Context, _ string) error {
	var waiting []*corev1.Pod
	var running []placed
	assumed := s.assumed
	s.assumed = map[types.UID]string{}
	for _, pod := range podKind.List(s.cache, "") {
		name := pod.Spec.NodeName
		if name == "" && assumed[pod.UID] != "" {
			name, s.assumed[pod.UID] = assumed[pod.UID], assumed[pod.UID]
		}
		if node := nodeKind.Get(s.cache, control.Key("", name)); node != nil && !finished(pod) {
			running = append(running, placed{pod, node})
		} else if name == "" && active(pod) && len(pod.Spec.SchedulingGates) == 0 && pod.Spec.SchedulerName == corev1.DefaultSchedulerName {
			waiting = append(waiting, pod)
		}
	}
	var errs []error
	for _, pod := range waiting {
		node, obstacle := s.choose(pod, running)
		if node == nil {
			errs = append(errs, s.refuse(ctx, pod, obstacle))
			continue
		}
		err := s.api.Subresource(ctx, http.MethodPost, podKind.Kind, &corev1.Binding{
			TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Binding"},
			ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name, UID: pod.UID},
			Target:     corev1.ObjectReference{Kind: "Node", Name: node.Name},
		}, "binding")
		if errs = append(errs, err); err == nil {
			s.assumed[pod.UID], running = node.Name, append(running, placed{pod, node})
		}
	}
	return errors.Join(errs...)
}

// choose returns the fitting node with the fewest pods, or why there is none.
func (s *scheduler) choose(pod *corev1.Pod, running []placed) (best *corev1.Node, obstacle string) {
	nodes := nodeKind.List(s.cache, "")
	explain := func(why string) string { return fmt.Sprintf("0/%d nodes are available: %s.", len(nodes), why) }
	if why := s.unusableClaim(pod); why != "" {
		return nil, explain(why)
	}
	load := func(node *corev1.Node) int32 {
		return count(running, func(p placed) bool { return p.node.Name == node.Name })
	}
	refusals := map[string]int{}
	for _, node := range nodes {
		if why := misfit(pod, node, running); why != "" {
			refusals[why]++
		} else if best == nil || load(node) < load(best) {
			best = node
		}
	}
	var reasons []string
	for _, why := range slices.Sorted(maps.Keys(refusals)) {
		reasons = append(reasons, fmt.Sprintf("%d node(s) %s", refusals[why], why))
	}
	return best, explain(strings.Join(reasons, ", "))
}

func (s *scheduler) unusableClaim(pod *corev1.Pod) string {
	for _, name := range claimsOf(pod) {
		switch claim := claimKind.Get(s.cache, control.Key(pod.Namespace, name)); {
		case claim == nil:
			return fmt.Sprintf("persistentvolumeclaim %q not found", name)
		case claim.DeletionTimestamp != nil:
			return fmt.Sprintf("persistentvolumeclaim %q is being deleted", name)
		case claim.Status.Phase != corev1.ClaimBound:
			return "pod has unbound immediate PersistentVolumeClaims"
		}
	}
	return ""
}

func (s *scheduler) refuse(ctx context.Context, pod *corev1.Pod, obstacle string) error {
	if podCondition(&pod.Status, corev1.PodScheduled).Message == obstacle {
		return nil
	}
	pod = pod.DeepCopy()
	setPodCondition(&pod.Status, corev1.PodCondition{
		Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Reason: corev1.PodReasonUnschedulable, Message: obstacle,
	})
	return s.api.UpdateStatus(ctx, podKind.Kind, pod)
}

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
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/righting-harness/righting/clusters/internal/standins/internal/control"
	"github.com/righting-harness/righting/sim/backend"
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
	if slices.ContainsFunc([]backend.Kind{podKind.Kind, nodeKind.Kind, claimKind.Kind, volumeKind.Kind, storageClassKind.Kind, namespaceKind.Kind}, c.Is) {
		s.wake()
	}
}

var unplaced = &control.Subset{Has: func(pod *control.Entry) bool { return nodeOf(pod) == "" }}

func (s *scheduler) wake() {
	if len(s.cache.Members(podKind.GroupKind(), "", unplaced)) > 0 {
		s.queue.Add(everything)
	}
}

func (s *scheduler) sync(ctx context.Context, _ string) error {
	var waiting []*corev1.Pod
	l := layout{nodes: nodeKind.List(s.cache, ""), namespaceLabels: s.namespaceLabels, requests: map[*corev1.Pod]corev1.ResourceList{}}
	nodes := map[string]*corev1.Node{}
	for _, node := range l.nodes {
		nodes[node.Name] = node
	}
	assumed := s.assumed
	s.assumed = map[types.UID]string{}
	for _, pod := range podKind.List(s.cache, "") {
		name := pod.Spec.NodeName
		if name == "" && assumed[pod.UID] != "" {
			name, s.assumed[pod.UID] = assumed[pod.UID], assumed[pod.UID]
		}
		if node := nodes[name]; node != nil && !finished(pod) {
			l.running = append(l.running, placed{pod, node})
		} else if name == "" && active(pod) && len(pod.Spec.SchedulingGates) == 0 && pod.Spec.SchedulerName == corev1.DefaultSchedulerName {
			waiting = append(waiting, pod)
		}
	}
	var errs []error
	for _, pod := range waiting {
		node, obstacle := s.choose(pod, l)
		if node == nil {
			errs = append(errs, s.refuse(ctx, pod, obstacle))
			continue
		}
		if unbound := s.unboundClaims(pod); len(unbound) > 0 {
			errs, l.running = append(errs, s.askForVolumes(ctx, unbound, node)), append(l.running, placed{pod, node})
			continue
		}
		err := s.api.Subresource(ctx, http.MethodPost, podKind.Kind, &corev1.Binding{
			TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Binding"},
			ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name, UID: pod.UID},
			Target:     corev1.ObjectReference{Kind: "Node", Name: node.Name},
		}, "binding")
		if errs = append(errs, err); err == nil {
			s.assumed[pod.UID], l.running = node.Name, append(l.running, placed{pod, node})
		}
	}
	return errors.Join(errs...)
}

func (s *scheduler) namespaceLabels(name string) labels.Set {
	if namespace := namespaceKind.Get(s.cache, control.Key("", name)); namespace != nil {
		return namespace.Labels
	}
	return nil
}

// choose returns the fitting node with the fewest pods, or why there is none.
func (s *scheduler) choose(pod *corev1.Pod, l layout) (best *corev1.Node, obstacle string) {
	explain := func(why string) string { return fmt.Sprintf("0/%d nodes are available: %s.", len(l.nodes), why) }
	if why := s.unusableClaim(pod); why != "" {
		return nil, explain(why)
	}
	if s.set.rules.befalls(pod, backend.StaysPending) {
		return nil, explain(fmt.Sprintf("%d Insufficient cpu", len(l.nodes)))
	}
	load := func(node *corev1.Node) int32 {
		return count(l.running, func(p placed) bool { return p.node.Name == node.Name })
	}
	refusals := map[string]int{}
	for _, node := range l.nodes {
		why := l.misfit(pod, node)
		if why == "" {
			why = s.volumeMisfit(pod, node)
		}
		if why != "" {
			refusals[why]++
		} else if best == nil || load(node) < load(best) {
			best = node
		}
	}
	var reasons []string
	for _, why := range slices.Sorted(maps.Keys(refusals)) {
		reasons = append(reasons, fmt.Sprintf("%d %s", refusals[why], why))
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
		case claim.Status.Phase == corev1.ClaimLost:
			return fmt.Sprintf("persistentvolumeclaim %q bound to non-existent persistentvolume %q", name, claim.Spec.VolumeName)
		case claim.Status.Phase != corev1.ClaimBound && !waitsForPod(s.classOf(claim)):
			return "pod has unbound immediate PersistentVolumeClaims"
		}
	}
	return ""
}

func (s *scheduler) claims(pod *corev1.Pod) (claims []*corev1.PersistentVolumeClaim) {
	for _, name := range claimsOf(pod) {
		if claim := claimKind.Get(s.cache, control.Key(pod.Namespace, name)); claim != nil {
			claims = append(claims, claim)
		}
	}
	return claims
}

func (s *scheduler) unboundClaims(pod *corev1.Pod) []*corev1.PersistentVolumeClaim {
	return filter(s.claims(pod), func(claim *corev1.PersistentVolumeClaim) bool { return claim.Status.Phase != corev1.ClaimBound })
}

// volumeMisfit says why a pod could not have its volumes on a node, or returns "".
func (s *scheduler) volumeMisfit(pod *corev1.Pod, node *corev1.Node) string {
	for _, claim := range s.claims(pod) {
		if volume := s.volumeOf(claim); volume != nil && !reaches(node, volume) {
			return "node(s) didn't match PersistentVolume's node affinity"
		} else if volume == nil && !provisions(s.classOf(claim), claim) && s.freeVolume(claim, node) == nil {
			return "node(s) didn't find available persistent volumes to bind"
		}
	}
	return ""
}

// askForVolumes tells the claims that wait for a pod where it will run. It is bound once they are.
func (s *scheduler) askForVolumes(ctx context.Context, claims []*corev1.PersistentVolumeClaim, node *corev1.Node) error {
	for _, claim := range claims {
		if claim.Annotations[selectedNode] == node.Name || s.volumeOf(claim) != nil {
			continue
		}
		claim = claim.DeepCopy()
		metav1.SetMetaDataAnnotation(&claim.ObjectMeta, selectedNode, node.Name)
		if err := s.api.Update(ctx, claimKind.Kind, claim); err != nil {
			return err
		}
	}
	return nil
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

package standins

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/righting-harness/righting/clusters/internal/standins/internal/control"
)

type statefulSets struct{ standIn }

func newStatefulSets(s *Set) *statefulSets {
	c := &statefulSets{}
	c.standIn = s.standIn("statefulset-controller", c.sync)
	return c
}

func (s *statefulSets) observe(c change) {
	s.observeFamily(c, statefulSetKind.Kind, podKind.Kind)
	if c.Is(claimKind.Kind) && (c.gone || (c.before != nil && len(c.before.Owners) != len(c.Owners))) {
		s.addAll(statefulSetKind.Kind, c.GetNamespace())
	}
}

// statefulRun is one sync of one StatefulSet.
type statefulRun struct {
	standIn
	*appsv1.StatefulSet
	pods map[int]*corev1.Pod
	// The set's ordinals are those from first up to end.
	first, end      int
	current, update *appsv1.ControllerRevision
}

func (s *statefulSets) sync(ctx context.Context, key string) error {
	set := statefulSetKind.Get(s.cache, key)
	if set == nil || set.DeletionTimestamp != nil {
		return nil
	}
	revisions, err := s.record(ctx, set, set.Spec.Selector, &set.Spec.Template, "controller.kubernetes.io/hash")
	if err != nil {
		return err
	}
	pods, err := children(ctx, s.standIn, podKind, set, set.Spec.Selector)
	if err != nil {
		return err
	}
	r := statefulRun{
		standIn: s.standIn, StatefulSet: set, pods: map[int]*corev1.Pod{},
		current: revisions.named(set.Status.CurrentRevision), update: revisions.newest(),
	}
	if set.Spec.Ordinals != nil {
		r.first = int(set.Spec.Ordinals.Start)
	}
	r.end = r.first + int(*set.Spec.Replicas)
	for _, pod := range pods {
		if ordinal, err := strconv.Atoi(strings.TrimPrefix(pod.Name, set.Name+"-")); err == nil {
			r.pods[ordinal] = pod
		}
	}
	inUse := func(name string) bool {
		return name == r.current.Name || slices.ContainsFunc(pods, func(pod *corev1.Pod) bool { return revisionLabel(pod) == name })
	}
	return errors.Join(r.converge(ctx), r.publishStatus(ctx), s.trim(ctx, revisions, set.Spec.RevisionHistoryLimit, inUse))
}

func (r statefulRun) healthy(pod *corev1.Pod) bool {
	return pod != nil && active(pod) && r.available(control.KeyOf(r), pod, r.Spec.MinReadySeconds)
}

// converge fills the gaps, then scales down, then updates. An ordered set goes no further than its first unhealthy
// pod, even when a corrected template would cure it.
func (r statefulRun) converge(ctx context.Context) error {
	ordered := r.Spec.PodManagementPolicy != appsv1.ParallelPodManagement
	var failed error
	for ordinal := r.first; ordinal < r.end; ordinal++ {
		var err error
		pod := r.pods[ordinal]
		switch {
		case pod == nil:
			err = r.createPod(ctx, ordinal)
		case pod.DeletionTimestamp != nil:
		case finished(pod):
			err = r.deletePod(ctx, pod)
		case pod.Status.Phase == corev1.PodPending:
			err = errors.Join(r.createClaims(ctx, ordinal), r.settleClaims(ctx, ordinal))
		}
		if ordered && (err != nil || !r.healthy(pod)) {
			return err
		}
		// A parallel set works in batches of 1, 2, 4 and so on, and stops after the first that has a failure.
		done := ordinal - r.first + 1
		if failed = errors.Join(failed, err, r.settleClaims(ctx, ordinal)); failed != nil && (ordered || done&(done+1) == 0 || ordinal == r.end-1) {
			return failed
		}
	}
	surplus := filter(slices.Sorted(maps.Keys(r.pods)), func(ordinal int) bool { return ordinal < r.first || ordinal >= r.end })
	if err := r.scaleDown(ctx, surplus, ordered); err != nil || (ordered && len(surplus) > 0) {
		return err
	}
	if r.Spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType {
		return nil
	}
	return r.roll(ctx)
}

// scaleDown removes pods from the top. An ordered set takes one at a time, and an unhealthy one only if none below it is.
func (r statefulRun) scaleDown(ctx context.Context, surplus []int, ordered bool) error {
	for _, ordinal := range surplus {
		if err := r.settleClaims(ctx, ordinal); err != nil {
			return err
		}
	}
	unhealthy := func(ordinal int) bool { return !r.healthy(r.pods[ordinal]) }
	for i, ordinal := range slices.Backward(surplus) {
		if ordered && unhealthy(ordinal) && slices.ContainsFunc(surplus[:i], unhealthy) {
			return nil
		}
		if err := r.deletePod(ctx, r.pods[ordinal]); err != nil || ordered {
			return err
		}
	}
	return nil
}

// roll replaces outdated pods from the top, as far as maxUnavailable allows. Those that are down already go first.
func (r statefulRun) roll(ctx context.Context) error {
	allowed := int32(1)
	if update := r.Spec.UpdateStrategy.RollingUpdate; update != nil {
		allowed = max(1, scaled(update.MaxUnavailable, *r.Spec.Replicas, false))
	}
	var up, down []*corev1.Pod
	for ordinal := r.end - 1; ordinal >= r.first; ordinal-- {
		pod := r.pods[ordinal]
		outdated := pod != nil && ordinal >= r.partition() && revisionLabel(pod) != r.update.Name
		if !r.healthy(pod) {
			if allowed--; outdated {
				down = append(down, pod)
			}
		} else if outdated {
			up = append(up, pod)
		}
	}
	for _, pod := range append(down, up[:max(0, min(int(allowed), len(up)))]...) {
		if err := r.deletePod(ctx, pod); err != nil {
			return err
		}
	}
	return nil
}

func (r statefulRun) deletePod(ctx context.Context, pod *corev1.Pod) error {
	if pod.DeletionTimestamp != nil {
		return nil
	}
	return r.api.Delete(ctx, podKind.Kind, pod, gracefully)
}

// partition is the lowest ordinal that an update reaches.
func (r statefulRun) partition() int {
	if update := r.Spec.UpdateStrategy.RollingUpdate; update != nil && update.Partition != nil {
		return r.first + int(*update.Partition)
	}
	return r.first
}

func (r statefulRun) podName(ordinal int) string { return r.Name + "-" + strconv.Itoa(ordinal) }

func (r statefulRun) createPod(ctx context.Context, ordinal int) error {
	if r.claimsAreLeaving(ordinal) {
		return nil
	}
	if err := r.createClaims(ctx, ordinal); err != nil {
		return err
	}
	revision := r.update
	// A rolling update with no settings has no partition, and goes by how far it has come.
	bare := r.Spec.UpdateStrategy.Type == appsv1.RollingUpdateStatefulSetStrategyType && r.Spec.UpdateStrategy.RollingUpdate == nil
	if ordinal < r.partition() || (bare && ordinal < r.first+int(r.Status.CurrentReplicas)) {
		revision = r.current
	}
	var data revisionData
	if err := json.Unmarshal(revision.Data.Raw, &data); err != nil {
		return fmt.Errorf("reading ControllerRevision %s: %w", revision.Name, err)
	}
	name := r.podName(ordinal)
	pod := podFrom(&data.Spec.Template.PodTemplateSpec, r.StatefulSet, labels.Set{
		appsv1.ControllerRevisionHashLabelKey: revision.Name, appsv1.StatefulSetPodNameLabel: name, appsv1.PodIndexLabel: strconv.Itoa(ordinal),
	})
	pod.Name, pod.Spec.Hostname, pod.Spec.Subdomain = name, name, r.Spec.ServiceName
	for _, template := range r.Spec.VolumeClaimTemplates {
		source := corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: r.claimName(template, ordinal)}}
		others := filter(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.Name != template.Name })
		pod.Spec.Volumes = append([]corev1.Volume{{Name: template.Name, VolumeSource: source}}, others...)
	}
	_, err := r.api.Create(ctx, podKind.Kind, pod)
	return err
}

func (r statefulRun) publishStatus(ctx context.Context) error {
	pods := slices.Collect(maps.Values(r.pods))
	at := func(revision *appsv1.ControllerRevision) int32 {
		return count(pods, func(pod *corev1.Pod) bool { return pod.DeletionTimestamp == nil && revisionLabel(pod) == revision.Name })
	}
	status := appsv1.StatefulSetStatus{
		ObservedGeneration: r.Generation, Replicas: int32(len(pods)), ReadyReplicas: count(pods, ready),
		AvailableReplicas: count(pods, func(pod *corev1.Pod) bool { return r.available(control.KeyOf(r), pod, r.Spec.MinReadySeconds) }),
		CurrentRevision:   r.current.Name, CurrentReplicas: at(r.current), UpdateRevision: r.update.Name, UpdatedReplicas: at(r.update),
		CollisionCount: new(int32(0)), Conditions: r.Status.Conditions,
	}
	if wanted := *r.Spec.Replicas; status.Replicas == wanted && status.UpdatedReplicas == wanted && status.ReadyReplicas == wanted {
		status.CurrentRevision, status.CurrentReplicas = status.UpdateRevision, status.UpdatedReplicas
	}
	if equality.Semantic.DeepEqual(r.Status, status) {
		return nil
	}
	next := r.DeepCopy()
	next.Status = status
	return r.api.UpdateStatus(ctx, statefulSetKind.Kind, next)
}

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
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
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
	if c.is(claimKind.Kind) && c.gone {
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
	revisions, err := s.record(ctx, set, set.Spec.Selector, &set.Spec.Template)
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
	for ordinal := r.first; ordinal < r.end; ordinal++ {
		var err error
		switch pod := r.pods[ordinal]; {
		case pod == nil:
			err = r.createPod(ctx, ordinal)
		case pod.DeletionTimestamp != nil:
		case finished(pod):
			err = r.api.Delete(ctx, podKind.Kind, pod, gracefully)
		case pod.Status.Phase == corev1.PodPending:
			err = r.createClaims(ctx, ordinal)
		}
		if err != nil || (ordered && !r.healthy(r.pods[ordinal])) {
			return err
		}
	}
	for _, ordinal := range slices.Backward(slices.Sorted(maps.Keys(r.pods))) {
		if ordinal < r.first || ordinal >= r.end {
			if err := r.removePod(ctx, ordinal); err != nil || ordered {
				return err
			}
		}
	}
	if r.Spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType {
		return nil
	}
	for ordinal := r.end - 1; ordinal >= r.partition(); ordinal-- {
		pod := r.pods[ordinal]
		if pod != nil && pod.DeletionTimestamp == nil && revisionLabel(pod) != r.update.Name {
			if update := r.Spec.UpdateStrategy.RollingUpdate; update != nil && scaled(update.MaxUnavailable, *r.Spec.Replicas, false) > 1 {
				r.unmodelled(r.StatefulSet, "a rolling update with maxUnavailable above 1")
			}
			return r.api.Delete(ctx, podKind.Kind, pod, gracefully)
		}
		if !r.healthy(pod) {
			break
		}
	}
	return nil
}

// partition is the lowest ordinal that an update reaches.
func (r statefulRun) partition() int {
	if update := r.Spec.UpdateStrategy.RollingUpdate; update != nil && update.Partition != nil {
		return r.first + int(*update.Partition)
	}
	return r.first
}

func (r statefulRun) podName(ordinal int) string { return r.Name + "-" + strconv.Itoa(ordinal) }

func (r statefulRun) claimName(template corev1.PersistentVolumeClaim, ordinal int) string {
	return template.Name + "-" + r.podName(ordinal)
}

func (r statefulRun) createPod(ctx context.Context, ordinal int) error {
	if err := r.createClaims(ctx, ordinal); err != nil {
		return err
	}
	revision := r.update
	if ordinal < r.partition() {
		revision = r.current
	}
	var data revisionData
	if err := json.Unmarshal(revision.Data.Raw, &data); err != nil {
		return fmt.Errorf("reading ControllerRevision %s: %w", revision.Name, err)
	}
	name := r.podName(ordinal)
	pod := podFrom(&data.Spec.Template, r.StatefulSet, labels.Set{
		appsv1.ControllerRevisionHashLabelKey: revision.Name, appsv1.StatefulSetPodNameLabel: name, appsv1.PodIndexLabel: strconv.Itoa(ordinal),
	})
	pod.Name, pod.Spec.Hostname, pod.Spec.Subdomain = name, name, r.Spec.ServiceName
	for _, template := range r.Spec.VolumeClaimTemplates {
		source := corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: r.claimName(template, ordinal)}}
		others := filter(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.Name != template.Name })
		pod.Spec.Volumes = append(others, corev1.Volume{Name: template.Name, VolumeSource: source})
	}
	_, err := r.api.Create(ctx, podKind.Kind, pod)
	return err
}

func (r statefulRun) createClaims(ctx context.Context, ordinal int) error {
	for _, template := range r.Spec.VolumeClaimTemplates {
		claim := &corev1.PersistentVolumeClaim{Spec: template.Spec, ObjectMeta: metav1.ObjectMeta{
			Namespace: r.Namespace, Name: r.claimName(template, ordinal),
			Labels: labels.Merge(template.Labels, r.Spec.Selector.MatchLabels), Annotations: template.Annotations,
		}}
		if existing := claimKind.Get(r.cache, control.KeyOf(claim)); existing != nil && existing.DeletionTimestamp != nil {
			return fmt.Errorf("pvc %s is being deleted", claim.Name)
		} else if existing != nil {
			continue
		}
		if policy := r.Spec.PersistentVolumeClaimRetentionPolicy; policy != nil && policy.WhenDeleted == appsv1.DeletePersistentVolumeClaimRetentionPolicyType {
			claim.OwnerReferences = ownedBy(r.StatefulSet)
		}
		if _, err := r.api.Create(ctx, claimKind.Kind, claim); err != nil {
			return err
		}
	}
	return nil
}

func (r statefulRun) removePod(ctx context.Context, ordinal int) error {
	pod := r.pods[ordinal]
	if pod.DeletionTimestamp != nil {
		return nil
	}
	if policy := r.Spec.PersistentVolumeClaimRetentionPolicy; policy != nil && policy.WhenScaled == appsv1.DeletePersistentVolumeClaimRetentionPolicyType {
		for _, template := range r.Spec.VolumeClaimTemplates {
			if claim := claimKind.Get(r.cache, control.Key(r.Namespace, r.claimName(template, ordinal))); claim != nil {
				if err := r.api.SetOwners(ctx, claimKind.Kind, claim, ownedBy(pod)); err != nil {
					return err
				}
			}
		}
	}
	return r.api.Delete(ctx, podKind.Kind, pod, gracefully)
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

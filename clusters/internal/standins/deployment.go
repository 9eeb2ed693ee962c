package standins

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
)

const (
	revisionAnnotation = "deployment.kubernetes.io/revision"
	// pastRevisions lists the numbers that a set had before it was rolled back to.
	pastRevisions = "deployment.kubernetes.io/revision-history"
	// These say what the Deployment wanted, without and with its surge, when a set was last resized.
	desiredReplicas = "deployment.kubernetes.io/desired-replicas"
	maxReplicas     = "deployment.kubernetes.io/max-replicas"
)

type deployments struct{ standIn }

func newDeployments(s *Set) *deployments {
	d := &deployments{}
	d.standIn = s.standIn("deployment-controller", d.sync)
	return d
}

func (d *deployments) observe(c change) { d.observeFamily(c, deploymentKind.Kind, replicaSetKind.Kind) }

// rollout is a Deployment with its ReplicaSets.
type rollout struct {
	*appsv1.Deployment
	hash string
	// current has the Deployment's template. It is nil until it is made.
	current *appsv1.ReplicaSet
	// old is the others, oldest first.
	old []*appsv1.ReplicaSet
	// created says that this sync has made current.
	created bool
}

func (d *deployments) sync(ctx context.Context, key string) error {
	deployment := deploymentKind.Get(d.cache, key)
	if deployment == nil {
		return nil
	}
	sets, err := children(ctx, d.standIn, replicaSetKind, deployment, deployment.Spec.Selector)
	if err != nil {
		return err
	}
	r := &rollout{Deployment: deployment, hash: templateHash(&deployment.Spec.Template)}
	slices.SortStableFunc(sets, func(a, b *appsv1.ReplicaSet) int {
		return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), byRevision(a, b))
	})
	for _, set := range sets {
		set = set.DeepCopy() // resize keeps it up to date
		if set.Labels[appsv1.DefaultDeploymentUniqueLabelKey] == r.hash {
			r.current = set
		} else {
			r.old = append(r.old, set)
		}
	}
	if wrote, err := d.refreshCurrent(ctx, r); wrote || err != nil {
		return err
	}
	rolling := false
	switch {
	case r.DeletionTimestamp != nil:
	case r.Spec.Paused || r.wasScaled():
		err = d.scale(ctx, r)
	case r.Spec.Strategy.Type == appsv1.RecreateDeploymentStrategyType:
		rolling, err = true, d.recreate(ctx, r)
	default:
		rolling, err = true, d.roll(ctx, r)
	}
	if err != nil {
		return err
	}
	return errors.Join(d.publishStatus(ctx, key, r, rolling), d.trimHistory(ctx, r))
}

// noted reads a number in a set's annotations. None is 0.
func noted(set *appsv1.ReplicaSet, annotation string) int32 {
	n, _ := strconv.ParseInt(set.Annotations[annotation], 10, 32)
	return int32(n)
}

func byRevision(a, b *appsv1.ReplicaSet) int {
	return cmp.Compare(noted(a, revisionAnnotation), noted(b, revisionAnnotation))
}

func (r *rollout) sets() []*appsv1.ReplicaSet {
	if r.current == nil {
		return r.old
	}
	return append(slices.Clip(r.old), r.current)
}

func total(sets []*appsv1.ReplicaSet, of func(*appsv1.ReplicaSet) int32) (sum int32) {
	for _, set := range sets {
		sum += of(set)
	}
	return sum
}

func wantedReplicas(set *appsv1.ReplicaSet) int32    { return *set.Spec.Replicas }
func availableReplicas(set *appsv1.ReplicaSet) int32 { return set.Status.AvailableReplicas }

// limits returns how many pods a rolling update may have above, and lack below, the wanted number.
func (r *rollout) limits() (surge, unavailable int32) {
	update := r.Spec.Strategy.RollingUpdate
	if update == nil {
		return 0, 0
	}
	surge, unavailable = scaled(update.MaxSurge, *r.Spec.Replicas, true), scaled(update.MaxUnavailable, *r.Spec.Replicas, false)
	if surge == 0 && unavailable == 0 {
		unavailable = 1
	}
	return surge, min(unavailable, *r.Spec.Replicas)
}

func scaled(value *intstr.IntOrString, of int32, roundUp bool) int32 {
	n, _ := intstr.GetScaledValueFromIntOrPercent(value, int(of), roundUp) // none is 0
	return int32(n)
}

func (d *deployments) roll(ctx context.Context, r *rollout) error {
	surge, unavailable := r.limits()
	var have int32
	if r.current != nil {
		have = wantedReplicas(r.current)
	}
	room := max(0, *r.Spec.Replicas+surge-total(r.sets(), wantedReplicas))
	if size := min(*r.Spec.Replicas, have+room); r.current == nil || size != have {
		return d.setCurrent(ctx, r, size)
	}
	// Old pods that are not available go first, and only while that cannot hold up the rollout. A set's status may
	// still count pods that it has been told to drop.
	serving := func(set *appsv1.ReplicaSet) int32 { return min(availableReplicas(set), wantedReplicas(set)) }
	floor := *r.Spec.Replicas - unavailable
	allowance := total(r.old, wantedReplicas) + serving(r.current) - floor
	spare := max(0, total(r.sets(), serving)-floor)
	broken := make([]int32, len(r.old))
	for i, set := range r.old {
		broken[i] = max(0, min(allowance, wantedReplicas(set)-serving(set)))
		allowance -= broken[i]
	}
	for i, set := range r.old {
		working := min(spare, wantedReplicas(set)-broken[i])
		if spare -= working; broken[i]+working == 0 {
			continue
		}
		if err := d.resize(ctx, r, set, wantedReplicas(set)-broken[i]-working); err != nil {
			return err
		}
	}
	return nil
}

func (d *deployments) recreate(ctx context.Context, r *rollout) error {
	lingering := false
	for _, set := range r.old {
		leaving := set.Status.TerminatingReplicas != nil && *set.Status.TerminatingReplicas > 0
		lingering = lingering || leaving || inUse(set) || set.Status.Replicas > 0 || set.Status.ObservedGeneration < set.Generation
	}
	if lingering {
		return d.empty(ctx, r, r.old)
	}
	if r.current != nil && wantedReplicas(r.current) == *r.Spec.Replicas {
		return nil
	}
	return d.setCurrent(ctx, r, *r.Spec.Replicas)
}

func inUse(set *appsv1.ReplicaSet) bool { return wantedReplicas(set) > 0 }

func (d *deployments) empty(ctx context.Context, r *rollout, sets []*appsv1.ReplicaSet) error {
	for _, set := range filter(sets, inUse) {
		if err := d.resize(ctx, r, set, 0); err != nil {
			return err
		}
	}
	return nil
}

// resize also notes in the set what the Deployment wants now.
func (d *deployments) resize(ctx context.Context, r *rollout, set *appsv1.ReplicaSet, replicas int32) error {
	before := set.DeepCopy()
	r.setSize(set, replicas)
	return save(ctx, d.api, replicaSetKind, before, set)
}

func (r *rollout) setSize(set *appsv1.ReplicaSet, replicas int32) {
	surge, _ := r.limits()
	set.Spec.Replicas = &replicas
	metav1.SetMetaDataAnnotation(&set.ObjectMeta, desiredReplicas, fmt.Sprint(*r.Spec.Replicas))
	metav1.SetMetaDataAnnotation(&set.ObjectMeta, maxReplicas, fmt.Sprint(*r.Spec.Replicas+surge))
}

// setCurrent makes sure that the Deployment's template has a set of this size.
func (d *deployments) setCurrent(ctx context.Context, r *rollout, replicas int32) error {
	if r.current != nil {
		return d.resize(ctx, r, r.current, replicas)
	}
	r.current, r.created = newReplicaSet(r), true
	r.setSize(r.current, replicas)
	r.describeCurrent()
	return save(ctx, d.api, replicaSetKind, nil, r.current)
}

// refreshCurrent passes on what the Deployment has changed beside its template and size.
func (d *deployments) refreshCurrent(ctx context.Context, r *rollout) (wrote bool, err error) {
	if r.current == nil {
		return false, nil
	}
	annotations, minReady := maps.Clone(r.current.Annotations), r.current.Spec.MinReadySeconds
	if r.describeCurrent(); maps.Equal(annotations, r.current.Annotations) && minReady == r.current.Spec.MinReadySeconds {
		return false, nil
	}
	return true, d.api.Update(ctx, replicaSetKind.Kind, r.current)
}

// describeCurrent gives that set the highest revision, and the Deployment's annotations.
func (r *rollout) describeCurrent() {
	set, revision := r.current, int32(1)
	if len(r.old) > 0 {
		revision += noted(slices.MaxFunc(r.old, byRevision), revisionAnnotation)
	}
	if noted(set, revisionAnnotation) < revision {
		if was := set.Annotations[revisionAnnotation]; was != "" {
			set.Annotations[pastRevisions] = strings.TrimPrefix(set.Annotations[pastRevisions]+","+was, ",")
		}
		metav1.SetMetaDataAnnotation(&set.ObjectMeta, revisionAnnotation, fmt.Sprint(revision))
	}
	for key, value := range r.Annotations {
		if !slices.Contains([]string{corev1.LastAppliedConfigAnnotation, revisionAnnotation, pastRevisions, desiredReplicas, maxReplicas}, key) {
			set.Annotations[key] = value
		}
	}
	set.Spec.MinReadySeconds = r.Spec.MinReadySeconds
}

func newReplicaSet(r *rollout) *appsv1.ReplicaSet {
	unique := labels.Set{appsv1.DefaultDeploymentUniqueLabelKey: r.hash}
	template, selector := r.Spec.Template.DeepCopy(), r.Spec.Selector.DeepCopy()
	template.Labels, selector.MatchLabels = labels.Merge(template.Labels, unique), labels.Merge(selector.MatchLabels, unique)
	return &appsv1.ReplicaSet{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: r.Namespace, Name: r.Name + "-" + r.hash, Labels: template.Labels, OwnerReferences: ownedBy(r.Deployment),
		},
		Spec: appsv1.ReplicaSetSpec{Selector: selector, Template: *template},
	}
}

func (d *deployments) trimHistory(ctx context.Context, r *rollout) error {
	if r.Spec.RevisionHistoryLimit == nil || r.DeletionTimestamp != nil || (!r.Spec.Paused && !complete(r.Deployment, r.Status)) {
		return nil
	}
	old := filter(r.old, func(set *appsv1.ReplicaSet) bool { return set.DeletionTimestamp == nil })
	slices.SortStableFunc(old, byRevision)
	for _, set := range old[:max(0, len(old)-int(*r.Spec.RevisionHistoryLimit))] {
		if !inUse(set) && set.Status.Replicas == 0 {
			if err := d.api.Delete(ctx, replicaSetKind.Kind, set, gracefully); err != nil {
				return err
			}
		}
	}
	return nil
}

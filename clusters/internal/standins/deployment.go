package standins

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
)

const revisionAnnotation = "deployment.kubernetes.io/revision"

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
	// begun says that this sync has made or revived current.
	begun bool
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
	slices.SortStableFunc(sets, func(a, b *appsv1.ReplicaSet) int { return cmp.Compare(revisionOf(a), revisionOf(b)) })
	for _, set := range sets {
		if set.Labels[appsv1.DefaultDeploymentUniqueLabelKey] == r.hash {
			r.current = set
		} else {
			r.old = append(r.old, set)
		}
	}
	switch {
	case r.DeletionTimestamp != nil:
	case r.Spec.Paused:
		err = d.scaleOnly(ctx, r)
	case r.Spec.Strategy.Type == appsv1.RecreateDeploymentStrategyType:
		err = d.recreate(ctx, r)
	default:
		err = d.roll(ctx, r)
	}
	if err != nil {
		return err
	}
	return errors.Join(d.publishStatus(ctx, key, r), d.trimHistory(ctx, r))
}

func revisionOf(set *appsv1.ReplicaSet) int {
	revision, _ := strconv.Atoi(set.Annotations[revisionAnnotation]) // none is the oldest
	return revision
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
	if update == nil || *r.Spec.Replicas == 0 {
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
	if wrote, err := d.setCurrent(ctx, r, min(*r.Spec.Replicas, have+room)); wrote || err != nil {
		return err
	}
	// Old pods that are not available go first, and only while that cannot hold up the rollout. A set's status may
	// still count pods that it has been told to drop.
	serving := func(set *appsv1.ReplicaSet) int32 { return min(availableReplicas(set), wantedReplicas(set)) }
	floor := *r.Spec.Replicas - unavailable
	allowance := total(r.old, wantedReplicas) + serving(r.current) - floor
	spare := max(0, total(r.sets(), serving)-floor)
	for _, set := range r.old {
		broken := max(0, min(allowance, wantedReplicas(set)-serving(set)))
		working := max(0, min(allowance-broken, spare, serving(set)))
		allowance, spare = allowance-broken-working, spare-working
		if err := d.resize(ctx, set, wantedReplicas(set)-broken-working); err != nil {
			return err
		}
	}
	return nil
}

func (d *deployments) recreate(ctx context.Context, r *rollout) error {
	lingering := false
	for _, set := range r.old {
		if err := d.resize(ctx, set, 0); err != nil {
			return err
		}
		leaving := set.Status.TerminatingReplicas != nil && *set.Status.TerminatingReplicas > 0
		lingering = lingering || leaving || wantedReplicas(set) > 0 || set.Status.Replicas > 0 || set.Status.ObservedGeneration < set.Generation
	}
	if lingering {
		return nil
	}
	_, err := d.setCurrent(ctx, r, *r.Spec.Replicas)
	return err
}

// scaleOnly keeps a paused Deployment at its size by way of its newest set that has pods.
func (d *deployments) scaleOnly(ctx context.Context, r *rollout) error {
	sets := r.sets()
	if inUse := filter(sets, func(set *appsv1.ReplicaSet) bool { return wantedReplicas(set) > 0 }); len(inUse) > 0 {
		sets = inUse
	}
	if len(sets) == 0 {
		return nil
	}
	surge, _ := r.limits()
	if have := total(sets, wantedReplicas); len(sets) > 1 && have >= *r.Spec.Replicas && have <= *r.Spec.Replicas+surge {
		return nil
	}
	others, newest := sets[:len(sets)-1], sets[len(sets)-1]
	return d.resize(ctx, newest, max(0, *r.Spec.Replicas-total(others, wantedReplicas)))
}

func (d *deployments) resize(ctx context.Context, set *appsv1.ReplicaSet, replicas int32) error {
	if wantedReplicas(set) == replicas {
		return nil
	}
	set = set.DeepCopy()
	set.Spec.Replicas = &replicas
	return d.api.Update(ctx, replicaSetKind.Kind, set)
}

// setCurrent makes sure that the Deployment's template has a set of this size, with the highest revision.
func (d *deployments) setCurrent(ctx context.Context, r *rollout, replicas int32) (wrote bool, err error) {
	revision := 1
	if len(r.old) > 0 {
		revision += revisionOf(r.old[len(r.old)-1])
	}
	exists := r.current != nil
	if exists {
		r.current = r.current.DeepCopy()
	} else {
		r.current = newReplicaSet(r)
	}
	set := r.current
	if r.begun = revisionOf(set) < revision; r.begun {
		metav1.SetMetaDataAnnotation(&set.ObjectMeta, revisionAnnotation, strconv.Itoa(revision))
	} else if wantedReplicas(set) == replicas && set.Spec.MinReadySeconds == r.Spec.MinReadySeconds {
		return false, nil
	}
	set.Spec.Replicas, set.Spec.MinReadySeconds = &replicas, r.Spec.MinReadySeconds
	if exists {
		return true, d.api.Update(ctx, replicaSetKind.Kind, set)
	}
	_, err = d.api.Create(ctx, replicaSetKind.Kind, set)
	return true, err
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
	if r.Spec.RevisionHistoryLimit == nil || !complete(r.Deployment, r.Status) {
		return nil
	}
	for _, set := range r.old[:max(0, len(r.old)-int(*r.Spec.RevisionHistoryLimit))] {
		if wantedReplicas(set) == 0 && set.Status.Replicas == 0 && set.DeletionTimestamp == nil {
			if err := d.api.Delete(ctx, replicaSetKind.Kind, set, gracefully); err != nil {
				return err
			}
		}
	}
	return nil
}

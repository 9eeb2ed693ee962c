package fleet

import (
	"context"
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	api "github.com/righting-harness/righting/controllers/fleet/api/v1alpha1"
)

// bundleReconciler rolls each Bundle out to its targets, and rolls their states up again.
type bundleReconciler struct {
	client  client.Client
	live    client.Reader
	defects Defects
}

// plan is one pass over a bundle.
type plan struct {
	bundle  api.Bundle
	rollout rollout
	targets []target
	strays  []*api.BundleDeployment
	promote map[string]bool
}

func (r *bundleReconciler) setup(mgr manager.Manager) error {
	allBundles := gathered(func(ctx context.Context, _ client.Object) []reconcile.Request {
		return every(ctx, r.client, &api.BundleList{})
	})
	return rollingUp(mgr, "bundle", &api.Bundle{}).
		For(&api.Bundle{}, builder.WithPredicates(specChanged)).
		Watches(&api.BundleDeployment{}, gathered(named((*api.BundleDeployment).GetName))).
		Watches(&api.Cluster{}, allBundles, builder.WithPredicates(standingChanged)).
		Watches(&api.ClusterGroup{}, allBundles, builder.WithPredicates(specChanged)).
		Complete(r)
}

func (r *bundleReconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	p, err := r.plan(ctx, r.client, request.NamespacedName)
	if p != nil && err == nil && p.risky() {
		p, err = r.plan(ctx, r.live, request.NamespacedName)
	}
	if mistake, is := errors.AsType[selectorError](err); is {
		before, status := p.bundle.DeepCopy(), &p.bundle.Status
		status.Rollup = api.Rollup{State: api.Pending, Conditions: status.Conditions}
		setReady(&status.Conditions, p.bundle.Generation, api.Pending, mistake.Error())
		return reconcile.Result{}, saveStatus(ctx, r.client, before, &p.bundle)
	}
	if p == nil || err != nil {
		return reconcile.Result{}, err
	}
	// One cluster's failure holds up neither the others nor the status.
	return reconcile.Result{}, errors.Join(r.carryOut(ctx, p), r.rollUp(ctx, p))
}

// plan returns nil for a Bundle that is gone or going: the garbage collector takes its deployments.
func (r *bundleReconciler) plan(ctx context.Context, from client.Reader, key client.ObjectKey) (*plan, error) {
	p := &plan{}
	err := from.Get(ctx, key, &p.bundle)
	if err != nil || !p.bundle.DeletionTimestamp.IsZero() {
		return nil, client.IgnoreNotFound(err)
	}
	p.rollout = rollout{id: deploymentID(p.bundle.Spec), strategy: p.bundle.Spec.RolloutStrategy, defects: r.defects}
	if p.targets, p.strays, err = findTargets(ctx, from, &p.bundle); err == nil && !p.bundle.Spec.Paused {
		p.promote = p.rollout.promotions(p.targets)
	}
	return p, err
}

// risky reports whether the plan changes or removes something that runs. A cache may lack the last promotion or hold
// an old Bundle, so such a plan is made again from the API server.
func (p *plan) risky() bool {
	return len(p.strays) > 0 || slices.ContainsFunc(p.targets, func(t target) bool { return t.deployment != nil && p.promote[t.cluster] })
}

// carryOut writes the plan, and leaves in its targets what was stored.
func (r *bundleReconciler) carryOut(ctx context.Context, p *plan) error {
	var failures []error
	created := 0
	for i, t := range p.targets {
		wanted := p.deploymentFor(t)
		var err error
		switch {
		case t.deployment == nil && created < maxNewPerPass:
			created++ // the events of these bring the next pass
			err = r.client.Create(ctx, wanted)
		case t.deployment != nil && !equality.Semantic.DeepEqual(t.deployment, wanted):
			err = r.client.Update(ctx, wanted)
		default:
			continue
		}
		if err == nil {
			p.targets[i].deployment = wanted
		}
		failures = append(failures, err)
	}
	for _, stray := range p.strays {
		failures = append(failures, r.client.Delete(ctx, stray, client.Preconditions{UID: &stray.UID}))
	}
	return errors.Join(failures...)
}

// deploymentFor stages the newest deployment for a target, and promotes it if the rollout says so.
func (p *plan) deploymentFor(t target) *api.BundleDeployment {
	deployment := t.deployment.DeepCopy()
	if deployment == nil {
		deployment = &api.BundleDeployment{ObjectMeta: metav1.ObjectMeta{Namespace: api.ClusterNamespace(t.cluster), Name: p.bundle.Name}}
	}
	deployment.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(&p.bundle, api.GroupVersion.WithKind("Bundle"))}
	spec := &deployment.Spec
	spec.Cluster, spec.GitRepo, spec.StagedDeploymentID = t.cluster, gitRepoOf(&p.bundle), p.rollout.id
	if p.promote[t.cluster] {
		spec.DeploymentID, spec.Files, spec.Options = p.rollout.id, slices.Clone(p.bundle.Spec.Files), p.bundle.Spec.Options
	}
	spec.PromotedOffline = t.agent == offline && (spec.PromotedOffline || p.promote[t.cluster])
	return deployment
}

func (r *bundleReconciler) rollUp(ctx context.Context, p *plan) error {
	before, sum := p.bundle.DeepCopy(), newTally()
	for _, t := range p.targets {
		if t.deployment == nil {
			sum.add(api.Assessment{Bundle: p.bundle.Name, Cluster: t.cluster, State: api.Pending})
			continue
		}
		// Even if staging it failed, the newest deployment is the measure.
		t.deployment.Spec.StagedDeploymentID = p.rollout.id
		sum.add(assess(t.deployment, t.agent, r.defects))
	}
	p.bundle.Status.DeploymentID = p.rollout.id
	sum.writeTo(&p.bundle.Status.Rollup, p.bundle.Generation)
	return saveStatus(ctx, r.client, before, &p.bundle)
}

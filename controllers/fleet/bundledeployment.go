package fleet

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	api "github.com/righting-harness/righting/controllers/fleet/api/v1alpha1"
)

// deploymentReconciler shows the assessment of each BundleDeployment on it, and drops superseded text from its report.
type deploymentReconciler struct {
	client  client.Client
	defects Defects
}

func (r *deploymentReconciler) setup(mgr manager.Manager) error {
	ofCluster := func(ctx context.Context, cluster client.Object) []reconcile.Request {
		return every(ctx, r.client, &api.BundleDeploymentList{}, client.InNamespace(api.ClusterNamespace(cluster.GetName())))
	}
	return rollingUp(mgr, "bundledeployment", &api.BundleDeployment{}).
		Watches(&api.Cluster{}, gathered(ofCluster), builder.WithPredicates(standingChanged)).
		Complete(r)
}

func (r *deploymentReconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	var deployment api.BundleDeployment
	if err := r.client.Get(ctx, request.NamespacedName, &deployment); err != nil {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	var cluster api.Cluster
	if err := r.client.Get(ctx, client.ObjectKey{Name: deployment.Spec.Cluster}, &cluster); client.IgnoreNotFound(err) != nil {
		return reconcile.Result{}, err
	}

	before, status := deployment.DeepCopy(), &deployment.Status
	// The report is the agent's. Trimming it is safe because saveStatus loses to any newer one.
	status.Report = relevantReport(&deployment, r.defects)
	status.Display = assess(&deployment, presenceOf(&cluster), r.defects)
	alone := newTally()
	alone.add(status.Display)
	setReady(&status.Conditions, deployment.Generation, status.Display.State, alone.message())
	return reconcile.Result{}, saveStatus(ctx, r.client, before, &deployment)
}

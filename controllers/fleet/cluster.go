package fleet

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	api "github.com/righting-harness/righting/controllers/fleet/api/v1alpha1"
)

// clusterReconciler judges each cluster's heartbeat and rolls up its BundleDeployments.
type clusterReconciler struct {
	client  client.Client
	monitor *monitor
	defects Defects
}

// stateByPresence is a cluster's state before any of its bundles is counted.
var stateByPresence = map[presence]api.State{neverSeen: api.WaitCheckIn, online: api.Ready, offline: api.Offline}

func (r *clusterReconciler) setup(mgr manager.Manager) error {
	return rollingUp(mgr, "cluster", &api.Cluster{}).
		Watches(&api.BundleDeployment{}, gathered(named(func(d *api.BundleDeployment) string { return d.Spec.Cluster }))).
		Complete(r)
}

func (r *clusterReconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	var cluster api.Cluster
	if err := r.client.Get(ctx, request.NamespacedName, &cluster); err != nil {
		if apierrors.IsNotFound(err) {
			r.monitor.forget(request.Name)
		}
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	before := cluster.DeepCopy()
	lookAgain, err := r.monitor.judge(ctx, &cluster)
	if err != nil {
		return reconcile.Result{}, err
	}

	var deployments api.BundleDeploymentList
	if err := r.client.List(ctx, &deployments, client.InNamespace(api.ClusterNamespace(cluster.Name))); err != nil {
		return reconcile.Result{}, err
	}
	agent, sum := presenceOf(&cluster), newTally()
	sum.addCluster(cluster.Name, stateByPresence[agent])
	for i := range deployments.Items {
		sum.add(assess(&deployments.Items[i], agent, r.defects))
	}
	sum.writeTo(&cluster.Status.Rollup, cluster.Generation)
	if err := saveStatus(ctx, r.client, before, &cluster); err != nil {
		r.monitor.forget(cluster.Name) // the agent may be just as unable to write
		return reconcile.Result{}, err
	}
	// Silence causes no watch event, so only a timer can notice it.
	return reconcile.Result{RequeueAfter: lookAgain}, nil
}

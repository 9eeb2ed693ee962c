package fleet

import (
	"cmp"
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	api "github.com/righting-harness/righting/controllers/fleet/api/v1alpha1"
)

// groupReconciler adds up the roll-ups of each group's clusters.
type groupReconciler struct{ client client.Client }

func (r *groupReconciler) setup(mgr manager.Manager) error {
	allGroups := func(ctx context.Context, _ client.Object) []reconcile.Request {
		return every(ctx, r.client, &api.ClusterGroupList{})
	}
	return rollingUp(mgr, "clustergroup", &api.ClusterGroup{}).
		Watches(&api.Cluster{}, gathered(allGroups)).
		Complete(r)
}

func (r *groupReconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	var group api.ClusterGroup
	if err := r.client.Get(ctx, request.NamespacedName, &group); err != nil {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	before := group.DeepCopy()
	selector, err := metav1.LabelSelectorAsSelector(&group.Spec.Selector)
	if err != nil {
		group.Status = api.Rollup{State: api.NotReady, Conditions: group.Status.Conditions}
		setReady(&group.Status.Conditions, group.Generation, api.NotReady, "spec.selector: "+err.Error())
		return reconcile.Result{}, saveStatus(ctx, r.client, before, &group)
	}

	var members api.ClusterList
	if err := r.client.List(ctx, &members, client.MatchingLabelsSelector{Selector: selector}, client.UnsafeDisableDeepCopy); err != nil {
		return reconcile.Result{}, err
	}
	sum := newTally()
	for _, member := range members.Items {
		sum.addCluster(member.Name, cmp.Or(member.Status.State, api.WaitCheckIn))
		sum.addSummary(member.Status.Summary)
	}
	sum.writeTo(&group.Status, group.Generation)
	return reconcile.Result{}, saveStatus(ctx, r.client, before, &group)
}

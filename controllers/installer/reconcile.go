package installer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/righting-harness/righting/controllers/installer/api"
)

// syncTimeout keeps a request that hangs from holding up the rollout for good.
const syncTimeout = time.Minute

// rollout is one sync of one StaticPodSet.
type rollout struct {
	*Reconciler
	// stored is the set as the API server has it, and status is what this sync makes of its status.
	stored *api.StaticPodSet
	status *api.Status
	pods   []corev1.Pod
	// recheck is when to look again if no event comes. A pod that was never made, or never seen, causes none.
	recheck time.Duration
}

// Reconcile moves one StaticPodSet on by at most one node's step.
func (r *Reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	ctx, cancel := context.WithTimeout(ctx, syncTimeout)
	defer cancel()
	set := &api.StaticPodSet{}
	if err := r.client.Get(ctx, request.NamespacedName, set); err != nil {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	if set.DeletionTimestamp != nil || set.Spec.ManagementState == api.Unmanaged {
		return reconcile.Result{}, nil
	}
	ro := &rollout{Reconciler: r, stored: set, status: set.Status.DeepCopy()}
	err := ro.sync(ctx)
	if !errors.Is(err, errUnsaved) {
		ro.reportSync(err)
		err = errors.Join(err, ro.save(ctx))
	}
	if err != nil {
		return reconcile.Result{}, err
	}
	return reconcile.Result{RequeueAfter: ro.recheck}, nil
}

func (ro *rollout) sync(ctx context.Context) error {
	for _, stage := range []func(context.Context) error{ro.listNodes, ro.listPods, ro.publishRevision, ro.advance, ro.prune} {
		if err := stage(ctx); err != nil {
			return err
		}
	}
	return nil
}

var errUnsaved = errors.New("saving the status")

// save writes with the resourceVersion that was read. A decision taken from a stale status is thereby refused, before
// it can start a second node.
func (ro *rollout) save(ctx context.Context) error {
	ro.reportNodes()
	if equality.Semantic.DeepEqual(&ro.stored.Status, ro.status) {
		return nil
	}
	next := ro.stored.DeepCopy()
	ro.status.DeepCopyInto(&next.Status)
	if err := ro.client.Status().Update(ctx, next); err != nil {
		return fmt.Errorf("%w: %w", errUnsaved, err)
	}
	ro.stored = next
	return nil
}

// listNodes gives the status one entry for each node.
func (ro *rollout) listNodes(ctx context.Context) error {
	var nodes corev1.NodeList
	if err := ro.client.List(ctx, &nodes); err != nil {
		return err
	}
	var statuses []api.NodeStatus
	for _, node := range nodes.Items {
		status := api.NodeStatus{NodeName: node.Name}
		if at := slices.IndexFunc(ro.status.NodeStatuses, func(n api.NodeStatus) bool { return n.NodeName == node.Name }); at >= 0 {
			status = ro.status.NodeStatuses[at]
		}
		statuses = append(statuses, status)
	}
	slices.SortFunc(statuses, func(a, b api.NodeStatus) int { return strings.Compare(a.NodeName, b.NodeName) })
	ro.status.NodeStatuses = statuses
	return nil
}

func (ro *rollout) listPods(ctx context.Context) error {
	var pods corev1.PodList
	err := ro.live.List(ctx, &pods, client.InNamespace(ro.stored.Namespace), client.MatchingLabels{setLabel: ro.stored.Name})
	ro.pods = pods.Items
	return err
}

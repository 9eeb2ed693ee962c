package installer

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/righting-harness/righting/controllers/installer/api"
)

// publishRevision gives a changed spec the next number, and keeps the ConfigMap of the latest revision in place. The
// number is saved first, so that no crash can make one number stand for two manifests.
func (ro *rollout) publishRevision(ctx context.Context) error {
	unnumbered, err := json.Marshal(operandPod(ro.stored, 0))
	if err != nil {
		return err
	}
	if hash := fmt.Sprintf("%.8x", sha256.Sum256(unnumbered)); hash != ro.status.LatestManifestHash {
		// A deleted set leaves its operands running, and their numbers must not be taken for this manifest's.
		for i := range ro.pods {
			ro.status.LatestAvailableRevision = max(ro.status.LatestAvailableRevision, revisionOf(&ro.pods[i]))
		}
		ro.status.LatestAvailableRevision++
		ro.status.LatestManifestHash = hash
		if err := ro.save(ctx); err != nil {
			return err
		}
	}
	latest := ro.status.LatestAvailableRevision
	manifest, err := json.Marshal(operandPod(ro.stored, latest))
	if err != nil {
		return err
	}
	snapshot := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: ro.stored.Namespace, Name: revisionName(ro.stored, latest)}}
	_, err = controllerutil.CreateOrUpdate(ctx, ro.client, snapshot, func() error {
		snapshot.Labels = labelsFor(ro.stored, revisionRole, latest)
		snapshot.Data = map[string]string{manifestKey: string(manifest)}
		snapshot.OwnerReferences = ownedBy(ro.stored)
		return nil
	})
	return client.IgnoreAlreadyExists(err) // the cache has yet to show it
}

// prune deletes what no node can need again. It goes by numbers that only rise, so a stale status deletes too little,
// never too much.
func (ro *rollout) prune(ctx context.Context) error {
	for _, node := range ro.stored.Status.NodeStatuses {
		for _, pod := range ro.podsOn(node.NodeName, installerRole) {
			if revision := revisionOf(pod); revision <= node.CurrentRevision || revision < ro.status.LatestAvailableRevision {
				if err := ro.remove(ctx, pod); err != nil {
					return err
				}
			}
		}
	}
	var snapshots corev1.ConfigMapList
	if err := ro.client.List(ctx, &snapshots, client.InNamespace(ro.stored.Namespace), client.MatchingLabels{setLabel: ro.stored.Name}); err != nil {
		return err
	}
	for i := range snapshots.Items {
		revision := revisionOf(&snapshots.Items[i])
		inUse := slices.ContainsFunc(ro.stored.Status.NodeStatuses, func(n api.NodeStatus) bool { return n.CurrentRevision == revision })
		if !inUse && revision < ro.status.LatestAvailableRevision {
			if err := ro.remove(ctx, &snapshots.Items[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

// remove deletes this very object, and not a successor of its name.
func (ro *rollout) remove(ctx context.Context, object client.Object) error {
	if object.GetDeletionTimestamp() != nil {
		return nil
	}
	// A refused deletion causes no event, and "not found" may be said in error.
	ro.recheckIn(ro.Timings.FirstRetry)
	return client.IgnoreNotFound(ro.client.Delete(ctx, object, client.Preconditions{UID: new(object.GetUID())}))
}

package standins

import (
	"context"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
)

// growTime is how long a volume takes to grow, and then its file system.
const growTime = 500 * time.Millisecond

// resizer grows a claim as a storage driver does: first its volume, and then, once a pod has it mounted, the file system.
type resizer struct {
	standIn
	// began holds, by a claim's UID, when the present step did.
	began sync.Map
}

func newResizer(s *Set) *resizer {
	r := &resizer{}
	r.standIn = s.standIn("volume-resizer", r.sync)
	return r
}

func (r *resizer) observe(c change) {
	switch {
	case c.gone:
	case c.Is(claimKind.Kind) && isGrowing(claimKind.Of(c.Entry)):
		r.queue.Add(c.Key)
	case c.Is(podKind.Kind) && c.before != nil && nodeOf(c.before) != nodeOf(c.Entry):
		r.addClaimsOf(podKind.Of(c.Entry))
	}
}

func isGrowing(claim *corev1.PersistentVolumeClaim) bool {
	return claim != nil && claim.Status.Phase == corev1.ClaimBound && claim.Spec.Resources.Requests.Storage().Cmp(*claim.Status.Capacity.Storage()) > 0
}

func (r *resizer) sync(ctx context.Context, key string) error {
	claim := claimKind.Get(r.cache, key).DeepCopy()
	if !isGrowing(claim) {
		return nil
	}
	volume, status := r.volumeOf(claim).DeepCopy(), &claim.Status
	if volume == nil {
		return nil
	}
	mounted := slices.ContainsFunc(r.users(claim), func(pod *corev1.Pod) bool { return pod.Spec.NodeName != "" && active(pod) })
	switch step := status.AllocatedResourceStatuses[corev1.ResourceStorage]; {
	case step == "":
		status.AllocatedResources = corev1.ResourceList{corev1.ResourceStorage: *claim.Spec.Resources.Requests.Storage()}
		enterStep(status, corev1.PersistentVolumeClaimControllerResizeInProgress, corev1.PersistentVolumeClaimResizing, "")
	case (step == corev1.PersistentVolumeClaimNodeResizePending && !mounted) || !r.stepDone(key, claim.UID):
		return nil
	case step == corev1.PersistentVolumeClaimControllerResizeInProgress:
		volume.Spec.Capacity = status.AllocatedResources
		if err := r.api.Update(ctx, volumeKind.Kind, volume); err != nil {
			return err
		}
		if ptr.Deref(claim.Spec.VolumeMode, "") != corev1.PersistentVolumeBlock {
			enterStep(status, corev1.PersistentVolumeClaimNodeResizePending, corev1.PersistentVolumeClaimFileSystemResizePending,
				"Waiting for user to (re-)start a pod to finish file system resize of volume on node.")
			break
		}
		fallthrough
	default:
		status.Capacity, status.AllocatedResourceStatuses, status.Conditions = volume.Spec.Capacity, nil, nil
	}
	return r.api.UpdateStatus(ctx, claimKind.Kind, claim)
}

// stepDone begins to time a step, and reports true once when it is over.
func (r *resizer) stepDone(key string, claim types.UID) bool {
	began, _ := r.began.LoadOrStore(claim, time.Now())
	return r.queue.Reached(key, began.(time.Time).Add(growTime)) && r.began.CompareAndDelete(claim, began)
}

func enterStep(status *corev1.PersistentVolumeClaimStatus, step corev1.ClaimResourceStatus, condition corev1.PersistentVolumeClaimConditionType, message string) {
	status.AllocatedResourceStatuses = map[corev1.ResourceName]corev1.ClaimResourceStatus{corev1.ResourceStorage: step}
	status.Conditions = []corev1.PersistentVolumeClaimCondition{{Type: condition, Status: corev1.ConditionTrue, Message: message, LastTransitionTime: now()}}
}

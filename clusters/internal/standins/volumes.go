package standins

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	volumes "k8s.io/component-helpers/storage/volume"
)

const volumeProtection = "kubernetes.io/pv-protection"

// volumeOf returns the volume that is reserved for a claim, or nil.
func (s standIn) volumeOf(claim *corev1.PersistentVolumeClaim) *corev1.PersistentVolume {
	for _, volume := range volumeKind.List(s.cache, "") {
		if volume.Spec.ClaimRef != nil && volume.Spec.ClaimRef.UID == claim.UID {
			return volume
		}
	}
	return nil
}

// freeVolume returns the volume that has been set aside for a claim, or else the smallest that suits it, or nil. With
// a node, that must be able to reach it.
func (s standIn) freeVolume(claim *corev1.PersistentVolumeClaim, node *corev1.Node) (best *corev1.PersistentVolume) {
	for _, volume := range volumeKind.List(s.cache, "") {
		switch {
		case !suits(volume, claim) || (node != nil && !reaches(node, volume)):
		case volume.Spec.ClaimRef != nil:
			return volume
		case best == nil || volume.Spec.Capacity.Storage().Cmp(*best.Spec.Capacity.Storage()) < 0:
			best = volume
		}
	}
	return best
}

func reaches(node *corev1.Node, volume *corev1.PersistentVolume) bool {
	return volumes.CheckNodeAffinity(volume, node.Labels) == nil
}

func suits(volume *corev1.PersistentVolume, claim *corev1.PersistentVolumeClaim) bool {
	ref := volume.Spec.ClaimRef
	setAside := ref != nil && ref.UID == "" && ref.Namespace == claim.Namespace && ref.Name == claim.Name
	asked := ref == nil && volumes.GetPersistentVolumeClass(volume) == classNameOf(claim) && (claim.Spec.Selector == nil || selects(claim.Spec.Selector, volume.Labels))
	return (setAside || asked) && volume.DeletionTimestamp == nil && (claim.Spec.VolumeName == "" || claim.Spec.VolumeName == volume.Name) &&
		!volumes.CheckVolumeModeMismatches(&claim.Spec, &volume.Spec) &&
		volume.Spec.Capacity.Storage().Cmp(*claim.Spec.Resources.Requests.Storage()) >= 0 &&
		!slices.ContainsFunc(claim.Spec.AccessModes, func(m corev1.PersistentVolumeAccessMode) bool { return !slices.Contains(volume.Spec.AccessModes, m) })
}

func (b *claimBinder) syncVolume(ctx context.Context, key string) error {
	entry := b.cache.Get(volumeKind.GroupKind(), key)
	if entry == nil {
		return nil
	}
	volume, phase := volumeKind.Of(entry).DeepCopy(), corev1.VolumeAvailable
	if ref := volume.Spec.ClaimRef; ref != nil && ref.UID != "" {
		if phase = corev1.VolumeBound; b.cache.ByUID(ref.UID) == nil {
			phase = corev1.VolumeReleased
		}
	}
	switch {
	case phase != corev1.VolumeBound && hasFinalizer(entry, volumeProtection):
		return b.dropFinalizer(ctx, entry, volumeProtection)
	case phase != volume.Status.Phase:
		volume.Status.Phase = phase
		return b.api.UpdateStatus(ctx, volumeKind.Kind, volume)
	case phase == corev1.VolumeReleased && volume.Spec.PersistentVolumeReclaimPolicy == corev1.PersistentVolumeReclaimDelete && !entry.Deleting:
		return b.api.Delete(ctx, volumeKind.Kind, volume, gracefully)
	}
	return nil
}

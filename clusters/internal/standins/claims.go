package standins

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/righting-harness/righting/clusters/internal/standins/internal/control"
)

const (
	claimProtection  = "kubernetes.io/pvc-protection"
	volumeProtection = "kubernetes.io/pv-protection"
	// defaultClass needs no StorageClass object. It is the name of kind's.
	defaultClass  = "standard"
	noProvisioner = "kubernetes.io/no-provisioner"
)

// claimBinder gives claims their volumes, grows them, and keeps a claim while a pod uses it.
type claimBinder struct {
	standIn
	volumes *control.Queue
}

func newClaimBinder(s *Set) *claimBinder {
	b := &claimBinder{}
	b.standIn = s.standIn("volume-controller", b.syncClaim)
	b.volumes = s.loop.Queue("volumes", b.syncVolume)
	return b
}

func claimsOf(pod *corev1.Pod) (names []string) {
	for _, volume := range pod.Spec.Volumes {
		if volume.PersistentVolumeClaim != nil {
			names = append(names, volume.PersistentVolumeClaim.ClaimName)
		}
	}
	return names
}

func (b *claimBinder) observe(c change) {
	switch {
	case c.is(claimKind.Kind) && c.gone:
		for _, volume := range b.cache.List(volumeKind.GroupKind(), "") {
			b.volumes.Add(volume.Key)
		}
	case c.is(claimKind.Kind):
		b.queue.Add(c.Key)
	case c.is(volumeKind.Kind):
		b.volumes.Add(c.Key)
		b.addAll(claimKind.Kind, "")
	case c.is(storageClassKind.Kind):
		b.addAll(claimKind.Kind, "")
	case c.is(podKind.Kind) && (c.before == nil || c.gone):
		for _, name := range claimsOf(podKind.Of(c.Entry)) {
			b.queue.Add(control.Key(c.GetNamespace(), name))
		}
	}
}

func (b *claimBinder) users(claim *corev1.PersistentVolumeClaim) []*corev1.Pod {
	return filter(podKind.List(b.cache, claim.Namespace), func(pod *corev1.Pod) bool { return slices.Contains(claimsOf(pod), claim.Name) })
}

func (b *claimBinder) syncClaim(ctx context.Context, key string) error {
	entry := b.cache.Get(claimKind.GroupKind(), key)
	claim := claimKind.Of(entry).DeepCopy()
	switch {
	case claim == nil:
		return nil
	case entry.Deleting:
		if !hasFinalizer(entry, claimProtection) || slices.ContainsFunc(b.users(claim), func(pod *corev1.Pod) bool { return pod.Spec.NodeName != "" }) {
			return nil
		}
		return b.dropFinalizer(ctx, entry, claimProtection)
	case !slices.Contains(claim.Finalizers, claimProtection):
		return b.api.SetFinalizers(ctx, claimKind.Kind, claim, append(claim.Finalizers, claimProtection))
	}
	volumes := volumeKind.List(b.cache, "")
	at := slices.IndexFunc(volumes, func(v *corev1.PersistentVolume) bool {
		return v.Spec.ClaimRef != nil && v.Spec.ClaimRef.UID == claim.UID
	})
	if at < 0 {
		return b.findVolume(ctx, claim, volumes)
	}
	volume := volumes[at].DeepCopy()
	if claim.Spec.VolumeName == "" {
		claim.Spec.VolumeName = volume.Name
		return b.api.Update(ctx, claimKind.Kind, claim)
	}
	if asked := *claim.Spec.Resources.Requests.Storage(); asked.Cmp(*volume.Spec.Capacity.Storage()) > 0 {
		volume.Spec.Capacity[corev1.ResourceStorage] = asked
		return b.api.Update(ctx, volumeKind.Kind, volume)
	}
	if claim.Status.Phase == corev1.ClaimBound && equality.Semantic.DeepEqual(claim.Status.Capacity, volume.Spec.Capacity) {
		return nil
	}
	claim.Status.Phase, claim.Status.Capacity, claim.Status.AccessModes = corev1.ClaimBound, volume.Spec.Capacity, volume.Spec.AccessModes
	return b.api.UpdateStatus(ctx, claimKind.Kind, claim)
}

// findVolume reserves a volume that suits a claim, or makes one if the claim's class can.
func (b *claimBinder) findVolume(ctx context.Context, claim *corev1.PersistentVolumeClaim, volumes []*corev1.PersistentVolume) error {
	className := defaultClass
	if claim.Spec.StorageClassName != nil {
		className = *claim.Spec.StorageClassName
	}
	class := storageClassKind.Get(b.cache, control.Key("", className))
	if class == nil && className == defaultClass {
		class = &storagev1.StorageClass{}
	}
	lazy := class != nil && class.VolumeBindingMode != nil && *class.VolumeBindingMode == storagev1.VolumeBindingWaitForFirstConsumer
	if lazy && claim.Spec.VolumeName == "" && len(b.users(claim)) == 0 {
		return nil
	}
	ref := &corev1.ObjectReference{APIVersion: "v1", Kind: claimKind.Kind.Kind, Namespace: claim.Namespace, Name: claim.Name, UID: claim.UID}
	if at := slices.IndexFunc(volumes, func(v *corev1.PersistentVolume) bool {
		return v.Spec.StorageClassName == className && volumeMatchesClaim(v, claim)
	}); at >= 0 {
		volume := volumes[at].DeepCopy()
		volume.Spec.ClaimRef = ref
		return b.api.Update(ctx, volumeKind.Kind, volume)
	}
	if class == nil || class.Provisioner == noProvisioner || claim.Spec.VolumeName != "" {
		return nil
	}
	name, reclaim := "pvc-"+string(claim.UID), corev1.PersistentVolumeReclaimDelete
	if class.ReclaimPolicy != nil {
		reclaim = *class.ReclaimPolicy
	}
	_, err := b.api.Create(ctx, volumeKind.Kind, &corev1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec: corev1.PersistentVolumeSpec{
			ClaimRef: ref, StorageClassName: className, PersistentVolumeReclaimPolicy: reclaim,
			AccessModes: claim.Spec.AccessModes, VolumeMode: claim.Spec.VolumeMode,
			Capacity:               corev1.ResourceList{corev1.ResourceStorage: *claim.Spec.Resources.Requests.Storage()},
			PersistentVolumeSource: corev1.PersistentVolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: "/var/volumes/" + name}},
		},
	})
	return err
}

func volumeMatchesClaim(volume *corev1.PersistentVolume, claim *corev1.PersistentVolumeClaim) bool {
	ref := volume.Spec.ClaimRef
	free := ref == nil || (ref.UID == "" && ref.Namespace == claim.Namespace && ref.Name == claim.Name)
	selector, err := metav1.LabelSelectorAsSelector(claim.Spec.Selector)
	return free && volume.DeletionTimestamp == nil && (claim.Spec.VolumeName == "" || claim.Spec.VolumeName == volume.Name) &&
		(claim.Spec.Selector == nil || (err == nil && selector.Matches(labels.Set(volume.Labels)))) &&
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

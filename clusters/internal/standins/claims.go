package standins

import (
	"context"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	volumes "k8s.io/component-helpers/storage/volume"
	"k8s.io/utils/ptr"

	"github.com/righting-harness/righting/clusters/internal/standins/internal/control"
)

const (
	claimProtection = "kubernetes.io/pvc-protection"
	selectedNode    = volumes.AnnSelectedNode
	isDefaultClass  = "storageclass.kubernetes.io/is-default-class"
)

// standardClass is named as kind's default class is, and likewise waits for a pod. Its claims can grow, as in a cloud.
func standardClass() *storagev1.StorageClass {
	return &storagev1.StorageClass{
		ObjectMeta:  metav1.ObjectMeta{Name: "standard", Annotations: map[string]string{isDefaultClass: "true"}},
		Provisioner: "righting.test/volumes", AllowVolumeExpansion: new(true), VolumeBindingMode: new(storagev1.VolumeBindingWaitForFirstConsumer),
	}
}

// claimBinder gives claims their volumes, and keeps a claim while a pod uses it.
type claimBinder struct {
	standIn
	volumes, ephemeral *control.Queue

	mu sync.Mutex
	// stops holds, for each fault that has stopped the provisioner, whom to tell of a claim that it holds up.
	stops []*func(claim string)
}

func newClaimBinder(s *Set) *claimBinder {
	b := &claimBinder{}
	b.standIn = s.standIn("volume-controller", b.syncClaim)
	b.volumes, b.ephemeral = s.loop.Queue("volumes", b.syncVolume), s.loop.Queue("ephemeral volumes", b.makeEphemeralClaims)
	return b
}

func claimsOf(pod *corev1.Pod) (names []string) {
	for _, volume := range pod.Spec.Volumes {
		if volume.PersistentVolumeClaim != nil {
			names = append(names, volume.PersistentVolumeClaim.ClaimName)
		} else if volume.Ephemeral != nil {
			names = append(names, pod.Name+"-"+volume.Name)
		}
	}
	return names
}

func (b *claimBinder) observe(c change) {
	switch {
	case c.Is(claimKind.Kind) && c.gone:
		for _, volume := range b.cache.List(volumeKind.GroupKind(), "") {
			b.volumes.Add(volume.Key)
		}
	case c.Is(claimKind.Kind):
		b.queue.Add(c.Key)
	case c.Is(volumeKind.Kind):
		b.volumes.Add(c.Key)
		b.addAll(claimKind.Kind, "")
	case c.Is(storageClassKind.Kind):
		b.addAll(claimKind.Kind, "")
	case c.Is(podKind.Kind) && c.gone:
		b.addClaimsOf(podKind.Of(c.Entry))
	case c.Is(podKind.Kind) && c.before == nil:
		if slices.ContainsFunc(podKind.Of(c.Entry).Spec.Volumes, func(v corev1.Volume) bool { return v.Ephemeral != nil }) {
			b.ephemeral.Add(c.Key)
		}
	}
}

func (s standIn) addClaimsOf(pod *corev1.Pod) {
	for _, name := range claimsOf(pod) {
		s.queue.Add(control.Key(pod.Namespace, name))
	}
}

func (b *claimBinder) makeEphemeralClaims(ctx context.Context, key string) error {
	pod := podKind.Get(b.cache, key)
	if pod == nil || pod.DeletionTimestamp != nil {
		return nil
	}
	for _, volume := range filter(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.Ephemeral != nil }) {
		template := volume.Ephemeral.VolumeClaimTemplate
		if err := ensure(ctx, b.api, b.cache, claimKind.Kind, &corev1.PersistentVolumeClaim{Spec: template.Spec, ObjectMeta: metav1.ObjectMeta{
			Namespace: pod.Namespace, Name: pod.Name + "-" + volume.Name, Labels: template.Labels, Annotations: template.Annotations, OwnerReferences: ownedBy(pod),
		}}); err != nil {
			return err
		}
	}
	return nil
}

func (s standIn) users(claim *corev1.PersistentVolumeClaim) []*corev1.Pod {
	return filter(podKind.List(s.cache, claim.Namespace), func(pod *corev1.Pod) bool { return slices.Contains(claimsOf(pod), claim.Name) })
}

func classNameOf(claim *corev1.PersistentVolumeClaim) string {
	return volumes.GetPersistentVolumeClaimClass(claim)
}

// classOf is nil for a claim whose class does not exist.
func (s standIn) classOf(claim *corev1.PersistentVolumeClaim) *storagev1.StorageClass {
	return storageClassKind.Get(s.cache, control.Key("", classNameOf(claim)))
}

func waitsForPod(class *storagev1.StorageClass) bool {
	return class != nil && ptr.Deref(class.VolumeBindingMode, "") == storagev1.VolumeBindingWaitForFirstConsumer
}

func provisions(class *storagev1.StorageClass, claim *corev1.PersistentVolumeClaim) bool {
	return class != nil && class.Provisioner != volumes.NotSupportedProvisioner && claim.Spec.VolumeName == "" && claim.Spec.Selector == nil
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
	switch volume := b.volumeOf(claim); {
	case volume == nil && claim.Status.Phase == corev1.ClaimBound:
		claim.Status = corev1.PersistentVolumeClaimStatus{Phase: corev1.ClaimLost}
	case volume == nil:
		return b.findVolume(ctx, claim)
	case claim.Annotations[volumes.AnnBindCompleted] == "":
		if claim.Spec.VolumeName == "" {
			claim.Spec.VolumeName = volume.Name
			metav1.SetMetaDataAnnotation(&claim.ObjectMeta, volumes.AnnBoundByController, "yes")
		}
		metav1.SetMetaDataAnnotation(&claim.ObjectMeta, volumes.AnnBindCompleted, "yes")
		return b.api.Update(ctx, claimKind.Kind, claim)
	case claim.Status.Phase == corev1.ClaimBound:
		return nil
	default:
		claim.Status.Phase, claim.Status.Capacity, claim.Status.AccessModes = corev1.ClaimBound, volume.Spec.Capacity, volume.Spec.AccessModes
	}
	return b.api.UpdateStatus(ctx, claimKind.Kind, claim)
}

// findVolume reserves a volume that suits a claim, or makes one if the claim's class can.
func (b *claimBinder) findVolume(ctx context.Context, claim *corev1.PersistentVolumeClaim) error {
	if claim.Spec.StorageClassName == nil && classNameOf(claim) == "" && claim.Spec.VolumeName == "" {
		for _, class := range storageClassKind.List(b.cache, "") {
			if class.Annotations[isDefaultClass] == "true" { // it came after the claim
				claim.Spec.StorageClassName = &class.Name
				return b.api.Update(ctx, claimKind.Kind, claim)
			}
		}
	}
	class, node := b.classOf(claim), nodeKind.Get(b.cache, control.Key("", claim.Annotations[selectedNode]))
	volume := b.freeVolume(claim, node).DeepCopy()
	if waitsForPod(class) && node == nil && claim.Spec.VolumeName == "" && (volume == nil || volume.Spec.ClaimRef == nil) {
		return nil
	}
	ref := &corev1.ObjectReference{APIVersion: "v1", Kind: claimKind.Kind.Kind, Namespace: claim.Namespace, Name: claim.Name, UID: claim.UID}
	if volume != nil {
		volume.Spec.ClaimRef = ref
		return b.api.Update(ctx, volumeKind.Kind, volume)
	}
	if !provisions(class, claim) || b.isHeld(claim) {
		return nil
	}
	name := "pvc-" + string(claim.UID)
	_, err := b.api.Create(ctx, volumeKind.Kind, &corev1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{Name: name, Annotations: map[string]string{volumes.AnnDynamicallyProvisioned: class.Provisioner}},
		Spec: corev1.PersistentVolumeSpec{
			ClaimRef: ref, StorageClassName: class.Name, PersistentVolumeReclaimPolicy: ptr.Deref(class.ReclaimPolicy, corev1.PersistentVolumeReclaimDelete),
			AccessModes: claim.Spec.AccessModes, VolumeMode: claim.Spec.VolumeMode,
			Capacity:               corev1.ResourceList{corev1.ResourceStorage: *claim.Spec.Resources.Requests.Storage()},
			PersistentVolumeSource: corev1.PersistentVolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: "/var/volumes/" + name}},
		},
	})
	return err
}

// StopProvisioning implements backend.Volumes.
func (s *Set) StopProvisioning(held func(claim string)) (resume func(), err error) {
	b := s.claims
	b.mu.Lock()
	defer b.mu.Unlock()
	b.stops = append(b.stops, &held)
	return func() {
		b.mu.Lock()
		b.stops = filter(b.stops, func(stop *func(string)) bool { return stop != &held })
		b.mu.Unlock()
		b.addAll(claimKind.Kind, "")
	}, nil
}

func (b *claimBinder) isHeld(claim *corev1.PersistentVolumeClaim) bool {
	b.mu.Lock()
	stops := b.stops
	b.mu.Unlock()
	for _, held := range stops {
		(*held)(control.KeyOf(claim))
	}
	return len(stops) > 0
}

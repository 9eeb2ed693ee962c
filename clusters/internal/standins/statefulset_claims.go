package standins

import (
	"context"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/righting-harness/righting/clusters/internal/standins/internal/control"
)

func (r statefulRun) claimName(template corev1.PersistentVolumeClaim, ordinal int) string {
	return template.Name + "-" + r.podName(ordinal)
}

// claims returns those of an ordinal that exist.
func (r statefulRun) claims(ordinal int) (claims []*corev1.PersistentVolumeClaim) {
	for _, template := range r.Spec.VolumeClaimTemplates {
		if claim := claimKind.Get(r.cache, control.Key(r.Namespace, r.claimName(template, ordinal))); claim != nil {
			claims = append(claims, claim)
		}
	}
	return claims
}

func (r statefulRun) createClaims(ctx context.Context, ordinal int) error {
	for _, claim := range r.claims(ordinal) {
		if claim.DeletionTimestamp != nil {
			return fmt.Errorf("pvc %s is being deleted", claim.Name)
		}
	}
	for _, template := range r.Spec.VolumeClaimTemplates {
		claim := template.DeepCopy()
		claim.Namespace, claim.Name = r.Namespace, r.claimName(template, ordinal)
		claim.Labels = labels.Merge(claim.Labels, r.Spec.Selector.MatchLabels)
		claim.OwnerReferences = r.ownersOf(claim, ordinal)
		if err := ensure(ctx, r.api, r.cache, claimKind.Kind, claim); err != nil {
			return err
		}
	}
	return nil
}

// claimsGo says whether a scale-down takes claims with it, and whether the set's deletion does.
func (r statefulRun) claimsGo() (whenScaled, whenDeleted bool) {
	policy := ptr.Deref(r.Spec.PersistentVolumeClaimRetentionPolicy, appsv1.StatefulSetPersistentVolumeClaimRetentionPolicy{})
	const deletes = appsv1.DeletePersistentVolumeClaimRetentionPolicyType
	return policy.WhenScaled == deletes, policy.WhenDeleted == deletes
}

func (r statefulRun) isPodOf(ordinal int, ref metav1.OwnerReference) bool {
	return ref.Kind == podKind.Kind.Kind && ref.Name == r.podName(ordinal)
}

// claimsAreLeaving reports whether an absent pod's claims have yet to follow it.
func (r statefulRun) claimsAreLeaving(ordinal int) bool {
	whenScaled, _ := r.claimsGo()
	return whenScaled && slices.ContainsFunc(r.claims(ordinal), func(claim *corev1.PersistentVolumeClaim) bool {
		return slices.ContainsFunc(claim.OwnerReferences, func(ref metav1.OwnerReference) bool { return r.isPodOf(ordinal, ref) })
	})
}

// ownersOf gives a claim's owners as the retention policy has them. That does not apply to a claim with another controller.
func (r statefulRun) ownersOf(claim *corev1.PersistentVolumeClaim, ordinal int) []metav1.OwnerReference {
	pod := r.pods[ordinal]
	others := filter(claim.OwnerReferences, func(ref metav1.OwnerReference) bool { return ref.UID != r.UID && (pod == nil || ref.UID != pod.UID) })
	switch whenScaled, whenDeleted := r.claimsGo(); {
	case slices.ContainsFunc(others, func(ref metav1.OwnerReference) bool { return ptr.Deref(ref.Controller, false) }):
	case whenScaled && (ordinal < r.first || ordinal >= r.end):
		return append(others, ownedBy(pod)...)
	case whenDeleted:
		return append(others, ownedBy(r.StatefulSet)...)
	}
	return others
}

func (r statefulRun) settleClaims(ctx context.Context, ordinal int) error {
	if r.pods[ordinal] == nil && r.claimsAreLeaving(ordinal) {
		return nil
	}
	for _, claim := range r.claims(ordinal) {
		owners := r.ownersOf(claim, ordinal)
		missing := func(ref metav1.OwnerReference) bool {
			return !slices.ContainsFunc(claim.OwnerReferences, func(have metav1.OwnerReference) bool { return equality.Semantic.DeepEqual(have, ref) })
		}
		if len(owners) == len(claim.OwnerReferences) && !slices.ContainsFunc(owners, missing) {
			continue
		}
		if err := r.api.SetOwners(ctx, claimKind.Kind, claim, owners); err != nil {
			return err
		}
	}
	return nil
}

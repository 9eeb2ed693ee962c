package standins

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/righting-harness/righting/clusters/internal/standins/internal/control"
)

// history is the ControllerRevisions of a StatefulSet or DaemonSet, oldest first. The last has the present template.
type history []*appsv1.ControllerRevision

type revisionData struct {
	Spec struct {
		Template struct {
			// Patch makes the data a strategic merge patch, as "kubectl rollout undo" expects.
			Patch                  string `json:"$patch"`
			corev1.PodTemplateSpec `json:",inline"`
		} `json:"template"`
	} `json:"spec"`
}

// record makes sure that an owner's template is its newest revision, and returns them all.
func (s standIn) record(ctx context.Context, owner control.Object, selector *metav1.LabelSelector, template *corev1.PodTemplateSpec, hashLabel string) (history, error) {
	all, err := children(ctx, s, revisionKind, owner, selector)
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(all, func(a, b *appsv1.ControllerRevision) int { return cmp.Compare(a.Revision, b.Revision) })
	hash := templateHash(template)
	name, number := owner.GetName()+"-"+hash, int64(1)
	if len(all) > 0 {
		if all[len(all)-1].Name == name {
			return all, nil
		}
		number += all[len(all)-1].Revision
	}
	if at := slices.IndexFunc(all, func(r *appsv1.ControllerRevision) bool { return r.Name == name }); at >= 0 {
		revived := all[at].DeepCopy()
		revived.Revision = number
		return append(slices.Delete(all, at, at+1), revived), s.api.Update(ctx, revisionKind.Kind, revived)
	}
	var data revisionData
	data.Spec.Template.Patch, data.Spec.Template.PodTemplateSpec = "replace", *template
	// The data is immutable to the byte, and comes back from the cache with its keys sorted.
	sorted, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&data)
	if err != nil {
		return nil, err
	}
	text, err := json.Marshal(sorted)
	if err != nil {
		return nil, err
	}
	revision := &appsv1.ControllerRevision{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: owner.GetNamespace(), Name: name, OwnerReferences: ownedBy(owner),
			Labels: labels.Merge(template.Labels, labels.Set{hashLabel: hash}), Annotations: owner.GetAnnotations(),
		},
		Data: runtime.RawExtension{Raw: text}, Revision: number,
	}
	_, err = s.api.Create(ctx, revisionKind.Kind, revision)
	return append(all, revision), err
}

// named returns a revision, or the newest if there is none of that name.
func (h history) named(name string) *appsv1.ControllerRevision {
	if at := slices.IndexFunc(h, func(r *appsv1.ControllerRevision) bool { return r.Name == name }); at >= 0 {
		return h[at]
	}
	return h.newest()
}

func (h history) newest() *appsv1.ControllerRevision { return h[len(h)-1] }

// trim deletes the oldest revisions that are not in use, down to a limit.
func (s standIn) trim(ctx context.Context, h history, limit *int32, inUse func(name string) bool) error {
	unused := filter(h[:len(h)-1], func(r *appsv1.ControllerRevision) bool { return !inUse(r.Name) })
	for ; limit != nil && len(unused) > int(*limit); unused = unused[1:] {
		if err := s.api.Delete(ctx, revisionKind.Kind, unused[0], gracefully); err != nil {
			return err
		}
	}
	return nil
}

func revisionLabel(pod *corev1.Pod) string { return pod.Labels[appsv1.ControllerRevisionHashLabelKey] }

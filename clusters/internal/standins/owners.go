package standins

import (
	"context"
	"encoding/json"
	"hash/fnv"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/rand"

	"github.com/righting-harness/righting/clusters/internal/standins/internal/control"
	"github.com/righting-harness/righting/sim/backend"
)

// observeFamily queues an owner when it changes, when its children do, and when there is an orphan that it may adopt.
func (s standIn) observeFamily(c change, owner, child backend.Kind) {
	if c.Is(owner) {
		s.queue.Add(c.Key)
	}
	if !c.Is(child) {
		return
	}
	for _, state := range []*control.Entry{c.before, c.Entry} {
		if ref := controllerOf(state); ref != nil && ref.Kind == owner.Kind {
			s.queue.Add(control.Key(c.GetNamespace(), ref.Name))
		}
	}
	if controllerOf(c.Entry) != nil {
		return
	}
	if c.before == nil || c.gone || controllerOf(c.before) != nil || !maps.Equal(c.before.GetLabels(), c.GetLabels()) {
		s.addAll(owner, c.GetNamespace())
	}
}

func (s standIn) addAll(kind backend.Kind, namespace string) {
	for _, e := range s.cache.List(kind.GroupKind(), namespace) {
		s.queue.Add(e.Key)
	}
}

func controllerOf(e *control.Entry) *metav1.OwnerReference {
	if e != nil {
		for i, ref := range e.Owners {
			if ref.Controller != nil && *ref.Controller {
				return &e.Owners[i]
			}
		}
	}
	return nil
}

var orphans = &control.Subset{Has: func(e *control.Entry) bool { return controllerOf(e) == nil }}

func ownedBy(owner control.Object) []metav1.OwnerReference {
	return []metav1.OwnerReference{*metav1.NewControllerRef(owner, owner.GetObjectKind().GroupVersionKind())}
}

func withoutOwner(refs []metav1.OwnerReference, uid types.UID) []metav1.OwnerReference {
	return filter(refs, func(ref metav1.OwnerReference) bool { return ref.UID != uid })
}

// children returns what an owner controls, after it has adopted the orphans that its selector matches and let go of
// the children that no longer match.
func children[T control.Object](
	ctx context.Context, s standIn, kind control.Resource[T], owner control.Object, selects *metav1.LabelSelector,
) ([]T, error) {
	selector, err := metav1.LabelSelectorAsSelector(selects)
	if err != nil {
		return nil, err
	}
	candidates := s.cache.Members(kind.GroupKind(), owner.GetNamespace(), orphans)
	for _, e := range s.cache.Dependents(owner.GetUID()) {
		if e.Is(kind.Kind) && e.GetNamespace() == owner.GetNamespace() && !orphans.Has(e) {
			candidates = append(candidates, e)
		}
	}
	slices.SortStableFunc(candidates, func(a, b *control.Entry) int { return strings.Compare(a.Key, b.Key) })
	var own []T
	// One that is adopted between the two looks is in both.
	for _, e := range slices.CompactFunc(candidates, func(a, b *control.Entry) bool { return a.Key == b.Key }) {
		child := kind.Of(e)
		ref, matches := metav1.GetControllerOfNoCopy(child), selector.Matches(labels.Set(child.GetLabels()))
		mine := ref != nil && ref.UID == owner.GetUID()
		switch {
		case mine && matches:
			own = append(own, child)
		case owner.GetDeletionTimestamp() != nil:
		case mine:
			err = s.api.SetOwners(ctx, kind.Kind, child, withoutOwner(child.GetOwnerReferences(), owner.GetUID()))
		case ref == nil && matches && child.GetDeletionTimestamp() == nil:
			err = s.api.SetOwners(ctx, kind.Kind, child, append(withoutOwner(child.GetOwnerReferences(), owner.GetUID()), ownedBy(owner)...))
			own = append(own, child)
		}
		if err != nil {
			return nil, err
		}
	}
	return own, nil
}

// podFrom returns a new pod for an owner, with more labels than its template has.
func podFrom(template *corev1.PodTemplateSpec, owner control.Object, more labels.Set) *corev1.Pod {
	template = template.DeepCopy()
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: owner.GetNamespace(), GenerateName: owner.GetName() + "-", OwnerReferences: ownedBy(owner),
			Labels: labels.Merge(template.Labels, more), Annotations: template.Annotations, Finalizers: template.Finalizers,
		},
		Spec: template.Spec,
	}
}

func templateHash(template *corev1.PodTemplateSpec) string {
	text, _ := json.Marshal(template) // it came from JSON
	return hashOf(text)
}

func hashOf(text []byte) string {
	hash := fnv.New32a()
	_, _ = hash.Write(text)
	return rand.SafeEncodeString(strconv.FormatUint(uint64(hash.Sum32()), 10))
}

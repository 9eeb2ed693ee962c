package custom

import (
	"context"
	"fmt"
	"slices"

	"github.com/righting-harness/righting/clusters/simulated/internal/resource"
	"github.com/righting-harness/righting/clusters/simulated/internal/store"
	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apiserver/pkg/registry/rest"
)

// statusFields is what the real server's own controllers come to own.
const statusFields = `{"f:status":{"f:acceptedNames":{"f:kind":{},"f:listKind":{},"f:plural":{},"f:singular":{}},"f:conditions":{` +
	`"k:{\"type\":\"Established\"}":` + conditionFields + `,"k:{\"type\":\"NamesAccepted\"}":` + conditionFields + `}}}`

const conditionFields = `{".":{},"f:lastTransitionTime":{},"f:message":{},"f:reason":{},"f:status":{},"f:type":{}}`

// Installed is a definition whose resources a cluster serves.
type Installed struct {
	*Definition
	Terminating bool
}

// InstalledIn returns a cluster's established definitions, by name.
func InstalledIn(db *store.DB) []Installed {
	var all []Installed
	for _, r := range db.List(Table, "") {
		if c := r.Body.(*crd); apihelpers.IsCRDConditionTrue(c.head, v1.Established) {
			all = append(all, Installed{c.Definition, c.head.DeletionTimestamp != nil})
		}
	}
	return all
}

// Settle does at once what the real server's controllers do a moment after a definition changes: it accepts names,
// establishes, and empties and removes a definition that is being deleted.
func Settle(ctx context.Context) error {
	db := store.From(ctx)
	for changed := true; changed; {
		changed = false
		all := db.List(Table, "")
		for _, r := range all {
			var err error
			if changed, err = settle(ctx, r, all); err != nil {
				return err
			} else if changed {
				break
			}
		}
	}
	return nil
}

// settle takes one step, and reports whether there was one to take. A step that loses a race is taken again.
func settle(ctx context.Context, r *store.Record, all []*store.Record) (bool, error) {
	db, c := store.From(ctx), r.Body.(*crd)
	var head *v1.CustomResourceDefinition
	if c.head.DeletionTimestamp == nil {
		head = c.named(all)
	} else if apihelpers.CRDHasFinalizer(c.head, v1.CustomResourceCleanupFinalizer) {
		if err := c.deleteObjects(ctx); err != nil || len(db.List(c.Table(), "")) > 0 {
			return false, err
		}
		head = c.head.DeepCopy()
		if apihelpers.CRDRemoveFinalizer(head, v1.CustomResourceCleanupFinalizer); len(head.Finalizers) == 0 {
			db.Delete(Table, r)
			return true, nil
		}
	}
	if head == nil {
		return false, nil
	}
	db.Swap(Table, r, &store.Record{Key: r.Key, Labels: r.Labels, Body: newCRD(c.Definition, head)})
	return true, nil
}

// named returns the head with its names judged, or nil if that changes nothing.
func (c *crd) named(all []*store.Record) *v1.CustomResourceDefinition {
	names := v1.CustomResourceDefinitionCondition{Type: v1.NamesAccepted, Status: v1.ConditionTrue, Reason: "NoConflicts", Message: "no conflicts found"}
	established := v1.CustomResourceDefinitionCondition{Type: v1.Established, Status: v1.ConditionTrue, Reason: "InitialNamesAccepted", Message: "the initial names have been accepted"}
	accepted := c.spec.Names
	if apihelpers.IsCRDConditionTrue(c.head, v1.NamesAccepted) && sameNames(c.head.Status.AcceptedNames, accepted) {
		return nil
	}
	if slices.ContainsFunc(all, c.hasKindOf) {
		if apihelpers.IsCRDConditionFalse(c.head, v1.NamesAccepted) {
			return nil
		}
		accepted = c.head.Status.AcceptedNames
		names.Status, names.Reason, names.Message = v1.ConditionFalse, "KindConflict", fmt.Sprintf("%q is already in use", c.spec.Names.Kind)
		established.Status, established.Reason, established.Message = v1.ConditionFalse, "NotAccepted", "not all names are accepted"
	}
	head := c.head.DeepCopy()
	head.Status.AcceptedNames = accepted
	if len(head.Status.Conditions) == 0 {
		head.ManagedFields = append(head.ManagedFields, metav1.ManagedFieldsEntry{Manager: "kube-apiserver", Operation: metav1.ManagedFieldsOperationUpdate,
			APIVersion: v1.SchemeGroupVersion.String(), Time: new(metav1.Now()), FieldsType: "FieldsV1", FieldsV1: metav1.NewFieldsV1(statusFields), Subresource: "status"})
	}
	apihelpers.SetCRDCondition(head, names)
	if !apihelpers.IsCRDConditionTrue(head, v1.Established) {
		apihelpers.SetCRDCondition(head, established)
	}
	return head
}

func sameNames(a, b v1.CustomResourceDefinitionNames) bool {
	return a.Kind == b.Kind && a.ListKind == b.ListKind && a.Singular == b.Singular && a.Plural == b.Plural &&
		slices.Equal(a.ShortNames, b.ShortNames) && slices.Equal(a.Categories, b.Categories)
}

func (c *crd) hasKindOf(r *store.Record) bool {
	other := r.Body.(*crd)
	return other != c && other.spec.Group == c.spec.Group && other.head.Status.AcceptedNames.Kind == c.spec.Names.Kind
}

func (c *crd) deleteObjects(ctx context.Context) error {
	for _, r := range store.From(ctx).List(c.Table(), "") {
		if r.Object(c.storage).GetDeletionTimestamp() != nil {
			continue
		}
		registries, err := c.storage.registries()
		if err != nil {
			return err
		}
		inside := resource.Internal(ctx, c.storage.Resource.Resource(), r.Namespace)
		if _, _, err := registries.main.Delete(inside, r.Name, rest.ValidateAllObjectFunc, nil); err != nil && !apierrors.IsNotFound(err) {
			return err
		}
	}
	return nil
}

// Reinstall creates a definition as another cluster created it, here and now. It returns nil if the name is taken.
func Reinstall(db *store.DB, original *store.Record) *store.Record {
	c, now := original.Body.(*crd), metav1.Now()
	head := c.head.DeepCopy()
	head.UID, head.CreationTimestamp = db.UID(Table, original.Key), now
	for i := range head.ManagedFields {
		head.ManagedFields[i].Time = &now
	}
	r := &store.Record{Key: original.Key, Labels: original.Labels, Body: newCRD(c.Definition, head)}
	if !db.Swap(Table, nil, r) {
		return nil
	}
	return r
}

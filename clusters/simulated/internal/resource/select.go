package resource

import (
	"fmt"
	"slices"
	"strings"

	"github.com/righting-harness/righting/clusters/simulated/internal/store"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/selection"
)

// Field is a field that a selector may name.
type Field struct {
	// Paths are tried in order.
	Paths []string
	// Absent is the value of a field that is not set.
	Absent string
	// Indexed says that a list for one value never looks at objects with another.
	Indexed bool
}

// Fields makes selectors that are named after their paths.
func Fields(paths ...string) map[string]Field {
	all := make(map[string]Field, len(paths))
	for _, path := range paths {
		all[path] = Field{Paths: []string{path}}
	}
	return all
}

// Selector picks records by label and field.
type Selector struct {
	resource *Resource
	labels   labels.Selector
	fields   fields.Selector
}

// Select checks that the resource has the fields. Either selector may be nil.
func (r *Resource) Select(byLabel labels.Selector, byField fields.Selector) (Selector, error) {
	if byLabel == nil {
		byLabel = labels.Everything()
	}
	if byField == nil {
		byField = fields.Everything()
	}
	for _, term := range byField.Requirements() {
		if _, known := r.Fields[term.Field]; known {
			continue
		}
		_, _, err := runtime.DefaultMetaV1FieldSelectorConversion(term.Field, term.Value)
		if r.Fields != nil && (err != nil || (!r.Namespaced && term.Field == "metadata.namespace")) {
			err = fmt.Errorf("field label not supported: %s", term.Field)
		}
		if err != nil {
			return Selector{}, apierrors.NewBadRequest(err.Error())
		}
	}
	return Selector{r, byLabel, byField}, nil
}

// Empty reports whether every record matches.
func (s Selector) Empty() bool { return s.labels.Empty() && s.fields.Empty() }

// ReadsContent reports whether it may need more of an object than its metadata.
func (s Selector) ReadsContent() bool { return len(s.resource.Fields) > 0 && !s.fields.Empty() }

// Reaches reports whether a list would look at the record.
func (s Selector) Reaches(r *store.Record) bool {
	return !slices.ContainsFunc(s.fields.Requirements(), func(term fields.Requirement) bool {
		return s.resource.Fields[term.Field].Indexed && term.Operator != selection.NotEquals && (recordFields{s.resource, r}).Get(term.Field) != term.Value
	})
}

// Matches reports whether the record is selected.
func (s Selector) Matches(r *store.Record) bool {
	return s.labels.Matches(labels.Set(r.Labels)) && s.fields.Matches(recordFields{s.resource, r})
}

type recordFields struct {
	resource *Resource
	record   *store.Record
}

func (recordFields) Has(string) bool { return true }

func (f recordFields) Get(name string) string {
	switch name {
	case "metadata.name":
		return f.record.Name
	case "metadata.namespace":
		return f.record.Namespace
	}
	field := f.resource.Fields[name]
	for _, path := range field.Paths {
		value, _, _ := unstructured.NestedFieldNoCopy(f.record.Object(f.resource.Form).Object, strings.Split(path, ".")...)
		if value != nil && value != "" {
			return fmt.Sprint(value)
		}
	}
	return field.Absent
}

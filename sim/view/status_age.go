package view

import (
	"maps"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// statusAge remembers which parts of an object's status have not been written since its spec last changed.
type statusAge struct {
	// written is false while all of the status is from before.
	written bool
	// before holds the conditions as they were then.
	before []any
}

// ageAfter is the age of the status in the next version of an object. With no earlier one, all of it may be old.
func ageAfter(age statusAge, old, next *unstructured.Unstructured) statusAge {
	if old == nil || old.GetUID() != next.GetUID() {
		return statusAge{before: conditionsOf(next)}
	}
	rewritten := !reflect.DeepEqual(old.Object["status"], next.Object["status"])
	// A deletion moves the generation too, and changes no spec.
	if old.GetGeneration() != next.GetGeneration() && old.GetDeletionTimestamp().Equal(next.GetDeletionTimestamp()) {
		return statusAge{written: rewritten, before: conditionsOf(old)}
	}
	if old.GetGeneration() != next.GetGeneration() && observedGeneration(old) == old.GetGeneration() {
		return statusAge{written: true}
	}
	age.written = age.written || rewritten
	return age
}

func conditionsOf(object *unstructured.Unstructured) []any {
	field, _, _ := unstructured.NestedFieldNoCopy(object.Object, "status", "conditions")
	conditions, _ := field.([]any)
	return conditions
}

func observedBy(statusOrCondition any) int64 {
	fields, _ := statusOrCondition.(map[string]any)
	observed, _ := fields["observedGeneration"].(int64)
	return observed
}

// observedGeneration is that of the status or else the latest of its conditions, or 0 if neither says.
func observedGeneration(object *unstructured.Unstructured) int64 {
	observed := observedBy(object.Object["status"])
	if observed == 0 {
		for _, condition := range conditionsOf(object) {
			observed = max(observed, observedBy(condition))
		}
	}
	return observed
}

// WithoutStale returns the object without the status, or the conditions, that are left from an older spec. It returns
// nil if there are none.
func (r Row) WithoutStale() (current *unstructured.Unstructured, allOfIt bool) {
	age, object := r.age, r.Object
	behind := func(observed int64) bool { return observed != 0 && observed < object.GetGeneration() }
	if !age.written && behind(observedGeneration(object)) {
		current = &unstructured.Unstructured{Object: maps.Clone(object.Object)}
		delete(current.Object, "status")
		return current, true
	}
	isStale := func(condition any) bool {
		return behind(observedBy(condition)) && slices.ContainsFunc(age.before, func(old any) bool { return reflect.DeepEqual(old, condition) })
	}
	conditions := conditionsOf(object)
	if !slices.ContainsFunc(conditions, isStale) {
		return nil, false
	}
	status := maps.Clone(object.Object["status"].(map[string]any))
	current = &unstructured.Unstructured{Object: maps.Clone(object.Object)}
	current.Object["status"], status["conditions"] = status, slices.DeleteFunc(slices.Clone(conditions), isStale)
	return current, false
}

package steps

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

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

// withoutStale returns the object without the status, or the conditions, that are left from an older spec. It returns
// nil if there are none.
func (age statusAge) withoutStale(object *unstructured.Unstructured) (current *unstructured.Unstructured, allOfIt bool) {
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

// rowTest is a test of one object that also knows how old its status is.
type rowTest func(row) error

// mindingAge makes a test answer with doubtStale where it is true only of a status that is left from an older spec.
func mindingAge(test objectTest, predicate *binding) rowTest {
	ofStatus := predicate.namesStatus()
	return func(r row) error {
		if found := test(r.object); found != nil {
			return found
		}
		if current, allOfIt := r.age.withoutStale(r.object); current != nil && (allOfIt && ofStatus || test(current) != nil) {
			return doubt{fmt.Errorf("that is left from before generation %d, and has not been written since", r.object.GetGeneration()), doubtStale}
		}
		return nil
	}
}

// sparingNewcomers makes a test answer with doubtNewcomer for an object that has no status yet, unless it has judged
// an earlier one of that name.
func sparingNewcomers(test rowTest) rowTest {
	judged := map[objectKey]bool{}
	return func(r row) error {
		answer := test(r)
		if doubtOf(answer) != doubtAbsent {
			judged[r.objectKey] = true
		} else if !judged[r.objectKey] {
			return doubt{answer, doubtNewcomer}
		}
		return answer
	}
}

// namesStatus reports whether a core statement or predicate speaks of an object's status.
func (b *binding) namesStatus() (names bool) {
	b.walk(func(part *binding) {
		names = names || part.isCondition()
		for i, v := range part.values {
			switch part.placeholders[i] {
			case "path":
				names = names || covers("status", v.text)
			case "expression":
				names = names || strings.Contains(v.text, "self.status") || strings.Contains(v.text, "self.?status")
			}
		}
	})
	return names
}

func (b *binding) isCondition() bool {
	return !b.custom && strings.HasPrefix(b.pattern, "has condition ")
}

// has reports whether a binding, or one inside it, passes a test.
func (b *binding) has(test func(*binding) bool) (found bool) {
	b.walk(func(part *binding) { found = found || test(part) })
	return found
}

// asItStands makes a claim take a stale status at its word.
func asItStands(holds claim) claim {
	return func() error {
		if found := holds(); doubtOf(found) != doubtStale {
			return found
		}
		return nil
	}
}

// followStatuses starts to follow the kinds whose status a later step will judge, as soon as they exist: how old a
// status is can only be told by having seen it change.
func (w *World) followStatuses() {
	for _, b := range w.bindings[min(w.stepsTaken, len(w.bindings)):] {
		b.walk(func(part *binding) {
			if part.custom || !slices.Contains(part.placeholders, "predicate") {
				return
			}
			ref := part.subject()
			if c := w.byName[ref.cluster]; (c != nil || ref.cluster == "") && w.layer.FaultState().Fired == 0 {
				_, _ = w.table(ref.cluster, ref.kind) // not there yet; the step itself will say if it never is
			}
		})
	}
}

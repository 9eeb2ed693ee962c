package resource

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"sigs.k8s.io/structured-merge-diff/v6/typed"
	"sigs.k8s.io/structured-merge-diff/v6/value"
)

// Ordered makes the errors of server-side apply repeatable. Upstream walks an object in map order and stops at the
// first unknown field, so with two mistakes it names either.
type Ordered struct{ managedfields.TypeConverter }

// ObjectToTyped walks an object that has failed once more, in order.
func (o Ordered) ObjectToTyped(obj runtime.Object, options ...typed.ValidationOptions) (*typed.TypedValue, error) {
	result, err := o.TypeConverter.ObjectToTyped(obj, options...)
	tree, isTree := obj.(*unstructured.Unstructured)
	if err == nil || !isTree {
		return result, err
	}
	if empty, emptyErr := o.TypeConverter.ObjectToTyped(tree.NewEmptyInstance()); emptyErr == nil {
		ordered := orderedValue{value.NewValueInterface(tree.Object)}
		if _, orderedErr := typed.AsTyped(ordered, empty.Schema(), empty.TypeRef(), options...); orderedErr != nil {
			return nil, orderedErr
		}
	}
	return nil, err
}

type orderedValue struct{ value.Value }

func (v orderedValue) AsMapUsing(value.Allocator) value.Map   { return orderedMap{v.AsMap()} }
func (v orderedValue) AsListUsing(value.Allocator) value.List { return orderedList{v.AsList()} }

type orderedList struct{ value.List }

func (l orderedList) AtUsing(_ value.Allocator, i int) value.Value { return orderedValue{l.At(i)} }

type orderedMap struct{ value.Map }

func (m orderedMap) IterateUsing(_ value.Allocator, visit func(string, value.Value) bool) bool {
	var keys []string
	m.Iterate(func(key string, _ value.Value) bool {
		keys = append(keys, key)
		return true
	})
	slices.Sort(keys)
	for _, key := range keys {
		if child, _ := m.Get(key); !visit(key, orderedValue{child}) {
			return false
		}
	}
	return true
}

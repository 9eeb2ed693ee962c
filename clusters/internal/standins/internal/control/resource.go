package control

import (
	"fmt"
	"maps"
	"reflect"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/righting-harness/righting/sim/backend"
)

// Object is a Kubernetes object, such as *corev1.Pod.
type Object interface {
	metav1.Object
	runtime.Object
}

// Resource reads a built-in kind from a cache as its Go type. What it returns is shared and must not be changed.
type Resource[T Object] struct{ backend.Kind }

// Namespaced describes a kind that lives in namespaces.
func Namespaced[T Object](version schema.GroupVersion, plural string) Resource[T] {
	r := ClusterWide[T](version, plural)
	r.Namespaced = true
	return r
}

// ClusterWide describes a kind that lives outside namespaces.
func ClusterWide[T Object](version schema.GroupVersion, plural string) Resource[T] {
	name := reflect.TypeFor[T]().Elem().Name()
	return Resource[T]{backend.Kind{GroupVersionKind: version.WithKind(name), Plural: plural, Watchable: true}}
}

// Of converts an entry, once however often it is asked. It returns nil for nil.
func (r Resource[T]) Of(e *Entry) (typed T) {
	if e == nil {
		return typed
	}
	e.convert.Do(func() {
		e.typed = reflect.New(reflect.TypeFor[T]().Elem()).Interface().(Object)
		tree := maps.Clone(e.Object)
		metadata, _ := tree["metadata"].(map[string]any)
		metadata = maps.Clone(metadata)
		delete(metadata, "managedFields") // an update without them keeps them, and is half the size
		tree["metadata"] = metadata
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(tree, e.typed); err != nil {
			panic(fmt.Sprintf("the API server stored %s, which does not fit its own type: %v", e.ID(), err))
		}
	})
	return e.typed.(T)
}

// Get returns an object, or nil.
func (r Resource[T]) Get(c *Cache, key string) T { return r.Of(c.Get(r.GroupKind(), key)) }

// List returns the objects in a namespace, or with "" in all, in order.
func (r Resource[T]) List(c *Cache, namespace string) []T {
	entries := c.List(r.GroupKind(), namespace)
	all := make([]T, len(entries))
	for i, e := range entries {
		all[i] = r.Of(e)
	}
	return all
}

// Package upstream makes the sim backend default, validate and admit built-in kinds with the code of kube-apiserver
// itself. The righting command links it. A Go test or a program of your own opts in with
//
//	import _ "github.com/righting-harness/righting/clusters/simulated/upstream"
//
// That adds k8s.io/kubernetes to your go.mod, and holds your k8s.io libraries to the same minor version.
// docs/fidelity.md says what sim does without it.
package upstream

import (
	"errors"
	"reflect"
	"sync"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	"k8s.io/apimachinery/pkg/conversion"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apiserver/pkg/registry/rest"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
	"k8s.io/kubernetes/pkg/api/legacyscheme"
	"k8s.io/kubernetes/pkg/capabilities"

	"github.com/righting-harness/righting/clusters/simulated/internal/rules"
	"github.com/righting-harness/righting/clusters/simulated/upstream/internal/clientgates"
)

func init() {
	clientgates.Restore()
	rules.Upstream = set{}
}

type set struct{}

// scheme is the one that the strategies use. It is filled on first use, which most commands never come to.
var scheme = sync.OnceValue(func() *runtime.Scheme {
	capabilities.Setup(true, 0) // kind and envtest allow privileged containers too
	utilruntime.Must(groups.AddToScheme(legacyscheme.Scheme))
	return legacyscheme.Scheme
})

// internalTypes gives for each public type that has a strategy the type that the strategy works on.
var internalTypes = sync.OnceValue(func() map[reflect.Type]reflect.Type {
	all, known := map[reflect.Type]reflect.Type{}, scheme().AllKnownTypes()
	for gvk, public := range known {
		if strategies()[gvk.GroupKind()] != nil && gvk.Version != runtime.APIVersionInternal {
			all[reflect.PointerTo(public)] = known[gvk.GroupKind().WithVersion(runtime.APIVersionInternal)]
		}
	}
	return all
})

func emptyInternal(public runtime.Object) runtime.Object {
	return reflect.New(internalTypes()[reflect.TypeOf(public)]).Interface().(runtime.Object)
}

// toInternal shares memory with its argument. It gives nil for nil.
func toInternal(public runtime.Object) (runtime.Object, error) {
	if public == nil {
		return nil, nil
	}
	internal := emptyInternal(public)
	return internal, scheme().Convert(public, internal, nil)
}

// overwrite replaces all of a public object but its apiVersion and kind.
func overwrite(public, internal runtime.Object) error {
	gvk := public.GetObjectKind().GroupVersionKind()
	reflect.ValueOf(public).Elem().SetZero()
	defer public.GetObjectKind().SetGroupVersionKind(gvk)
	return scheme().Convert(internal, public, nil)
}

// edit changes a public object through its internal form. One that has none is left for validation to refuse.
func edit(public runtime.Object, change func(internal runtime.Object)) {
	if internal, err := toInternal(public); err == nil {
		change(internal)
		utilruntime.Must(overwrite(public, internal))
	}
}

// Default makes a round trip too, since conversions do part of the work, such as merging a Secret's stringData.
func (set) Default(obj runtime.Object) {
	if internalTypes()[reflect.TypeOf(obj)] != nil {
		scheme().Default(obj)
		edit(obj, func(runtime.Object) {})
	}
}

func (set) AddToScheme(s *runtime.Scheme) error {
	throughInternal := func(from, to any, _ conversion.Scope) error {
		internal, err := toInternal(from.(runtime.Object))
		if err != nil {
			return err
		}
		return overwrite(to.(runtime.Object), internal)
	}
	s.AddKnownTypes(apiregistrationv1.SchemeGroupVersion, &apiregistrationv1.APIService{}, &apiregistrationv1.APIServiceList{})
	v1, v2 := &autoscalingv1.HorizontalPodAutoscaler{}, &autoscalingv2.HorizontalPodAutoscaler{}
	return errors.Join(s.AddConversionFunc(v1, v2, throughInternal), s.AddConversionFunc(v2, v1, throughInternal))
}

func (set) Strategy(kind schema.GroupKind, subresource string) rules.Strategy {
	endpoints := strategies()[kind]
	return adapter{RESTCreateStrategy: endpoints[""].(rest.RESTCreateStrategy), update: endpoints[subresource]}
}

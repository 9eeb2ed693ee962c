package builtin

import (
	"sync"

	"github.com/righting-harness/righting/clusters/simulated/internal/defaults"
	"github.com/righting-harness/righting/clusters/simulated/internal/resource"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	eventsv1 "k8s.io/api/events/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/util/managedfields"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/applyconfigurations"
)

// scheme is ours alone: the code under test may add to client-go's. Objects stay in their public versions
// throughout, where the real server converts them to internal ones.
var scheme = sync.OnceValue(func() *runtime.Scheme {
	s := runtime.NewScheme()
	builder := runtime.NewSchemeBuilder(admissionv1.AddToScheme, appsv1.AddToScheme, authorizationv1.AddToScheme,
		autoscalingv1.AddToScheme, autoscalingv2.AddToScheme, batchv1.AddToScheme, coordinationv1.AddToScheme,
		corev1.AddToScheme, discoveryv1.AddToScheme, eventsv1.AddToScheme, networkingv1.AddToScheme, policyv1.AddToScheme,
		rbacv1.AddToScheme, schedulingv1.AddToScheme, storagev1.AddToScheme, addEventConversions)
	utilruntime.Must(builder.AddToScheme(s))
	for gvk := range s.AllKnownTypes() {
		obj, err := s.New(gvk)
		if _, isObject := obj.(metav1.Object); err == nil && isObject {
			s.AddTypeDefaultingFunc(obj, defaulter(gvk))
		}
	}
	return s
})

func defaulter(gvk schema.GroupVersionKind) func(any) {
	return func(value any) {
		obj := value.(runtime.Object)
		obj.GetObjectKind().SetGroupVersionKind(gvk) // or two equal objects could differ in whether they say their kind
		defaults.Apply(obj)
	}
}

var codecs = sync.OnceValue(func() serializer.CodecFactory { return serializer.NewCodecFactory(scheme()) })

var typeConverter = sync.OnceValue(func() managedfields.TypeConverter {
	return resource.Ordered{TypeConverter: applyconfigurations.NewTypeConverter(scheme())}
})

func newObject(gvk schema.GroupVersionKind) runtime.Object {
	obj, err := scheme().New(gvk)
	utilruntime.Must(err) // only kinds of the scheme get a registry
	obj.GetObjectKind().SetGroupVersionKind(gvk)
	return obj
}

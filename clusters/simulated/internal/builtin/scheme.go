package builtin

import (
	"cmp"
	"sync"

	"github.com/righting-harness/righting/clusters/simulated/internal/defaults"
	"github.com/righting-harness/righting/clusters/simulated/internal/resource"
	"github.com/righting-harness/righting/clusters/simulated/internal/rules"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	certificatesv1 "k8s.io/api/certificates/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	eventsv1 "k8s.io/api/events/v1"
	flowcontrolv1 "k8s.io/api/flowcontrol/v1"
	networkingv1 "k8s.io/api/networking/v1"
	nodev1 "k8s.io/api/node/v1"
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
	clientscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/kube-openapi/pkg/validation/spec"
	smd "sigs.k8s.io/structured-merge-diff/v6/schema"
)

// scheme is ours alone: the code under test may add to client-go's. Objects stay in their public versions
// throughout, where the real server converts them to internal ones.
var scheme = sync.OnceValue(func() *runtime.Scheme {
	s := runtime.NewScheme()
	builder := runtime.NewSchemeBuilder(admissionv1.AddToScheme, appsv1.AddToScheme, authorizationv1.AddToScheme,
		autoscalingv1.AddToScheme, autoscalingv2.AddToScheme, batchv1.AddToScheme, coordinationv1.AddToScheme,
		corev1.AddToScheme, discoveryv1.AddToScheme, eventsv1.AddToScheme, networkingv1.AddToScheme, policyv1.AddToScheme,
		rbacv1.AddToScheme, schedulingv1.AddToScheme, storagev1.AddToScheme, authenticationv1.AddToScheme,
		certificatesv1.AddToScheme, flowcontrolv1.AddToScheme, nodev1.AddToScheme, addEventConversions)
	if rules.Upstream != nil {
		builder.Register(rules.Upstream.AddToScheme)
	}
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
		applyDefaults(obj)
	}
}

func applyDefaults(obj runtime.Object) {
	if rules.Upstream != nil {
		rules.Upstream.Default(obj)
	} else {
		defaults.Apply(obj)
	}
}

// mergeRules is client-go's schema of how the fields of built-in kinds are merged.
var mergeRules = sync.OnceValue(func() *smd.Schema {
	typed, err := typeConverter().ObjectToTyped(newObject(corev1.SchemeGroupVersion.WithKind("Pod")))
	utilruntime.Must(err)
	return typed.Schema()
})

func (s served) addModels(to map[string]*spec.Schema, _ bool) {
	if goType := cmp.Or(scheme().AllKnownTypes()[s.GroupVersionKind], clientscheme.Scheme.AllKnownTypes()[s.GroupVersionKind]); goType != nil {
		name := resource.TypeModels{Merging: mergeRules(), All: to}.Add(goType)
		to[name] = resource.OfKind(*to[name], s.GroupVersionKind)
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

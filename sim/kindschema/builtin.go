package kindschema

import (
	"encoding/json"
	"reflect"
	"strings"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/client-go/kubernetes/scheme"
)

func builtinType(kind schema.GroupVersionKind) reflect.Type {
	if kind == apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition") {
		return reflect.TypeFor[apiextensionsv1.CustomResourceDefinition]()
	}
	// A user's init may have added custom kinds to the scheme.
	if goType := scheme.Scheme.AllKnownTypes()[kind]; goType != nil && strings.HasPrefix(goType.PkgPath(), "k8s.io/api/") {
		return goType
	}
	return nil
}

var (
	instant = &Schema{Type: Text}

	goTypesMu sync.Mutex
	// goTypes starts with what reflection cannot tell: types that spell themselves, and the constants of a type.
	goTypes = map[reflect.Type]*Schema{
		reflect.TypeFor[resource.Quantity]():  {Type: Quantity},
		reflect.TypeFor[intstr.IntOrString](): {Type: IntOrText},
		reflect.TypeFor[[]byte]():             {Type: Bytes},
		reflect.TypeFor[metav1.Time]():        instant,
		reflect.TypeFor[metav1.MicroTime]():   instant,
	}
)

func init() {
	enum(metav1.ConditionTrue, metav1.ConditionFalse, metav1.ConditionUnknown)
	enum(corev1.ConditionTrue, corev1.ConditionFalse, corev1.ConditionUnknown)
	enum(corev1.PodPending, corev1.PodRunning, corev1.PodSucceeded, corev1.PodFailed, "Unknown")
	enum(corev1.ClaimPending, corev1.ClaimBound, corev1.ClaimLost)
	enum(corev1.VolumePending, corev1.VolumeAvailable, corev1.VolumeBound, corev1.VolumeReleased, corev1.VolumeFailed)
	enum(corev1.NamespaceActive, corev1.NamespaceTerminating)
	enum(corev1.PodQOSGuaranteed, corev1.PodQOSBurstable, corev1.PodQOSBestEffort)
	enum(corev1.RestartPolicyAlways, corev1.RestartPolicyOnFailure, corev1.RestartPolicyNever)
	enum(corev1.PullAlways, corev1.PullNever, corev1.PullIfNotPresent)
	enum(corev1.ProtocolTCP, corev1.ProtocolUDP, corev1.ProtocolSCTP)
	enum(corev1.ServiceTypeClusterIP, corev1.ServiceTypeNodePort, corev1.ServiceTypeLoadBalancer, corev1.ServiceTypeExternalName)
	enum(corev1.TaintEffectNoSchedule, corev1.TaintEffectPreferNoSchedule, corev1.TaintEffectNoExecute)
	enum(corev1.ReadWriteOnce, corev1.ReadOnlyMany, corev1.ReadWriteMany, corev1.ReadWriteOncePod)
	enum(corev1.PersistentVolumeReclaimRecycle, corev1.PersistentVolumeReclaimDelete, corev1.PersistentVolumeReclaimRetain)
	enum(appsv1.RecreateDeploymentStrategyType, appsv1.RollingUpdateDeploymentStrategyType)
}

func enum[T ~string](values ...T) {
	s := &Schema{Type: Text}
	for _, value := range values {
		s.Enum = append(s.Enum, string(value))
	}
	goTypes[reflect.TypeFor[T]()] = s
}

func ofGoType(t reflect.Type) *Schema {
	goTypesMu.Lock()
	defer goTypesMu.Unlock()
	return describe(t)
}

func describe(t reflect.Type) *Schema {
	if s, known := goTypes[t]; known {
		return s
	}
	if t.Kind() == reflect.Pointer {
		return describe(t.Elem())
	}
	if reflect.PointerTo(t).Implements(reflect.TypeFor[json.Marshaler]()) {
		return nil
	}
	switch zero := reflect.Zero(t); {
	case t.Kind() == reflect.String:
		return text
	case t.Kind() == reflect.Bool:
		return boolean
	case zero.CanInt(), zero.CanUint():
		return integer
	case zero.CanFloat():
		return number
	case t.Kind() == reflect.Slice:
		return &Schema{Type: List, item: describe(t.Elem())}
	case t.Kind() == reflect.Map:
		return &Schema{Type: Map, item: describe(t.Elem())}
	case t.Kind() == reflect.Struct:
		s := &Schema{Type: Object, fields: map[string]Field{}}
		goTypes[t] = s // before its fields, which may hold it
		addFields(s, t)
		return s
	}
	return nil
}

func addFields(s *Schema, t reflect.Type) {
	for field := range t.Fields() {
		switch name, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
		case name == "" && field.Anonymous && field.Type.Kind() == reflect.Struct:
			addFields(s, field.Type)
		case name != "" && name != "-":
			inner := describe(field.Type)
			s.fields[name] = Field{
				Schema: inner, Declared: true, OmittedIsZero: field.Type.Kind() != reflect.Pointer && inner != instant,
				WriteOnly: t == reflect.TypeFor[corev1.Secret]() && name == "stringData",
			}
		}
	}
}

package admit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/righting-harness/righting/clusters/simulated/internal/builtin"
	"github.com/righting-harness/righting/clusters/simulated/internal/store"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/utils/ptr"
)

const (
	priorityClasses   = "priorityclasses.scheduling.k8s.io"
	storageClasses    = "storageclasses.storage.k8s.io"
	defaultClass      = "storageclass.kubernetes.io/is-default-class"
	ingressClasses    = "ingressclasses.networking.k8s.io"
	tolerationSeconds = 300
)

// complete adds to a new object what the default plugins add.
func (c *Chain) complete(a admission.Attributes) error {
	switch obj := a.GetObject().(type) {
	case *corev1.Pod:
		if err := c.completePod(obj, a.GetNamespace()); err != nil {
			return admission.NewForbidden(a, err)
		}
	case *networkingv1.Ingress:
		if _, named := obj.Annotations["kubernetes.io/ingress.class"]; !named && obj.Spec.IngressClassName == nil {
			obj.Spec.IngressClassName = newestDefault[networkingv1.IngressClass](c.DB.List(ingressClasses, ""), networkingv1.AnnotationIsDefaultIngressClass)
		}
	case *corev1.Node:
		notReady := corev1.Taint{Key: corev1.TaintNodeNotReady, Effect: corev1.TaintEffectNoSchedule}
		if !slices.ContainsFunc(obj.Spec.Taints, func(t corev1.Taint) bool { return t.MatchTaint(&notReady) }) {
			obj.Spec.Taints = append(obj.Spec.Taints, notReady)
		}
	case *corev1.PersistentVolumeClaim:
		protect(&obj.ObjectMeta, "kubernetes.io/pvc-protection")
		if obj.Spec.StorageClassName == nil {
			obj.Spec.StorageClassName = newestDefault[storagev1.StorageClass](c.DB.List(storageClasses, ""), defaultClass)
		}
	case *corev1.PersistentVolume:
		protect(&obj.ObjectMeta, "kubernetes.io/pv-protection")
	}
	return nil
}

// keepCompletions puts back what an update leaves out of all that complete added to a pod.
func keepCompletions(spec, old *corev1.PodSpec) {
	tolerateLostNodes(spec)
	spec.Priority, spec.PreemptionPolicy = cmp.Or(spec.Priority, old.Priority), cmp.Or(spec.PreemptionPolicy, old.PreemptionPolicy)
}

func protect(meta *metav1.ObjectMeta, finalizer string) {
	if !slices.Contains(meta.Finalizers, finalizer) {
		meta.Finalizers = append(meta.Finalizers, finalizer)
	}
}

func tolerateLostNodes(spec *corev1.PodSpec) {
	for _, key := range []string{corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable} {
		if !slices.ContainsFunc(spec.Tolerations, func(t corev1.Toleration) bool {
			return (t.Key == key || t.Key == "") && (t.Effect == corev1.TaintEffectNoExecute || t.Effect == "")
		}) {
			spec.Tolerations = append(spec.Tolerations, corev1.Toleration{
				Key: key, Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoExecute, TolerationSeconds: new(int64(tolerationSeconds)),
			})
		}
	}
}

func (c *Chain) prioritise(spec *corev1.PodSpec) error {
	class := &schedulingv1.PriorityClass{PreemptionPolicy: new(corev1.PreemptLowerPriority)}
	for _, r := range c.DB.List(priorityClasses, "") {
		if each := builtin.Decode[schedulingv1.PriorityClass](r); each.Name == spec.PriorityClassName || (spec.PriorityClassName == "" && each.GlobalDefault) {
			class = each
		}
	}
	if class.Name == "" && spec.PriorityClassName != "" {
		return fmt.Errorf("no PriorityClass with name %s was found", spec.PriorityClassName)
	}
	if given := ptr.Deref(spec.Priority, class.Value); given != class.Value {
		return fmt.Errorf("the integer value of priority (%d) must not be provided in pod spec; priority admission controller computed %d from the given PriorityClass name", given, class.Value)
	}
	spec.PriorityClassName, spec.Priority, spec.PreemptionPolicy = class.Name, &class.Value, class.PreemptionPolicy
	return nil
}

// newestDefault names the newest of the classes that an annotation marks as the default, or returns nil.
func newestDefault[T any, P builtin.Message[T]](classes []*store.Record, mark string) *string {
	var newest P
	for _, r := range classes {
		class := builtin.Shared[T, P](r)
		if class.GetAnnotations()[mark] == "true" && (newest == nil || newest.GetCreationTimestamp().Time.Before(class.GetCreationTimestamp().Time)) {
			newest = class
		}
	}
	if newest == nil {
		return nil
	}
	return new(newest.GetName())
}

// resize refuses to grow a claim whose class does not allow that.
func (c *Chain) resize(a admission.Attributes) error {
	claim, isClaim := a.GetObject().(*corev1.PersistentVolumeClaim)
	old, isUpdate := a.GetOldObject().(*corev1.PersistentVolumeClaim)
	if !isClaim || !isUpdate || a.GetSubresource() != "" || claim.Spec.Resources.Requests.Storage().Cmp(*old.Spec.Resources.Requests.Storage()) <= 0 {
		return nil
	}
	class := builtin.Decode[storagev1.StorageClass](c.DB.Get(storageClasses, store.Key{Name: ptr.Deref(claim.Spec.StorageClassName, "")}))
	if class == nil || !ptr.Deref(class.AllowVolumeExpansion, false) {
		return admission.NewForbidden(a, errors.New("only dynamically provisioned pvc can be resized and the storageclass that provisions the pvc must support resize"))
	}
	return nil
}

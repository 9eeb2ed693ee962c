package standins

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"github.com/righting-harness/righting/clusters/internal/standins/internal/control"
	"github.com/righting-harness/righting/sim/backend"
)

// gap is something that a whole cluster would act on, and no stand-in does.
type gap struct {
	kind schema.GroupKind
	// what is the part of the object, or "" for all of it.
	what string
	// affects is the kind that would change, if that is another.
	affects string
	// applies is nil if it does to every object of the kind.
	applies func(*Set, *control.Entry) bool
}

// gaps is the table in docs/stand-ins.md.
var gaps = []gap{
	{kind: schema.GroupKind{Group: "autoscaling", Kind: "HorizontalPodAutoscaler"}},
	{kind: schema.GroupKind{Kind: "ReplicationController"}, affects: "Pod"},
	{kind: schema.GroupKind{Group: "certificates.k8s.io", Kind: "CertificateSigningRequest"}},
	{kind: schema.GroupKind{Group: "storage.k8s.io", Kind: "VolumeAttachment"}},
	{kind: schema.GroupKind{Group: "apiregistration.k8s.io", Kind: "APIService"}, applies: func(_ *Set, e *control.Entry) bool {
		service, _, _ := unstructured.NestedFieldNoCopy(e.Object, "spec", "service")
		return service != nil
	}},
	{kind: schema.GroupKind{Group: "networking.k8s.io", Kind: "Ingress"}, applies: lacksAddress},
	{kind: serviceKind.GroupKind(), what: "the type LoadBalancer", applies: func(s *Set, e *control.Entry) bool {
		return serviceKind.Of(e).Spec.Type == corev1.ServiceTypeLoadBalancer && lacksAddress(s, e)
	}},
	{kind: endpointsKind.GroupKind(), what: "the mirroring", affects: "EndpointSlice", applies: func(s *Set, e *control.Entry) bool {
		service := serviceKind.Get(s.cache, e.Key)
		return service != nil && len(service.Spec.Selector) == 0
	}},
	{kind: claimKind.GroupKind(), what: "the volumeAttributesClassName", applies: func(_ *Set, e *control.Entry) bool {
		return ptr.Deref(claimKind.Of(e).Spec.VolumeAttributesClassName, "") != ""
	}},
	podGap("the liveness or startup probe", func(_ *Set, pod *corev1.Pod) bool {
		return pod.Status.Phase == corev1.PodRunning && slices.ContainsFunc(pod.Status.ContainerStatuses, func(status corev1.ContainerStatus) bool {
			return status.State.Running != nil && !status.Ready && slices.ContainsFunc(pod.Spec.Containers, func(c corev1.Container) bool {
				return c.Name == status.Name && (c.LivenessProbe != nil || c.StartupProbe != nil)
			})
		})
	}),
	podGap("the schedulerName", func(_ *Set, pod *corev1.Pod) bool {
		return pod.Spec.NodeName == "" && pod.Spec.SchedulerName != corev1.DefaultSchedulerName
	}),
	podGap("the right to preempt", func(s *Set, pod *corev1.Pod) bool {
		return pod.Spec.NodeName == "" && ptr.Deref(pod.Spec.PreemptionPolicy, "") != corev1.PreemptNever &&
			slices.ContainsFunc(podKind.List(s.cache, ""), func(other *corev1.Pod) bool {
				return other.Spec.NodeName != "" && active(other) && ptr.Deref(other.Spec.Priority, 0) < ptr.Deref(pod.Spec.Priority, 0)
			})
	}),
	podGap("the resourceClaims", func(_ *Set, pod *corev1.Pod) bool { return len(pod.Spec.ResourceClaims) > 0 }),
}

func podGap(what string, applies func(*Set, *corev1.Pod) bool) gap {
	return gap{kind: podKind.GroupKind(), what: what, applies: func(s *Set, e *control.Entry) bool { return active(podKind.Of(e)) && applies(s, podKind.Of(e)) }}
}

func lacksAddress(_ *Set, e *control.Entry) bool {
	_, found, _ := unstructured.NestedFieldNoCopy(e.Object, "status", "loadBalancer", "ingress")
	return !found
}

// Unserved lists what the cluster holds now that no stand-in acts on.
func (s *Set) Unserved() (all []backend.Unserved) {
	for _, g := range gaps {
		for _, e := range s.cache.List(g.kind, "") {
			if g.applies == nil || g.applies(s, e) {
				all = append(all, s.cache.Unserved(e, g.what, g.affects))
			}
		}
	}
	return all
}

package admit

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apiserver/pkg/admission"

	"github.com/righting-harness/righting/clusters/simulated/internal/builtin"
	"github.com/righting-harness/righting/clusters/simulated/internal/resource"
	"github.com/righting-harness/righting/clusters/simulated/internal/rules"
	"github.com/righting-harness/righting/clusters/simulated/internal/store"
)

const (
	limitRanges      = "limitranges"
	runtimeClasses   = "runtimeclasses." + nodev1.GroupName
	podSecurityLabel = "pod-security.kubernetes.io/enforce"
)

// completePod runs the default plugins in their order. Only package upstream lets a LimitRange be stored.
func (c *Chain) completePod(pod *corev1.Pod, namespace string) error {
	for _, r := range c.DB.List(limitRanges, namespace) {
		if err := rules.Upstream.ApplyLimits(builtin.Shared[corev1.LimitRange](r), pod); err != nil {
			return err
		}
	}
	if err := c.applyAccount(pod, namespace); err != nil {
		return err
	}
	if err := c.prioritise(&pod.Spec); err != nil {
		return err
	}
	tolerateLostNodes(&pod.Spec)
	return c.applyRuntimeClass(&pod.Spec)
}

func (c *Chain) applyRuntimeClass(spec *corev1.PodSpec) error {
	if spec.RuntimeClassName == nil {
		return nil
	}
	class := builtin.Decode[nodev1.RuntimeClass](c.DB.Get(runtimeClasses, store.Key{Name: *spec.RuntimeClassName}))
	if class == nil {
		return fmt.Errorf("pod rejected: RuntimeClass %q not found", *spec.RuntimeClassName)
	}
	if class.Overhead != nil {
		if len(spec.Overhead) > 0 && !equality.Semantic.DeepEqual(spec.Overhead, class.Overhead.PodFixed) {
			return errors.New("pod rejected: Pod's Overhead doesn't match RuntimeClass's defined Overhead")
		}
		spec.Overhead = class.Overhead.PodFixed
	}
	if class.Scheduling == nil {
		return nil
	}
	wanted := class.Scheduling.NodeSelector
	for _, key := range slices.Sorted(maps.Keys(spec.NodeSelector)) {
		if value, both := wanted[key]; both && value != spec.NodeSelector[key] {
			return fmt.Errorf("conflict: runtimeClass.scheduling.nodeSelector[%[1]s] = %[2]s; pod.spec.nodeSelector[%[1]s] = %[3]s", key, value, spec.NodeSelector[key])
		}
	}
	if len(wanted) > 0 {
		maps.Copy(wanted, spec.NodeSelector)
		spec.NodeSelector = wanted
	}
	for _, toleration := range class.Scheduling.Tolerations {
		if !slices.ContainsFunc(spec.Tolerations, func(t corev1.Toleration) bool { return t.MatchToleration(&toleration) }) {
			spec.Tolerations = append(spec.Tolerations, toleration)
		}
	}
	return nil
}

// checkLimits judges a new pod, or any write of a claim that is not going.
func (c *Chain) checkLimits(a admission.Attributes) error {
	_, isPod := a.GetObject().(*corev1.Pod)
	_, isClaim := a.GetObject().(*corev1.PersistentVolumeClaim)
	old, isUpdate := a.GetOldObject().(metav1.Object)
	judged := (isPod && !isUpdate) || (isClaim && (!isUpdate || old.GetDeletionTimestamp() == nil))
	if !judged || a.GetSubresource() != "" {
		return nil
	}
	for _, r := range c.DB.List(limitRanges, a.GetNamespace()) {
		if err := rules.Upstream.CheckLimits(builtin.Shared[corev1.LimitRange](r), a.GetObject()); err != nil {
			return admission.NewForbidden(a, err)
		}
	}
	return nil
}

func (c *Chain) checkSecurity(ctx context.Context, a admission.Attributes) error {
	pod, isPod := a.GetObject().(*corev1.Pod)
	if !isPod || a.GetOperation() != admission.Create {
		return nil
	}
	ns := c.namespace(a.GetNamespace())
	switch {
	case ns == nil || ns.Labels[podSecurityLabel] == "" || ns.Labels[podSecurityLabel] == "privileged":
		return nil
	case rules.Upstream == nil:
		return resource.Unmodelled(ctx, "Pod Security admission, which namespace "+ns.Name+" enforces, "+rules.Cure)
	}
	if err := rules.Upstream.CheckSecurity(ns.Labels, pod); err != nil {
		return admission.NewForbidden(a, err)
	}
	return nil
}

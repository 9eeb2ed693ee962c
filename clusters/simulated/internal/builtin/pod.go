package builtin

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/righting-harness/righting/clusters/simulated/internal/resource"
	"github.com/righting-harness/righting/clusters/simulated/internal/rules"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/storage"
	storageerrors "k8s.io/apiserver/pkg/storage/errors"
)

var podFields = func() map[string]resource.Field {
	fields := resource.Fields("spec.restartPolicy", "spec.schedulerName", "spec.serviceAccountName",
		"status.phase", "status.podIP", "status.nominatedNodeName")
	fields["spec.nodeName"] = resource.Field{Paths: []string{"spec.nodeName"}, Indexed: true}
	fields["spec.host"], fields["status.podIPs"] = fields["spec.nodeName"], resource.Field{} // the real server knows the second, and gives it no value
	fields["spec.hostNetwork"] = resource.Field{Paths: []string{"spec.hostNetwork"}, Absent: "false"}
	return fields
}()

func preparePod(_ context.Context, pod, old *corev1.Pod) {
	if old != nil {
		return
	}
	pod.Status = corev1.PodStatus{Phase: corev1.PodPending, QOSClass: qualityOfService(&pod.Spec)}
	if len(pod.Spec.SchedulingGates) > 0 {
		setCondition(pod, corev1.PodCondition{Type: corev1.PodScheduled, Status: corev1.ConditionFalse,
			Reason: corev1.PodReasonSchedulingGated, Message: "Scheduling is blocked due to non-empty scheduling gates"})
	}
}

func qualityOfService(spec *corev1.PodSpec) corev1.PodQOSClass {
	some, all := false, true
	for _, c := range slices.Concat(spec.InitContainers, spec.Containers) {
		for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory} {
			request, limit := c.Resources.Requests[name], c.Resources.Limits[name]
			some = some || request.Sign() > 0 || limit.Sign() > 0
			all = all && limit.Sign() > 0 && request.Equal(limit)
		}
	}
	switch {
	case !some:
		return corev1.PodQOSBestEffort
	case all:
		return corev1.PodQOSGuaranteed
	}
	return corev1.PodQOSBurstable
}

func preparePodStatus(pod, old *corev1.Pod) {
	pod.DeletionTimestamp, pod.OwnerReferences = nil, old.OwnerReferences
	pod.Status.QOSClass = cmp.Or(pod.Status.QOSClass, old.Status.QOSClass)
	pod.Status.ObservedGeneration = cmp.Or(pod.Status.ObservedGeneration, old.Status.ObservedGeneration)
	for i, now := range pod.Status.Conditions {
		if was := condition(old, now.Type); was != nil && now.ObservedGeneration == 0 {
			pod.Status.Conditions[i].ObservedGeneration = was.ObservedGeneration
		}
	}
}

func condition(pod *corev1.Pod, kind corev1.PodConditionType) *corev1.PodCondition {
	for i := range pod.Status.Conditions {
		if pod.Status.Conditions[i].Type == kind {
			return &pod.Status.Conditions[i]
		}
	}
	return nil
}

func setCondition(pod *corev1.Pod, wanted corev1.PodCondition) {
	wanted.LastTransitionTime = metav1.Now()
	was := condition(pod, wanted.Type)
	if was == nil {
		pod.Status.Conditions = append(pod.Status.Conditions, wanted)
		return
	}
	if was.Status == wanted.Status {
		wanted.LastTransitionTime = was.LastTransitionTime
	}
	*was = wanted
}

func finished(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}

// gracefulPod leaves a deleted pod in place for as long as a kubelet may be running it.
type gracefulPod struct{ rules.Strategy }

func (gracefulPod) CheckGracefulDelete(_ context.Context, obj runtime.Object, options *metav1.DeleteOptions) bool {
	pod := obj.(*corev1.Pod)
	seconds := *cmp.Or(options.GracePeriodSeconds, pod.Spec.TerminationGracePeriodSeconds)
	if pod.Spec.NodeName == "" || finished(pod) {
		seconds = 0
	}
	options.GracePeriodSeconds = &seconds
	return true
}

func (s served) addPodActions() {
	s.addAction("binding", corev1.SchemeGroupVersion.WithKind("Binding"), s.bind)
	s.addAction("eviction", policyv1.SchemeGroupVersion.WithKind("Eviction"), s.evict)
}

func (s served) addAction(subresource string, gvk schema.GroupVersionKind, do func(context.Context, string, runtime.Object, *metav1.CreateOptions) (runtime.Object, error)) {
	s.add(subresource, gvk, resource.CreateVerb, func() resource.Storage {
		return resource.Action{Empty: func() runtime.Object { return newObject(gvk) }, Do: do}
	})
}

func (s served) bind(ctx context.Context, name string, obj runtime.Object, options *metav1.CreateOptions) (runtime.Object, error) {
	binding, pods := obj.(*corev1.Binding), s.registry()
	if binding.Name != name {
		return nil, apierrors.NewBadRequest("name in URL does not match name in Binding object")
	}
	if binding.Target.Name == "" {
		return nil, field.Required(field.NewPath("target", "name"), "")
	}
	key, err := pods.KeyFunc(ctx, name)
	if err != nil {
		return nil, err
	}
	var preconditions storage.Preconditions
	if binding.UID != "" {
		preconditions.UID = &binding.UID
	}
	if binding.ResourceVersion != "" {
		preconditions.ResourceVersion = &binding.ResourceVersion
	}
	assign := storage.SimpleUpdate(func(obj runtime.Object) (runtime.Object, error) { return obj, assignNode(obj.(*corev1.Pod), binding) })
	if err := pods.Storage.GuaranteedUpdate(ctx, key, pods.New(), false, &preconditions, assign, len(options.DryRun) > 0, nil); err != nil {
		return nil, storageerrors.InterpretUpdateError(err, corev1.Resource("pods"), name)
	}
	return &metav1.Status{Status: metav1.StatusSuccess}, nil
}

func assignNode(pod *corev1.Pod, binding *corev1.Binding) error {
	var refusal error
	switch {
	case pod.DeletionTimestamp != nil:
		refusal = fmt.Errorf("pod %s is being deleted, cannot be assigned to a host", pod.Name)
	case pod.Spec.NodeName != "":
		refusal = fmt.Errorf("pod %s is already assigned to node %q", pod.Name, pod.Spec.NodeName)
	case len(pod.Spec.SchedulingGates) > 0:
		refusal = fmt.Errorf("pod %s has non-empty .spec.schedulingGates", pod.Name)
	}
	if refusal != nil {
		return apierrors.NewConflict(corev1.Resource("pods/binding"), pod.Name, refusal)
	}
	pod.Spec.NodeName, pod.Status.NominatedNodeName = binding.Target.Name, ""
	for key, value := range binding.Annotations {
		metav1.SetMetaDataAnnotation(&pod.ObjectMeta, key, value)
	}
	for key, value := range binding.Labels {
		metav1.SetMetaDataLabel(&pod.ObjectMeta, key, value)
	}
	setCondition(pod, corev1.PodCondition{Type: corev1.PodScheduled, Status: corev1.ConditionTrue})
	return nil
}

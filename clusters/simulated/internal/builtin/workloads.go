package builtin

import (
	"context"
	"maps"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/apiserver/pkg/warning"

	"github.com/righting-harness/righting/clusters/simulated/internal/resource"
)

// prepareDeployment counts annotations as content, because they are copied to the ReplicaSets.
func prepareDeployment(_ context.Context, d, old *appsv1.Deployment) {
	if old != nil && !maps.Equal(d.Annotations, old.Annotations) {
		d.Generation = old.Generation + 1
	}
}

func prepareDaemonSet(_ context.Context, d, old *appsv1.DaemonSet) {
	switch {
	case old == nil:
		if d.Annotations[appsv1.DeprecatedTemplateGeneration] == "0" {
			d.Annotations[appsv1.DeprecatedTemplateGeneration] = "1"
		}
	case equality.Semantic.DeepEqual(d.Spec.Template, old.Spec.Template):
		keepTemplateGeneration(d, old, 0)
	default:
		keepTemplateGeneration(d, old, 1)
	}
}

func keepTemplateGeneration(d, old *appsv1.DaemonSet, increase int) {
	was, _ := strconv.Atoi(old.Annotations[appsv1.DeprecatedTemplateGeneration]) // anything else counts as 0
	metav1.SetMetaDataAnnotation(&d.ObjectMeta, appsv1.DeprecatedTemplateGeneration, strconv.Itoa(was+increase))
}

// prepareJob gives a new Job a selector that no other Job's pods can match.
func prepareJob(_ context.Context, j, old *batchv1.Job) {
	if old != nil || *j.Spec.ManualSelector {
		return
	}
	template := &j.Spec.Template.ObjectMeta
	for label, value := range map[string]string{
		"job-name": j.Name, batchv1.JobNameLabel: j.Name, "controller-uid": string(j.UID), batchv1.ControllerUidLabel: string(j.UID),
	} {
		if !metav1.HasLabel(*template, label) {
			metav1.SetMetaDataLabel(template, label, value)
		}
	}
	if j.Spec.Selector == nil {
		j.Spec.Selector = &metav1.LabelSelector{}
	}
	metav1.AddLabelToSelector(j.Spec.Selector, batchv1.ControllerUidLabel, string(j.UID))
}

// jobs warns of a deletion that leaves the pods behind.
type jobs struct{ resource.Registry }

func (j jobs) Delete(ctx context.Context, name string, admit rest.ValidateObjectFunc, options *metav1.DeleteOptions) (runtime.Object, bool, error) {
	if options.PropagationPolicy == nil && options.OrphanDependents == nil { //nolint:staticcheck // deprecated, but still honoured
		warning.AddWarning(ctx, "", "child pods are preserved by default when jobs are deleted; "+
			"set propagationPolicy=Background to remove them or set propagationPolicy=Orphan to suppress this warning")
	}
	return j.Registry.Delete(ctx, name, admit, options)
}

func preparePriorityClass(_ context.Context, c, old *schedulingv1.PriorityClass) {
	if old == nil {
		c.Generation = 1
	}
}

func prepareVolume(_ context.Context, v, old *corev1.PersistentVolume) {
	if old == nil {
		v.Status.LastPhaseTransitionTime = new(metav1.Now())
	}
}

func prepareVolumeStatus(v, old *corev1.PersistentVolume) {
	stamp := &v.Status.LastPhaseTransitionTime
	if *stamp == nil {
		*stamp = old.Status.LastPhaseTransitionTime
	}
	if v.Status.Phase != old.Status.Phase && (*stamp).Equal(old.Status.LastPhaseTransitionTime) {
		*stamp = new(metav1.Now())
	}
}

// prepareAccount keeps only the name of each Secret.
func prepareAccount(_ context.Context, account, _ *corev1.ServiceAccount) {
	for i, secret := range account.Secrets {
		account.Secrets[i] = corev1.ObjectReference{Name: secret.Name}
	}
}

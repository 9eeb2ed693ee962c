package standins

import (
	"context"
	"errors"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

type daemonSets struct{ standIn }

func newDaemonSets(s *Set) *daemonSets {
	d := &daemonSets{}
	d.standIn = s.standIn("daemonset-controller", d.sync)
	return d
}

func (d *daemonSets) observe(c change) {
	d.observeFamily(c, daemonSetKind.Kind, podKind.Kind)
	if c.Is(nodeKind.Kind) {
		d.addAll(daemonSetKind.Kind, "")
	}
}

// daemonTolerations keep a daemon on a node that is cordoned or lost.
var daemonTolerations = []corev1.Toleration{
	{Key: corev1.TaintNodeNotReady, Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoExecute},
	{Key: corev1.TaintNodeUnreachable, Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoExecute},
	{Key: corev1.TaintNodeDiskPressure, Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoSchedule},
	{Key: corev1.TaintNodeMemoryPressure, Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoSchedule},
	{Key: corev1.TaintNodePIDPressure, Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoSchedule},
	{Key: corev1.TaintNodeUnschedulable, Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoSchedule},
}

// daemonPlan is what one sync has found, and means to do.
type daemonPlan struct {
	status          appsv1.DaemonSetStatus
	nodesWithoutPod []string
	unwanted        []*corev1.Pod
	// outdated is the available pods of an older template.
	outdated []*corev1.Pod
}

func (d *daemonSets) sync(ctx context.Context, key string) error {
	set := daemonSetKind.Get(d.cache, key)
	if set == nil || set.DeletionTimestamp != nil {
		return nil
	}
	revisions, err := d.record(ctx, set, set.Spec.Selector, &set.Spec.Template, appsv1.DefaultDaemonSetUniqueLabelKey)
	if err != nil {
		return err
	}
	pods, err := children(ctx, d.standIn, podKind, set, set.Spec.Selector)
	if err != nil {
		return err
	}
	model := podFrom(&set.Spec.Template, set, labels.Set{
		appsv1.ControllerRevisionHashLabelKey: templateHash(&set.Spec.Template), "pod-template-generation": set.Annotations[appsv1.DeprecatedTemplateGeneration],
	})
	for _, wanted := range daemonTolerations {
		model.Spec.Tolerations = append(filter(model.Spec.Tolerations, func(t corev1.Toleration) bool { return !t.MatchToleration(&wanted) }), wanted)
	}
	plan := d.plan(key, set, model, pods)

	var errs []error
	for _, node := range plan.nodesWithoutPod {
		_, err := d.api.Create(ctx, podKind.Kind, withNodeAffinity(model, node))
		errs = append(errs, err)
	}
	for _, pod := range plan.unwanted {
		if pod.DeletionTimestamp == nil {
			errs = append(errs, d.api.Delete(ctx, podKind.Kind, pod, gracefully))
		}
	}
	if !equality.Semantic.DeepEqual(set.Status, plan.status) {
		next := set.DeepCopy()
		next.Status = plan.status
		errs = append(errs, d.api.UpdateStatus(ctx, daemonSetKind.Kind, next))
	}
	return errors.Join(append(errs, d.trim(ctx, revisions, set.Spec.RevisionHistoryLimit, func(name string) bool {
		return slices.ContainsFunc(pods, func(pod *corev1.Pod) bool { return set.Name+"-"+revisionLabel(pod) == name })
	}))...)
}

func (d *daemonSets) plan(key string, set *appsv1.DaemonSet, model *corev1.Pod, pods []*corev1.Pod) daemonPlan {
	plan := daemonPlan{status: appsv1.DaemonSetStatus{ObservedGeneration: set.Generation}}
	status, update := &plan.status, set.Spec.UpdateStrategy.RollingUpdate
	rolling := update != nil && set.Spec.UpdateStrategy.Type == appsv1.RollingUpdateDaemonSetStrategyType
	var down int32
	for _, node := range nodeKind.List(d.cache, "") {
		here := filter(pods, func(pod *corev1.Pod) bool { return targetNode(pod) == node.Name })
		mayStay := selectsNode(&model.Spec, node) && toleratesAll(&model.Spec, node, corev1.TaintEffectNoExecute)
		if !mayStay {
			plan.unwanted = append(plan.unwanted, here...)
		}
		wanted := mayStay && toleratesAll(&model.Spec, node, corev1.TaintEffectNoSchedule)
		if wanted {
			status.DesiredNumberScheduled++
		} else if len(here) > 0 {
			status.NumberMisscheduled++
		}
		if wanted && len(here) == 0 {
			plan.nodesWithoutPod, down = append(plan.nodesWithoutPod, node.Name), down+1
		}
		if !mayStay || len(here) == 0 {
			continue
		}
		pod := here[0]
		plan.unwanted = append(plan.unwanted, here[1:]...)
		available := active(pod) && d.available(key, pod, set.Spec.MinReadySeconds)
		updated := revisionLabel(pod) == revisionLabel(model)
		if wanted {
			status.CurrentNumberScheduled++
			status.NumberReady += count(here[:1], ready)
			status.UpdatedNumberScheduled += oneIf(updated)
			status.NumberAvailable += oneIf(available)
		}
		down += oneIf(!available)
		if rolling && !updated && available {
			plan.outdated = append(plan.outdated, pod)
		} else if (rolling && !updated) || finished(pod) {
			plan.unwanted = append(plan.unwanted, pod)
		}
	}
	status.NumberUnavailable = status.DesiredNumberScheduled - status.NumberAvailable
	if len(plan.outdated) > 0 {
		if scaled(update.MaxSurge, status.DesiredNumberScheduled, true) > 0 {
			d.unmodelled(set, "a rolling update with maxSurge")
		}
		allowed := max(1, scaled(update.MaxUnavailable, status.DesiredNumberScheduled, true)) - down
		plan.unwanted = append(plan.unwanted, plan.outdated[:max(0, min(int(allowed), len(plan.outdated)))]...)
	}
	return plan
}

// withNodeAffinity returns a pod that the scheduler can place on one node only.
func withNodeAffinity(model *corev1.Pod, node string) *corev1.Pod {
	pod := model.DeepCopy()
	if pod.Spec.Affinity == nil {
		pod.Spec.Affinity = &corev1.Affinity{}
	}
	only := corev1.NodeSelectorRequirement{Key: metav1.ObjectNameField, Operator: corev1.NodeSelectorOpIn, Values: []string{node}}
	pod.Spec.Affinity.NodeAffinity = &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{
		NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchFields: []corev1.NodeSelectorRequirement{only}}},
	}}
	return pod
}

// targetNode returns the node that a pod is on, or is pinned to.
func targetNode(pod *corev1.Pod) string {
	if pod.Spec.NodeName != "" || pod.Spec.Affinity == nil || pod.Spec.Affinity.NodeAffinity == nil {
		return pod.Spec.NodeName
	}
	if required := pod.Spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution; required != nil {
		for _, term := range required.NodeSelectorTerms {
			if len(term.MatchFields) == 1 && len(term.MatchFields[0].Values) == 1 {
				return term.MatchFields[0].Values[0]
			}
		}
	}
	return ""
}

package standins

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
)

// misfit says why a pod may not go on a node, or returns "". Preferences and resources do not count.
func misfit(pod *corev1.Pod, node *corev1.Node, running []placed) string {
	cordon := corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}
	switch {
	case node.Spec.Unschedulable && tolerationOf(&pod.Spec, cordon) == nil:
		return "were unschedulable"
	case !toleratesAll(&pod.Spec, node, corev1.TaintEffectNoSchedule, corev1.TaintEffectNoExecute):
		return "had untolerated taint(s)"
	case !selectsNode(&pod.Spec, node):
		return "didn't match Pod's node affinity/selector"
	case !hasCompany(placed{pod, node}, running):
		return "didn't match pod affinity rules"
	case slices.ContainsFunc(running, func(other placed) bool { return shuns(placed{pod, node}, other) || shuns(other, placed{pod, node}) }):
		return "didn't match pod anti-affinity rules"
	}
	return ""
}

func tolerationOf(pod *corev1.PodSpec, taint corev1.Taint) *corev1.Toleration {
	for i, t := range pod.Tolerations {
		if (t.Effect == "" || t.Effect == taint.Effect) && (t.Key == "" || t.Key == taint.Key) &&
			(t.Operator == corev1.TolerationOpExists || t.Value == taint.Value) {
			return &pod.Tolerations[i]
		}
	}
	return nil
}

func toleratesAll(pod *corev1.PodSpec, node *corev1.Node, effects ...corev1.TaintEffect) bool {
	return !slices.ContainsFunc(node.Spec.Taints, func(taint corev1.Taint) bool {
		return slices.Contains(effects, taint.Effect) && tolerationOf(pod, taint) == nil
	})
}

func selectsNode(pod *corev1.PodSpec, node *corev1.Node) bool {
	if !labels.SelectorFromValidatedSet(pod.NodeSelector).Matches(labels.Set(node.Labels)) {
		return false
	}
	if pod.Affinity == nil || pod.Affinity.NodeAffinity == nil || pod.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution == nil {
		return true
	}
	terms := pod.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms
	return slices.ContainsFunc(terms, func(term corev1.NodeSelectorTerm) bool {
		return len(term.MatchExpressions)+len(term.MatchFields) > 0 &&
			meets(node.Labels, term.MatchExpressions) && meets(labels.Set{metav1.ObjectNameField: node.Name}, term.MatchFields)
	})
}

var nodeOperators = map[corev1.NodeSelectorOperator]selection.Operator{
	corev1.NodeSelectorOpIn: selection.In, corev1.NodeSelectorOpNotIn: selection.NotIn,
	corev1.NodeSelectorOpExists: selection.Exists, corev1.NodeSelectorOpDoesNotExist: selection.DoesNotExist,
	corev1.NodeSelectorOpGt: selection.GreaterThan, corev1.NodeSelectorOpLt: selection.LessThan,
}

func meets(values labels.Set, requirements []corev1.NodeSelectorRequirement) bool {
	return !slices.ContainsFunc(requirements, func(r corev1.NodeSelectorRequirement) bool {
		requirement, err := labels.NewRequirement(r.Key, nodeOperators[r.Operator], r.Values)
		return err != nil || !requirement.Matches(values)
	})
}

// hasCompany checks required pod affinity. The first pod of a group that only wants its own kind may go anywhere.
func hasCompany(pod placed, running []placed) bool {
	if pod.Spec.Affinity == nil || pod.Spec.Affinity.PodAffinity == nil {
		return true
	}
	for _, term := range pod.Spec.Affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution {
		wanted := filter(running, func(other placed) bool { return termSelects(term, pod, other) })
		first := len(wanted) == 0 && termSelects(term, pod, pod)
		if !first && !slices.ContainsFunc(wanted, func(other placed) bool { return together(term, pod, other) }) {
			return false
		}
	}
	return true
}

func shuns(pod, other placed) bool {
	if pod.Spec.Affinity == nil || pod.Spec.Affinity.PodAntiAffinity == nil {
		return false
	}
	return slices.ContainsFunc(pod.Spec.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution,
		func(term corev1.PodAffinityTerm) bool {
			return termSelects(term, pod, other) && together(term, pod, other)
		})
}

// termSelects takes a namespace selector to select every namespace.
func termSelects(term corev1.PodAffinityTerm, pod, other placed) bool {
	inScope := term.NamespaceSelector != nil || slices.Contains(term.Namespaces, other.Namespace) ||
		len(term.Namespaces) == 0 && pod.Namespace == other.Namespace
	selector, err := metav1.LabelSelectorAsSelector(term.LabelSelector)
	return inScope && err == nil && selector.Matches(labels.Set(other.Labels))
}

func together(term corev1.PodAffinityTerm, a, b placed) bool {
	domain, labelled := a.node.Labels[term.TopologyKey]
	return labelled && domain == b.node.Labels[term.TopologyKey]
}

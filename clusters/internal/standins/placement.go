package standins

import (
	"slices"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	scheduling "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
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

// numericTolerations is the feature gate of the operators Lt and Gt, which Kubernetes leaves off.
const numericTolerations = false

func tolerationOf(pod *corev1.PodSpec, taint corev1.Taint) *corev1.Toleration {
	for i := range pod.Tolerations {
		if pod.Tolerations[i].ToleratesTaint(logr.Discard(), &taint, numericTolerations) {
			return &pod.Tolerations[i]
		}
	}
	return nil
}

func toleratesAll(pod *corev1.PodSpec, node *corev1.Node, effects ...corev1.TaintEffect) bool {
	counts := func(taint *corev1.Taint) bool { return slices.Contains(effects, taint.Effect) }
	_, found := scheduling.FindMatchingUntoleratedTaint(logr.Discard(), node.Spec.Taints, pod.Tolerations, counts, numericTolerations)
	return !found
}

// selectsNode takes a term that cannot be parsed to match no node, as the scheduler does.
func selectsNode(pod *corev1.PodSpec, node *corev1.Node) bool {
	matches, _ := nodeaffinity.NewRequiredNodeAffinity(pod.NodeSelector, pod.Affinity).Match(node)
	return matches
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

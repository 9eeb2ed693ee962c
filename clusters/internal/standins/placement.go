package standins

import (
	"cmp"
	"maps"
	"slices"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	resources "k8s.io/component-helpers/resource"
	scheduling "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/utils/ptr"
)

var cordon = corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}

// layout is the nodes, and what takes them up.
type layout struct {
	nodes   []*corev1.Node
	running []placed
	// requests holds the sums of those pods that have been asked for theirs.
	requests map[*corev1.Pod]corev1.ResourceList
	// namespaceLabels gives those of a namespace.
	namespaceLabels func(name string) labels.Set
}

// misfit says why a pod may not go on a node, or returns "". Preferences do not count.
func (l layout) misfit(pod *corev1.Pod, node *corev1.Node) string {
	here := placed{Pod: pod, node: node}
	switch {
	case node.Spec.Unschedulable && tolerationOf(&pod.Spec, cordon) == nil:
		return "node(s) were unschedulable"
	case !toleratesAll(&pod.Spec, node, corev1.TaintEffectNoSchedule, corev1.TaintEffectNoExecute):
		return "node(s) had untolerated taint(s)"
	case !selectsNode(&pod.Spec, node):
		return "node(s) didn't match Pod's node affinity/selector"
	}
	if why := cmp.Or(l.shortage(here), l.skew(here)); why != "" {
		return why
	}
	switch {
	case !l.hasCompany(here):
		return "node(s) didn't match pod affinity rules"
	case slices.ContainsFunc(l.running, func(other placed) bool { return l.shuns(here, other) || l.shuns(other, here) }):
		return "node(s) didn't match pod anti-affinity rules"
	}
	return ""
}

func requestsOf(pod *corev1.Pod) corev1.ResourceList {
	return resources.PodRequests(pod, resources.PodResourcesOptions{})
}

// shortage names a resource that a pod asks for, and of which its node has too little left.
func (l layout) shortage(pod placed) string {
	asked := requestsOf(pod.Pod)
	for _, name := range slices.Sorted(maps.Keys(asked)) {
		total := asked[name].DeepCopy()
		if total.IsZero() {
			continue
		}
		for _, other := range l.running {
			if other.node.Name != pod.node.Name {
				continue
			}
			if l.requests[other.Pod] == nil {
				l.requests[other.Pod] = requestsOf(other.Pod)
			}
			total.Add(l.requests[other.Pod][name])
		}
		if total.Cmp(pod.node.Status.Allocatable[name]) > 0 {
			return "Insufficient " + string(name)
		}
	}
	return ""
}

// skew says which way a pod would break one of its hard spread constraints.
func (l layout) skew(pod placed) string {
	const broken = "node(s) didn't match pod topology spread constraints"
	hard := filter(pod.Spec.TopologySpreadConstraints, func(c corev1.TopologySpreadConstraint) bool { return c.WhenUnsatisfiable == corev1.DoNotSchedule })
	labelled := func(node *corev1.Node) bool {
		return !slices.ContainsFunc(hard, func(c corev1.TopologySpreadConstraint) bool { return !labels.Set(node.Labels).Has(c.TopologyKey) })
	}
	if !labelled(pod.node) {
		return broken + " (missing required label)"
	}
	for _, c := range hard {
		counts := func(node *corev1.Node) bool {
			return labelled(node) &&
				(ptr.Deref(c.NodeAffinityPolicy, "") == corev1.NodeInclusionPolicyIgnore || selectsNode(&pod.Spec, node)) &&
				(ptr.Deref(c.NodeTaintsPolicy, "") != corev1.NodeInclusionPolicyHonor ||
					toleratesAll(&pod.Spec, node, corev1.TaintEffectNoSchedule, corev1.TaintEffectNoExecute))
		}
		alike := func(other placed) bool {
			return other.Namespace == pod.Namespace && other.DeletionTimestamp == nil && selects(c.LabelSelector, other.Labels) &&
				!slices.ContainsFunc(c.MatchLabelKeys, func(key string) bool { return pod.Labels[key] != "" && pod.Labels[key] != other.Labels[key] })
		}
		byDomain := map[string]int32{}
		for _, node := range filter(l.nodes, counts) {
			byDomain[node.Labels[c.TopologyKey]] += count(l.running, func(other placed) bool { return other.node.Name == node.Name && alike(other) })
		}
		var fewest int32
		if len(byDomain) >= int(ptr.Deref(c.MinDomains, 1)) {
			fewest = slices.Min(slices.Collect(maps.Values(byDomain)))
		}
		if byDomain[pod.node.Labels[c.TopologyKey]]+count([]placed{pod}, alike)-fewest > c.MaxSkew {
			return broken
		}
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
func (l layout) hasCompany(pod placed) bool {
	if pod.Spec.Affinity == nil || pod.Spec.Affinity.PodAffinity == nil {
		return true
	}
	for _, term := range pod.Spec.Affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution {
		wanted := filter(l.running, func(other placed) bool { return l.termSelects(term, pod, other) })
		first := len(wanted) == 0 && l.termSelects(term, pod, pod)
		if !first && !slices.ContainsFunc(wanted, func(other placed) bool { return together(term, pod, other) }) {
			return false
		}
	}
	return true
}

func (l layout) shuns(pod, other placed) bool {
	if pod.Spec.Affinity == nil || pod.Spec.Affinity.PodAntiAffinity == nil {
		return false
	}
	return slices.ContainsFunc(pod.Spec.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution,
		func(term corev1.PodAffinityTerm) bool {
			return l.termSelects(term, pod, other) && together(term, pod, other)
		})
}

func (l layout) termSelects(term corev1.PodAffinityTerm, pod, other placed) bool {
	inScope := slices.Contains(term.Namespaces, other.Namespace)
	if term.NamespaceSelector != nil {
		inScope = inScope || selects(term.NamespaceSelector, l.namespaceLabels(other.Namespace))
	} else if len(term.Namespaces) == 0 {
		inScope = pod.Namespace == other.Namespace
	}
	return inScope && selects(term.LabelSelector, other.Labels)
}

// selects takes a selector that is absent, or cannot be parsed, to select nothing.
func selects(selector *metav1.LabelSelector, set labels.Set) bool {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	return err == nil && parsed.Matches(set)
}

func together(term corev1.PodAffinityTerm, a, b placed) bool {
	domain, labelled := a.node.Labels[term.TopologyKey]
	return labelled && domain == b.node.Labels[term.TopologyKey]
}

package fault

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/trace"
)

// surveyedPod is a pod that ran in a clean run, and that a controller answers for: it made the pod, or wrote one of
// its owners.
type surveyedPod struct {
	// Pod is as it was created.
	*corev1.Pod
	cluster, node string
	// start is the step before which a fault is armed to meet it, or -1 for a pod of the set-up.
	start int
	// survives says that it was running at the end, and deleted that it was running when it was deleted, after the step deletedAfter.
	survives, deleted bool
	deletedAfter      int
	ran               bool
	address           PodMishap
}

func (p *surveyedPod) place() string {
	if p.address.Object.Name != "" {
		return p.address.Object.String()
	}
	return "a " + p.address.Selection.String()
}

func podsIn(s *plan.Survey) (all []*surveyedPod) {
	byUID, tended := map[types.UID]*surveyedPod{}, map[types.UID]bool{}
	owners := map[types.UID][]metav1.OwnerReference{}
	for _, r := range s.Requests {
		object, pod := r.Metadata, r.Pod
		if object.UID == "" {
			continue
		}
		owners[object.UID] = object.OwnerReferences
		tended[object.UID] = tended[object.UID] || (r.Role == trace.Controller && (r.Kind != "Pod" || r.Created) && r.Kind != "Node")
		if pod == nil {
			continue
		}
		p := byUID[pod.UID]
		if p == nil {
			p = &surveyedPod{Pod: pod, cluster: s.Cluster(r.Target), start: s.StartOf(r)}
			byUID[pod.UID], all = p, append(all, p)
			// A StatefulSet's pods have a generateName, and yet the same names in every run.
			owner := metav1.GetControllerOfNoCopy(pod)
			if r.Created = false; s.PortableMatchFor(r).Name != "" && (pod.GenerateName == "" || (owner != nil && owner.Kind == "StatefulSet")) {
				p.address.Object = ref.Object{Cluster: p.cluster, Kind: "Pod", Namespace: pod.Namespace, Name: pod.Name}
			}
		}
		if p.survives && r.Verb == "delete" {
			p.deleted, p.deletedAfter = true, s.StartOf(r)
		}
		p.survives = pod.Status.Phase == corev1.PodRunning && pod.DeletionTimestamp == nil && r.Verb != "delete"
		p.ran, p.node = p.ran || p.survives, pod.Spec.NodeName
	}
	var isTended func(uid types.UID, depth int) bool
	isTended = func(uid types.UID, depth int) bool {
		return tended[uid] || (depth > 0 && slices.ContainsFunc(owners[uid], func(o metav1.OwnerReference) bool { return isTended(o.UID, depth-1) }))
	}
	const deepest = 8 // owners may form a circle
	return slices.DeleteFunc(all, func(p *surveyedPod) bool { return !p.ran || !isTended(p.UID, deepest) })
}

// mostWorkloads keeps a sweep short where every node or cluster has a workload of its own.
const mostWorkloads = 6

// workloadsOf returns one pod for each owner, or set of containers, with a way to address it in any run.
func workloadsOf(s *plan.Survey) (chosen []*surveyedPod) {
	all := podsIn(s)
	slices.SortStableFunc(all, func(a, b *surveyedPod) int { return lastsOn(b) - lastsOn(a) })
	seen := map[string]bool{}
	for _, p := range all {
		key := p.sort()
		if _, mirror := p.Annotations[corev1.MirrorPodAnnotationKey]; mirror || seen[key] || len(chosen) == mostWorkloads {
			continue
		}
		if p.address.Object.Name == "" {
			p.address.Selection = ref.Selection{Cluster: p.cluster, Kind: "Pod", Labels: p.selectorAmong(s, all).String()}
			if p.Namespace != ref.DefaultNamespace || p.address.Selection.Labels == "" {
				p.address.Selection.Namespace = p.Namespace
			}
		}
		seen[key], chosen = true, append(chosen, p)
	}
	return chosen
}

func lastsOn(p *surveyedPod) int {
	if p.survives {
		return 1
	}
	return 0
}

// sort is the same for the pods of one workload, through its revisions.
func (p *surveyedPod) sort() string {
	parts := []string{p.cluster, p.Namespace, string(p.Spec.RestartPolicy)}
	if owner := metav1.GetControllerOfNoCopy(p); owner != nil {
		parts = append(parts, owner.Kind, strings.TrimSuffix(owner.Name, p.Labels["pod-template-hash"]))
	}
	for _, c := range p.Spec.Containers {
		parts = append(parts, c.Name)
	}
	return strings.Join(parts, " ")
}

// passingLabel is a key whose value differs between runs, or after another fault.
var passingLabel = regexp.MustCompile(`(?i)hash|uid|revision|generation|time`)

// selectorAmong picks the fewest lasting labels that set a pod apart from those of other workloads.
func (p *surveyedPod) selectorAmong(s *plan.Survey, all []*surveyedPod) labels.Set {
	others := slices.DeleteFunc(slices.Clone(all), func(o *surveyedPod) bool { return o.sort() == p.sort() || o.Namespace != p.Namespace })
	chosen := labels.Set{}
	keys := slices.DeleteFunc(slices.Sorted(maps.Keys(p.Labels)), func(key string) bool {
		return passingLabel.MatchString(key) || s.HasMadeUpPart(p.Labels[key])
	})
	for len(keys) > 0 {
		sharing := func(key string) []*surveyedPod {
			return slices.DeleteFunc(slices.Clone(others), func(o *surveyedPod) bool { return o.Labels[key] != p.Labels[key] })
		}
		best := slices.MinFunc(keys, func(a, b string) int { return cmp.Compare(len(sharing(a)), len(sharing(b))) })
		left := sharing(best)
		if len(chosen) > 0 && len(left) == len(others) {
			break
		}
		chosen[best], others = p.Labels[best], left
	}
	return chosen
}

// workloadOdds has the labels whose odds are not the usual.
var workloadOdds = map[string]plan.Odds{
	"pod evicted": plan.Likely, "container crashed early": plan.Rare, "pod preempted early": plan.Rare, "drained": plan.Rare, "Pending": plan.Rare,
}

func troubleWorkload(s *plan.Survey, p plan.Placed) {
	p.Family, p.Odds = plan.Workload, workloadOdds[p.Label]
	s.Add(p)
}

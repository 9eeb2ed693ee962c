package fault

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/righting-harness/righting/sim/backend"
	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/sched"
	"github.com/righting-harness/righting/sim/trace"
	"github.com/righting-harness/righting/sim/view"
	"github.com/righting-harness/righting/sim/world"
)

var drainKinds = []plan.Kind{{
	Topic: outages, Action: Drain{}, Places: placeDrains,
	Sentence: `I drain node {node:string}( in cluster {cluster})( for {for:duration})`, Example: `I drain node "node-2"`,
	Doc: "Cordons it and evicts its pods, but for those of DaemonSets and those with no controller. It does not wait: an eviction that a budget refuses " +
		`is tried every 5s while the node is cordoned. With "for 2m", it is then uncordoned.`,
}, {
	Topic: outages, Action: NodeRemoval{}, Places: placeNodeRemovals,
	Sentence: `node {node:string}( in cluster {cluster}) never returns(, and is removed after {after:duration})`, Example: `node "node-2" never returns`,
	Doc: "It is powered off. After 1m, or the time given, its Node is deleted as a cloud's controller would, and Kubernetes then removes its pods.",
}}

// evictionRetry is kubectl's.
const evictionRetry = 5 * time.Second

// Drain empties a node as kubectl does.
type Drain struct {
	Node, Cluster string
	For           time.Duration
}

// Do implements plan.Action.
func (a Drain) Do(w *world.World) error {
	c, api, err := reachNode(w, a.Cluster, a.Node)
	if err != nil {
		return err
	}
	cordon := func(value string) error {
		_, err := api.Nodes().Patch(w.Ctx, a.Node, types.MergePatchType, []byte(`{"spec":{"unschedulable":`+value+`}}`), metav1.PatchOptions{})
		return unlessGone(err)
	}
	if err := cordon("true"); err != nil {
		return err
	}
	fault := w.DeclareFault()
	if a.For > 0 {
		fault.Last(a.For, func() {
			w.Later(func() error {
				defer fault.End()
				return cordon("null")
			})
		})
	}
	fault.Fire(fmt.Sprintf("%s of cluster %q was drained", a.Node, c.Name))
	return a.evict(w, c, api, podsOf(w, c, func(pod *unstructured.Unstructured) bool {
		node, _, _ := unstructured.NestedString(pod.Object, "spec", "nodeName")
		return node == a.Node && isDrained(pod)
	}))
}

func reachNode(w *world.World, cluster, node string) (*view.Cluster, coreclient.CoreV1Interface, error) {
	c, err := clusterWithNode(w, cluster, node)
	if err != nil {
		return nil, nil, err
	}
	api, err := coreAPI(w, c)
	return c, api, err
}

func isDrained(pod metav1.Object) bool {
	owner := metav1.GetControllerOfNoCopy(pod)
	return owner != nil && owner.Kind != "DaemonSet" && owner.Kind != "Node"
}

// evict asks for each pod's eviction, and comes back later to those that are refused.
func (a Drain) evict(w *world.World, c *view.Cluster, api coreclient.CoreV1Interface, left []*corev1.Pod) error {
	if w.Wire.AwayFor(c.Name) == 0 {
		node, err := api.Nodes().Get(w.Ctx, a.Node, metav1.GetOptions{})
		if err != nil || !node.Spec.Unschedulable {
			return unlessGone(err)
		}
		left = slices.DeleteFunc(left, func(pod *corev1.Pod) bool {
			err := api.Pods(pod.Namespace).EvictV1(w.Ctx, &policyv1.Eviction{
				ObjectMeta:    metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name},
				DeleteOptions: &metav1.DeleteOptions{Preconditions: metav1.NewUIDPreconditions(string(pod.UID))},
			})
			return unlessGone(err) == nil || apierrors.IsConflict(err)
		})
	}
	if len(left) > 0 {
		go func() {
			if sched.Sleep(w.Ctx, w.Sched, evictionRetry, "drain of "+c.Name+"/"+a.Node) == nil {
				w.Later(func() error { return a.evict(w, c, api, left) })
			}
		}()
	}
	return nil
}

// NodeRemoval loses a node for good.
type NodeRemoval struct {
	Node, Cluster string
	After         time.Duration
}

// Do implements plan.Action.
func (a NodeRemoval) Do(w *world.World) error {
	c, api, err := reachNode(w, a.Cluster, a.Node)
	if err != nil {
		return err
	}
	outage := nodeLoss(w, c, a.Node, backend.Stopped, cmp.Or(a.After, time.Minute))
	outage.BringBack = func() error { return unlessGone(api.Nodes().Delete(w.Ctx, a.Node, metav1.DeleteOptions{})) }
	return w.Outages.Begin(outage)
}

// hosts returns, of each cluster, the last node on which a controller's pod ends up. It leaves out the clusters in
// which a controller makes these requests about Nodes, since it would rightly end otherwise.
func hosts(s *plan.Survey, tendsNodes func(plan.Request) bool) (nodes []ref.Object) {
	for _, p := range podsIn(s) {
		if !p.survives || !isDrained(p) || slices.ContainsFunc(s.Requests, func(r plan.Request) bool {
			return r.Role == trace.Controller && r.Kind == "Node" && s.Cluster(r.Target) == p.cluster && tendsNodes(r)
		}) {
			continue
		}
		if at := slices.IndexFunc(nodes, func(node ref.Object) bool { return node.Cluster == p.cluster }); at >= 0 {
			nodes[at].Name = max(nodes[at].Name, p.node)
		} else if len(nodes) < mostWorkloads {
			nodes = append(nodes, ref.Object{Cluster: p.cluster, Kind: "node", Name: p.node})
		}
	}
	return nodes
}

func placeDrains(s *plan.Survey) {
	for _, node := range hosts(s, plan.Request.IsWrite) {
		troubleWorkload(s, plan.Placed{Action: Drain{node.Name, node.Cluster, plan.Lasting}, Before: s.End(), Immediate: true, Place: node.String(), Label: "drained"})
	}
}

// placeNodeRemovals takes a node away only where every pod could do without it. The first holds kind's API server.
func placeNodeRemovals(s *plan.Survey) {
	all := podsIn(s)
	for _, node := range hosts(s, func(plan.Request) bool { return true }) {
		if node.Name != backend.NodeName(0) && !slices.ContainsFunc(all, func(p *surveyedPod) bool {
			return p.cluster == node.Cluster && (p.Spec.NodeName != "" || p.Spec.Affinity != nil || len(p.Spec.NodeSelector)+len(p.Spec.TopologySpreadConstraints) > 0)
		}) {
			troubleWorkload(s, plan.Placed{Action: NodeRemoval{Node: node.Name, Cluster: node.Cluster}, Before: s.End(), Immediate: true, Place: node.String(), Label: "never returns"})
		}
	}
}

package standins

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/righting-harness/righting/clusters/internal/standins/internal/control"
	"github.com/righting-harness/righting/sim/backend"
)

// nodeGracePeriod is how long Kubernetes waits for a silent node before it says so.
const nodeGracePeriod = 50 * time.Second

const silentNode = "NodeStatusUnknown"

// room is what a node has. It is large, so that a sample written for production fits on one.
var room = corev1.ResourceList{
	corev1.ResourceCPU: resource.MustParse("64"), corev1.ResourceMemory: resource.MustParse("256Gi"),
	corev1.ResourceEphemeralStorage: resource.MustParse("1Ti"), corev1.ResourcePods: *resource.NewQuantity(backend.MaxPods, resource.DecimalSI),
}

func registerNode(ctx context.Context, api *control.Client, cache *control.Cache, index int) error {
	name := backend.NodeName(index)
	node := &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{
			Name: name, Labels: map[string]string{corev1.LabelHostname: name, corev1.LabelOSStable: "linux", corev1.LabelArchStable: "amd64"},
		},
		Status: corev1.NodeStatus{
			Capacity: room, Allocatable: room, Conditions: []corev1.NodeCondition{readiness(true)},
			Addresses: []corev1.NodeAddress{
				{Type: corev1.NodeInternalIP, Address: fmt.Sprintf("172.18.%d.%d", index/250, 2+index%250)},
				{Type: corev1.NodeHostName, Address: name},
			},
			NodeInfo: corev1.NodeSystemInfo{KubeletVersion: backend.KubernetesVersion, OperatingSystem: "linux", Architecture: "amd64"},
		},
	}
	if index == 0 {
		node.Labels["node-role.kubernetes.io/control-plane"] = ""
	}
	if _, err := api.Create(ctx, nodeKind.Kind, node); err != nil {
		return fmt.Errorf("creating %s: %w", name, err)
	}
	// Admission taints every new node as not ready.
	if node = nodeKind.Get(cache, control.KeyOf(node)).DeepCopy(); node == nil || len(node.Spec.Taints) == 0 {
		return nil
	}
	node.Spec.Taints = nil
	return api.Update(ctx, nodeKind.Kind, node)
}

func readiness(heard bool) corev1.NodeCondition {
	c := corev1.NodeCondition{Type: corev1.NodeReady, LastHeartbeatTime: now(), LastTransitionTime: now()}
	if heard {
		c.Status, c.Reason, c.Message = corev1.ConditionTrue, "KubeletReady", "kubelet is posting ready status"
	} else {
		c.Status, c.Reason, c.Message = corev1.ConditionUnknown, silentNode, "Kubelet stopped posting node status."
	}
	return c
}

// nodeLifecycle notices silent nodes, and keeps each node's taints in step with its Ready condition.
type nodeLifecycle struct{ standIn }

func newNodeLifecycle(s *Set) *nodeLifecycle {
	n := &nodeLifecycle{}
	n.standIn = s.standIn("node-controller", n.sync)
	return n
}

func (n *nodeLifecycle) observe(c change) {
	if !c.Is(nodeKind.Kind) || !n.set.started.Load() {
		return
	}
	n.queue.Add(c.Key)
	if c.gone || c.before == nil || isReady(nodeKind.Of(c.before)) != isReady(nodeKind.Of(c.Entry)) {
		for _, node := range filter(nodeKind.List(n.cache, ""), func(node *corev1.Node) bool { return !isReady(node) }) {
			n.queue.Add(control.KeyOf(node))
		}
	}
}

func isReady(node *corev1.Node) bool {
	return slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
		return c.Type == corev1.NodeReady && c.Status == corev1.ConditionTrue
	})
}

// mayEvictFrom says whether the pods of a node that is not ready have to go. When too many nodes are so, Kubernetes
// suspects the network: with all of them it stops evicting, and with most of a small cluster it begins no more.
func (n *nodeLifecycle) mayEvictFrom(node *corev1.Node) bool {
	const mostPercent, smallCluster = 55, 50
	nodes := nodeKind.List(n.cache, "")
	lost := len(nodes) - int(count(nodes, isReady))
	if lost > 2 && lost < len(nodes) && len(nodes) <= smallCluster && 100*lost >= mostPercent*len(nodes) {
		return slices.ContainsFunc(node.Spec.Taints, func(t corev1.Taint) bool {
			return evicts(t) && (t.Key == corev1.TaintNodeNotReady || t.Key == corev1.TaintNodeUnreachable)
		})
	}
	return lost < len(nodes)
}

func (n *nodeLifecycle) sync(ctx context.Context, key string) error {
	node := nodeKind.Get(n.cache, key).DeepCopy()
	if node == nil {
		return nil
	}
	at := slices.IndexFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool { return c.Type == corev1.NodeReady })
	if at < 0 {
		return nil
	}
	machine, condition := n.set.machines.get(node.Name), node.Status.Conditions[at]
	silent := machine.offline() && (condition.Reason == silentNode || n.queue.Reached(key, machine.lost.Add(nodeGracePeriod)))
	if silent != (condition.Reason == silentNode) {
		node.Status.Conditions[at] = readiness(!silent)
		return n.api.UpdateStatus(ctx, nodeKind.Kind, node)
	}
	if taints, changed := n.taintsFor(node, condition.Status); changed {
		node.Spec.Taints = taints
		return n.api.Update(ctx, nodeKind.Kind, node)
	}
	if !silent {
		return nil
	}
	for _, pod := range podKind.List(n.cache, "") {
		if pod.Spec.NodeName == node.Name && ready(pod) {
			pod = pod.DeepCopy()
			setPodCondition(&pod.Status, corev1.PodCondition{Type: corev1.PodReady, Status: corev1.ConditionFalse})
			if err := n.api.UpdateStatus(ctx, podKind.Kind, pod); err != nil {
				return err
			}
		}
	}
	return nil
}

// taintsFor leaves the taints of others alone.
func (n *nodeLifecycle) taintsFor(node *corev1.Node, readiness corev1.ConditionStatus) (next []corev1.Taint, changed bool) {
	var wanted []corev1.Taint
	if key := map[corev1.ConditionStatus]string{corev1.ConditionFalse: corev1.TaintNodeNotReady, corev1.ConditionUnknown: corev1.TaintNodeUnreachable}[readiness]; key != "" {
		wanted = append(wanted, corev1.Taint{Key: key, Effect: corev1.TaintEffectNoSchedule})
		if n.mayEvictFrom(node) {
			wanted = append(wanted, corev1.Taint{Key: key, Effect: corev1.TaintEffectNoExecute})
		}
	}
	if node.Spec.Unschedulable {
		wanted = append(wanted, cordon)
	}
	among := func(taints []corev1.Taint, t corev1.Taint) bool {
		return slices.ContainsFunc(taints, func(other corev1.Taint) bool { return t.MatchTaint(&other) })
	}
	next = filter(node.Spec.Taints, func(t corev1.Taint) bool {
		return among(wanted, t) || !slices.Contains([]string{corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable, cordon.Key}, t.Key)
	})
	changed = len(next) != len(node.Spec.Taints)
	for _, t := range wanted {
		if !among(next, t) {
			t.TimeAdded = new(now())
			next, changed = append(next, t), true
		}
	}
	return next, changed
}

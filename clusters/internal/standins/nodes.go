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

func registerNode(ctx context.Context, api *control.Client, cache *control.Cache, index int) error {
	name := backend.NodeName(index)
	room := corev1.ResourceList{
		corev1.ResourceCPU: resource.MustParse("4"), corev1.ResourceMemory: resource.MustParse("16Gi"), corev1.ResourcePods: resource.MustParse("110"),
	}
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
	if c.is(nodeKind.Kind) && n.set.started.Load() {
		n.queue.Add(c.Key)
	}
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
	if taints, changed := taintsFor(node.Spec.Taints, condition.Status); changed {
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

func taintsFor(taints []corev1.Taint, readiness corev1.ConditionStatus) (next []corev1.Taint, changed bool) {
	key := map[corev1.ConditionStatus]string{corev1.ConditionFalse: corev1.TaintNodeNotReady, corev1.ConditionUnknown: corev1.TaintNodeUnreachable}[readiness]
	next = filter(taints, func(t corev1.Taint) bool {
		return t.Key == key || (t.Key != corev1.TaintNodeNotReady && t.Key != corev1.TaintNodeUnreachable)
	})
	changed = len(next) != len(taints)
	for _, effect := range []corev1.TaintEffect{corev1.TaintEffectNoSchedule, corev1.TaintEffectNoExecute} {
		if key != "" && !slices.ContainsFunc(next, func(t corev1.Taint) bool { return t.Key == key && t.Effect == effect }) {
			next, changed = append(next, corev1.Taint{Key: key, Effect: effect, TimeAdded: new(now())}), true
		}
	}
	return next, changed
}

package installer

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/righting-harness/righting/controllers/installer/api"
)

// advance changes the status of at most one node.
func (ro *rollout) advance(ctx context.Context) error {
	nodes, latest := ro.status.NodeStatuses, ro.status.LatestAvailableRevision
	if slices.ContainsFunc(nodes, ro.arrived) {
		node := &nodes[slices.IndexFunc(nodes, ro.arrived)]
		*node = api.NodeStatus{NodeName: node.NodeName, CurrentRevision: revisionOf(ro.mirrorOn(node.NodeName))}
		return nil
	}
	if slices.ContainsFunc(nodes, func(n api.NodeStatus) bool { return n.LastFailedRevision == latest }) {
		return nil // a revision that has failed must not spread
	}
	node := ro.nextNode()
	if node == nil {
		return nil
	}
	if node.TargetRevision != latest {
		node.TargetRevision, node.Attempts, node.LastAttemptTime = latest, 0, nil
	}
	if mirror := ro.mirrorOn(node.NodeName); mirror != nil && revisionOf(mirror) == latest {
		if why := failureOf(mirror); why != "" {
			markFailed(node, 0, why)
		}
		return nil // installed: the rest is the kubelet's
	}
	return ro.install(ctx, node)
}

// arrived reports whether a node's operand is ready at the revision that it was sent, even one given up for failed.
// It goes by the label, because the old revision's mirror pod stays ready for a while.
func (ro *rollout) arrived(node api.NodeStatus) bool {
	if !ro.healthy(node) {
		return false
	}
	running := revisionOf(ro.mirrorOn(node.NodeName))
	return running > node.CurrentRevision && running == cmp.Or(node.TargetRevision, node.LastFailedRevision)
}

func (ro *rollout) healthy(node api.NodeStatus) bool {
	mirror := ro.mirrorOn(node.NodeName)
	return mirror != nil && slices.ContainsFunc(mirror.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}

// nextNode returns the node whose turn it is: the one that is under way, else an unhealthy one, which has nothing to
// lose, else the one furthest behind. No working operand is touched while another is down.
func (ro *rollout) nextNode() *api.NodeStatus {
	nodes := ro.status.NodeStatuses
	behind := func(n api.NodeStatus) bool { return n.CurrentRevision < ro.status.LatestAvailableRevision }
	if at := slices.IndexFunc(nodes, api.NodeStatus.Installing); at >= 0 {
		return &nodes[at]
	}
	if at := slices.IndexFunc(nodes, func(n api.NodeStatus) bool { return behind(n) && !ro.healthy(n) }); at >= 0 {
		return &nodes[at]
	}
	var next *api.NodeStatus
	for i, node := range nodes {
		if !ro.healthy(node) {
			return nil
		}
		if behind(node) && (next == nil || node.CurrentRevision < next.CurrentRevision) {
			next = &nodes[i]
		}
	}
	return next
}

// markFailed gives up on a node's target, and leaves it with another.
func markFailed(node *api.NodeStatus, newTarget int32, why string) {
	*node = api.NodeStatus{
		NodeName: node.NodeName, CurrentRevision: node.CurrentRevision, TargetRevision: newTarget,
		LastFailedRevision: node.TargetRevision, LastFailedRevisionErrors: []string{why},
	}
}

func (ro *rollout) podsOn(node, role string) []*corev1.Pod {
	var found []*corev1.Pod
	for i, pod := range ro.pods {
		if pod.Spec.NodeName == node && pod.Labels[roleLabel] == role {
			found = append(found, &ro.pods[i])
		}
	}
	return found
}

func (ro *rollout) mirrorOn(node string) *corev1.Pod {
	if mirrors := ro.podsOn(node, operandRole); len(mirrors) > 0 {
		return mirrors[0]
	}
	return nil
}

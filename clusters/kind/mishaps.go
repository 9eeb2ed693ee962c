package kind

import (
	"context"
	"errors"
	"fmt"
	"strings"

	core "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	corev1 "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/righting-harness/righting/sim/backend"
)

// Strike implements backend.Pods.
func (c *cluster) Strike(ctx context.Context, pod *core.Pod, mishap backend.Mishap) error {
	if mishap == backend.KubeletEviction {
		return c.markEvicted(ctx, pod)
	}
	node, err := c.nodeIndex(pod.Spec.NodeName)
	if err != nil {
		return err
	}
	for _, spec := range pod.Spec.Containers {
		for _, status := range pod.Status.ContainerStatuses {
			if status.Name == spec.Name && status.State.Running != nil {
				id := strings.TrimPrefix(status.ContainerID, "containerd://")
				_, err := c.kindCluster.exec(ctx, node, "ctr", "--namespace", "k8s.io", "tasks", "kill", "--signal", "SIGKILL", id)
				return err
			}
		}
	}
	return nil
}

// markEvicted writes what the kubelet would, since it cannot be asked to evict. It then ends the containers itself.
func (c *cluster) markEvicted(ctx context.Context, pod *core.Pod) error {
	client, err := corev1.NewForConfig(c.kindCluster.admin)
	if err != nil {
		return err
	}
	patch := fmt.Sprintf(`{"status":{"phase":"Failed","reason":%q,"message":%[2]q,"conditions":[{"type":"Ready","status":"False","reason":"PodFailed"},`+
		`{"type":"DisruptionTarget","status":"True","reason":"TerminationByKubelet","message":%[2]q}]}}`, backend.EvictedReason, backend.EvictedMessage)
	_, err = client.Pods(pod.Namespace).Patch(ctx, pod.Name, types.StrategicMergePatchType, []byte(patch), metav1.PatchOptions{}, "status")
	return err
}

// StopProvisioning implements backend.Volumes.
func (*cluster) StopProvisioning(func(string)) (func(), error) { return nil, errors.ErrUnsupported }

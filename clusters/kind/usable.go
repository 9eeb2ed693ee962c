package kind

import (
	"context"
	"fmt"
	"slices"
	"time"

	core "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

// waitUntilUsable returns once any node can run a pod, and Kubernetes has made all that it makes for a new cluster.
func waitUntilUsable(ctx context.Context, admin *rest.Config, size int) error {
	client, err := kubernetes.NewForConfig(admin)
	if err != nil {
		return err
	}
	return until(ctx, func() error {
		if err := checkNodes(ctx, client, size); err != nil {
			return err
		}
		return checkSystem(ctx, client, size)
	})
}

// until repeats check until it passes. If ctx ends first, it says what was still amiss.
func until(ctx context.Context, check func() error) error {
	var amiss error
	for {
		err := check()
		if err == nil {
			return nil
		}
		if ctx.Err() == nil || amiss == nil {
			amiss = err
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("%w: %v", context.Cause(ctx), amiss)
		case <-time.After(250 * time.Millisecond):
		}
	}
}

// checkNodes also lifts the control plane's taint, since node-1 takes pods on every backend.
func checkNodes(ctx context.Context, client kubernetes.Interface, size int) error {
	nodes, err := client.CoreV1().Nodes().List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	if len(nodes.Items) != size {
		return fmt.Errorf("%d of %d nodes have joined", len(nodes.Items), size)
	}
	for _, node := range nodes.Items {
		if at := slices.IndexFunc(node.Spec.Taints, func(t core.Taint) bool { return t.Key == "node-role.kubernetes.io/control-plane" }); at >= 0 {
			patch := fmt.Appendf(nil, `[{"op": "test", "path": "/spec/taints/%d/key", "value": %q}, {"op": "remove", "path": "/spec/taints/%[1]d"}]`,
				at, node.Spec.Taints[at].Key)
			if _, err := client.CoreV1().Nodes().Patch(ctx, node.Name, types.JSONPatchType, patch, metav1.PatchOptions{}); err != nil {
				return err
			}
		}
		// A node is tainted until it is ready.
		if len(node.Spec.Taints) > 0 {
			return fmt.Errorf("%s has the taint %s", node.Name, node.Spec.Taints[0].Key)
		}
		if node.Spec.PodCIDR == "" {
			return fmt.Errorf("%s has no range for pods", node.Name)
		}
	}
	return nil
}

func checkSystem(ctx context.Context, client kubernetes.Interface, size int) error {
	if _, err := client.CoreV1().ServiceAccounts("default").Get(ctx, "default", metav1.GetOptions{}); err != nil {
		return err
	}
	if _, err := client.CoreV1().ConfigMaps("default").Get(ctx, "kube-root-ca.crt", metav1.GetOptions{}); err != nil {
		return err
	}
	daemonSets, err := client.AppsV1().DaemonSets("").List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	for _, set := range daemonSets.Items {
		if int(set.Status.NumberReady) < size {
			return fmt.Errorf("%s is ready on %d of %d nodes", set.Name, set.Status.NumberReady, size)
		}
	}
	deployments, err := client.AppsV1().Deployments("").List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	for _, deployment := range deployments.Items {
		if deployment.Status.ReadyReplicas < *deployment.Spec.Replicas {
			return fmt.Errorf("%s is not ready", deployment.Name)
		}
	}
	return nil
}

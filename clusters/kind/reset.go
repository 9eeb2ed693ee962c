package kind

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	core "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/righting-harness/righting/clusters/kind/internal/baseline"
	"github.com/righting-harness/righting/clusters/kind/internal/fates"
	"github.com/righting-harness/righting/sim/backend"
)

const (
	// resetTimeout is about what a new cluster costs.
	resetTimeout = time.Minute

	staticPods = "/etc/kubernetes/manifests"
	// nodeState prints what a scenario that harmed nothing can have changed on a node: static pods, and pods' files.
	nodeState = "find " + staticPods + " -type f -exec sha256sum {} + | sort; ls /var/lib/kubelet/pods"
	// removeStaticPods removes all but the control plane's.
	removeStaticPods = "find " + staticPods + " -mindepth 1 ! -name etcd.yaml ! -name kube-apiserver.yaml" +
		" ! -name kube-controller-manager.yaml ! -name kube-scheduler.yaml ! -name .kubelet-keep -delete"
	// forgetStaticPods removes the dead containers and logs of static pods that are gone. The same manifest gets the same
	// UID, which has no hyphens, and the kubelet would count them as restarts. containerd must reread its containers.
	forgetStaticPods = `set -e
for logs in /var/log/pods/*; do
	uid=${logs##*_}
	case $uid in *-*) continue ;; esac
	test ! -e "/var/lib/kubelet/pods/$uid" || continue
	for id in $(ctr -n k8s.io containers list -q "labels.\"io.kubernetes.pod.uid\"==$uid,labels.\"io.cri-containerd.kind\"==container"); do
		ctr -n k8s.io containers remove "$id"
		removed=yes
	done
	rm -rf "$logs"
done
test -z "$removed" || systemctl restart containerd`
)

// remember records the state of a new cluster, for reset to return to.
func (s *kindCluster) remember(ctx context.Context) (err error) {
	if s.objects, err = baseline.Take(ctx, s.admin); err != nil {
		return err
	}
	if s.ownImages, err = s.images(ctx, 0); err != nil {
		return err
	}
	s.nodeStates = make([]string, len(s.containers))
	return s.eachNode(func(node int) (err error) {
		s.nodeStates[node], err = s.exec(ctx, node, "sh", "-c", nodeState)
		return err
	})
}

// reset removes what a scenario has left, and succeeds only if the API and the nodes then look as they did when new.
func (s *kindCluster) reset(ctx context.Context) error {
	ctx, cancel := context.WithTimeoutCause(ctx, resetTimeout, fmt.Errorf("gave up after %s", resetTimeout))
	defer cancel()
	if err := fates.Forget(s.fatesDir()); err != nil {
		return err
	}
	// A pod that is still running may write a static pod, which shows in the API: so go round until both are clean.
	var hopeless error
	err := until(ctx, func() error {
		nodesErr := s.eachNode(func(node int) error { return s.resetNode(ctx, node) })
		err := s.objects.Restore(ctx)
		if baseline.Hopeless(err) {
			hopeless = err
			return nil
		}
		if err != nil {
			return err
		}
		return nodesErr
	})
	if hopeless != nil {
		return hopeless
	}
	if err != nil {
		return err
	}
	if err := s.eachNode(func(node int) error { return s.forget(ctx, node) }); err != nil {
		return err
	}
	return waitUntilUsable(ctx, s.admin, len(s.containers))
}

func (s *kindCluster) resetNode(ctx context.Context, node int) error {
	state, err := s.exec(ctx, node, "sh", "-c", removeStaticPods+" && "+nodeState)
	if err == nil && state != s.nodeStates[node] {
		return fmt.Errorf("the pods on %s are not those that it had when new", backend.NodeName(node))
	}
	return err
}

func (s *kindCluster) images(ctx context.Context, node int) ([]string, error) {
	names, err := s.exec(ctx, node, "ctr", "--namespace=k8s.io", "images", "list", "--quiet")
	return strings.Fields(names), err
}

// forget removes what a node still holds of the pods that are gone.
func (s *kindCluster) forget(ctx context.Context, node int) error {
	if _, err := s.exec(ctx, node, "sh", "-c", forgetStaticPods); err != nil {
		return err
	}
	if err := s.waitForRuntime(ctx, node); err != nil {
		return err
	}
	return s.removeImages(ctx, node)
}

func (s *kindCluster) removeImages(ctx context.Context, node int) error {
	names, err := s.images(ctx, node)
	if names = slices.DeleteFunc(names, func(name string) bool { return slices.Contains(s.ownImages, name) }); len(names) > 0 {
		_, err = s.exec(ctx, node, append([]string{"ctr", "--namespace=k8s.io", "images", "remove"}, names...)...)
	}
	return err
}

// canChangeNode says whether a pod could change its node in a way that reset would not see.
func canChangeNode(pod *core.Pod) bool {
	for _, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		if rights := container.SecurityContext; rights != nil &&
			(ptr.Deref(rights.Privileged, false) || (rights.Capabilities != nil && len(rights.Capabilities.Add) > 0)) {
			return true
		}
	}
	return pod.Spec.HostPID || pod.Spec.HostIPC || slices.ContainsFunc(pod.Spec.Volumes, func(volume core.Volume) bool {
		return volume.HostPath != nil && volume.HostPath.Path != staticPods
	})
}

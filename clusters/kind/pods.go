package kind

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	core "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	corev1 "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/righting-harness/righting/clusters/internal/workload"
	"github.com/righting-harness/righting/clusters/kind/internal/docker"
	"github.com/righting-harness/righting/clusters/kind/internal/fates"
	"github.com/righting-harness/righting/clusters/kind/internal/fates/prelude"
	"github.com/righting-harness/righting/sim/backend"
)

// baseSpec is the template from which containerd makes every container, on the stock node image and on ours.
const baseSpec = "/etc/containerd/cri-base.json"

var podKind = backend.Kind{GroupVersionKind: core.SchemeGroupVersion.WithKind("Pod"), Plural: "pods", Namespaced: true}

// watchPods shows the scenario's pods to the judge, and provides the images that no request has named.
func (c *cluster) watchPods(ctx context.Context) error {
	return c.Subscribe(ctx, podKind, func(change backend.Change) {
		pod := &core.Pod{}
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(change.Object.Object, pod); err != nil {
			c.fail(err)
			return
		}
		if c.kindCluster.objects.Owns(change.Object) {
			return
		}
		if canChangeNode(pod) {
			c.notReusable.Store(true)
		}
		c.fail(c.judge.Observe(pod, change.Deleted))
		for _, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
			alias, seen := c.imageNames.Load(container.Image)
			if container.ImagePullPolicy == core.PullAlways && (alias == true || strings.HasPrefix(container.Image, workload.Domain)) {
				c.fail(fmt.Errorf("the test workload stands for %q, but pod %q would pull it: give it a tag other than latest, and imagePullPolicy IfNotPresent",
					container.Image, pod.Name))
			}
			if !seen {
				c.background.Go(func() { c.fail(c.provide(c.life, []string{container.Image}, false)) })
			}
		}
	})
}

// AddPodRule implements backend.Pods. The rule's image becomes the workload, whatever it was.
func (c *cluster) AddPodRule(ctx context.Context, rule backend.PodRule) (func(context.Context) error, error) {
	switch name, ok := fates.FullName(rule.Image); {
	case rule.Fate == backend.CannotPull || rule.Fate == backend.StaysPending:
		return nil, errors.ErrUnsupported
	case !ok:
		return nil, fmt.Errorf("%q cannot name the test workload: give an image as name:tag, with no digest", rule.Image)
	case slices.Contains(c.kindCluster.ownImages, name):
		return nil, fmt.Errorf("%q is one of the node's own images, so it cannot be given a fate: use another", rule.Image)
	}
	if err := c.provide(ctx, []string{rule.Image}, true); err != nil {
		return nil, err
	}
	revoke, err := c.judge.Add(rule)
	return func(context.Context) error { return revoke() }, err
}

func (c *cluster) forceDelete(pod *core.Pod, done func()) {
	c.background.Go(func() {
		client, err := corev1.NewForConfig(c.kindCluster.admin)
		if err != nil {
			c.fail(err)
			return
		}
		options := *metav1.NewDeleteOptions(0)
		options.Preconditions = metav1.NewUIDPreconditions(string(pod.UID))
		// This ends only with the scenario, so it outlasts an outage.
		_ = until(c.life, func() error {
			err := client.Pods(pod.Namespace).Delete(c.life, pod.Name, options)
			if err == nil {
				done()
			} else if apierrors.IsNotFound(err) || apierrors.IsConflict(err) {
				return nil
			}
			return err
		})
	})
}

// mountFates makes every container that a node starts from now on see the judge's folder.
func (s *kindCluster) mountFates(ctx context.Context, node int) error {
	text, err := s.exec(ctx, node, "cat", baseSpec)
	if err != nil || strings.Contains(text, prelude.Dir) {
		return err
	}
	var spec map[string]any
	if err := json.Unmarshal([]byte(text), &spec); err != nil {
		return fmt.Errorf("reading %s on %s: %w", baseSpec, backend.NodeName(node), err)
	}
	mounts, _ := spec["mounts"].([]any)
	spec["mounts"] = append(mounts, map[string]any{
		"type": "bind", "source": prelude.Dir, "destination": prelude.Dir, "options": []string{"rbind", "ro"},
	})
	edited, err := json.Marshal(spec)
	if err != nil {
		return err
	}
	const install = "cat >" + baseSpec + " && systemctl restart containerd"
	if _, err := docker.Feed(ctx, strings.NewReader(string(edited)), "exec", "--interactive", s.containers[node], "sh", "-c", install); err != nil {
		return err
	}
	return s.waitForRuntime(ctx, node)
}

func (s *kindCluster) waitForRuntime(ctx context.Context, node int) error {
	ctx, cancel := context.WithTimeoutCause(ctx, 2*time.Minute, fmt.Errorf("containerd did not start on %s", backend.NodeName(node)))
	defer cancel()
	return until(ctx, func() error {
		_, err := s.exec(ctx, node, "ctr", "version")
		return err
	})
}

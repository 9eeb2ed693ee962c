package installer

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/righting-harness/righting/controllers/installer/api"
)

// install sees to it that an installer pod brings a node its target. The node keeps that target through every failure
// of an installer: one may have written the manifest before it ended, and no other node may start while this operand
// might be restarting. Writing the same manifest again does no harm.
func (ro *rollout) install(ctx context.Context, node *api.NodeStatus) error {
	ro.recheckIn(ro.Timings.Install)
	for _, pod := range ro.podsOn(node.NodeName, installerRole) {
		if revisionOf(pod) != node.TargetRevision {
			return nil // it could still overwrite the newer manifest, so wait until it has been pruned
		}
	}
	if len(ro.podsOn(node.NodeName, installerRole)) == 0 {
		if !ro.due(node, ro.backoff(node.Attempts)) {
			return nil
		}
		if err := ro.createInstaller(ctx, node); err != nil {
			return err
		}
	}
	pod := &corev1.Pod{}
	err := ro.live.Get(ctx, client.ObjectKey{Namespace: ro.stored.Namespace, Name: installerName(ro.stored, *node)}, pod)
	switch {
	case apierrors.IsNotFound(err) && ro.Defects.VanishedInstallerWedges:
		markFailed(node, node.CurrentRevision, err.Error())
	case apierrors.IsNotFound(err):
		ro.warn("InstallerPodDisappeared", "The installer of revision %d on %s is gone, and will be made again", node.TargetRevision, node.NodeName)
		ro.recheckIn(ro.backoff(node.Attempts))
	case err != nil:
		return fmt.Errorf("reading the installer pod of %s: %w", node.NodeName, err)
	case pod.Status.Phase == corev1.PodFailed && ro.due(node, ro.backoff(node.Attempts)):
		ro.warn("InstallerPodFailed", "The installer of revision %d on %s failed: %s", node.TargetRevision, node.NodeName, failureOf(pod))
		return ro.remove(ctx, pod)
	case pod.Status.Phase == corev1.PodSucceeded && ro.due(node, 2*ro.Timings.Install):
		ro.warn("MissingStaticPod", "Revision %d was installed on %s, and its static pod has not appeared", node.TargetRevision, node.NodeName)
		return ro.remove(ctx, pod)
	}
	return nil
}

func (ro *rollout) createInstaller(ctx context.Context, node *api.NodeStatus) error {
	node.Attempts++
	node.LastAttemptTime = new(metav1.NewMicroTime(time.Now().Truncate(time.Microsecond)))
	if err := ro.save(ctx); err != nil {
		return err
	}
	if err := ro.client.Create(ctx, ro.installerPod(*node)); client.IgnoreAlreadyExists(err) != nil {
		return fmt.Errorf("creating the installer pod of %s: %w", node.NodeName, err)
	}
	return nil
}

// backoff is the least time from the start of a node's last attempt to its next.
func (ro *rollout) backoff(attempts int32) time.Duration {
	if ro.Defects.RecreateWithoutBackoff {
		return 0
	}
	wait := ro.Timings.FirstRetry
	for ; attempts > 1 && wait < ro.Timings.LongestRetry; attempts-- {
		wait += wait / 2
	}
	return min(wait, ro.Timings.LongestRetry)
}

// due reports whether a node's last attempt began at least so long ago, and otherwise arranges to come back then.
func (ro *rollout) due(node *api.NodeStatus, after time.Duration) bool {
	if node.LastAttemptTime == nil {
		return true
	}
	left := time.Until(node.LastAttemptTime.Add(after))
	if left > 0 {
		ro.recheckIn(left)
	}
	return left <= 0
}

func (ro *rollout) recheckIn(wait time.Duration) {
	if wait = max(wait, time.Millisecond); ro.recheck == 0 || wait < ro.recheck {
		ro.recheck = wait
	}
}

func (ro *rollout) warn(reason, format string, values ...any) {
	ro.events.Eventf(ro.stored, nil, corev1.EventTypeWarning, reason, "Install", format, values...)
}

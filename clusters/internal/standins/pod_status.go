package standins

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// peek returns a container's state without bringing it into being.
func (r podRun) peek(name string) *container {
	if c := r.containers[name]; c != nil {
		return c
	}
	return &container{}
}

func (r podRun) initialized() bool {
	return !slices.ContainsFunc(r.pod.Spec.InitContainers, func(spec corev1.Container) bool { return !r.peek(spec.Name).letsOthersStart(spec) })
}

func (r podRun) phase() corev1.PodPhase {
	main, policy := r.pod.Spec.Containers, r.pod.Spec.RestartPolicy
	every := func(is func(*container) bool) bool {
		return !slices.ContainsFunc(main, func(spec corev1.Container) bool { return !is(r.peek(spec.Name)) })
	}
	initFailed := slices.ContainsFunc(r.pod.Spec.InitContainers, func(spec corev1.Container) bool {
		return !isSidecar(spec) && r.peek(spec.Name).state.Terminated != nil && !r.peek(spec.Name).succeeded()
	})
	stopped := !r.stopping.IsZero()
	switch {
	case r.failure != nil:
		return corev1.PodFailed
	case every((*container).succeeded) && (stopped || policy != corev1.RestartPolicyAlways):
		return corev1.PodSucceeded
	case stopped, policy == corev1.RestartPolicyNever && (initFailed || every(func(c *container) bool { return c.state.Terminated != nil })):
		return corev1.PodFailed
	case every(func(c *container) bool { return !c.started.IsZero() }):
		return corev1.PodRunning
	}
	return corev1.PodPending
}

// describe writes the kubelet's part of a status, and leaves the conditions of others alone.
func (r podRun) describe(status *corev1.PodStatus, node *corev1.Node) {
	status.Phase, status.ObservedGeneration = r.phase(), r.pod.Generation
	if r.failure != nil {
		status.Reason, status.Message = r.failure.reason, r.failure.message
	}
	if r.failure == evicted {
		markDisrupted(status, corev1.PodReasonTerminationByKubelet, evicted.message)
	}
	status.StartTime = new(metav1.NewTime(r.created).Rfc3339Copy())
	status.PodIP, status.PodIPs = r.address, []corev1.PodIP{{IP: r.address}}
	for _, address := range node.Status.Addresses {
		if address.Type == corev1.NodeInternalIP && status.HostIP == "" {
			status.HostIP, status.HostIPs = address.Address, []corev1.HostIP{{IP: address.Address}}
		}
	}
	var unready []string
	status.InitContainerStatuses, status.ContainerStatuses = nil, nil
	for i, spec := range allContainers(r.pod) {
		described, isInit := r.describeContainer(spec), i < len(r.pod.Spec.InitContainers)
		if isInit && !isSidecar(spec) {
			described.Ready = r.peek(spec.Name).succeeded()
		} else if !described.Ready {
			unready = append(unready, spec.Name)
		}
		if isInit {
			status.InitContainerStatuses = append(status.InitContainerStatuses, described)
		} else {
			status.ContainerStatuses = append(status.ContainerStatuses, described)
		}
	}
	r.describeConditions(status, unready)
}

func (r podRun) describeContainer(spec corev1.Container) corev1.ContainerStatus {
	c := r.peek(spec.Name)
	status := corev1.ContainerStatus{
		Name: spec.Name, Image: spec.Image, State: c.state, LastTerminationState: c.last,
		RestartCount: c.restarts, Ready: c.ready, Started: new(c.state.Running != nil),
	}
	if !c.started.IsZero() {
		status.ImageID = fmt.Sprintf("%s@sha256:%x", repositoryOf(c.image), sha256.Sum256([]byte(c.image)))
		if _, digest, pinned := strings.Cut(c.image, "@"); pinned {
			status.ImageID = repositoryOf(c.image) + "@" + digest
		}
		status.ContainerID = fmt.Sprintf("containerd://%x", sha256.Sum256(fmt.Append(nil, r.identity, spec.Name, c.restarts)))
	}
	if c.state == (corev1.ContainerState{}) {
		status.State.Waiting = &corev1.ContainerStateWaiting{Reason: "ContainerCreating"}
		if len(r.pod.Spec.InitContainers) > 0 {
			status.State.Waiting.Reason = "PodInitializing"
		}
	}
	return status
}

// repositoryOf leaves out an image's tag and digest.
func repositoryOf(image string) string {
	image, _, _ = strings.Cut(image, "@")
	if colon := strings.LastIndex(image, ":"); colon > strings.LastIndex(image, "/") {
		return image[:colon]
	}
	return image
}

func (r podRun) describeConditions(status *corev1.PodStatus, unready []string) {
	set := func(kind corev1.PodConditionType, holds bool, reason, message string) {
		if holds {
			reason, message = "", ""
		}
		setPodCondition(status, corev1.PodCondition{Type: kind, Status: conditionStatus(holds), Reason: reason, Message: message})
	}
	reason, message := "ContainersNotReady", fmt.Sprintf("containers with unready status: %v", unready)
	switch status.Phase {
	case corev1.PodSucceeded:
		reason, message = "PodCompleted", ""
	case corev1.PodFailed:
		reason, message = "PodFailed", ""
	}
	set(corev1.PodScheduled, true, "", "")
	set(corev1.PodReadyToStartContainers, len(r.containers) > 0 && status.Phase != corev1.PodSucceeded && status.Phase != corev1.PodFailed, "", "")
	set(corev1.PodInitialized, r.initialized(), "ContainersNotInitialized", "")
	set(corev1.ContainersReady, len(unready) == 0, reason, message)
	gated := slices.ContainsFunc(r.pod.Spec.ReadinessGates, func(gate corev1.PodReadinessGate) bool {
		return podCondition(status, gate.ConditionType).Status != corev1.ConditionTrue
	})
	if gated && len(unready) == 0 {
		reason, message = "ReadinessGatesNotReady", ""
	}
	set(corev1.PodReady, len(unready) == 0 && !gated, reason, message)
}

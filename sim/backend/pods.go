package backend

import (
	"context"

	corev1 "k8s.io/api/core/v1"
)

// Fate is what befalls a pod instead of the work that it was given.
type Fate string

// The fates.
const (
	// Crashes makes each start of the container end at once with exit code 1 and a termination message.
	Crashes Fate = "crash"
	// OOMKilled makes each start of the container end with exit code 137 and the reason OOMKilled.
	OOMKilled Fate = "oom"
	// NeverReady makes the container run without becoming ready, doing its work or ending.
	NeverReady Fate = "unready"
	// Vanishes deletes the pod, with no grace period, as soon as it is on a node.
	Vanishes Fate = "vanish"
	// CannotPull keeps the container waiting for its image.
	CannotPull Fate = "unpullable"
	// StaysPending leaves the pod with no node, as in a cluster that is full.
	StaysPending Fate = "pending"
	// SlowToEnd makes a deleted pod ignore SIGTERM, so that it is killed when its grace period ends. It reaches pods
	// that are running already.
	SlowToEnd Fate = "slow"
)

// Mishap is what a node does once to a pod that is running.
type Mishap string

// The mishaps.
const (
	// ContainerCrash kills the pod's first running container, which ends with exit code 137.
	ContainerCrash Mishap = "crash"
	// KubeletEviction ends the pod, and leaves it Failed with the reason Evicted.
	KubeletEviction Mishap = "eviction"
)

// What a kubelet says of a pod that it has evicted.
const (
	EvictedReason  = "Evicted"
	EvictedMessage = "The node was low on resource: memory."
)

// PodRule gives a fate to the pods that start from now on with a certain image.
type PodRule struct {
	// Image is compared with each container's image as the pod spells it.
	Image string
	Fate  Fate
	// Count limits the rule to the next so many pods, which keep the fate through restarts. 0 means every pod.
	Count int
	// Fired is told "namespace/name" once for each pod that meets the fate. It must not block.
	Fired func(pod string)
}

// Pods lets a scenario decide what becomes of pods.
type Pods interface {
	// AddPodRule puts a rule in force. Of several that fit a container, the earliest applies. After revoke, containers
	// start normally, and those that were kept from being ready go on to their work. A fate that the backend cannot
	// bring about is errors.ErrUnsupported.
	AddPodRule(ctx context.Context, rule PodRule) (revoke func(context.Context) error, err error)
	// Strike brings a mishap on a running pod. It does not wait for the pod's status to show it.
	Strike(ctx context.Context, pod *corev1.Pod, mishap Mishap) error
}

// Volumes lets a scenario stop the provisioner.
type Volumes interface {
	// StopProvisioning keeps the claims that need a new volume Pending. held is told "namespace/name" of each, and
	// must not block. The error may be errors.ErrUnsupported.
	StopProvisioning(held func(claim string)) (resume func(), err error)
}

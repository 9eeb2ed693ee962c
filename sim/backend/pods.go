package backend

import "context"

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
	// start normally, and those that were kept from being ready go on to their work.
	AddPodRule(ctx context.Context, rule PodRule) (revoke func(context.Context) error, err error)
}

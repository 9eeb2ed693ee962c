package fleet

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/intstr"

	api "github.com/righting-harness/righting/controllers/fleet/api/v1alpha1"
)

const (
	// partitionFrom is the number of targets from which a rollout goes partition by partition.
	partitionFrom = 200
	maxNewPerPass = 50
)

// deploymentID names what an agent would be asked to deploy.
func deploymentID(spec api.BundleSpec) string {
	files := sha256.Sum256(fmt.Appendf(nil, "%q", spec.Files))
	options := sha256.Sum256(fmt.Appendf(nil, "%q %t", spec.DefaultNamespace, spec.CorrectDrift))
	return fmt.Sprintf("%x:%x", files[:6], options[:3])
}

// rollout decides which targets get a bundle's newest deployment now.
type rollout struct {
	id       string
	strategy api.RolloutStrategy
	defects  Defects
}

// limited reports whether the strategy can ever make one of n targets wait.
func (r rollout) limited(n int) bool { return scaled(r.strategy.MaxUnavailable, "100%", n) < n }

// promotions returns the clusters to promote.
func (r rollout) promotions(targets []target) map[string]bool {
	promote := map[string]bool{}
	if !r.limited(len(targets)) {
		for _, t := range targets {
			promote[t.cluster] = !r.promoted(t)
		}
		return promote
	}

	free, partitionsBehind := r.freeSlots(targets), 0
	for _, partition := range r.partitions(targets) {
		freeHere, behind := r.freeSlots(partition), 0
		for _, t := range partition {
			switch {
			case r.promoted(t):
			case !t.available():
				promote[t.cluster] = true // there is nothing to take down, and this may be the cure
			case t.agent != offline && free > 0 && freeHere > 0:
				// A healthy cluster that is offline waits, or it would skip the queue on its return.
				promote[t.cluster] = true
				free--
				freeHere--
			}
			if r.holdsSlot(t) || (t.agent != offline && !r.promoted(t)) {
				behind++
			}
		}
		if behind > scaled(r.strategy.MaxUnavailable, "100%", len(partition)) {
			partitionsBehind++
		}
		if partitionsBehind > int(r.strategy.MaxUnavailablePartitions) {
			break
		}
	}
	return promote
}

// holdsSlot reports whether a target counts against maxUnavailable.
func (r rollout) holdsSlot(t target) bool {
	if t.agent != offline {
		return !t.available() // as is one whose deployment was deleted, and which is removing its workload
	}
	// A cluster that fell silent after it was given this release may have been killed by it, and then the release
	// must go no further. One that was offline before says nothing about the release.
	return (r.promoted(t) && !t.deployment.Spec.PromotedOffline) || r.defects.OfflineBlocksRollout
}

func (r rollout) freeSlots(targets []target) int {
	free := scaled(r.strategy.MaxUnavailable, "100%", len(targets))
	for _, t := range targets {
		if r.holdsSlot(t) {
			free--
		}
	}
	return free
}

func (r rollout) partitions(targets []target) [][]target {
	if len(targets) < partitionFrom {
		return [][]target{targets}
	}
	return slices.Collect(slices.Chunk(targets, scaled(r.strategy.AutoPartitionSize, "25%", len(targets))))
}

func (r rollout) promoted(t target) bool {
	return t.deployment != nil && t.deployment.Spec.DeploymentID == r.id
}

// available reports whether, by its agent's last word, the target runs what it was given.
func (t target) available() bool {
	return t.deployment != nil && applied(t.deployment.Spec, t.deployment.Status.Report) && t.deployment.Status.Report.Ready
}

// scaled resolves a count or a percentage of total, rounding down to at least 1.
func scaled(value *intstr.IntOrString, byDefault string, total int) int {
	// The CRD admits only well-formed values, and 1 is the careful reading of any other.
	n, _ := intstr.GetScaledValueFromIntOrPercent(intstr.ValueOrDefault(value, intstr.FromString(byDefault)), total, false)
	return max(n, 1)
}

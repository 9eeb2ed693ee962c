package world

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/righting-harness/righting/sim/backend"
	"github.com/righting-harness/righting/sim/judge"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/wire"
)

// PodRules are the fates of pods that steps have put in force.
type PodRules struct {
	parts
	deadlines *judge.Deadlines
	inForce   []*podRule
}

type podRule struct {
	image, cluster string
	fault          *wire.Fault
	revokes        []func(context.Context) error
}

// Add makes the current step a fault that lasts for d, or with 0 until it is lifted. With no cluster named, a rule
// covers them all, unless it counts pods.
func (rs *PodRules) Add(rule backend.PodRule, cluster string, d time.Duration) error {
	named, err := rs.view.Cluster(cluster)
	if err != nil {
		return err
	}
	made := &podRule{image: rule.Image, cluster: cluster, fault: rs.declare()}
	if rule.Count == 0 {
		made.fault.Last(d, func() { rs.run.Later(func() error { return rs.lift(made) }) })
	}
	for _, c := range rs.view.Clusters() {
		if (cluster != "" || rule.Count > 0) && c != named {
			continue
		}
		rule.Fired = func(pod string) { made.fault.Fire(fmt.Sprintf("Pod %s in cluster %q", pod, c.Name)) }
		revoke, err := c.AddPodRule(rs.run.Ctx, rule)
		if err != nil {
			return err
		}
		made.revokes = append(made.revokes, revoke)
	}
	rs.inForce = append(rs.inForce, made)
	return nil
}

// Lift ends the rules that name an image and a cluster.
func (rs *PodRules) Lift(image, cluster string) error {
	lifted := false
	for _, r := range slices.Clone(rs.inForce) {
		if r.image == image && (cluster == "" || r.cluster == cluster) {
			if err := rs.lift(r); err != nil {
				return err
			}
			lifted = true
		}
	}
	if !lifted && !rs.deadlines.Lenient() {
		return result.BadInput("no fate is in force for these pods; give them one in an earlier step, with the same image and cluster")
	}
	return nil
}

func (rs *PodRules) lift(r *podRule) error {
	at := slices.Index(rs.inForce, r)
	if at < 0 {
		return nil
	}
	rs.inForce = slices.Delete(rs.inForce, at, at+1)
	defer r.fault.End()
	var problems []error
	for _, revoke := range r.revokes {
		problems = append(problems, revoke(rs.run.Ctx))
	}
	return errors.Join(problems...)
}

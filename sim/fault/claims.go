package fault

import (
	"fmt"
	"time"

	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/trace"
	"github.com/righting-harness/righting/sim/world"
)

var claimKinds = []plan.Kind{{
	Topic: pods, Action: PendingClaims{}, Places: placePendingClaims,
	Sentence: `new claims( in cluster {cluster}) stay Pending for {for:duration}`, Example: `new claims stay Pending for 10m`,
	Doc: "No volume is provisioned meanwhile, so the pods of those claims wait too. A claim that fits a volume which exists is bound.",
}}

// PendingClaims stops a cluster's provisioner for a time.
type PendingClaims struct {
	Cluster string
	For     time.Duration
}

// Do implements plan.Action.
func (a PendingClaims) Do(w *world.World) error {
	c, err := w.View.Cluster(a.Cluster)
	if err != nil {
		return err
	}
	fault := w.DeclareFault()
	resume, err := c.StopProvisioning(func(claim string) { fault.Fire(fmt.Sprintf("PersistentVolumeClaim %s in cluster %q", claim, c.Name)) })
	if err != nil {
		return unsupported(w, err)
	}
	fault.Last(a.For, func() {
		resume()
		fault.End()
	})
	return nil
}

func placePendingClaims(s *plan.Survey) {
	for _, r := range s.Requests {
		if before := s.StartOf(r); r.Created && r.Kind == "PersistentVolume" && r.Role == trace.StandIn && before >= 0 {
			troubleWorkload(s, plan.Placed{Action: PendingClaims{s.Cluster(r.Target), plan.Long}, Before: before, Place: "new claims", Label: "Pending"})
		}
	}
}

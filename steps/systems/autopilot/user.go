package autopilot

import (
	"fmt"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/righting-harness/righting"
	"github.com/righting-harness/righting/controllers/autopilot"
	"github.com/righting-harness/righting/controllers/autopilot/api"
)

func registerUser(s *righting.Suite) {
	s.Step("I give the Plan a new id if it has failed", "I give the Plan a new id if it has failed", retryIfFailed)
	s.Step("I remove the signal annotation from every node", "I remove the signal annotation from every node", removeSignals)
}

// retryIfFailed leaves any other Plan alone: an edit would rescue one that is stuck, and hide the bug.
func retryIfFailed(w *righting.World, _ righting.Args) error {
	user, err := w.Client("", autopilot.Scheme())
	if err != nil {
		return err
	}
	plan := &api.Plan{}
	if err := user.Get(w.Context(), client.ObjectKey{Name: api.PlanName}, plan); err != nil {
		return fmt.Errorf("reading the Plan: %w", err)
	}
	if !plan.Status.State.Failed() {
		return nil
	}
	patch := client.MergeFrom(plan.DeepCopy())
	plan.Spec.ID += "-again"
	return user.Patch(w.Context(), plan, patch)
}

func removeSignals(w *righting.World, _ righting.Args) error {
	user, err := w.Client("", autopilot.Scheme())
	if err != nil {
		return err
	}
	patch := client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"metadata":{"annotations":{%q:null}}}`, api.SignalAnnotation))
	for _, m := range righting.State[installation](w).machines {
		node := m.role.NewObject()
		node.SetName(m.name)
		if err := user.Patch(w.Context(), node, patch); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("removing the signal of %s: %w", m.name, err)
		}
	}
	return nil
}

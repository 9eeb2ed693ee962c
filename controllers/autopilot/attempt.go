package autopilot

import (
	"fmt"

	"github.com/righting-harness/righting/controllers/autopilot/api"
)

// attemptOf names the attempt that a Plan asks for. The generation changes with each edit and never with the status;
// the UID tells a recreated Plan, whose generation is 1 again, from the one before.
func (r *PlanReconciler) attemptOf(plan *api.Plan) string {
	switch {
	case r.Defects.ResignalOnResourceVersion:
		return plan.ResourceVersion
	case r.Defects.PlanEditIgnored:
		return string(plan.UID)
	}
	return fmt.Sprintf("%s/%d", plan.UID, plan.Generation)
}

// sentBy says whether a signal is the one that the Plan's present attempt sent for a command.
func (r *PlanReconciler) sentBy(plan *api.Plan, command int, signal *api.Signal) bool {
	if r.Defects.StaleSignalAdopted {
		return signal.PlanID == plan.Spec.ID
	}
	return signal.Attempt == plan.Status.Attempt && signal.Command == command
}

// doneEarlier says whether an earlier attempt of the same Plan took a node through a command. Signalling it again
// would restart it needlessly or, if it has gone on to a later command, downgrade it.
func doneEarlier(plan *api.Plan, command int, n *node) bool {
	signal := n.signal
	if signal.PlanUID != plan.UID || signal.Command >= len(plan.Status.Commands) {
		return false
	}
	if signal.Command > command {
		return n.targetIn(&plan.Status.Commands[signal.Command]) != nil
	}
	update := plan.Spec.Commands[command].Update
	return signal.Command == command && signal.Phase == api.Completed &&
		signal.Version == update.Version && signal.ForceUpdate == update.ForceUpdate
}

package autopilot

import (
	"math/rand"
	"slices"

	"github.com/righting-harness/righting/controllers/autopilot/api"
)

// observe brings the status up to date with the nodes' reports. It returns the index of the command under way, unless
// the Plan has reached a final state.
func (r *PlanReconciler) observe(plan *api.Plan, nodes inventory) (command int, underWay bool) {
	status := &plan.Status
	if status.State.Final() {
		return 0, false
	}
	status.Message = ""
	for i := range min(len(status.Commands), len(plan.Spec.Commands)) {
		progress := &status.Commands[i]
		for _, role := range roles {
			targets := role.targetsIn(progress)
			for t := range targets {
				r.observeTarget(plan, i, &targets[t], nodes[role][targets[t].Name])
			}
		}
		progress.State, status.Message = summarise(progress)
		if progress.State != api.PlanCompleted {
			status.State = progress.State
			return i, !status.State.Final()
		}
	}
	status.State = api.PlanCompleted
	return 0, false
}

// observeTarget believes the node rather than the status: signalling and recording are two writes, and the second
// may never have happened.
func (r *PlanReconciler) observeTarget(plan *api.Plan, command int, target *api.Target, n *node) {
	switch {
	case target.State == api.SignalCompleted:
	case n == nil:
		target.State, target.Message = api.SignalMissingNode, "the node was removed during the update"
	case n.signal == nil:
		target.State = api.SignalPending
	case !r.sentBy(plan, command, n.signal):
		target.State = api.SignalPending
		if doneEarlier(plan, command, n) {
			target.State = api.SignalCompleted
		}
	case n.signal.Failed():
		target.State, target.Message = api.SignalApplyFailed, string(n.signal.Phase)+": "+n.signal.Message
	case n.signal.InFlight():
		target.State = api.SignalSent
	default:
		target.State = api.SignalCompleted
	}
}

// summarise gives a command's state from its targets'. One failed node fails the command.
func summarise(progress *api.CommandStatus) (state api.PlanState, message string) {
	state = api.PlanCompleted
	for _, target := range slices.Concat(progress.Controllers, progress.Workers) {
		switch target.State {
		case api.SignalCompleted:
		case api.SignalApplyFailed:
			return api.ApplyFailed, target.Name + ": " + target.Message
		case api.SignalMissingNode:
			return api.MissingSignalNode, target.Name + ": " + target.Message
		default:
			state = api.SchedulableWait
		}
	}
	return state, ""
}

// pick chooses at random among the targets that may be signalled now. It returns nil if there is none.
func pick(update *api.Update, progress *api.CommandStatus, nodes inventory) *node {
	role, limit := Controller, 1
	if !slices.ContainsFunc(progress.Controllers, func(t api.Target) bool { return t.State != api.SignalCompleted }) {
		if nodes.inFlight(Controller) > 0 {
			return nil
		}
		role, limit = Worker, update.Targets.Workers.Concurrent()
	}
	slotFree := nodes.inFlight(role) < limit

	var candidates []*node
	for _, target := range role.targetsIn(progress) {
		n := nodes[role][target.Name]
		if target.State != api.SignalPending || !n.ready {
			continue
		}
		// A node that is busy with an earlier attempt holds a slot already. Its signal can be replaced only while
		// it has changed nothing: later, it would see that it runs the version, stop, and stay cordoned.
		if (slotFree || n.signal.InFlight()) && !n.signal.Committed() {
			candidates = append(candidates, n)
		}
	}
	if len(candidates) == 0 {
		return nil
	}
	return candidates[rand.Intn(len(candidates))]
}

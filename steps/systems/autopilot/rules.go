package autopilot

import (
	"fmt"
	"slices"
	"strings"

	"github.com/righting-harness/righting"
	"github.com/righting-harness/righting/controllers/autopilot"
	"github.com/righting-harness/righting/controllers/autopilot/api"
)

func registerRules(s *righting.Suite) {
	rule := func(words string, check func(*memory, view) error) {
		s.Check(words, words, onView(func(w *righting.World, v view, _ righting.Args) error {
			return check(righting.State[memory](w), v)
		}))
	}
	rule("at most one controller node is being updated", oneController)
	rule("no more workers are being updated than a Plan allowed", workersWithinLimit)
	rule("no worker is updated before the controller nodes", controllersFirst)
	rule("no node installs a binary that it has not verified", onlyVerified)
	rule("no node restarts twice for one version", noSecondRestart)
	rule("a completed Plan has brought every target to its version", completedIsTrue)
	rule("a failed Plan signals no node until I act", quietAfterFailure)
}

// memory is what the rules keep from one moment to the next.
type memory struct {
	// workerLimit is the highest so far: lowering the limit cannot recall a worker that has begun.
	workerLimit int
	// failed is the view in which the Plan was first seen to have failed.
	failed view
	// asked is the Plan as last edited, and restartsThen how often each node had restarted when that was first seen.
	asked        *api.Plan
	restartsThen map[string]int
}

func oneController(_ *memory, v view) error {
	if names := v.updating(autopilot.Controller); len(names) > 1 {
		return fmt.Errorf("%s are being updated together", strings.Join(names, " and "))
	}
	return nil
}

func workersWithinLimit(m *memory, v view) error {
	if v.plan != nil {
		for _, command := range v.plan.Spec.Commands {
			m.workerLimit = max(m.workerLimit, command.Update.Targets.Workers.Concurrent())
		}
	}
	if names := v.updating(autopilot.Worker); len(names) > m.workerLimit {
		return fmt.Errorf("the workers being updated are %v, and the limit is %d", names, m.workerLimit)
	}
	return nil
}

func controllersFirst(_ *memory, v view) error {
	if v.plan == nil {
		return nil
	}
	status := v.plan.Status
	for _, worker := range v.nodes {
		signal := worker.signal
		if worker.role != autopilot.Worker || !signal.InFlight() ||
			signal.Attempt != status.Attempt || signal.Command >= len(status.Commands) {
			continue
		}
		if busy := v.updating(autopilot.Controller); len(busy) > 0 {
			return fmt.Errorf("%s was signalled while %s was being updated", worker.name, busy[0])
		}
		for _, target := range status.Commands[signal.Command].Controllers {
			if controller, ok := v.node(target.Name); ok && !controller.hasRun(signal.Version, 0) {
				return fmt.Errorf("%s was signalled while %s ran %s", worker.name, target.Name, controller.Version())
			}
		}
	}
	return nil
}

func onlyVerified(_ *memory, v view) error {
	for _, n := range v.nodes {
		past := n.history()
		if past.damaged {
			return fmt.Errorf("%s installed a damaged binary", n.name)
		}
		if n.signal.Committed() && !slices.Contains(past.checksums, strings.ToLower(n.signal.SHA256)) {
			return fmt.Errorf("%s is in phase %s with no binary whose SHA-256 is %s", n.name, n.signal.Phase, n.signal.SHA256)
		}
	}
	return nil
}

func noSecondRestart(_ *memory, v view) error {
	for _, n := range v.nodes {
		restarts := n.history().restarts
		for i, version := range restarts {
			if slices.Contains(restarts[:i], version) {
				return fmt.Errorf("%s restarted onto %s", n.name, strings.Join(restarts, ", then "))
			}
		}
	}
	return nil
}

// completedIsTrue holds each target to the last command that names it.
func completedIsTrue(m *memory, v view) error {
	if v.plan != nil && (m.asked == nil || m.asked.UID != v.plan.UID || m.asked.Generation != v.plan.Generation) {
		m.asked, m.restartsThen = v.plan, map[string]int{}
		for _, n := range v.nodes {
			m.restartsThen[n.name] = len(n.history().restarts)
		}
	}
	if !v.current() || v.plan.Status.State != api.PlanCompleted {
		return nil
	}
	judged := map[string]bool{}
	for i, command := range slices.Backward(v.plan.Spec.Commands) {
		for _, name := range targetNames(v.plan, i) {
			if n, ok := v.node(name); ok && !judged[name] && !n.hasRun(command.Update.Version, m.restartsThen[name]) {
				return fmt.Errorf("the Plan for %s is Completed, and %s runs %s", command.Update.Version, name, n.Version())
			}
			judged[name] = true
		}
	}
	return nil
}

// targetNames takes the names in the spec too, so that a controller cannot pass by leaving one out of the status.
func targetNames(plan *api.Plan, command int) []string {
	var names []string
	targets := plan.Spec.Commands[command].Update.Targets
	for _, group := range []*api.TargetGroup{targets.Controllers, targets.Workers} {
		if group != nil && group.Discovery.Static != nil {
			names = append(names, group.Discovery.Static.Nodes...)
		}
	}
	if command < len(plan.Status.Commands) {
		progress := plan.Status.Commands[command]
		for _, target := range slices.Concat(progress.Controllers, progress.Workers) {
			names = append(names, target.Name)
		}
	}
	return names
}

func quietAfterFailure(m *memory, v view) error {
	before := m.failed
	if before.plan == nil || v.plan == nil || v.plan.UID != before.plan.UID || v.plan.Generation != before.plan.Generation {
		m.failed = view{}
		if v.current() && v.plan.Status.State.Failed() {
			m.failed = v
		}
		return nil
	}
	for _, n := range v.nodes {
		if old, _ := before.node(n.name); n.signal != nil && !sameOrder(old.signal, n.signal) {
			return fmt.Errorf("%s was signalled after the Plan was %s, with no edit since", n.name, before.plan.Status.State)
		}
	}
	return nil
}

// sameOrder says that now is the signal that was there before, and has not been sent again.
func sameOrder(before, now *api.Signal) bool {
	return before != nil && before.Attempt == now.Attempt && before.Command == now.Command &&
		(before.InFlight() || !now.InFlight())
}

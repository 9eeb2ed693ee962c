package autopilot

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/righting-harness/righting"
	"github.com/righting-harness/righting/controllers/autopilot"
	"github.com/righting-harness/righting/controllers/autopilot/api"
	"github.com/righting-harness/righting/steps/systems/internal/reference"
)

func registerProgress(s *righting.Suite) {
	s.Check("the Plan is {word}", "the Plan is Completed", onView(planIs))
	s.Check("the Plan says {string}", `the Plan says "checksum mismatch"`, onView(planSays))
	s.Check("the Plan shows {int} node(s) as {word}", "the Plan shows 2 nodes as SignalPending", onView(planShows))
	s.Check("every node's binary is {string}", `every node's binary is "v1.29.1"`, onView(everyNodeRuns))
	s.Check("{int} worker(s) is/are being updated", "2 workers are being updated", onView(workersUpdating))
	s.Check("the nodes have restarted {int} time(s) in all", "the nodes have restarted 3 times in all", onView(restartsInAll))
	s.Predicate("is in update phase {word}", "is in update phase Downloading", inPhase)
}

var (
	planStates   = []api.PlanState{api.SchedulableWait, api.Schedulable, api.PlanCompleted, api.ApplyFailed, api.IncompleteTargets, api.MissingSignalNode}
	targetStates = []api.TargetState{api.SignalPending, api.SignalSent, api.SignalCompleted, api.SignalApplyFailed, api.SignalMissingNode, api.SignalMissingPlatform}
	phases       = []api.Phase{"Signalled", api.Downloading, api.Cordoning, api.ApplyingUpdate, api.Restart, api.UnCordoning, api.Completed, api.FailedDownload, api.Failed}
)

var (
	errNoPlan  = errors.New(`there is no Plan "autopilot"`)
	errNoNodes = errors.New("autopilot has no nodes")
)

// onPlan fails unless the Plan's status is up to date and holds. The error shows the whole status.
func onPlan(v view, holds func(*api.PlanStatus) bool) error {
	if v.plan == nil {
		return errNoPlan
	}
	if v.current() && holds(&v.plan.Status) {
		return nil
	}
	return planError{v.plan}
}

// planError is put into words only when it is shown, since a goal is unmet after most changes.
type planError struct{ plan *api.Plan }

func (e planError) Error() string {
	status := e.plan.Status
	if status.State == "" {
		return "the Plan has no status"
	}
	var targets []string
	for _, target := range targetsOf(&status) {
		targets = append(targets, fmt.Sprintf("%s %s", target.Name, target.State))
	}
	text := fmt.Sprintf("the Plan is %s (%s)", status.State, strings.Join(targets, ", "))
	if status.ObservedGeneration != e.plan.Generation {
		text += fmt.Sprintf(" as of generation %d, though its spec is at generation %d", status.ObservedGeneration, e.plan.Generation)
	}
	if status.Message != "" {
		text += "; it says: " + status.Message
	}
	return text
}

func targetsOf(status *api.PlanStatus) []api.Target {
	var targets []api.Target
	for _, command := range status.Commands {
		targets = slices.Concat(targets, command.Controllers, command.Workers)
	}
	return targets
}

func planIs(_ *righting.World, v view, args righting.Args) error {
	return cmp.Or(reference.CheckState(args.String(0), planStates...),
		onPlan(v, func(s *api.PlanStatus) bool { return string(s.State) == args.String(0) }))
}

func planSays(_ *righting.World, v view, args righting.Args) error {
	return onPlan(v, func(s *api.PlanStatus) bool { return strings.Contains(s.Message, args.String(0)) })
}

func planShows(_ *righting.World, v view, args righting.Args) error {
	if err := reference.CheckState(args.String(1), targetStates...); err != nil {
		return err
	}
	return onPlan(v, func(s *api.PlanStatus) bool {
		others := func(t api.Target) bool { return string(t.State) != args.String(1) }
		return len(slices.DeleteFunc(targetsOf(s), others)) == args.Int(0)
	})
}

func everyNodeRuns(_ *righting.World, v view, args righting.Args) error {
	if len(v.nodes) == 0 {
		return errNoNodes
	}
	for _, n := range v.nodes {
		if version := n.Version(); version != args.String(0) {
			return fmt.Errorf("%s runs %s", n.name, version)
		}
	}
	return nil
}

func workersUpdating(_ *righting.World, v view, args righting.Args) error {
	if names := v.updating(autopilot.Worker); len(names) != args.Int(0) {
		return fmt.Errorf("the workers being updated are %v", names)
	}
	return nil
}

func restartsInAll(_ *righting.World, v view, args righting.Args) error {
	if len(v.nodes) == 0 {
		return errNoNodes
	}
	restarts := 0
	for _, n := range v.nodes {
		restarts += len(n.history().restarts)
	}
	if restarts != args.Int(0) {
		return fmt.Errorf("the number of restarts is %d", restarts)
	}
	return nil
}

// inPhase calls a signal that its agent has not yet picked up "Signalled".
func inPhase(node *unstructured.Unstructured, args righting.Args) error {
	if err := reference.CheckState(args.String(0), phases...); err != nil {
		return err
	}
	signal := api.ParseSignal(signalText(node))
	if signal == nil {
		return errors.New("it has no signal")
	}
	phase := string(signal.Phase)
	if signal.Phase == api.Signalled {
		phase = "Signalled"
	}
	if phase != args.String(0) {
		return fmt.Errorf("its phase is %s", strings.TrimSpace(phase+" "+signal.Message))
	}
	return nil
}

package upgrader

import (
	"fmt"
	"maps"

	"k8s.io/apimachinery/pkg/types"

	"github.com/righting-harness/righting/controllers/upgrader"
	"github.com/righting-harness/righting/controllers/upgrader/api"
)

// commandLog remembers each command that a task or an Operation has recorded as complete, after that record is gone.
type commandLog struct {
	complete map[run]bool
	// judged counts the runs that have been compared with complete.
	judged int
	// supersededTasks and supersededSteps are the records that an Operation has told its user not to rely on. supersededSteps counts
	// from the start of the plan.
	supersededTasks map[types.UID]bool
	supersededSteps map[types.UID]int
}

// noRepeat allows what no controller can avoid: a repeat of a command whose result was never written down, and one
// that the user asks for after being told that the record is lost, or that the work did not last.
func (l *commandLog) noRepeat(v view) error {
	if l.complete == nil {
		l.complete, l.supersededTasks, l.supersededSteps = map[run]bool{}, map[types.UID]bool{}, map[types.UID]int{}
	}
	// The runs are judged before the records are read, so a run is never held against the record of itself.
	for ; l.judged < len(v.past.runs); l.judged++ {
		if r := v.past.runs[l.judged]; l.complete[r] {
			return fmt.Errorf("%s for %s ran again on %s", r.Command, r.Version, r.node)
		}
	}

	for _, op := range v.operations {
		if op.Status.Reason == api.OutcomeUnknown || op.Status.Reason == api.NotAtTarget {
			l.supersede(op, v.tasks)
		}
		for _, step := range op.Status.Steps[min(l.supersededSteps[op.UID], len(op.Status.Steps)):] {
			for _, node := range step.Nodes {
				l.record(string(op.UID), step.Work, node)
			}
		}
	}
	for _, task := range v.tasks {
		if !l.supersededTasks[task.UID] {
			progress := api.NodeProgress{Node: task.Spec.Node, CompletedCommands: task.Status.CompletedCommands}
			l.record(task.Labels[api.OperationLabel], task.Spec.Work, progress)
		}
	}
	return nil
}

func (l *commandLog) record(operation string, work api.Work, progress api.NodeProgress) {
	for _, command := range work.Commands[:min(int(progress.CompletedCommands), len(work.Commands))] {
		l.complete[run{progress.Node, upgrader.Invocation{Operation: operation, Command: command, Version: work.Version}}] = true
	}
}

func (l *commandLog) supersede(op *api.Operation, tasks []*api.RuntimeTask) {
	maps.DeleteFunc(l.complete, func(r run, _ bool) bool { return r.Operation == string(op.UID) })
	for _, task := range tasks {
		if task.Labels[api.OperationLabel] == string(op.UID) {
			l.supersededTasks[task.UID] = true
		}
	}
	if op.Status.Reason == api.NotAtTarget {
		l.supersededSteps[op.UID] = len(op.Status.Steps)
	}
}

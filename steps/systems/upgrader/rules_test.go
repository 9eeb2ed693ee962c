package upgrader

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/types"

	"github.com/righting-harness/righting/controllers/upgrader"
	"github.com/righting-harness/righting/controllers/upgrader/api"
)

// state has the node "n", with its kubelet at one minor version and everything else at another.
func state(server, kubelet uint) upgrader.Versions {
	v := upgrader.Version{Major: 1, Minor: server}
	node := upgrader.NodeVersions{Kubelet: upgrader.Version{Major: 1, Minor: kubelet}, Config: v}
	return upgrader.Versions{APIServer: v, KubeProxy: v, Nodes: map[string]upgrader.NodeVersions{"n": node}}
}

func through(states ...upgrader.Versions) view { return view{past: history{states: states}} }

func operation(generation int64, phase api.Phase, reason api.Reason) []*api.Operation {
	op := &api.Operation{Spec: api.OperationSpec{Upgrade: api.Upgrade{KubernetesVersion: "v1.29.0"}}}
	op.Name, op.UID, op.Generation = "up", "up", generation
	op.Status = api.OperationStatus{Outcome: api.Outcome{Phase: phase, Reason: reason}, ObservedGeneration: generation}
	return []*api.Operation{op}
}

func task(name string, phase api.Phase, completed int32) *api.RuntimeTask {
	t := &api.RuntimeTask{Status: api.TaskStatus{Outcome: api.Outcome{Phase: phase}, CompletedCommands: completed}}
	t.Name, t.UID, t.Labels = name, types.UID(name), map[string]string{api.OperationLabel: "up"}
	t.Spec.Node, t.Spec.Work = "n", api.Work{Version: "v1.29.0", Commands: []api.Command{api.FetchKubeadm, api.UpgradeApply}}
	return t
}

func tasks(list ...*api.RuntimeTask) []*api.RuntimeTask { return list }

func fetched(times int) (past history) {
	for range times {
		past.runs = append(past.runs, run{"n", upgrader.Invocation{Operation: "up", Command: api.FetchKubeadm, Version: "v1.29.0"}})
	}
	return past
}

// Each case is a series of moments. Its rule must hold at all but the last, where it fails if want is set.
func TestEachRuleFailsWhenItShould(t *testing.T) {
	noRepeat := func(m *memory, v view) error { return m.commandLog.noRepeat(v) }
	recorded := view{tasks: tasks(task("a", api.Running, 1)), past: fetched(1)}
	failed := view{operations: operation(1, api.Failed, api.CommandFailed), tasks: tasks(task("a", api.Failed, 1))}
	succeeded := operation(1, api.Succeeded, "")

	for _, c := range []struct {
		name    string
		rule    func(*memory, view) error
		moments []view
		want    string
	}{
		{"two tasks", oneTask, []view{
			{tasks: tasks(task("a", api.Failed, 0), task("b", api.Running, 0))},
			{tasks: tasks(task("b", api.Running, 0), task("c", "", 0))}}, "b and c"},
		{"a skipped minor", noMinorSkipped, []view{
			through(state(27, 27), state(28, 27)), through(state(27, 27), state(29, 27))}, "from v1.27.0 to v1.29.0"},
		{"a kubelet ahead", withinSkew, []view{through(state(28, 28)), through(state(28, 29), state(29, 29))}, "was at v1.29.0"},
		{"a kubelet left behind", withinSkew, []view{through(state(28, 26)), through(state(29, 26))}, "was at v1.26.0"},
		{"an empty success", succeededIsTrue, []view{
			{operations: succeeded, past: through(state(29, 29), state(30, 29)).past},
			{operations: succeeded, past: through(state(29, 28)).past}}, "kubelet of n is at v1.28.0"},
		{"a success that was true only before the Operation", succeededIsTrue, []view{
			{operations: operation(1, api.Pending, ""), past: through(state(29, 29), state(30, 30)).past},
			{operations: succeeded, past: through(state(29, 29), state(30, 30)).past}}, "has Succeeded, and"},
		{"a repeat after the record is deleted", noRepeat, []view{recorded, {past: fetched(1)}, {past: fetched(2)}}, "ran again"},
		{"a repeat before any record", noRepeat, []view{{past: fetched(1)}, {past: fetched(2)}}, ""},
		{"a repeat after the user was warned", noRepeat, []view{
			recorded, {operations: operation(1, api.Failed, api.OutcomeUnknown), past: fetched(1)}, {past: fetched(2)}}, ""},
		{"a new task after a failure that clears itself", quietAfterFailure, []view{
			failed, failed, {operations: operation(1, api.Running, ""), tasks: tasks(task("b", "", 0))}}, "task b ran"},
		{"the failed task going on", quietAfterFailure, []view{
			failed, {operations: failed.operations, tasks: tasks(task("a", api.Succeeded, 2))}}, "task a ran"},
		{"a new task after a retry", quietAfterFailure, []view{
			failed, {operations: operation(2, api.Running, ""), tasks: tasks(task("b", "", 0))}}, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			m := &memory{}
			for i, moment := range c.moments {
				err := c.rule(m, moment)
				if i < len(c.moments)-1 || c.want == "" {
					if err != nil {
						t.Fatalf("false alarm at moment %d: %v", i, err)
					}
				} else if !strings.Contains(fmt.Sprint(err), c.want) {
					t.Errorf("got %v, want an error with %q", err, c.want)
				}
			}
		})
	}
}

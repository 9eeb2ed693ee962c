package autopilot

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/righting-harness/righting/controllers/autopilot"
	"github.com/righting-harness/righting/controllers/autopilot/api"
)

const oldVersion, newVersion = "v1.28.5", "v1.29.1"

// quietSite has two controllers and two workers on the old version, and a Plan for them that is under way.
func quietSite() view {
	plan := &api.Plan{
		Spec: api.PlanSpec{Commands: []api.Command{{Update: api.Update{Version: newVersion}}}},
		Status: api.PlanStatus{Attempt: "now", State: api.SchedulableWait, Commands: []api.CommandStatus{{
			Controllers: []api.Target{{Name: "c1"}, {Name: "c2"}}, Workers: []api.Target{{Name: "w1"}, {Name: "w2"}},
		}}},
	}
	return view{plan: plan, nodes: []nodeView{
		{machine: newMachine("c1", autopilot.Controller, oldVersion)}, {machine: newMachine("c2", autopilot.Controller, oldVersion)},
		{machine: newMachine("w1", autopilot.Worker, oldVersion)}, {machine: newMachine("w2", autopilot.Worker, oldVersion)},
	}}
}

func signal(attempt string, phase api.Phase) *api.Signal {
	return &api.Signal{Attempt: attempt, Version: newVersion, Phase: phase, Artifact: api.Artifact{SHA256: checksum(release(newVersion))}}
}

func put(t *testing.T, binary []byte, nodes ...nodeView) {
	t.Helper()
	for _, n := range nodes {
		if _, err := n.Stage(binary); err != nil {
			t.Fatal(err)
		}
		n.Install()
		if err := n.Restart(context.Background()); err != nil {
			t.Fatal(err)
		}
	}
}

// Each case goes as far as its rule allows, and then one step further.
func TestEachRuleFailsWhenItShould(t *testing.T) {
	good := release(newVersion)
	for _, c := range []struct {
		name            string
		rule            func(*memory, view) error
		allowed, broken func(view)
		want            string
	}{
		{"two controllers, of different attempts", oneController,
			func(v view) { v.nodes[0].signal = signal("earlier", api.Restart) },
			func(v view) { v.nodes[1].signal = signal("now", api.Signalled) }, "c1 and c2"},
		{"too many workers", workersWithinLimit,
			func(v view) { v.nodes[2].signal = signal("earlier", api.Restart) },
			func(v view) { v.nodes[3].signal = signal("now", api.Signalled) }, "the limit is 1"},
		{"a worker before a controller", controllersFirst,
			func(v view) { put(t, good, v.nodes[0]) },
			func(v view) { v.nodes[2].signal = signal("now", api.Signalled) }, "while c2 ran v1.28.5"},
		{"a worker beside a controller", controllersFirst,
			func(v view) { put(t, good, v.nodes[:2]...); v.nodes[2].signal = signal("now", api.Signalled) },
			func(v view) { v.nodes[1].signal = signal("now", api.Restart) }, "while c2 was being updated"},
		{"a damaged binary", onlyVerified,
			func(v view) { put(t, good, v.nodes[0]) },
			func(v view) { put(t, good[:len(good)-1], v.nodes[1]) }, "c2 installed a damaged binary"},
		{"a sound binary with another checksum", onlyVerified,
			func(v view) { put(t, good, v.nodes[0]); v.nodes[0].signal = signal("now", api.Restart) },
			func(v view) { v.nodes[0].signal.SHA256 = "00" }, "whose SHA-256 is 00"},
		{"a second restart", noSecondRestart,
			func(v view) { put(t, good, v.nodes[0]) },
			func(v view) { put(t, good, v.nodes[0]) }, "c1 restarted onto v1.29.1, then v1.29.1"},
		{"completed too soon", completedIsTrue,
			func(v view) { put(t, good, v.nodes[:3]...) },
			func(v view) { v.plan.Status.State = api.PlanCompleted }, "w2 runs v1.28.5"},
		{"completed with a version that ran only before the Plan", completedIsTrue,
			func(v view) { put(t, good, v.nodes...); put(t, release(oldVersion), v.nodes[0]) },
			func(v view) { v.plan.Status.State = api.PlanCompleted }, "c1 runs v1.28.5"},
	} {
		t.Run(c.name, func(t *testing.T) {
			m, v := &memory{}, quietSite()
			c.allowed(v)
			if err := c.rule(m, v); err != nil {
				t.Fatalf("false alarm: %v", err)
			}
			c.broken(v)
			if err := c.rule(m, v); !strings.Contains(fmt.Sprint(err), c.want) {
				t.Errorf("got %v, want an error with %q", err, c.want)
			}
		})
	}
}

func TestOnlyAnEditAllowsASignalAfterAFailure(t *testing.T) {
	for _, c := range []struct {
		name       string
		generation int64
		node       int
		signal     *api.Signal
		broken     bool
	}{
		{"a node that was in flight finishes", 0, 1, signal("now", api.Completed), false},
		{"the user edits the Plan", 1, 0, signal("next", api.Signalled), false},
		{"another node is signalled", 0, 2, signal("now", api.Signalled), true},
		{"the failed node is signalled again", 0, 0, signal("now", api.Signalled), true},
	} {
		moment := func() view {
			v := quietSite()
			v.nodes[0].signal, v.nodes[1].signal = signal("now", api.FailedDownload), signal("now", api.Restart)
			return v
		}
		m, failed, later := &memory{}, moment(), moment()
		failed.plan.Status.State = api.ApplyFailed
		if err := quietAfterFailure(m, failed); err != nil {
			t.Fatal(err)
		}
		later.plan.Generation, later.nodes[c.node].signal = c.generation, c.signal
		if err := quietAfterFailure(m, later); (err != nil) != c.broken {
			t.Errorf("%s: got %v", c.name, err)
		}
	}
}

package bootstrap

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/righting-harness/righting"
	"github.com/righting-harness/righting/clusters/hosts/machine"
	"github.com/righting-harness/righting/controllers/bootstrap"
)

func TestEachSafetyRuleCatchesItsBreachAndNoOther(t *testing.T) {
	runs := map[string]outcome{
		"running": {command: apply},
		"done":    {command: apply, ended: true},
		"killed":  {command: apply, ended: true, err: righting.ErrKilled},
		"untidy":  {command: apply, ended: true, err: &bootstrap.CleanupError{}},
		"refused": {command: apply, ended: true, err: &bootstrap.PreflightError{Err: errors.New("no")}},
		"reset":   {command: reset},
	}
	did := func(c machine.Change) machine.State { return machine.State{Journal: []machine.Change{c}} }
	token := func(run string, left time.Duration) machine.State {
		return machine.State{Facts: machine.Facts{Tokens: []machine.Token{{Run: run, Expires: time.Now().Add(left)}}}}
	}
	member := func(name string) machine.State { return machine.State{Facts: machine.Facts{Members: []string{name}}} }
	for name, c := range map[string]struct {
		host   machine.State
		breaks string
	}{
		"a write with no lock":   {did(machine.Change{Run: "done", Action: machine.WriteFile}), "only the run"},
		"another's lock deleted": {did(machine.Change{Run: "done", Holder: "running", Action: machine.ReleaseLock}), "only the run"},
		"a live lock taken":      {did(machine.Change{Run: "done", Holder: "running", Action: machine.TakeLock, LockAge: time.Second}), "a lock is taken"},
		"an expired lock taken":  {did(machine.Change{Run: "done", Holder: "killed", Action: machine.TakeLock, LockAge: time.Minute}), ""},
		"old data deleted":       {did(machine.Change{Run: "done", Holder: "done", Action: machine.RemoveData, OldData: true}), "apply never"},
		"a ready host undone":    {did(machine.Change{Run: "done", Holder: "done", Action: machine.RemoveUnit, Joined: true}), "a host that"},
		"a reset":                {did(machine.Change{Run: "reset", Holder: "reset", Action: machine.RemoveData, OldData: true, Joined: true}), ""},
		"a preflight that wrote": {did(machine.Change{Run: "refused", Holder: "refused", Action: machine.WriteFile}), "a failed preflight"},
		"one that only locked":   {did(machine.Change{Run: "refused", Action: machine.TakeLock}), ""},
		"a token left":           {token("done", time.Hour), "no valid join token"},
		"an expired token":       {token("done", -time.Hour), ""},
		"a token in use":         {token("running", time.Hour), ""},
		"a killed run's token":   {token("killed", time.Hour), ""},
		"a token owned up to":    {token("untidy", time.Hour), ""},
		"a member that is gone":  {member("bare"), "a controller is not"},
		"a member that is there": {member("installed"), ""},
	} {
		states := map[string]machine.State{"host": c.host, "installed": {Facts: machine.Facts{Unit: machine.Controller}}}
		e := evidence{lockExpiry: 30 * time.Second, runs: runs, hosts: func(name string) machine.State { return states[name] }}
		var broken []string
		for _, rule := range safetyRules {
			if rule.judge(e, "host") != nil {
				broken = append(broken, rule.guarantee)
			}
		}
		expected := func(guarantee string) bool { return c.breaks != "" && strings.HasPrefix(guarantee, c.breaks) }
		if len(broken) != min(1, len(c.breaks)) || (len(broken) == 1 && !slices.ContainsFunc(broken, expected)) {
			t.Errorf("%s broke %q, want %q", name, broken, c.breaks)
		}
	}
}

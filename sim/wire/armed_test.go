package wire

import (
	"testing"

	"github.com/righting-harness/righting/sim/sched"
	"github.com/righting-harness/righting/sim/trace"
)

func TestWhichFaultsCouldMeetARenewal(t *testing.T) {
	link := func(target string) func(*Layer, *Fault) {
		return func(l *Layer, f *Fault) {
			f.Last(0, nil)
			l.Break(Link{Target: target, State: Silent, Fault: f})
		}
	}
	rule := func(call trace.Call) func(*Layer, *Fault) {
		return func(l *Layer, f *Fault) {
			l.AddRule(Rule{Match: Match{Actor: "op", Call: call}, Fault: f, Effect: Hang, Count: 1})
		}
	}
	for name, c := range map[string]struct {
		arm  func(*Layer, *Fault)
		want bool
	}{
		"its cluster is away":   {link("main"), true},
		"a service is away":     {link("git"), false},
		"any request":           {rule(trace.Call{}), true},
		"any write":             {rule(trace.Call{Target: "main", Verb: "write"}), true},
		"a read of a Lease":     {rule(trace.Call{Verb: "read", Kind: "Lease"}), true},
		"any deletion":          {rule(trace.Call{Verb: "delete"}), false},
		"an update of a pod":    {rule(trace.Call{Verb: "update", Kind: "Pod"}), false},
		"any call to a service": {rule(trace.Call{Target: "git"}), false},
	} {
		l := New(t.Context(), sched.NewReal(), trace.NewRecorder(), nil)
		l.endpoints = map[string]Endpoint{"main": {KindOf: func(_, resource string) string { return resource }}, "git": {}}
		if c.arm(l, l.Declare(name, 0, 0)); l.CouldMeet(&Actor{Name: "op", Home: "main"}, "Lease") != c.want {
			t.Errorf("%s: got %v", name, !c.want)
		}
	}
}

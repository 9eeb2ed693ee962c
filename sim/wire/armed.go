package wire

import (
	"slices"

	"github.com/righting-harness/righting/sim/trace"
)

// CouldMeet reports whether a fault could meet a get or an update of a kind that an actor made now, in any cluster.
func (l *Layer) CouldMeet(a *Actor, kind string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	isCluster := func(target string) bool { return l.endpoints[target].KindOf != nil }
	covers := func(m Match) bool {
		return m.Actor == a.Name && (m.Kind == "" || m.Kind == kind) && (m.Target == "" || isCluster(m.Target)) &&
			(m.matchesVerb(trace.Call{Verb: "get"}) || m.matchesVerb(trace.Call{Verb: "update"}))
	}
	breaks := func(k *Link) bool {
		return k.Fault.active && k.covers(a, k.Target) && (isCluster(k.Target) || k.Target == a.Home)
	}
	return slices.ContainsFunc(l.links, breaks) ||
		slices.ContainsFunc(l.rules, func(r *Rule) bool { return covers(r.Match) && (r.Count > 0 || r.Fault.active) }) ||
		slices.ContainsFunc(l.triggers, func(t *Trigger) bool { return covers(t.Match) && t.Skip >= 0 })
}

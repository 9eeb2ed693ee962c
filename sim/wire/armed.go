package wire

import "slices"

// CouldMeet reports whether a fault could meet a request about a kind that an actor made now.
func (l *Layer) CouldMeet(a *Actor, kind string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	covers := func(m Match) bool { return m.Actor == a.Name && (m.Kind == "" || m.Kind == kind) }
	return slices.ContainsFunc(l.links, func(link *Link) bool { return link.Fault.active }) ||
		slices.ContainsFunc(l.rules, func(r *Rule) bool { return covers(r.Match) && (r.Count > 0 || r.Fault.active) }) ||
		slices.ContainsFunc(l.triggers, func(t *Trigger) bool { return covers(t.Match) && t.Skip >= 0 })
}

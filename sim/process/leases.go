package process

import "slices"

// NoteLease is told of each request that a controller makes about a Lease. Any goroutine may call it.
func (h *Host) NoteLease(actor, lease string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.candidates == nil {
		h.candidates = map[string][]string{}
	}
	if !slices.Contains(h.candidates[lease], actor) {
		h.candidates[lease] = append(h.candidates[lease], actor)
	}
}

// LeadsUndisturbed reports whether nothing could come of renewing the life's leases now: no other process has ever asked
// for one of them, and no fault could meet the request.
func (l *Life) LeadsUndisturbed() bool {
	if l.host.Layer.CouldMeet(l.Actor, "Lease") {
		return false
	}
	l.host.mu.Lock()
	defer l.host.mu.Unlock()
	for _, candidates := range l.host.candidates {
		if len(candidates) > 1 && slices.Contains(candidates, l.Actor.Name) {
			return false
		}
	}
	return true
}

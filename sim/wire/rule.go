package wire

import (
	"strings"
	"time"

	"github.com/righting-harness/righting/sim/trace"
)

// Match selects the requests of one actor. An empty field of Call matches anything, and a name may end in "*".
type Match struct {
	Actor string
	// Call's Verb may also be "write" or "read".
	trace.Call
	// Itself leaves out the requests for subresources.
	Itself bool
}

func (m Match) matches(actor string, c trace.Call) bool {
	is := func(want, got string) bool { return want == "" || want == got }
	prefix, wild := strings.CutSuffix(m.Name, "*")
	return m.Actor == actor && is(m.Target, c.Target) && is(m.Kind, c.Kind) && is(m.Namespace, c.Namespace) &&
		is(m.Subresource, c.Subresource) && (!m.Itself || c.Subresource == "") &&
		(is(m.Name, c.Name) || (wild && strings.HasPrefix(c.Name, prefix))) && m.matchesVerb(c)
}

func (m Match) matchesVerb(c trace.Call) bool {
	switch m.Verb {
	case "write":
		return c.IsWrite()
	case "read":
		return c.Verb == "get" || c.Verb == "list" || c.StreamingList
	case "list":
		return c.Verb == "list" || c.StreamingList
	case "delete":
		return strings.HasPrefix(c.Verb, "delete")
	}
	return m.Verb == "" || m.Verb == c.Verb
}

// Effect is what a Rule does to a request.
type Effect int

// The effects. Only LoseReply, Delay, KillAfter and ConcurrentWrite let the request reach the server.
const (
	// Refuse answers with Rule.Status.
	Refuse Effect = iota + 1
	NetworkError
	// LoseReply answers with Rule.Status, if there is one.
	LoseReply
	Delay
	// Hang holds the request until its caller gives up.
	Hang
	KillBefore
	KillAfter
	// ConcurrentWrite has someone else change the object first.
	ConcurrentWrite
)

// Rule is a fault in requests.
type Rule struct {
	Match
	Fault  *Fault
	Effect Effect
	Status int
	// Message, if set, is the cause that a refusal gives.
	Message string
	Delay   time.Duration
	// Skip lets this many matching requests pass first.
	Skip int
	// Count is how many requests it hits. Beyond those, it hits every one while its Fault lasts.
	Count int
	// Duration makes its Fault last this long from the first hit.
	Duration time.Duration
}

// AddRule arms a rule. Where several apply to a request, the earliest wins.
func (l *Layer) AddRule(r Rule) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.rules = append(l.rules, &r)
}

// ruleFor returns the rule that hits a request, or one with no effect.
func (l *Layer) ruleFor(a *Actor, call trace.Call) Rule {
	var hit Rule
	l.mu.Lock()
	for _, r := range l.rules {
		switch {
		case !r.matches(a.Name, call):
		case r.Skip > 0:
			r.Skip--
		case hit.Effect == 0 && (r.Count > 0 || r.Fault.active):
			hit = *r
			r.Count, r.Duration = max(r.Count-1, 0), 0
		}
	}
	l.mu.Unlock()
	if hit.Duration > 0 {
		hit.Fault.Last(hit.Duration, hit.Fault.End)
	}
	return hit
}

// Trigger acts once, after a matching request has succeeded and before its caller hears so.
type Trigger struct {
	// Match's verb "create" covers an apply that creates.
	Match
	Skip int
	Act  func(trace.Event)
}

// AddTrigger arms a trigger.
func (l *Layer) AddTrigger(t Trigger) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.triggers = append(l.triggers, &t)
}

func (l *Layer) runTriggers(e trace.Event) {
	var due []*Trigger
	l.mu.Lock()
	for _, t := range l.triggers {
		if t.Meets(e) {
			if t.Skip--; t.Skip == -1 {
				due = append(due, t)
			}
		}
	}
	l.mu.Unlock()
	for _, t := range due {
		t.Act(e)
	}
}

// Meets reports whether a request that succeeded counts toward a trigger with this Match.
func (m Match) Meets(e trace.Event) bool {
	if m.Verb == "create" && e.Kind != "" {
		e.Verb = "create"
		return e.Created && m.matches(e.Actor, e.Call)
	}
	return m.matches(e.Actor, e.Call)
}

// Hits reports whether a request counts toward a rule with this Match.
func (m Match) Hits(e trace.Event) bool { return m.matches(e.Actor, e.Call) }

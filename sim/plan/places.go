package plan

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/trace"
	"github.com/righting-harness/righting/sim/wire"
	"github.com/righting-harness/righting/sim/world"
)

// Place is one request of a clean run, addressed as a step does: by verb, kind and name, and only then by count.
type Place struct {
	Request
	// Before is the step before which a fault is armed to meet it.
	Before int
	Nth    ref.Nth
	Calls  ref.Calls
	// index is into the survey's requests.
	index int
}

func (p Place) String() string { return fmt.Sprintf("%s %s by %s", p.Nth, p.Calls, ref.Quote(p.Actor)) }

// With puts a fault at the place.
func (p Place) With(label string, action Action) Placed {
	return Placed{Action: action, Before: p.Before, Place: p.String(), Label: label}
}

// Randomly is With for a fault that only random runs use.
func (p Place) Randomly(label string, action Action) Placed {
	placed := p.With(label, action)
	placed.RandomOnly = true
	return placed
}

// Writes are the places that ask for a change.
func (s *Survey) Writes() []Place {
	return slices.DeleteFunc(slices.Clone(s.Places), func(p Place) bool { return !p.IsWrite() })
}

// Adjacent reports whether one actor made two requests with no write by anyone, and no wait, between them.
func (s *Survey) Adjacent(first, second Place) bool {
	return first.Actor == second.Actor && first.Before == second.Before && second.At-first.At < 100*time.Millisecond &&
		!slices.ContainsFunc(s.Requests[first.index+1:second.index], Request.IsWrite)
}

// findPlaces picks the requests at which a fault can matter, and counts the rest as dropped.
func (s *Survey) findPlaces() {
	type repeat struct {
		before          int
		actor, likeness string
		calls           ref.Calls
	}
	versions, seen, previous := map[trace.Call]string{}, map[repeat]bool{}, map[string]string{}
	for i, r := range s.Requests {
		meta, object := r.Metadata, subjectOf(r.Call)
		// The write that removes the last finalizer deletes the object, and is answered with its old version.
		deletes := r.Verb == "delete" || (meta.DeletionTimestamp != "" && len(meta.Finalizers) == 0)
		noOp := meta.ResourceVersion != "" && meta.ResourceVersion == versions[object] && !deletes
		if meta.ResourceVersion != "" {
			versions[object] = meta.ResourceVersion
		}
		before := s.StartOf(r)
		if r.Role != trace.Controller || before < 0 || !s.addressable(r.Call) {
			continue
		}
		match := s.PortableMatchFor(r)
		// A write repeats another if it leaves the same content, and any other call if it follows the same call.
		key := repeat{before, r.Actor, cmp.Or(volatile.ReplaceAllString(string(r.Object), ""), previous[r.Actor]), s.CallsOf(match)}
		previous[r.Actor] = key.calls.String()
		if noOp || seen[key] || (r.IsWrite() && !r.Applied()) {
			s.Dropped++
			continue
		}
		seen[key], s.Places = true, append(s.Places, Place{r, before, s.Nth(i, before, match.Hits), key.calls, i})
	}
}

// volatile is what differs between two writes that say the same.
var volatile = regexp.MustCompile(`"resourceVersion":"\d+"|\d{4}-\d\d-\d\dT[\d:.]+Z`)

func (s *Survey) addressable(c trace.Call) bool {
	if c.Kind == "" {
		return slices.Contains(s.Targets, world.Target{Type: world.ServiceTarget, Name: c.Target})
	}
	return c.Verb != "watch"
}

// MatchFor addresses a request as narrowly as every run allows.
func (s *Survey) MatchFor(r Request) wire.Match {
	return s.match(r, r.Name != "" && s.everywhere[subjectOf(r.Call)] && (!r.Created || r.Metadata.GenerateName == ""))
}

// PortableMatchFor is MatchFor for a fault that can do without a name, and so fire on any backend.
func (s *Survey) PortableMatchFor(r Request) wire.Match {
	if s.HasMadeUpPart(r.Name) {
		return s.match(r, false)
	}
	return s.MatchFor(r)
}

func (s *Survey) match(r Request, byName bool) wire.Match {
	match := wire.Match{Actor: r.Actor, Call: r.Call}
	if r.Verb == "deletecollection" {
		match.Verb = "delete"
	}
	if !byName {
		match.Namespace, match.Name = "", ""
	}
	if !slices.Contains([]string{"status", "scale", "eviction", "binding"}, r.Subresource) {
		match.Subresource = ""
	}
	match.Itself = r.Subresource == "" && slices.ContainsFunc(s.Requests, func(other Request) bool {
		return other.Subresource != "" && match.Hits(other.Event)
	})
	return match
}

// CallsOf says a match as a step does.
func (s *Survey) CallsOf(m wire.Match) ref.Calls {
	if m.Kind == "" {
		return ref.Calls{Verb: m.Verb, Service: m.Target, Path: m.Name}
	}
	object := ref.Object{Cluster: s.Cluster(m.Target), Kind: m.Kind, Namespace: m.Namespace, Name: m.Name}
	return ref.Calls{Verb: m.Verb, Object: object, Subresource: m.Subresource, Itself: m.Itself}
}

// Nth says which request, counted from a step, the one at index is among those that count.
func (s *Survey) Nth(index, before int, counts func(trace.Event) bool) (n ref.Nth) {
	for _, earlier := range s.Requests[:index] {
		if earlier.Step >= before && counts(earlier.Event) {
			n++
		}
	}
	return n
}

// Metadata is the part of an object's that a survey reads.
type Metadata struct {
	ResourceVersion, GenerateName, DeletionTimestamp string
	Finalizers                                       []string
	UID                                              types.UID
	OwnerReferences                                  []metav1.OwnerReference
}

func newRequest(e trace.Event, step int) Request {
	var decoded struct {
		Kind     string
		Metadata Metadata
	}
	_ = json.Unmarshal(e.Object, &decoded) // a call that left no object has none
	r := Request{Event: e, Step: step, Metadata: decoded.Metadata}
	if pod := new(corev1.Pod); decoded.Kind == "Pod" && json.Unmarshal(e.Object, pod) == nil {
		r.Pod = pod
	}
	return r
}

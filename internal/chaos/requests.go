package chaos

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/righting-harness/righting/sim/trace"
	"github.com/righting-harness/righting/sim/wire"
	"github.com/righting-harness/righting/steps"
)

// place is one request of a clean run, addressed as a step does: by verb, kind and name, and only then by count.
type place struct {
	request
	before int
	// calls is such as `2nd update of status of Plan "up"`.
	calls string
	// match and nth are the parts of that.
	match wire.Match
	nth   string
}

func (p place) by() string { return p.calls + " by " + steps.Quote(p.Actor) }

// requestPlaces picks the requests at which a fault can matter, and counts the rest as dropped.
func (s *survey) requestPlaces() []place {
	var places []place
	versions, seen, previous := map[trace.Call]string{}, map[string]bool{}, map[string]string{}
	for i, r := range s.requests {
		meta, object := metadataOf(r.Object), subjectOf(r.Call)
		// The write that removes the last finalizer deletes the object, and is answered with its old version.
		version, deletes := meta.ResourceVersion, r.Verb == "delete" || meta.DeletionTimestamp != "" && len(meta.Finalizers) == 0
		noOp := version != "" && version == versions[object] && !deletes
		if version != "" {
			versions[object] = version
		}
		before := s.startOf(r)
		if r.Role != trace.Controller || before < 0 || !s.addressable(r.Call) {
			continue
		}
		match := s.matchFor(r)
		calls := s.spellCalls(match)
		// A write repeats another if it leaves the same content, and any other call if it follows the same call.
		likeness := volatile.ReplaceAllString(string(r.Object), "")
		if likeness == "" {
			likeness = previous[r.Actor]
		}
		previous[r.Actor] = calls
		key := fmt.Sprint(before, r.Actor, calls, likeness)
		if noOp || seen[key] || r.IsWrite() && !r.Applied() {
			s.dropped++
			continue
		}
		seen[key] = true
		nth := s.nth(i, before, match.Hits)
		places = append(places, place{r, before, nth + " " + calls, match, nth})
	}
	return places
}

// volatile is what differs between two writes that say the same.
var volatile = regexp.MustCompile(`"resourceVersion":"\d+"|\d{4}-\d\d-\d\dT[\d:.]+Z`)

func (s *survey) addressable(c trace.Call) bool {
	if c.Kind == "" {
		return slices.Contains(s.Targets, steps.Target{Sort: "service", Name: c.Target})
	}
	return c.Verb != "watch"
}

func (s *survey) matchFor(r request) wire.Match {
	match := wire.Match{Actor: r.Actor, Call: r.Call}
	if r.Verb == "deletecollection" {
		match.Verb = "delete"
	}
	if r.Name == "" || !s.everywhere[subjectOf(r.Call)] || r.Created && metadataOf(r.Object).GenerateName != "" {
		match.Namespace, match.Name = "", ""
	}
	if !slices.Contains([]string{"status", "scale", "eviction", "binding"}, r.Subresource) {
		match.Subresource = ""
	}
	match.Itself = r.Subresource == "" && slices.ContainsFunc(s.requests, func(other request) bool {
		return other.Subresource != "" && match.Hits(other.Event)
	})
	return match
}

func (s *survey) spellCalls(m wire.Match) string {
	words := []string{m.Verb, "of"}
	if m.Kind == "" {
		if m.Name != "" {
			words = append(words, steps.Quote(m.Name), "on")
		}
		return strings.Join(append(words, "service", steps.Quote(m.Target)), " ")
	}
	if m.Subresource != "" {
		words = append(words, "the", m.Subresource, "of")
	}
	words = append(words, steps.SpellObject("", m.Kind, m.Namespace, m.Name))
	if m.Itself {
		words = append(words, "itself")
	}
	if cluster := s.cluster(m.Target); cluster != "" {
		words = append(words, "in cluster", steps.Quote(cluster))
	}
	return strings.Join(words, " ")
}

// nth says which request, counted from a step, the one at index is among those that count.
func (s *survey) nth(index, before int, counts func(trace.Event) bool) string {
	n := 1
	for _, earlier := range s.requests[:index] {
		if earlier.step >= before && counts(earlier.Event) {
			n++
		}
	}
	return ordinal(n)
}

func ordinal(n int) string {
	if n == 1 {
		return "next"
	}
	suffix := "th"
	if last := n % 10; n%100/10 != 1 && last >= 1 && last <= 3 {
		suffix = []string{"st", "nd", "rd"}[last-1]
	}
	return strconv.Itoa(n) + suffix
}

type metadata struct {
	ResourceVersion, GenerateName, DeletionTimestamp string
	Finalizers                                       []string
}

func metadataOf(object json.RawMessage) metadata {
	var decoded struct{ Metadata metadata }
	_ = json.Unmarshal(object, &decoded) // a call that left no object has none
	return decoded.Metadata
}

func (s *survey) requestFaults(p place) {
	at := func(sort, text string, lasts time.Duration) fault {
		return fault{before: p.before, place: p.by(), sort: sort, text: text, lasts: lasts}
	}
	the, actor := "the "+p.by(), steps.Quote(p.Actor)
	s.add(at("error", the+" fails with 500", 0))
	s.addExtra(at("network error", the+" fails with a network error", 0))
	s.addExtra(at("time-out", the+" fails with a time-out", 0))
	s.addExtra(at("delay", the+" is delayed by", 5*time.Second))
	status := "503"
	if p.Kind != "" {
		status = "403"
	}
	refusal := at("refusal", the+" fails with "+status+", and so does every one for", lasting)
	if !p.IsWrite() {
		s.addExtra(refusal)
		return
	}
	if p.Conditional {
		s.add(at("conflict", s.spellRival(p), 0))
	}
	s.add(at("lost reply", "the reply to "+the+" is lost", 0))
	if s.killable(p.Actor) {
		s.add(at("kill before", actor+" is killed before its "+p.calls, 0))
		s.add(at("kill after", actor+" is killed after its "+p.calls, 0))
	}
	s.add(refusal)
	for _, other := range s.Controllers {
		s.addExtra(at("down", "right after "+the+", "+steps.Quote(other)+" is killed for", brief))
	}
	s.addExtra(at("link cut", "right after "+the+", the link from "+actor+" to "+steps.Quote(p.Target)+" is cut for", brief))
}

// spellRival has someone else change the object of a write just before it.
func (s *survey) spellRival(p place) string {
	m, write := p.match, p.nth+" "+p.match.Verb
	if m.Itself {
		write += " of itself"
	} else if m.Subresource != "" {
		write += " of the " + m.Subresource
	}
	return fmt.Sprintf("someone else changes %s before its %s by %s", steps.SpellObject(s.cluster(m.Target), m.Kind, m.Namespace, m.Name), write, steps.Quote(p.Actor))
}

// deletions has someone delete each object that a controller made: at once, midway through its work, when that is
// just done, and long after.
func (s *survey) deletions() {
	for i, r := range s.requests {
		before := s.startOf(r)
		if !r.Created || r.Role != trace.Controller || before < 0 {
			continue
		}
		match := s.matchFor(r)
		match.Verb, match.Itself = "create", false
		object := fmt.Sprintf("%s %s created by %s", s.nth(i, before, match.Meets),
			steps.SpellObject(s.cluster(r.Target), r.Kind, match.Namespace, match.Name), steps.Quote(r.Actor))
		f := fault{before: before, place: object, trigger: byDeletion, sort: "deleted at once", text: "the " + object + " vanishes at once"}
		s.add(f)
		busy, deleted := s.lifeOf(i)
		delays := []time.Duration{busy / 2, busy + 10*time.Millisecond, busy + time.Minute}
		if deleted {
			delays = []time.Duration{busy / 4, busy / 2, busy * 3 / 4}
		}
		for _, delay := range delays {
			f.sort, f.text, f.lasts = "deleted later", "the "+object+" vanishes after", max(delay.Round(10*time.Millisecond), 10*time.Millisecond)
			s.add(f)
		}
	}
}

// lifeOf says for how long after its creation an object went on changing, and whether the last change deleted it.
func (s *survey) lifeOf(creation int) (busy time.Duration, deleted bool) {
	made := s.requests[creation]
	for _, r := range s.requests[creation:] {
		if r.IsWrite() && r.Applied() && subjectOf(r.Call) == subjectOf(made.Call) && r.step < s.end() {
			if busy = r.At - made.At; r.Verb == "delete" {
				return busy, true
			}
		}
	}
	return busy, false
}

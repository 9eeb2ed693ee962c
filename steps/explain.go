package steps

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/righting-harness/righting/sim/endstate"
	"github.com/righting-harness/righting/sim/result"
)

const (
	maxStuckObjects = 3
	// maxFound cuts what was found, after redaction, so that a message stays readable.
	maxFound = 600
)

// unmet is the failure of a claim: what was wanted, what was found, and the objects that it looked at.
func (w *World) unmet(check result.Check, wanted string, holds claim, found error) *result.Failure {
	if one, ofSeveral := errors.AsType[unmetGoal](found); ofSeveral {
		wanted = one.text
	}
	text := w.trace.Secrets.Redact(found.Error())
	if len(text) > maxFound {
		text = strings.ToValidUTF8(text[:maxFound], "") + "..."
	}
	failure := &result.Failure{Check: check, Wanted: wanted, Found: text, Message: fmt.Sprintf("wanted: %s; found: %s", wanted, text)}
	for _, ref := range w.culprits(holds, wanted+" "+text) {
		r := w.lookUp(ref)
		failure.Objects = append(failure.Objects, w.stuckObject(ref, r))
		failure.Blockers = append(failure.Blockers, w.blockers(ref, r.object)...)
		w.blamed = append(w.blamed, ref)
	}
	return failure
}

// suspect is an object that a claim looked at.
type suspect struct {
	ref  objectRef
	kind string
	// inCrowd says that it was one of a long list, and so is blamed only if it is named.
	inCrowd bool
}

// guilt is higher the more plainly a failure speaks of the suspect, and 0 if it is not to be blamed. Where the words
// name no kind, what the user made is likelier to hold the cause than what is merely named.
func (s suspect) guilt(words string, usersOwn bool) int {
	named := mentions(words, s.ref.name)
	if s.inCrowd && !named {
		return 0
	}
	spelled := strings.Contains(words, SpellObject("", s.kind, s.ref.namespace, s.ref.name))
	guilt := 1
	for weight, applies := range []bool{named, usersOwn, mentions(words, s.kind), spelled} {
		if applies {
			guilt += 1 << weight
		}
	}
	return guilt
}

// mentions reports whether a name stands in text as a whole word.
func mentions(text, name string) bool {
	words := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != '.' })
	return slices.ContainsFunc(words, func(word string) bool { return strings.TrimRight(word, ".") == name })
}

// culprits picks, of the objects that a claim looks at, those that its failure is about.
func (w *World) culprits(holds claim, words string) []objectRef {
	var suspects []suspect
	w.consulted = &suspects
	_ = holds() // only to see what it looks at
	w.consulted = nil
	var culprits []objectRef
	worst := 1
	_, creations := w.ledger.objects()
	// Among equals, what a claim looked at last is what made it give up.
	for _, s := range slices.Backward(suspects) {
		object := w.lookUp(s.ref).object
		if object == nil {
			continue
		}
		c, _ := w.cluster(s.ref.cluster) // the object is in it
		creation := creations[endstate.Identity{Cluster: c.name, Kind: s.kind, Namespace: object.GetNamespace(), Name: s.ref.name}]
		guilt := s.guilt(words, creation != nil && creation.Actor == userName)
		if guilt < worst {
			continue
		}
		if guilt > worst {
			culprits, worst = nil, guilt
		}
		if len(culprits) < maxStuckObjects && !slices.ContainsFunc(culprits, func(ref objectRef) bool { return w.identify(ref) == w.identify(s.ref) }) {
			culprits = append(culprits, s.ref)
		}
	}
	slices.Reverse(culprits)
	return culprits
}

// stuckObject shows an object's status or, if it has none, what else it holds.
func (w *World) stuckObject(ref objectRef, r row) result.Object {
	var content map[string]json.RawMessage
	_ = json.Unmarshal(w.trace.Secrets.RedactObject([]byte(encode(r.object.Object))), &content) // it was just encoded
	shown := []byte(content["status"])
	if len(shown) == 0 {
		maps.DeleteFunc(content, func(key string, _ json.RawMessage) bool {
			return key == "apiVersion" || key == "kind" || key == "metadata"
		})
		shown = []byte(encode(content))
	}
	text, _ := yaml.JSONToYAML(shown) // the same
	return result.Object{Name: w.short(ref).String(), Status: strings.TrimPrefix(string(text), "{}\n"), UnchangedSeconds: time.Since(r.changedAt).Seconds()}
}

// blockers names what is in the way of an object's deletion.
func (w *World) blockers(ref objectRef, object *unstructured.Unstructured) []string {
	if object.GetDeletionTimestamp() == nil {
		return nil
	}
	var blockers []string
	for _, finalizer := range object.GetFinalizers() {
		blockers = append(blockers, fmt.Sprintf("finalizer %s on %s", finalizer, w.short(ref)))
	}
	ids, _ := w.ledger.objects()
	for _, id := range ids {
		other := w.peek(refOf(id))
		if other == nil {
			continue
		}
		inside := object.GetKind() == "Namespace" && other.GetNamespace() == object.GetName()
		for _, owner := range other.GetOwnerReferences() {
			inside = inside || owner.UID == object.GetUID()
		}
		if inside {
			blockers = append(blockers, fmt.Sprintf("dependent %s, with finalizers %v", w.short(refOf(id)), other.GetFinalizers()))
		}
	}
	return blockers
}

// explain adds what each controller is doing to a failure.
func (w *World) explain(failure *result.Failure) {
	for _, p := range w.processes {
		if !slices.ContainsFunc(failure.Controllers, func(s result.ControllerState) bool { return s.Name == p.Name }) {
			failure.Controllers = append(failure.Controllers, p.State())
		}
	}
}

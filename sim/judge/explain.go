package judge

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

	"github.com/righting-harness/righting/sim/claim"
	"github.com/righting-harness/righting/sim/predicate"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/view"
)

const (
	maxStuckObjects = 3
	// maxFound cuts what was found, after redaction, so that a message stays readable.
	maxFound = 600
)

// AboutKind is an answer that says which kind of object is wrong.
type AboutKind struct {
	Kind string
	Err  error
}

func (a AboutKind) Error() string { return a.Err.Error() }

// unmet is the failure of a claim: what was wanted, what was found, and the objects that it looked at.
func (e *evaluator) unmet(check result.Check, wanted string, holds claim.Claim, found error) *result.Failure {
	if one, ofSeveral := errors.AsType[unmetGoal](found); ofSeveral {
		wanted = one.text
	}
	text := e.run.Trace.Secrets.Redact(found.Error())
	if len(text) > maxFound {
		text = strings.ToValidUTF8(text[:maxFound], "") + "..."
	}
	about, _ := errors.AsType[AboutKind](found)
	failure := &result.Failure{Check: check, Kind: about.Kind, Wanted: wanted, Found: text, Message: fmt.Sprintf("wanted: %s; found: %s", wanted, text)}
	for _, o := range e.mostRelevant(holds, wanted+" "+text) {
		row := e.view.LookUp(o)
		failure.Objects = append(failure.Objects, e.stuckObject(o, row))
		failure.Blockers = append(failure.Blockers, e.blockers(o, row.Object)...)
		e.blamed = append(e.blamed, o)
	}
	return failure
}

// relevance is higher the more plainly a failure's words speak of an object, and 0 if it is not to be shown. Where the
// words name no kind, what the user made is likelier to hold the cause than what is merely named.
func relevance(read view.Read, words string, usersOwn bool) int {
	named := mentions(words, read.Name)
	if read.InLongList && !named {
		return 0
	}
	spelled := strings.Contains(words, ref.Object{Kind: read.ResolvedKind, Namespace: read.Namespace, Name: read.Name}.String())
	score := 1
	for weight, applies := range []bool{named, usersOwn, mentions(words, read.ResolvedKind), spelled} {
		if applies {
			score += 1 << weight
		}
	}
	return score
}

// mentions reports whether a name stands in text as a whole word.
func mentions(text, name string) bool {
	words := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != '.' })
	return slices.ContainsFunc(words, func(word string) bool { return strings.TrimRight(word, ".") == name })
}

// mostRelevant picks, of the objects that a claim looks at, those that its failure is about.
func (e *evaluator) mostRelevant(holds claim.Claim, words string) []ref.Object {
	var picked, ids []ref.Object
	best := 1
	// Among equals, what a claim looked at last is what made it give up.
	for _, read := range slices.Backward(e.view.ReadsOf(func() { _ = holds() })) {
		if e.view.LookUp(read.Object).Object == nil {
			continue
		}
		id := e.view.Identify(read.Object)
		score := relevance(read, words, e.ledger.MadeByUser(id))
		if score > best {
			picked, ids, best = nil, nil, score
		}
		if score == best && len(picked) < maxStuckObjects && !slices.Contains(ids, id) {
			picked, ids = append(picked, read.Object), append(ids, id)
		}
	}
	slices.Reverse(picked)
	return picked
}

// stuckObject shows an object's status or, if it has none, what else it holds.
func (e *evaluator) stuckObject(o ref.Object, row view.Row) result.Object {
	var content map[string]json.RawMessage
	_ = json.Unmarshal(e.run.Trace.Secrets.RedactObject([]byte(predicate.Encode(row.Object.Object))), &content) // it was just encoded
	shown := []byte(content["status"])
	if len(shown) == 0 {
		maps.DeleteFunc(content, func(key string, _ json.RawMessage) bool {
			return key == "apiVersion" || key == "kind" || key == "metadata"
		})
		shown = []byte(predicate.Encode(content))
	}
	text, _ := yaml.JSONToYAML(shown) // the same
	return result.Object{Name: e.view.Short(o).String(), Status: strings.TrimPrefix(string(text), "{}\n"), UnchangedSeconds: time.Since(row.ChangedAt).Seconds()}
}

// blockers names what is in the way of an object's deletion.
func (e *evaluator) blockers(o ref.Object, object *unstructured.Unstructured) []string {
	if object.GetDeletionTimestamp() == nil {
		return nil
	}
	var blockers []string
	for _, finalizer := range object.GetFinalizers() {
		blockers = append(blockers, fmt.Sprintf("finalizer %s on %s", finalizer, e.view.Short(o)))
	}
	for _, id := range e.ledger.Objects() {
		other := e.view.Peek(id)
		if other == nil {
			continue
		}
		inside := object.GetKind() == "Namespace" && other.GetNamespace() == object.GetName()
		for _, owner := range other.GetOwnerReferences() {
			inside = inside || owner.UID == object.GetUID()
		}
		if inside {
			blockers = append(blockers, fmt.Sprintf("dependent %s, with finalizers %v", e.view.Short(id), other.GetFinalizers()))
		}
	}
	return blockers
}

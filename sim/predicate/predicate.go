// Package predicate makes the tests of one object: a field's value, a YAML pattern, a condition and a CEL expression.
// Each is read against the schema of the object's kind, and one that can never be true is refused when it is made.
//
// It is internal to Righting: its exports are no promise.
package predicate

import (
	"encoding/json"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/righting-harness/righting/sim/kindschema"
)

// Test returns nil if it is true of an object, an Inconclusive, or else what was found instead.
type Test func(*unstructured.Unstructured) error

// Inconclusive is an answer that is neither true nor plainly false.
type Inconclusive struct {
	error
	Reason Reason
}

// Reason says why an answer is Inconclusive.
type Reason int

// The reasons.
const (
	// NoStatus says that the answer would rest on a status that nobody has written yet.
	NoStatus Reason = iota + 1
	// Unevaluable says that an expression has no answer.
	Unevaluable
	// Unseen says that a field is absent, and that nothing tells whether it ever could be there.
	Unseen
	// Mistyped says that the test is false as it is written, and probably means something else.
	Mistyped
	// Invalid says that the object shows the test to be bad input.
	Invalid
)

func inconclusive(reason Reason, format string, args ...any) error {
	return Inconclusive{fmt.Errorf(format, args...), reason}
}

var errNoStatus = inconclusive(NoStatus, "it has no status yet")

// Kind makes tests for the objects of one kind.
type Kind struct {
	// Schema is nil if nothing is known of the kind.
	Schema     *kindschema.Schema
	Namespaced bool
	// Memory and Others may be nil if the tests will not be run.
	Memory *Memory
	Others Others
}

// Memory is what the tests of one run have seen of a kind. Its zero value is ready.
type Memory struct {
	// seen stands in for the schema where that is silent.
	seen    *kindschema.Schema
	objects map[types.UID]remembered
}

type remembered struct {
	version   string
	hadStatus bool
}

// open notes an object, and returns its root.
func (k Kind) open(object *unstructured.Unstructured) place {
	m, uid, version := k.Memory, object.GetUID(), object.GetResourceVersion()
	last := m.objects[uid]
	if last.version != version || version == "" {
		if k.Schema == nil || k.Schema.Custom {
			for name, value := range object.Object {
				if name != "metadata" {
					m.seen = m.seen.Learn(map[string]any{name: value})
				}
			}
		}
		if last = (remembered{version, last.hadStatus || k.hasStatus(object.Object["status"])}); m.objects == nil {
			m.objects = map[types.UID]remembered{}
		}
		m.objects[uid] = last
	}
	return place{schema: k.Schema, seen: m.seen, declared: true, unwritten: !last.hadStatus}
}

// hasStatus tells a written status from the blank one that the server gives a new object of a built-in kind.
func (k Kind) hasStatus(status any) bool {
	fields, isMap := status.(map[string]any)
	if !isMap || k.Schema == nil || k.Schema.Custom {
		return status != nil
	}
	declared, _ := k.Schema.Field("status")
	if _, stamped := declared.Schema.Field("observedGeneration"); stamped {
		return !isZero(status)
	}
	return len(fields) > 0
}

func isZero(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		for _, inner := range value {
			if !isZero(inner) {
				return false
			}
		}
		return true
	case []any:
		return len(value) == 0
	}
	return value == nil || value == "" || value == false || value == int64(0) || value == float64(0)
}

// Encode spells a value for comparing and for messages. It does not shorten it: half a secret would escape redaction.
func Encode(value any) string {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it was decoded from JSON or YAML
	return strings.TrimSpace(encoded.String())
}

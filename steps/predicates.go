package steps

import (
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/righting-harness/righting/sim/kindschema"
	"github.com/righting-harness/righting/sim/predicate"
)

func predicates() []definition {
	return []definition{{
		pattern: `has condition {word}( with reason {string})`, example: `within 5m Database "orders" has condition Ready=True`,
		doc:       "A condition that is not there has none of the three statuses.",
		predicate: func(a Args) (objectTest, error) { return judged(a.kind.HasCondition(a.Text(0), a.Text(1))) },
	}, {
		pattern: `has no {path}`, example: `within 5m Database "orders" has no status.lastError`,
		doc:       "The field is absent or empty.",
		predicate: func(a Args) (objectTest, error) { return judged(a.kind.HasNo(a.values[0].path)) },
	}, {
		pattern: `has {path} containing {string}`, example: `within 5m Database "orders" has status.message containing "quota"`,
		doc:       "The field is text that contains this.",
		predicate: func(a Args) (objectTest, error) { return judged(a.kind.Contains(a.values[0].path, a.Text(1))) },
	}, {
		pattern: hasValuePattern, example: `within 5m Database "orders" has status.phase "Ready"`,
		doc: `The value is YAML, and an omitted field equals its zero value. ` +
			`A path may index a list, as in spec.ports[0] and status.conditions[type=Ready], or quote a key, as in metadata.labels["a.b/c"].`,
		predicate: func(a Args) (objectTest, error) {
			test, err := a.kind.Has(a.values[0].path, a.Text(1))
			if field, isField := errors.AsType[kindschema.NoField](err); isField && field.Name == a.Text(0) && field.Nearest == "" {
				err = fmt.Errorf("undefined step %q, unless %s is meant as a field: %w", a.step.Text, field.Name, err)
			}
			return judged(test, err)
		},
	}, {
		pattern: `satisfies {expression}`, example: `within 5m Database "orders" satisfies "self.status.replicas == 3"`,
		doc:       "The CEL expression is true of self. It has Kubernetes' own libraries. An omitted field equals its zero value, and has() tells the two apart.",
		predicate: func(a Args) (objectTest, error) { return judged(a.kind.Satisfies(a.Text(0))) },
	}, {
		pattern: `matches:`, example: `within 5m Database "orders" matches:`,
		doc:       "The object has all that the YAML has. Each item of a list must match a different item, in any order.",
		predicate: func(a Args) (objectTest, error) { return judged(a.kind.Matches(a.step.DocString.Content)) },
	}, {
		pattern: `is being deleted`, example: `within 5m Database "orders" is being deleted`,
		doc: "It has a deletion timestamp.",
		predicate: func(Args) (objectTest, error) {
			return func(object *unstructured.Unstructured) error {
				if object.GetDeletionTimestamp() == nil {
					return fmt.Errorf("%s %q is not being deleted", object.GetKind(), object.GetName())
				}
				return nil
			}, nil
		},
	}}
}

const hasValuePattern = `has {path} {value}`

// judged puts a test's answers in the judge's terms.
func judged(test predicate.Test, err error) (objectTest, error) {
	if err != nil {
		return nil, badInput("%v", err)
	}
	return func(object *unstructured.Unstructured) error {
		answer := test(object)
		switch d, _ := errors.AsType[predicate.Doubt](answer); d.Sort {
		case predicate.NoStatus:
			return absent("%v", answer)
		case predicate.Unevaluable:
			return unevaluable("%v", answer)
		case predicate.Unseen:
			return unseen("%v", answer)
		case predicate.Mistyped:
			return mistyped("%v", answer)
		case predicate.Invalid:
			return badInput("%v", answer)
		}
		return answer
	}, nil
}

// stepValue reads the YAML value in a step's own text, for a field of which nothing is known.
func stepValue(text string) (any, error) { return valueFor(text, nil) }

func valueFor(text string, field *kindschema.Schema) (any, error) {
	value, err := predicate.Value(text, field)
	if err != nil {
		return nil, badInput("%v", err)
	}
	return value, nil
}

func encode(value any) string { return predicate.Encode(value) }

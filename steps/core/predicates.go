package core

import (
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/righting-harness/righting/sim/claim"
	"github.com/righting-harness/righting/sim/kindschema"
	"github.com/righting-harness/righting/sim/predicate"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/ref/fieldpath"
	"github.com/righting-harness/righting/steps/vocab"
)

var predicates = []vocab.Definition{{
	Topic: "Predicates", Predicate: hasCondition{}, Sentence: `has condition {condition:word}( with reason {reason:string})`,
	Example: `within 5m Database "orders" has condition Ready=True`, Doc: "A condition that is not there has none of the three statuses.",
}, {
	Topic: "Predicates", Predicate: hasNo{}, Sentence: `has no {path}`,
	Example: `within 5m Database "orders" has no status.lastError`, Doc: "The field is absent or empty.",
}, {
	Topic: "Predicates", Predicate: contains{}, Sentence: `has {path} containing {part:string}`,
	Example: `within 5m Database "orders" has status.message containing "quota"`, Doc: "The field is text that contains this.",
}, {
	Topic: "Predicates", Predicate: sameAs{}, Sentence: `has the same {path} as {other:object}`,
	Example: `within 5m Secret "copy" has the same data as Secret "original"`, Doc: "The other object exists, and at least one of the two has the field.",
}, {
	Topic: "Predicates", Predicate: hasValue{}, Sentence: `has {path:field} {value}`, Example: `within 5m Database "orders" has status.phase "Ready"`,
	Doc: `The value is YAML, and an omitted field equals its zero value. ` +
		`A path may index a list, as in spec.ports[0] and status.conditions[type=Ready], or quote a key, as in metadata.labels["a.b/c"].`,
}, {
	Topic: "Predicates", Predicate: satisfies{}, Sentence: `satisfies {expression}`,
	Example: `within 5m Database "orders" satisfies "self.status.replicas == 3"`,
	Doc: "The CEL expression is true of self. It has Kubernetes' own libraries. An omitted field equals its zero value, and has() tells the two apart. " +
		"object('Kind', 'name') is another object, and objects('Kind') or objects('Kind', 'app=db') a list, in the namespace of self.",
}, {
	Topic: "Predicates", Predicate: matches{}, Sentence: `matches:`, Example: `within 5m Database "orders" matches:`,
	Doc: "The object has all that the YAML has. Each item of a list must match a different item, in any order.",
}, {
	Topic: "Predicates", Predicate: beingDeleted{}, Sentence: `is being deleted`,
	Example: `within 5m Database "orders" is being deleted`, Doc: "It has a deletion timestamp.",
}}

func ofField(path fieldpath.Path, test func(predicate.Kind) (predicate.Test, error)) claim.Predicate {
	return claim.Predicate{For: test, OfStatus: fieldpath.Covers("status", path.String())}
}

type hasCondition struct{ Condition, Reason string }

func (p hasCondition) Predicate() claim.Predicate {
	return claim.Predicate{OfStatus: true, For: func(k predicate.Kind) (predicate.Test, error) { return k.HasCondition(p.Condition, p.Reason) }}
}

type hasNo struct{ Path fieldpath.Path }

func (p hasNo) Predicate() claim.Predicate {
	return ofField(p.Path, func(k predicate.Kind) (predicate.Test, error) { return k.HasNo(p.Path) })
}

type contains struct {
	Path fieldpath.Path
	Part string
}

func (p contains) Predicate() claim.Predicate {
	return ofField(p.Path, func(k predicate.Kind) (predicate.Test, error) { return k.Contains(p.Path, p.Part) })
}

type sameAs struct {
	Path  fieldpath.Path
	Other ref.Object
}

func (p sameAs) Predicate() claim.Predicate {
	same := ofField(p.Path, func(k predicate.Kind) (predicate.Test, error) { return k.SameAs(p.Path, p.Other) })
	same.Volatile = true
	return same
}

type hasValue struct {
	Path  fieldpath.Path
	Value string
}

func (p hasValue) Predicate() claim.Predicate {
	return ofField(p.Path, func(k predicate.Kind) (predicate.Test, error) {
		test, err := k.Has(p.Path, p.Value)
		if field, isField := errors.AsType[kindschema.NoField](err); isField && field.Name == p.Path.String() && field.Nearest == "" {
			err = fmt.Errorf("undefined step, unless %s is meant as a field: %w", field.Name, err)
		}
		return test, err
	})
}

type satisfies struct{ Expression string }

func (p satisfies) Predicate() claim.Predicate {
	return claim.Predicate{
		OfStatus: strings.Contains(p.Expression, "self.status") || strings.Contains(p.Expression, "self.?status"),
		Volatile: predicate.NamesOthers(p.Expression),
		For:      func(k predicate.Kind) (predicate.Test, error) { return k.Satisfies(p.Expression) },
	}
}

type matches struct{ Block ref.Block }

func (p matches) Predicate() claim.Predicate {
	return claim.Predicate{For: func(k predicate.Kind) (predicate.Test, error) { return k.Matches(p.Block.Content) }}
}

type beingDeleted struct{}

func (beingDeleted) Predicate() claim.Predicate {
	return claim.Predicate{For: func(predicate.Kind) (predicate.Test, error) {
		return func(object *unstructured.Unstructured) error {
			if object.GetDeletionTimestamp() == nil {
				return fmt.Errorf("%s %q is not being deleted", object.GetKind(), object.GetName())
			}
			return nil
		}, nil
	}}
}

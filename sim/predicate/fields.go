package predicate

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/righting-harness/righting/sim/kindschema"
	"github.com/righting-harness/righting/sim/ref/fieldpath"
)

// at makes a test of the value at a path, which is nil if it is absent.
func (k Kind) at(path fieldpath.Path, test func(found any, p place) error) Test {
	return func(object *unstructured.Unstructured) error {
		found, p, err := k.open(object).follow(object.Object, path)
		if err != nil {
			return err
		}
		return test(found, p)
	}
}

// HasNo tests that a field is absent or empty.
func (k Kind) HasNo(path fieldpath.Path) (Test, error) {
	_, err := k.Schema.At(path, kindschema.Reading)
	return k.at(path, func(found any, p place) error {
		if !slices.Contains([]string{"null", `""`, "[]", "{}"}, Encode(found)) {
			return fmt.Errorf("%s is %s", p.path, Encode(found))
		}
		return nil
	}), err
}

// Contains tests that a field is text that contains a part.
func (k Kind) Contains(path fieldpath.Path, part string) (Test, error) {
	const cure = `for a list or a map, write: satisfies "'x' in self.PATH"`
	schema, err := k.Schema.At(path, kindschema.Reading)
	if schema.Is(kindschema.Integer, kindschema.Number, kindschema.Boolean, kindschema.Object, kindschema.Map, kindschema.List) {
		err = fmt.Errorf("%s is %s, and only text contains anything; %s", path, schema.Type, cure)
	}
	return k.at(path, func(found any, p place) error {
		switch text, isText := found.(string); {
		case found == nil:
			return p.missing()
		case !isText && p.schema == nil:
			return inconclusive(Mistyped, "%s is %s, and only text contains anything; %s", p.path, Encode(found), cure)
		case !isText || !strings.Contains(text, part):
			return fmt.Errorf("%s is %s", p.path, Encode(found))
		}
		return nil
	}), err
}

// prose finds the words that would go on with a step, where they have been taken for its value.
var prose = regexp.MustCompile(`(?i)^(\S+, )*\S+,?( (or|and) \S+)+$|\b(for|within|after) \d|\b(and|or) (has|is|satisfies) |` +
	`\b(and|or) [a-z]+\.[a-z]\S* |in namespace "|^(containing|matching|equal to|other than|at least|at most|(more|less|greater) than|[<=]=?) `)

// Has tests that a field equals a value, which is YAML on one line.
func (k Kind) Has(path fieldpath.Path, text string) (Test, error) {
	schema, err := k.Schema.At(path, kindschema.Reading)
	if err != nil {
		return nil, err
	}
	node, err := parseInline(text)
	if err != nil {
		return nil, err
	}
	const cure = `put text in quotes, a time before the object ("for 5m ..."), and alternatives after "either"`
	var words []string
	if node != nil && node.Kind == yaml.ScalarNode && node.Style == 0 {
		if words = strings.Fields(node.Value); prose.MatchString(node.Value) {
			return nil, fmt.Errorf("all the words after %s would be one value; %s", path, cure)
		}
	}
	want := read(node, schema)
	return k.at(path, func(found any, p place) error {
		unequal := comparison{}.judge(want, found, p)
		switch {
		case unequal == nil || len(words) < 2:
			return unequal
		case found == words[0]:
			return inconclusive(Invalid, "%v, and the words after that would be part of the value; %s", unequal, cure)
		}
		return inconclusive(Mistyped, "%v, and all the words after the path are one value; %s", unequal, cure)
	}), checkFit(want.value, path.String(), schema)
}

// Matches tests that an object has all that a YAML document has.
func (k Kind) Matches(document string) (Test, error) {
	node, err := parse(document, "the doc string")
	want := read(node, k.Schema)
	if err == nil && len(want.fields) == 0 {
		err = errors.New("the doc string names no field, so anything would match; give it fields such as status.phase")
	}
	return k.at(nil, func(found any, p place) error {
		return comparison{subset: true}.judge(want, found, p)
	}), cmp.Or(err, checkFit(want.value, "", k.Schema))
}

var conditionsPath = fieldpath.Path{{Key: "status"}, {Key: "conditions"}}

// HasCondition tests for a condition, spelled as in Ready=True. An empty reason is any.
func (k Kind) HasCondition(spelled, reason string) (Test, error) {
	name, status, _ := strings.Cut(spelled, "=")
	if name == "" || strings.ContainsAny(name, `"'*<>|!,`) || !slices.Contains([]string{"True", "False", "Unknown"}, status) {
		return nil, fmt.Errorf("%s is no condition; write its type and True, False or Unknown, as in Ready=True", spelled)
	}
	schema, err := k.Schema.At(conditionsPath, kindschema.Reading)
	if err != nil {
		return nil, fmt.Errorf("this kind has no conditions (%v)", err)
	}
	want := map[string]any{"type": name, "status": status}
	if reason != "" {
		want["reason"] = reason
	}
	return k.at(conditionsPath, func(found any, _ place) error {
		conditions, _ := found.([]any)
		var others []string
		for _, item := range conditions {
			condition, _ := item.(map[string]any)
			if other, _ := condition["type"].(string); other != name {
				others = append(others, other)
				continue
			}
			return judgeCondition(condition, status, reason)
		}
		if near := slipFor(name, others); near != "" {
			return inconclusive(Mistyped, "it has no condition %s; did you mean %s?", name, near)
		}
		return fmt.Errorf("it has no condition %s", name)
	}), checkFit([]any{want}, conditionsPath.String(), schema)
}

func judgeCondition(condition map[string]any, status, reason string) error {
	given, _ := condition["reason"].(string)
	if condition["status"] == status && (reason == "" || given == reason) {
		return nil
	}
	message, _ := condition["message"].(string)
	found := fmt.Errorf("%s=%v with reason %q and message %q", condition["type"], condition["status"], given, message)
	if condition["status"] == status && slipFor(reason, []string{given}) != "" {
		return inconclusive(Mistyped, "%v; did you mean that reason?", found)
	}
	if condition["status"] == "Unknown" {
		return UnknownCondition{found}
	}
	return found
}

// UnknownCondition is the answer about a condition whose status is Unknown.
type UnknownCondition struct{ error }

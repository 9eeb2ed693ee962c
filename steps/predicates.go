package steps

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/righting-harness/righting/steps/internal/fieldpath"
	"github.com/righting-harness/righting/steps/manifest"
)

func predicates() []definition {
	return []definition{{
		pattern: `has condition {word}( with reason {string})`, example: `within 5m Database "orders" has condition Ready=True`,
		doc: "A condition that is not there has none of the three statuses.", predicate: hasCondition,
	}, {
		pattern: `has no {path}`, example: `within 5m Database "orders" has no status.lastError`,
		doc: "The field is absent or empty.",
		predicate: func(a Args) (objectTest, error) {
			return func(object *unstructured.Unstructured) error {
				found, _ := a.values[0].path.Get(object.Object)
				if !slices.Contains([]string{"null", `""`, "[]", "{}"}, encode(found)) {
					return fmt.Errorf("%s is %s", a.Text(0), encode(found))
				}
				return nil
			}, nil
		},
	}, {
		pattern: `has {path} containing {string}`, example: `within 5m Database "orders" has status.message containing "quota"`,
		doc: "The field is text that contains this.",
		predicate: func(a Args) (objectTest, error) {
			return testField(a, func(found any) bool {
				text, isText := found.(string)
				return isText && strings.Contains(text, a.Text(1))
			}), nil
		},
	}, {
		pattern: `has {path} {value}`, example: `within 5m Database "orders" has status.phase "Ready"`,
		doc: `The value is YAML. A path may index a list, as in spec.ports[0] and status.conditions[type=Ready], or quote a key, as in metadata.labels["a.b/c"].`,
		predicate: func(a Args) (objectTest, error) {
			want, err := stepValue(a.Text(1))
			encoded := encode(want)
			test := testField(a, func(found any) bool { return encode(found) == encoded })
			return func(object *unstructured.Unstructured) error {
				unequal := test(object)
				if unequal == nil {
					return nil
				}
				found, _ := a.values[0].path.Get(object.Object)
				return cmp.Or(differsInType(a.Text(0), want, found), unequal)
			}, err
		},
	}, {
		pattern: `satisfies {expression}`, example: `within 5m Database "orders" satisfies "self.status.replicas == 3"`,
		doc: "The CEL expression is true of self. An invariant waits for the fields that it reads to exist. " +
			"One that the step has seen and that then goes counts as 0, false or empty, since Kubernetes omits those.",
		predicate: func(a Args) (objectTest, error) {
			test, err := celTest(a.Text(0))
			return readingOmittedAsZero(test), err
		},
	}, {
		pattern: `matches:`, example: `within 5m Database "orders" matches:`,
		doc: "The object has all that the YAML has. Each item of a list must match a different item, in any order.", predicate: matches,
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

// stepValue reads the YAML value in a step's own text.
func stepValue(text string) (any, error) {
	if misplaced := endsInCluster.FindString(text); misplaced != "" {
		return nil, badInput("the words%s would be part of the value; put them right after the object's name", misplaced)
	}
	return yamlValue(text, "the value "+text)
}

var endsInCluster = regexp.MustCompile(` in cluster "[^"]*"$`)

func yamlValue(text, what string) (any, error) {
	parsed, err := manifest.Value("YAML", 1, []byte(text))
	if err != nil {
		return nil, badInput("%s cannot be read (%v)", what, strings.TrimPrefix(err.Error(), "YAML:"))
	}
	return parsed, nil
}

// encode spells a value for comparing and for messages. It does not shorten it: half a secret would escape redaction.
func encode(value any) string {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it was decoded from JSON or YAML
	return strings.TrimSpace(encoded.String())
}

func testField(a Args, holds func(found any) bool) objectTest {
	return func(object *unstructured.Unstructured) error {
		found, present := a.values[0].path.Get(object.Object)
		switch {
		case holds(found):
			return nil
		case !present:
			return unseen("it has no %s", a.Text(0))
		}
		return fmt.Errorf("%s is %s", a.Text(0), encode(found))
	}
}

func hasCondition(a Args) (objectTest, error) {
	name, status, _ := strings.Cut(a.Text(0), "=")
	if name == "" || !slices.Contains([]string{"True", "False", "Unknown"}, status) {
		return nil, badInput("%s is no condition; write its type and True, False or Unknown, as in Ready=True", a.Text(0))
	}
	path, err := fieldpath.Parse("status.conditions[type=" + name + "]")
	return func(object *unstructured.Unstructured) error {
		found, present := path.Get(object.Object)
		if !present {
			return fmt.Errorf("it has no condition %s", name)
		}
		condition, _ := found.(map[string]any)
		if condition["status"] == status && (!a.given(1) || condition["reason"] == a.Text(1)) {
			return nil
		}
		reason, _ := condition["reason"].(string)
		message, _ := condition["message"].(string)
		return fmt.Errorf("%s=%v with reason %q and message %q", name, condition["status"], reason, message)
	}, err
}

func matches(a Args) (objectTest, error) {
	want, err := yamlValue(a.step.DocString.Content, "the doc string")
	if fields, _ := want.(map[string]any); err == nil && len(fields) == 0 {
		err = badInput("the doc string names no field, so anything would match; give it fields such as status.phase")
	}
	return func(object *unstructured.Unstructured) error { return subset("", want, object.Object) }, err
}

// subset names the first part of want that found lacks. A null in want asks for an absent field.
func subset(path string, want, found any) error {
	switch want := want.(type) {
	case map[string]any:
		if fields, isMap := found.(map[string]any); isMap {
			for _, key := range slices.Sorted(maps.Keys(want)) {
				if err := subset(fieldpath.Child(path, key), want[key], fields[key]); err != nil {
					return err
				}
			}
			return nil
		}
	case []any:
		items, isList := found.([]any)
		if len(want) == 0 && len(items) == 0 && (isList || found == nil) {
			return nil
		}
		if at := unpaired(want, items); at >= 0 && found != nil {
			return fmt.Errorf("no item of %s matches %s; it is %s", path, encode(want[at]), encode(found))
		} else if at < 0 && len(want) > 0 {
			return nil
		}
	default:
		if encode(want) == encode(found) {
			return nil
		}
	}
	if found == nil {
		return unseen("it has no %s", path)
	}
	return cmp.Or(differsInType(path, want, found), fmt.Errorf("%s is %s", path, encode(found)))
}

// differsInType explains two unequal values that read alike, as true and "true" do. For any others it is nil.
func differsInType(path string, want, found any) error {
	wantText, wantIsText := want.(string)
	foundText, foundIsText := found.(string)
	switch {
	case wantIsText && !foundIsText && found != nil && wantText == encode(found):
		return mistyped("%s is %s, which is not text; write the value without quotes", path, wantText)
	case foundIsText && !wantIsText && strings.EqualFold(foundText, encode(want)):
		return mistyped("%s is the text %q; write the value in quotes", path, foundText)
	}
	return nil
}

// unpaired pairs each wanted item with a different found one, and returns the first that cannot be, or -1.
// A greedy pairing would let a loose item take the only match of a strict one, so it moves earlier pairs aside.
func unpaired(want, found []any) int {
	takenBy := slices.Repeat([]int{-1}, len(found))
	var pair func(w int, tried []bool) bool
	pair = func(w int, tried []bool) bool {
		for f := range found {
			if tried[f] || subset("", want[w], found[f]) != nil {
				continue
			}
			if tried[f] = true; takenBy[f] < 0 || pair(takenBy[f], tried) {
				takenBy[f] = w
				return true
			}
		}
		return false
	}
	for w := range want {
		if !pair(w, make([]bool, len(found))) {
			return w
		}
	}
	return -1
}

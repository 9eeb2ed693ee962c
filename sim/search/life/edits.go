package life

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/righting-harness/righting/sim/fault"
	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/predicate"
	"github.com/righting-harness/righting/sim/ref/fieldpath"
	"github.com/righting-harness/righting/sim/trace"
	"github.com/righting-harness/righting/sim/world"
)

// edit is one change of one field.
type edit struct {
	path fieldpath.Path
	// value is JSON, and empty to remove the field.
	value string
	label string
	odds  plan.Odds
}

const (
	// maxEdits is how many changes of one object are tried.
	maxEdits = 16
	// longestValue keeps a change readable in a step.
	longestValue = 400
	addedKey     = "righting-test"
	otherImage   = "righting.test/other:1"
)

var (
	quantity     = regexp.MustCompile(`^([1-9]\d{0,5})([KMGT]i|[MGT])$`)
	storageField = regexp.MustCompile(`(?i)storage|size|volume|disk|capacity`)
	releaseField = regexp.MustCompile(`(?i)(image|version|tag)$`)
	// tagMap matches the maps that take any key, and selector those in which one more only makes nothing match.
	tagMap   = regexp.MustCompile(`(?i)(labels|annotations)$`)
	selector = regexp.MustCompile(`(?i)selector|matchLabels`)
)

// editor gathers the changes of one object.
type editor struct {
	all []edit
}

// editsOf lists changes of an object: those of different sorts first, and the likeliest of those first.
func editsOf(a world.Applied, samples []world.Applied, irreversible []string) (edits []edit, dropped int) {
	e, content := &editor{}, decode(a.Content)
	switch spec := (fieldpath.Path{{Key: "spec"}}); a.Object.Kind {
	case "Secret":
		for _, key := range slices.Concat(keysOf(content["data"]), keysOf(content["stringData"])) {
			e.add(fieldpath.Path{{Key: "data"}, {Key: key}}, "cm90YXRlZA==", "rotated", plan.Likely)
		}
	case "ConfigMap":
		for _, key := range keysOf(content["data"]) {
			if text, _ := content["data"].(map[string]any)[key].(string); !strings.Contains(text, trace.Redacted) {
				e.add(fieldpath.Path{{Key: "data"}, {Key: key}}, otherText(text), "reconfigured", plan.Likely)
			}
		}
		e.add(fieldpath.Path{{Key: "data"}, {Key: addedKey}}, "x", "key added", plan.Usual)
	default:
		e.walk(spec, content["spec"], a.Spec)
		for _, other := range samples {
			if other.Object.Kind == a.Object.Kind {
				e.toward(spec, content["spec"], decode(other.Content)["spec"])
			}
		}
	}
	e.all = slices.DeleteFunc(e.all, func(one edit) bool {
		return fault.IsFinal(one.path.String()) || slices.ContainsFunc(irreversible, func(outer string) bool {
			return fieldpath.Covers(outer, one.path.String()) || fieldpath.Covers(one.path.String(), outer)
		})
	})
	slices.SortStableFunc(e.all, func(x, y edit) int { return cmp.Or(cmp.Compare(x.odds, y.odds), len(x.path)-len(y.path)) })
	for len(e.all) > 0 && len(edits) < maxEdits {
		taken := map[string]bool{}
		e.all = slices.DeleteFunc(e.all, func(one edit) bool {
			if taken[one.label] || len(edits) == maxEdits {
				return false
			}
			taken[one.label], edits = true, append(edits, one)
			return true
		})
	}
	return edits, len(e.all)
}

// otherText keeps a file of settings one, since most formats allow an empty line at the end.
func otherText(text string) string {
	if strings.ContainsAny(text, "\n{") {
		return text + "\n"
	}
	return fault.Mistype(text)
}

func decode(content json.RawMessage) (object map[string]any) {
	_ = utiljson.Unmarshal(content, &object) // it was encoded from an object
	return object
}

func keysOf(value any) []string {
	fields, _ := value.(map[string]any)
	return slices.Sorted(maps.Keys(fields))
}

// add notes a change, or with nil a removal.
func (e *editor) add(path fieldpath.Path, value any, label string, odds plan.Odds) {
	one := edit{path: slices.Clone(path), label: label, odds: odds}
	if value != nil {
		one.value = predicate.Encode(value)
	}
	known := slices.ContainsFunc(e.all, func(other edit) bool { return slices.Equal(other.path, path) && other.value == one.value })
	if !known && len(one.value) <= longestValue && !strings.Contains(one.value, trace.Redacted) {
		e.all = append(e.all, one)
	}
}

// walk changes a value by its meaning, or else by its type. The schema may be nil.
func (e *editor) walk(path fieldpath.Path, value any, schema map[string]any) {
	at := path.String()
	if selector.MatchString(at) {
		return
	}
	enum, _ := schema["enum"].([]any)
	for _, other := range enum {
		if predicate.Encode(other) != predicate.Encode(cmp.Or(scalar(value), scalar(schema["default"]))) {
			e.add(path, other, "other option", plan.Usual)
		}
	}
	if len(enum) > 0 {
		return
	}
	switch v := value.(type) {
	case nil:
		e.fillIn(path, schema)
	case bool:
		e.add(path, !v, "switched", plan.Usual)
	case int64:
		e.number(path, v)
	case string:
		e.text(path, v)
	case []any:
		e.list(path, v, schema)
	case map[string]any:
		e.fields(path, v, schema)
	}
}

func scalar(value any) any {
	switch value.(type) {
	case map[string]any, []any:
		return nil
	}
	return value
}

// fillIn gives a value to a field that the object leaves out.
func (e *editor) fillIn(path fieldpath.Path, schema map[string]any) {
	switch at := path.String(); {
	case schema["type"] == "boolean":
		e.add(path, schema["default"] != true, "switched", plan.Usual)
	case schema["type"] == "integer" && fault.IsCount(at):
		e.add(path, 2, "scaled up", plan.Likely)
	case schema["type"] == "string" && at == "spec.image":
		e.add(path, otherImage, "upgraded", plan.Likely)
	case schema["type"] == "object" && schema["required"] == nil:
		e.fields(path, nil, schema)
	}
}

func (e *editor) number(path fieldpath.Path, n int64) {
	if !fault.IsCount(path.String()) {
		e.add(path, n+1, "changed", plan.Usual)
		return
	}
	e.add(path, n+1, "scaled up", plan.Likely)
	if n > 1 {
		e.add(path, n-1, "scaled down", plan.Likely)
	}
	if n > 0 {
		e.add(path, 0, "scaled to zero", plan.Usual)
	}
}

func (e *editor) text(path fieldpath.Path, text string) {
	switch at, amount := path.String(), quantity.FindStringSubmatch(text); {
	case text == "", strings.Contains(text, trace.Redacted):
	case amount != nil:
		n, _ := strconv.Atoi(amount[1]) // it matched as a few digits
		if doubled := fmt.Sprint(2*n, amount[2]); storageField.MatchString(at) {
			e.add(path, doubled, "resized", plan.Likely)
		} else {
			e.add(path, doubled, "changed", plan.Usual)
		}
	case releaseField.MatchString(at):
		e.add(path, fault.Mistype(text), "upgraded", plan.Likely)
	default:
		e.add(path, fault.Mistype(text), "renamed", plan.Usual)
	}
}

func (e *editor) list(path fieldpath.Path, items []any, schema map[string]any) {
	if len(items) == 0 {
		return
	}
	item := func(i int) fieldpath.Path {
		return append(slices.Clip(path), fieldpath.Segment{InList: true, Index: i})
	}
	last := len(items) - 1
	if last > 0 {
		e.add(item(last), nil, "item removed", plan.Likely)
	}
	switch v := items[last].(type) {
	case string:
		e.add(item(last+1), fault.Mistype(v), "item added", plan.Usual)
	case map[string]any:
		itemSchema, _ := schema["items"].(map[string]any)
		e.walk(item(0), items[0], itemSchema)
	}
}

func (e *editor) fields(path fieldpath.Path, fields, schema map[string]any) {
	child := func(key string) fieldpath.Path { return append(slices.Clip(path), fieldpath.Segment{Key: key}) }
	properties, _ := schema["properties"].(map[string]any)
	required, _ := schema["required"].([]any)
	if values, _ := schema["additionalProperties"].(map[string]any); values["type"] == "string" || tagMap.MatchString(path.String()) && len(fields) > 0 {
		e.add(child(addedKey), "x", "key added", plan.Usual)
	}
	names := slices.Concat(keysOf(fields), keysOf(properties))
	for i, name := range names {
		if slices.Index(names, name) < i {
			continue
		}
		property, _ := properties[name].(map[string]any)
		e.walk(child(name), fields[name], property)
		if len(path) == 1 && property != nil && fields[name] != nil && !slices.Contains(required, any(name)) {
			e.add(child(name), nil, "field removed", plan.Usual)
		}
	}
}

// toward takes each value in which another sample differs.
func (e *editor) toward(path fieldpath.Path, own, other any) {
	ownFields, isMap := own.(map[string]any)
	otherFields, bothMaps := other.(map[string]any)
	ownItems, _ := own.([]any)
	otherItems, _ := other.([]any)
	switch {
	case other == nil, selector.MatchString(path.String()), predicate.Encode(own) == predicate.Encode(other):
	case isMap && bothMaps:
		for _, key := range keysOf(otherFields) {
			e.toward(append(slices.Clip(path), fieldpath.Segment{Key: key}), ownFields[key], otherFields[key])
		}
	case len(ownItems) == 1 && len(otherItems) == 1:
		e.toward(append(slices.Clip(path), fieldpath.Segment{InList: true}), ownItems[0], otherItems[0])
	case own == nil:
		e.add(path, other, "feature added", plan.Likely)
	default:
		e.add(path, other, "as another sample", plan.Likely)
	}
}

package story

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/righting-harness/righting/reports/internal/text"
	"github.com/righting-harness/righting/sim/trace"
)

// object is a decoded JSON object.
type object = map[string]any

// Versions remembers each object as it was last written, so as to say what the next write changed.
type Versions map[string]object

// Key identifies the object of a call, across its subresources.
func Key(c trace.Call) string {
	return strings.Join([]string{c.Target, c.Kind, c.Namespace, c.Name}, "/")
}

// Change takes in the next event and says briefly what it changed, such as
// "status.state Schedulable -> ApplyFailed". It is empty if the trace does not tell.
func (v Versions) Change(e trace.Event) string {
	var after object
	decoder := json.NewDecoder(bytes.NewReader(e.Object))
	decoder.UseNumber()
	if e.Kind == "" || decoder.Decode(&after) != nil {
		return ""
	}
	key := Key(e.Call)
	before, known := v[key]
	meta, _ := after["metadata"].(object)
	for _, bookkeeping := range []string{"resourceVersion", "managedFields", "generation"} {
		delete(meta, bookkeeping)
	}
	if e.Verb == "delete" {
		if finalizers, held := meta["finalizers"]; held {
			v[key] = after
			return "held by " + brief(finalizers)
		}
		return "deleted"
	}
	if kind, _ := after["kind"].(string); kind != "" && kind != e.Kind {
		return "" // A subresource answered with a type of its own, such as Scale.
	}
	v[key] = after
	oldMeta, _ := before["metadata"].(object)
	switch {
	case e.Verb == "create" && e.Subresource == "", known && !reflect.DeepEqual(oldMeta["uid"], meta["uid"]):
		return "created"
	case !known && e.Status == 201:
		return "created"
	case !known:
		return ""
	}
	return summarise(compare("", before, after))
}

// difference is one field that a write changed. A side that is nil is absent.
type difference struct {
	path     string
	from, to any
}

func compare(path string, from, to any) []difference {
	if reflect.DeepEqual(from, to) {
		return nil
	}
	oldFields, oldOK := fields(path, from)
	newFields, newOK := fields(path, to)
	_, isText := from.(string)
	if !oldOK || !newOK || (to == nil && (isText || strings.HasSuffix(path, "]"))) {
		return []difference{{path, from, to}}
	}
	all := maps.Clone(oldFields)
	maps.Copy(all, newFields)
	var found []difference
	for _, child := range slices.Sorted(maps.Keys(all)) {
		found = append(found, compare(child, oldFields[child], newFields[child])...)
	}
	if len(found) == 0 {
		return []difference{{path, from, to}} // Only an order changed, or something empty came or went.
	}
	return found
}

// fields gives the parts of a value by their paths. It is false for a value that reads better whole.
func fields(path string, value any) (object, bool) {
	parts := object{}
	switch value := value.(type) {
	case nil:
	case string:
		var inner object // Annotations often hold JSON.
		if json.Unmarshal([]byte(value), &inner) != nil || inner == nil {
			return nil, false
		}
		return fields(path, inner)
	case object:
		for name, part := range value {
			parts[strings.TrimPrefix(path+"."+name, ".")] = part
		}
	case []any:
		for i, item := range value {
			item, ok := item.(object)
			if !ok {
				return nil, false
			}
			child := fmt.Sprintf("%s[%d]", path, i)
			for _, field := range []string{"name", "type"} {
				id, _ := item[field].(string)
				if named := path + "[" + id + "]"; id != "" && parts[named] == nil {
					child, item = named, maps.Clone(item)
					delete(item, field)
					break
				}
			}
			parts[child] = item
		}
	default:
		return nil, false
	}
	return parts, true
}

// rank puts first the fields that tell most about where a controller stands.
func (d difference) rank() int {
	leaf := strings.ToLower(d.path[strings.LastIndexByte(d.path, '.')+1:])
	switch {
	case strings.HasSuffix(leaf, "time"), strings.HasSuffix(leaf, "timestamp"), strings.HasSuffix(leaf, "generation"):
		return 5
	case leaf == "state", leaf == "phase":
		return 0
	case leaf == "status", leaf == "finalizers", strings.HasPrefix(d.path, "spec."):
		return 1
	case leaf == "reason", leaf == "message", strings.HasSuffix(leaf, "error"):
		return 2
	case strings.HasPrefix(d.path, "metadata."):
		return 4
	}
	return 3
}

func (d difference) String() string {
	path := keyDomain.ReplaceAllString(strings.TrimPrefix(d.path, "metadata."), "$1")
	if rest, ok := strings.CutPrefix(path, "status.conditions["); ok {
		name, field, _ := strings.Cut(rest, "]")
		path = name + strings.TrimSuffix(field, ".status")
	}
	switch {
	case d.from == nil:
		return path + "=" + brief(d.to)
	case d.to == nil:
		return path + " removed"
	}
	from, to := contrast(d.from, d.to)
	return path + " " + brief(from) + " -> " + brief(to)
}

// keyDomain is the prefix of a label's or an annotation's key.
var keyDomain = regexp.MustCompile(`^(labels\.|annotations\.)[^/]*/`)

// contrast cuts two long texts down to where they part, so that both fit on a line.
func contrast(from, to any) (any, any) {
	const room, lead = 28, 8
	oldText, _ := from.(string)
	newText, _ := to.(string)
	a, b := []rune(oldText), []rune(newText)
	if len(a) <= room || len(b) <= room {
		return from, to
	}
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	if same > room-lead {
		oldText, newText = "…"+string(a[same-lead:]), "…"+string(b[same-lead:])
	}
	return text.Clip(oldText, room), text.Clip(newText, room)
}

func summarise(found []difference) string {
	const shown = 3
	if len(found) == 0 {
		return "no change"
	}
	slices.SortStableFunc(found, func(a, b difference) int {
		return cmp.Or(a.rank()-b.rank(), strings.Count(a.path, ".")-strings.Count(b.path, "."))
	})
	var parts []string
	for _, d := range found[:min(shown, len(found))] {
		parts = append(parts, d.String())
	}
	if len(found) > shown {
		parts = append(parts, fmt.Sprintf("%d more", len(found)-shown))
	}
	return strings.Join(parts, ", ")
}

func brief(value any) string {
	switch value := value.(type) {
	case string:
		if value == "" || strings.ContainsAny(value, " ,\n") {
			return `"` + text.Clip(value, 60) + `"`
		}
		return text.Clip(value, 60)
	case []any:
		parts := make([]string, len(value))
		for i, item := range value {
			parts[i] = brief(item)
		}
		return "[" + text.Clip(strings.Join(parts, ", "), 60) + "]"
	case object:
		return "{…}"
	}
	return fmt.Sprint(value)
}

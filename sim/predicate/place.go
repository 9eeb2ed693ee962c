package predicate

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/righting-harness/righting/internal/source"
	"github.com/righting-harness/righting/sim/kindschema"
	"github.com/righting-harness/righting/sim/ref/fieldpath"
)

// place is a position in an object, with what is known of the value there.
type place struct {
	path         string
	schema, seen *kindschema.Schema
	// declared says that the schema vouches for it.
	declared bool
	// noZero is set where an absent value is not a zero one, as for a map's key.
	noZero bool
	// unwritten is set, at the root and inside the status, while the object has yet to get a status.
	unwritten bool
	// name and siblings are those of a field.
	name     string
	siblings map[string]any
}

// field moves to a field of the value here. That is nil if it is absent.
func (p place) field(parent map[string]any, name string) place {
	declared, _ := p.schema.Field(name)
	seen, _ := p.seen.Field(name)
	return place{
		path: fieldpath.Child(p.path, name), schema: declared.Schema, seen: seen.Schema, declared: declared.Declared,
		noZero:    declared.Declared && !declared.OmittedIsZero || parent == nil && p.noZero,
		unwritten: p.unwritten && (p.path != "" || name == "status"), name: name, siblings: parent,
	}
}

func (p place) item(segment fieldpath.Segment) place {
	return place{
		path: segment.After(p.path), schema: p.schema.Item(), seen: p.seen.Item(), declared: p.schema != nil,
		noZero: true, unwritten: p.unwritten,
	}
}

func (p place) index(i int) place { return p.item(fieldpath.Segment{InList: true, Index: i}) }

// zero returns what an absent value equals, or nil. Where the type is not known, it is that of what the value is
// compared with.
func (p place) zero(other any) any {
	switch {
	case p.noZero:
		return nil
	case p.schema != nil:
		return p.schema.Zero()
	case p.seen != nil:
		return p.seen.Zero()
	case isZero(other) && p.misspelling() == "":
		return other
	}
	return nil
}

// misspelling returns the field beside it that a field which was never seen is probably a slip for.
func (p place) misspelling() string {
	if p.declared || p.seen != nil {
		return ""
	}
	return slipFor(p.name, slices.Sorted(maps.Keys(p.siblings)))
}

// slipFor returns the name that differs from this one only by case or one letter. Digits tell names apart.
func slipFor(name string, names []string) string {
	digits := func(text string) string {
		return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsDigit(r) }), "")
	}
	for _, other := range names {
		if source.Within(min(1, len(name)/4), name, other) && digits(name) == digits(other) {
			return other
		}
	}
	return ""
}

// missing is the answer for an absent value.
func (p place) missing() error {
	switch near := p.misspelling(); {
	case p.declared || p.seen != nil:
		return fmt.Errorf("it has no %s", p.path)
	case near != "":
		return inconclusive(Unseen, "it has no %s; did you mean %s?", p.path, near)
	}
	return inconclusive(Unseen, "it has no %s", p.path)
}

// follow returns the value at a path, which is nil if it is absent. It fails where the object shows what no schema
// did: that the path is miswritten.
func (p place) follow(value any, path fieldpath.Path) (any, place, error) {
	for i, segment := range path {
		list, isList := value.([]any)
		fields, _ := value.(map[string]any)
		switch {
		case segment.InList:
			p = p.item(segment)
			value = p.pick(list, segment)
		case isList:
			return nil, p, Inconclusive{kindschema.ListCrossed(p.path, segment.Key), Invalid}
		default:
			if value = fields[segment.Key]; value == nil && p.schema.Item() == nil {
				if key := kindschema.DottedKey(path[i:]); fields[key] != nil {
					return nil, p, inconclusive(Invalid, "a dot in a key needs quotes; write %s", fieldpath.Child(p.path, key))
				}
			}
			slipped := fields == nil && i > 0 && p.misspelling() != ""
			p = p.field(fields, segment.Key)
			p.noZero = p.noZero || slipped
		}
	}
	return value, p, nil
}

// pick returns the item that a segment names. p is the place of that item.
func (p place) pick(list []any, segment fieldpath.Segment) any {
	if segment.Field == "" {
		if segment.Index < len(list) {
			return list[segment.Index]
		}
		return nil
	}
	for _, item := range list {
		fields, _ := item.(map[string]any)
		key := fields[segment.Field]
		if key == nil {
			key = p.field(fields, segment.Field).zero(nil)
		}
		if key != nil && fmt.Sprint(key) == segment.Value {
			return item
		}
	}
	return nil
}

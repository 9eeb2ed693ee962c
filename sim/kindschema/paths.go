package kindschema

import (
	"fmt"
	"slices"
	"strings"

	"github.com/righting-harness/righting/internal/source"
	"github.com/righting-harness/righting/sim/ref/fieldpath"
)

// Use is what a path is for.
type Use int

// The uses.
const (
	Reading Use = iota
	Writing
	// Covering is for a path that stands for every item of its lists, and so needs no index.
	Covering
)

// At describes the value at a path, or says why there can be none.
func (s *Schema) At(path fieldpath.Path, use Use) (*Schema, error) {
	at := ""
	for i, segment := range path {
		if use == Covering && !segment.InList && s.Is(List) {
			s = s.item
		}
		var err error
		switch {
		case segment.InList:
			s, err = s.selected(at, segment)
		case s.Is(Map) && i+1 < len(path) && !path[i+1].InList && s.item != nil && !s.item.Is(Object, Map, List):
			err = fmt.Errorf("a dot in a key needs quotes; write %s", fieldpath.Child(at, DottedKey(path[i:])))
		default:
			s, err = s.Child(at, segment.Key, use)
		}
		if err != nil {
			return nil, err
		}
		at = segment.After(at)
	}
	return s, nil
}

// DottedKey is the one key that the keys at the start of a path would be, had it been quoted.
func DottedKey(path fieldpath.Path) string {
	var keys []string
	for _, segment := range path {
		if segment.InList {
			break
		}
		keys = append(keys, segment.Key)
	}
	return strings.Join(keys, ".")
}

func (s *Schema) selected(at string, segment fieldpath.Segment) (*Schema, error) {
	if s != nil && s.Type != List {
		return nil, fmt.Errorf("%s is %s, not a list; leave out the index", Subject(at), s.Type)
	}
	if segment.Field == "" {
		return s.Item(), nil
	}
	key, err := s.Item().Child(at+"[0]", segment.Field, Reading)
	if err != nil {
		return nil, err
	}
	if key.Is(Object, Map, List) {
		return nil, fmt.Errorf("the %s of an item of %s is %s; pick the item by another field", segment.Field, at, key.Type)
	}
	return s.Item(), key.CheckEnum(fieldpath.Child(at+"[0]", segment.Field), segment.Value)
}

// Subject names the value at a path in a message.
func Subject(at string) string {
	if at == "" {
		return "the object"
	}
	return at
}

// NoField is the error for a field that an object cannot have.
type NoField struct {
	// Parent is the path of the object. Nearest is the path that may have been meant, or empty.
	Parent, Name, Nearest string
	known                 []string
}

func (e NoField) Error() string {
	text := "this kind has no field " + fieldpath.Child(e.Parent, e.Name)
	switch {
	case e.Nearest != "":
		return text + "; did you mean " + e.Nearest + "?"
	case len(e.known) == 0:
		return text + "; its schema gives " + Subject(e.Parent) + " no fields"
	}
	return text + "; " + Subject(e.Parent) + " has " + strings.Join(e.known, ", ")
}

// Child describes a field or a key of the value at a path, or says why there can be none.
func (s *Schema) Child(at, name string, use Use) (*Schema, error) {
	field, possible := s.Field(name)
	switch {
	case field.WriteOnly && use != Writing:
		return nil, fmt.Errorf("%s is never stored; ask about data, which holds it in base64", name)
	case possible:
		return field.Schema, nil
	case s.Type == List:
		return nil, ListCrossed(at, name)
	case s.Type != Object:
		return nil, fmt.Errorf("%s is %s, and has no field %s; end the path there", at, s.Type, name)
	}
	return nil, NoField{Parent: at, Name: name, Nearest: s.nearestField(at, name), known: s.names()}
}

// ListCrossed is the error for a path that asks a list for a field.
func ListCrossed(at, name string) error {
	return fmt.Errorf("%s is a list; name an item, as in %s", at, fieldpath.Child(at+"[0]", name))
}

// nearestField looks for a slip of the keys, and then for a parent or two that were left out.
func (s *Schema) nearestField(at, name string) string {
	if near := Nearest(name, s.names()); near != "" {
		return fieldpath.Child(at, near)
	}
	type parent struct {
		*Schema
		at string
	}
	level := []parent{{s, at}}
	for range 3 {
		var next []parent
		for _, p := range level {
			for _, child := range p.names() {
				if child == name {
					return fieldpath.Child(p.at, name)
				}
				if field, _ := p.Field(child); field.Schema.Is(Object) {
					next = append(next, parent{field.Schema, fieldpath.Child(p.at, child)})
				}
			}
		}
		level = next
	}
	return ""
}

// Nearest returns the known word that the fewest slips turn into this one, or nothing if none is near.
func Nearest(word string, known []string) string {
	for slips := range min(3, 1+len(word)/5) + 1 {
		if at := slices.IndexFunc(known, func(other string) bool { return source.Within(slips, word, other) }); at >= 0 {
			return known[at]
		}
	}
	return ""
}

// CheckEnum refuses a scalar that is not among the only values of the field at a path. The zero value stands for an
// omitted field.
func (s *Schema) CheckEnum(at string, value any) error {
	if s == nil || len(s.Enum) == 0 {
		return nil
	}
	spelled, allowed := fmt.Sprint(value), make([]string, len(s.Enum))
	for i, one := range s.Enum {
		allowed[i] = fmt.Sprint(one)
	}
	if slices.Contains(allowed, spelled) || spelled == fmt.Sprint(s.Zero()) {
		return nil
	}
	if near := Nearest(spelled, allowed); near != "" && s.Type == Text {
		return fmt.Errorf("%s is never %q; did you mean %q?", at, spelled, near)
	}
	return fmt.Errorf("%s is never %q; it is one of %s", at, spelled, strings.Join(allowed, ", "))
}

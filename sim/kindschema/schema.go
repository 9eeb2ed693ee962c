// Package kindschema says which fields the objects of a kind can have, and of what type: from the Go type of a built-in
// kind, or from the OpenAPI schema of a custom one.
//
// It is internal to Righting: its exports are no promise.
package kindschema

import (
	"maps"
	"slices"
)

// Type is what a field holds, spelled for a message.
type Type string

// The types.
const (
	Text      Type = "text"
	Bytes     Type = "base64 text"
	Integer   Type = "a whole number"
	Number    Type = "a number"
	Boolean   Type = "true or false"
	IntOrText Type = "a whole number or text"
	Quantity  Type = "a quantity"
	// QuantityOrText is a CRD's int-or-string, which is how a CRD spells a quantity too.
	QuantityOrText Type = "a number, a quantity or text"
	Object         Type = "an object"
	Map            Type = "a map"
	List           Type = "a list"
)

// Schema describes a value. A nil Schema says nothing of it, and has every method.
type Schema struct {
	Type Type
	// Enum lists the only values that it can have, if there is such a list.
	Enum []any
	// Custom marks the root of a kind that has no Go type.
	Custom bool

	// open is set for an object that may have other fields too.
	open   bool
	fields map[string]Field
	// properties and required are OpenAPI's. They are read on demand, since a CRD may be a megabyte.
	properties map[string]any
	required   []any
	item       *Schema
}

// Field is a field of an object, or a key of a map.
type Field struct {
	// Schema is nil if nothing is known of the value.
	Schema *Schema
	// Declared is false for what an object merely does not forbid.
	Declared bool
	// OmittedIsZero is false where Kubernetes tells an absent value from a zero one.
	OmittedIsZero bool
	// WriteOnly marks a field that the server takes and never gives back.
	WriteOnly bool
}

// Is reports whether the value is known to be of one of the types.
func (s *Schema) Is(types ...Type) bool { return s != nil && slices.Contains(types, s.Type) }

// Field looks up a field or a key, and reports whether there can be one.
func (s *Schema) Field(name string) (Field, bool) {
	if s == nil {
		return Field{}, true
	}
	if s.Type == Map {
		return Field{Schema: s.item, Declared: true}, true
	}
	if field, found := s.fields[name]; found {
		return field, true
	}
	if property, found := s.properties[name].(map[string]any); found {
		return openAPIField(property, slices.Contains(s.required, any(name))), true
	}
	return Field{}, s.open
}

// ListOf describes a list of such items.
func ListOf(item *Schema) *Schema { return &Schema{Type: List, item: item} }

// Item describes the items of a list, or the values of a map.
func (s *Schema) Item() *Schema {
	if s == nil {
		return nil
	}
	return s.item
}

func (s *Schema) names() []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(s.fields)), maps.Keys(s.properties))
	slices.Sort(names)
	return slices.Compact(names)
}

// Zero returns the zero value as an unstructured object would hold it, or nil if the type is not known.
func (s *Schema) Zero() any {
	switch {
	case s.Is(Text, Bytes):
		return ""
	case s.Is(Quantity):
		return "0"
	case s.Is(Integer, IntOrText, QuantityOrText):
		return int64(0)
	case s.Is(Number):
		return float64(0)
	case s.Is(Boolean):
		return false
	case s.Is(Object, Map):
		return map[string]any{}
	case s.Is(List):
		return []any{}
	}
	return nil
}

// Learn returns a schema of all that s describes and the value has. It changes s, which must be nil or its own result.
func (s *Schema) Learn(value any) *Schema {
	switch value := value.(type) {
	case map[string]any:
		if !s.Is(Object) {
			s = &Schema{Type: Object, open: true, fields: map[string]Field{}}
		}
		for name, inner := range value {
			s.fields[name] = Field{Schema: s.fields[name].Schema.Learn(inner), OmittedIsZero: true}
		}
	case []any:
		if !s.Is(List) {
			s = &Schema{Type: List}
		}
		for _, item := range value {
			s.item = s.item.Learn(item)
		}
	case string:
		return text
	case bool:
		return boolean
	case int64:
		return integer
	case float64:
		return number
	}
	return s
}

var (
	text    = &Schema{Type: Text}
	boolean = &Schema{Type: Boolean}
	integer = &Schema{Type: Integer}
	number  = &Schema{Type: Number}
)

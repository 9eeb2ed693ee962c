package predicate

import (
	"encoding/base64"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/righting-harness/righting/internal/source"
	"github.com/righting-harness/righting/internal/yamldoc"
	"github.com/righting-harness/righting/sim/kindschema"
	"github.com/righting-harness/righting/sim/ref/fieldpath"
)

// wanted is a YAML value that was read against a schema.
type wanted struct {
	// value is the whole of it, as an unstructured object would hold it.
	value any
	// bare is how a scalar was written, if that was without quotes and YAML would not have taken it for text.
	bare   string
	fields map[string]wanted
	items  []wanted
}

// parse returns nil for a document that is empty or null.
func parse(text, what string) (*yaml.Node, error) {
	problems := &source.Problems{File: "YAML"}
	documents := yamldoc.Read([]byte(text), 1, problems)
	if len(documents) > 1 {
		problems.Add(documents[1].Line, "a second YAML document starts here; give only one")
	}
	if err := problems.Err(); err != nil {
		return nil, fmt.Errorf("%s cannot be read (%v)", what, strings.TrimPrefix(err.Error(), "YAML:"))
	}
	if len(documents) == 0 {
		return nil, nil
	}
	return documents[0].Node, nil
}

var (
	endsInCluster = regexp.MustCompile(` in cluster "[^"]*"$`)
	writtenNull   = regexp.MustCompile(`^(null|Null|NULL|~)( +#.*)?$`)
)

// parseInline reads the value in a step's own text, and refuses text of which YAML would drop a part.
func parseInline(text string) (*yaml.Node, error) {
	if misplaced := endsInCluster.FindString(text); misplaced != "" {
		return nil, fmt.Errorf("the words%s would be part of the value; put them right after the object's name", misplaced)
	}
	text = strings.TrimSpace(text)
	node, err := parse(text, "the value "+text)
	if err != nil {
		return nil, err
	}
	lost := node == nil && !writtenNull.MatchString(text)
	if node != nil && !strings.ContainsAny(text[:1], `"'`) && !strings.HasPrefix(text, "!!") {
		read, isText := yamldoc.Scalar(node).(string)
		lost = isText && read != text
	}
	if lost {
		return nil, errors.New("YAML would drop part of the value, since #, &, !, | and > mean something to it; put the value in quotes")
	}
	return node, nil
}

// Value reads a value that is to be written to a field. Whether it fits is for the server to say.
func Value(text string, schema *kindschema.Schema) (any, error) {
	node, err := parseInline(text)
	return read(node, schema).value, err
}

// read takes an unquoted scalar for the text that was written, where the schema says text.
func read(node *yaml.Node, schema *kindschema.Schema) wanted {
	switch {
	case node == nil:
		return wanted{}
	case node.Kind == yaml.MappingNode:
		values, fields := map[string]any{}, map[string]wanted{}
		for _, entry := range yamldoc.Entries(node) {
			name := entry.Key.Value
			field, _ := schema.Field(name)
			fields[name] = read(entry.Value, field.Schema)
			values[name] = fields[name].value
		}
		return wanted{value: values, fields: fields}
	case node.Kind == yaml.SequenceNode:
		values, items := make([]any, len(node.Content)), make([]wanted, len(node.Content))
		for i, item := range node.Content {
			items[i] = read(item, schema.Item())
			values[i] = items[i].value
		}
		return wanted{value: values, items: items}
	}
	w := wanted{value: yamldoc.Scalar(node)}
	if _, isText := w.value.(string); !isText && w.value != nil {
		_, isInt := w.value.(int64)
		if w.bare = node.Value; schema.Is(kindschema.Text, kindschema.Bytes) || !isInt && schema.Is(kindschema.IntOrText, kindschema.QuantityOrText) {
			w.value = w.bare
		}
	}
	return w
}

// checkFit says why the field at a path can never have a value. It does not repeat the value, which may be a secret.
func checkFit(value any, at string, schema *kindschema.Schema) error {
	if schema == nil || value == nil {
		return nil
	}
	fits, cure := false, "give a value of that type"
	switch value := value.(type) {
	case map[string]any:
		if schema.Is(kindschema.Object, kindschema.Map) {
			return checkFields(value, at, schema)
		}
	case []any:
		if schema.Is(kindschema.List) {
			return checkItems(value, at, schema)
		}
	case string:
		_, isQuantity := quantityOf(value)
		fits = schema.Is(kindschema.Text, kindschema.IntOrText, kindschema.QuantityOrText) ||
			schema.Is(kindschema.Quantity) && isQuantity || schema.Is(kindschema.Bytes) && isBase64(value)
		if schema.Is(kindschema.Integer, kindschema.Number, kindschema.Boolean) {
			cure = "write one, with no quotes and no other words"
		}
	case bool:
		fits = schema.Is(kindschema.Boolean)
	case int64:
		fits = schema.Is(kindschema.Integer, kindschema.Number, kindschema.IntOrText, kindschema.Quantity, kindschema.QuantityOrText)
	case float64:
		fits = schema.Is(kindschema.Number, kindschema.Quantity)
	}
	if fits {
		return schema.CheckEnum(at, value)
	}
	if schema.Is(kindschema.Text) {
		cure = "put it in quotes"
	} else if schema.Is(kindschema.List) {
		cure = "give the whole list in [ ], or name an item, as in " + at + "[0]"
	}
	return fmt.Errorf("%s is %s, so this value can never match; %s", kindschema.Subject(at), schema.Type, cure)
}

func checkFields(fields map[string]any, at string, schema *kindschema.Schema) error {
	for _, name := range sortedKeys(fields) {
		field, err := schema.Child(at, name, kindschema.Reading)
		if err == nil {
			err = checkFit(fields[name], fieldpath.Child(at, name), field)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func checkItems(items []any, at string, schema *kindschema.Schema) error {
	for i, item := range items {
		if err := checkFit(item, fmt.Sprintf("%s[%d]", at, i), schema.Item()); err != nil {
			return err
		}
	}
	return nil
}

func isBase64(text string) bool {
	_, err := base64.StdEncoding.DecodeString(text)
	return err == nil
}

// hugeExponent would take minutes to compare.
var hugeExponent = regexp.MustCompile(`[eE][-+]?\d{4}`)

func quantityOf(value any) (resource.Quantity, bool) {
	switch value := value.(type) {
	case *resource.Quantity:
		return *value, true
	case string, int64, uint64, float64:
		if text := fmt.Sprint(value); strings.ContainsAny(text, "0123456789") && !hugeExponent.MatchString(text) {
			quantity, err := resource.ParseQuantity(text)
			return quantity, err == nil
		}
	}
	return resource.Quantity{}, false
}

// compareQuantities reports false unless both are quantities.
func compareQuantities(a, b any) (order int, both bool) {
	first, isFirst := quantityOf(a)
	second, isSecond := quantityOf(b)
	return first.Cmp(second), isFirst && isSecond
}

func isQuantity(schema *kindschema.Schema) bool {
	return schema.Is(kindschema.Quantity, kindschema.QuantityOrText)
}

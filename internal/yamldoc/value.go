package yamldoc

import (
	"math"

	"go.yaml.in/yaml/v3"
)

// Value returns a node from Read as the Go values of an unstructured object: whole numbers are int64.
func Value(node *yaml.Node) any {
	switch node.Kind {
	case yaml.MappingNode:
		fields := make(map[string]any, len(node.Content)/2)
		for i := 0; i < len(node.Content); i += 2 {
			fields[node.Content[i].Value] = Value(node.Content[i+1])
		}
		return fields
	case yaml.SequenceNode:
		items := make([]any, len(node.Content))
		for i, item := range node.Content {
			items[i] = Value(item)
		}
		return items
	}
	value, _ := scalar(node)
	return value
}

// oldBooleans are those of YAML 1.1. kubectl reads them so, and a manifest must mean here what it means there.
var oldBooleans = map[string]bool{
	"y": true, "Y": true, "yes": true, "Yes": true, "YES": true, "on": true, "On": true, "ON": true,
	"n": false, "N": false, "no": false, "No": false, "NO": false, "off": false, "Off": false, "OFF": false,
}

func scalar(node *yaml.Node) (value any, ok bool) {
	if truth, old := oldBooleans[node.Value]; old && node.Style == 0 {
		return truth, true
	}
	switch node.ShortTag() {
	case "!!null", "!!bool", "!!int", "!!float", "!!binary":
		if node.Decode(&value) != nil {
			return nil, false
		}
	default:
		return node.Value, true
	}
	switch number := value.(type) {
	case int:
		return int64(number), true
	case uint64:
		return float64(number), true
	case float64:
		if number == math.Trunc(number) && math.Abs(number) < 1<<63 {
			return int64(number), true
		}
		return number, !math.IsNaN(number) && !math.IsInf(number, 0)
	}
	return value, true
}

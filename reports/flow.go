package reports

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// flow puts a status on one line, with its phase first, plain fields before nested ones, and no
// timestamps, so that what tells most survives a cut. What is not a YAML mapping stays as it is.
func flow(status string) string {
	var document yaml.Node
	if yaml.Unmarshal([]byte(status), &document) != nil || len(document.Content) != 1 || document.Content[0].Kind != yaml.MappingNode {
		return status
	}
	return strings.Join(flowFields(document.Content[0]), ", ")
}

func flowFields(mapping *yaml.Node) []string {
	var leading, simple, nested []string
	for pair := range slices.Chunk(mapping.Content, 2) {
		switch key, value := pair[0].Value, pair[1]; {
		case key == "lastTransitionTime", key == "lastProbeTime":
		case value.Kind == yaml.ScalarNode && slices.Contains([]string{"phase", "state", "name", "type"}, key):
			leading = append(leading, key+": "+flowValue(value))
		case value.Kind == yaml.ScalarNode:
			simple = append(simple, key+": "+flowValue(value))
		default:
			nested = append(nested, key+": "+flowValue(value))
		}
	}
	return slices.Concat(leading, simple, nested)
}

func flowValue(node *yaml.Node) string {
	switch node.Kind {
	case yaml.MappingNode:
		return "{" + strings.Join(flowFields(node), ", ") + "}"
	case yaml.SequenceNode:
		items := make([]string, len(node.Content))
		for i, item := range node.Content {
			items[i] = flowValue(item)
		}
		return "[" + strings.Join(items, ", ") + "]"
	}
	if node.Value == "" || strings.ContainsAny(node.Value, " ,\n") {
		return `"` + strings.Join(strings.Fields(node.Value), " ") + `"`
	}
	return node.Value
}

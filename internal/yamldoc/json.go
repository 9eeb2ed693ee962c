package yamldoc

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"
)

// parseJSON reads one JSON value, or several in a row. YAML's parser refuses some JSON, such as surrogate pairs.
func parseJSON(text string) ([]*yaml.Node, bool) {
	if start := strings.TrimSpace(text); start[0] != '{' && start[0] != '[' {
		return nil, false
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	open := []*yaml.Node{{}}
	line, counted := 1, 0
	for len(open) <= maxDepth+1 {
		token, err := decoder.Token()
		if err != nil {
			return open[0].Content, errors.Is(err, io.EOF) && len(open) == 1
		}
		offset := int(decoder.InputOffset())
		line, counted = line+strings.Count(text[counted:offset], "\n"), offset
		if token == json.Delim('}') || token == json.Delim(']') {
			open = open[:len(open)-1]
			continue
		}
		node, parent := &yaml.Node{Kind: yaml.ScalarNode, Line: line}, open[len(open)-1]
		parent.Content = append(parent.Content, node)
		switch token := token.(type) {
		case json.Delim:
			node.Kind, open = yaml.SequenceNode, append(open, node)
			if token == '{' {
				node.Kind = yaml.MappingNode
			}
		case string:
			node.Tag, node.Style, node.Value = "!!str", yaml.DoubleQuotedStyle, token
		case nil:
			node.Value = "null"
		default:
			node.Value = fmt.Sprint(token)
		}
	}
	return nil, false
}

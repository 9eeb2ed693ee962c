package yamldoc

import (
	"strings"

	"go.yaml.in/yaml/v3"
	kubejson "k8s.io/apimachinery/pkg/util/json"
	kubeyaml "k8s.io/apimachinery/pkg/util/yaml"

	"github.com/righting-harness/righting/internal/source"
)

// Value returns what the document means to kubectl, as an unstructured object would hold it. If kubectl would refuse
// it, Value says why in problems and returns false.
func (d Document) Value(problems *source.Problems) (value any, ok bool) {
	unmarshal := kubeyaml.Unmarshal
	if d.source.isJSON {
		unmarshal = kubejson.Unmarshal
	}
	if err := unmarshal([]byte(d.source.text), &value); err != nil {
		// The rest of the message would quote a value, which may be a secret.
		cause, _, _ := strings.Cut(strings.TrimPrefix(err.Error(), "error converting YAML to JSON: "), ", value: ")
		problems.Add(d.Line, "kubectl cannot read this document (%s); put keys such as null in quotes, and use fewer aliases", cause)
		return nil, false
	}
	return value, true
}

// Scalar returns what one scalar of a Document means to kubectl, and nil for a list or a mapping.
func Scalar(node *yaml.Node) any {
	value, _ := decodeScalar(node) // Read has refused those that fail
	return value
}

func decodeScalar(node *yaml.Node) (value any, err error) {
	switch tag := node.ShortTag(); {
	case node.Kind != yaml.ScalarNode, tag == "!!null":
		return nil, nil
	case node.Style != 0 && tag == "!!str":
		return node.Value, nil
	}
	text, err := yaml.Marshal(&yaml.Node{Kind: node.Kind, Style: node.Style, Tag: node.Tag, Value: node.Value})
	if err == nil {
		err = kubeyaml.Unmarshal(text, &value)
	}
	return value, err
}

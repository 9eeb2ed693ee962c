// Package manifest reads Kubernetes objects from doc strings, files, folders and kustomizations. What it returns is the
// caller's own copy; the parsing behind it is done once in a process.
//
// It is internal to Righting: its exports are no promise.
package manifest

import (
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/righting-harness/righting/internal/source"
	"github.com/righting-harness/righting/internal/yamldoc"
)

// Object is an object and the place where it was written.
type Object struct {
	*unstructured.Unstructured
	File string
	Line int
}

// Parse returns the objects of YAML or JSON text that starts at firstLine of file. A List gives its items. Text with
// no object in it is an error.
func Parse(file string, firstLine int, data []byte) ([]Object, error) {
	firstLine = max(firstLine, 1)
	key := textKey{file, firstLine, string(data)}
	if objects, ok := texts.get(key); ok {
		return clone(objects), nil
	}
	objects, err := parse(file, firstLine, data)
	if err == nil && len(objects) == 0 {
		err = noObjects(file, firstLine)
	}
	if err != nil {
		return nil, err
	}
	texts.put(key, objects, len(data))
	return clone(objects), nil
}

// Value returns one YAML value as an unstructured object would hold it. Empty text is nil.
func Value(file string, firstLine int, data []byte) (any, error) {
	problems := &source.Problems{File: file}
	documents := yamldoc.Read(data, max(firstLine, 1), problems)
	if len(documents) > 1 {
		problems.Add(documents[1].Line, "a second YAML document starts here; give only one")
	}
	if err := problems.Err(); err != nil || len(documents) == 0 {
		return nil, err
	}
	return yamldoc.Value(documents[0]), nil
}

func parse(file string, firstLine int, data []byte) ([]Object, error) {
	problems := &source.Problems{File: file}
	var objects []Object
	for _, document := range yamldoc.Read(data, firstLine, problems) {
		objects = appendObjects(objects, document, problems)
	}
	return objects, problems.Err()
}

func noObjects(file string, line int) error {
	problems := source.Problems{File: file}
	problems.Add(line, "there is no Kubernetes object here; write one, with apiVersion, kind and metadata.name")
	return problems.Err()
}

func appendObjects(objects []Object, node *yaml.Node, problems *source.Problems) []Object {
	list := node
	if items := yamldoc.Field(node, "items"); items != nil && strings.HasSuffix(text(node, "kind"), "List") {
		if list = items; items.ShortTag() == "!!null" {
			return objects
		}
	}
	switch list.Kind {
	case yaml.SequenceNode:
		for _, item := range list.Content {
			inheritType(item, node)
			objects = appendObjects(objects, item, problems)
		}
	case yaml.MappingNode:
		fields, _ := yamldoc.Value(node).(map[string]any)
		checkObject(node, problems)
		objects = append(objects, Object{&unstructured.Unstructured{Object: fields}, problems.File, node.Line})
	default:
		problems.Add(list.Line, "this is not a Kubernetes object; write a mapping with apiVersion, kind and metadata")
	}
	return objects
}

// inheritType types an item of a list such as PodList, which the API server sends without.
func inheritType(item, list *yaml.Node) {
	kind := strings.TrimSuffix(text(list, "kind"), "List")
	if kind == "" || item.Kind != yaml.MappingNode || yamldoc.Field(item, "kind") != nil {
		return
	}
	for _, word := range []string{"apiVersion", text(list, "apiVersion"), "kind", kind} {
		item.Content = append(item.Content, &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: word, Line: item.Line})
	}
}

func checkObject(node *yaml.Node, problems *source.Problems) {
	if text(node, "kind") == "Kustomization" && strings.HasPrefix(text(node, "apiVersion"), "kustomize.config.k8s.io/") {
		problems.Add(node.Line, "this is a kustomization, not an object; save it as kustomization.yaml and name its folder")
		return
	}
	for _, key := range []string{"apiVersion", "kind"} {
		if text(node, key) == "" {
			problems.Add(node.Line, "this object has no %s; add it, and check its spelling and indentation", key)
		}
	}
	if _, err := schema.ParseGroupVersion(text(node, "apiVersion")); err != nil {
		problems.Add(yamldoc.Field(node, "apiVersion").Line, "the apiVersion has too many slashes; write GROUP/VERSION, such as apps/v1")
	}
	// The accessors of an unstructured object silently drop metadata of the wrong type.
	metadata := yamldoc.Field(node, "metadata")
	mustBeText := func(name string, value *yaml.Node) {
		if value == nil || value.ShortTag() == "!!null" {
			return
		}
		if _, ok := yamldoc.Value(value).(string); !ok {
			problems.Add(value.Line, "metadata.%s is not text; put it in quotes", name)
		}
	}
	mustBeText("name", yamldoc.Field(metadata, "name"))
	mustBeText("namespace", yamldoc.Field(metadata, "namespace"))
	for _, key := range []string{"name", "namespace"} {
		// It would become a part of the request's path.
		if strings.Contains(text(metadata, key), "/") {
			problems.Add(yamldoc.Field(metadata, key).Line, "metadata.%s holds a slash, which no name may; remove it", key)
		}
	}
	for _, key := range []string{"labels", "annotations"} {
		if entries := yamldoc.Field(metadata, key); entries != nil && entries.Kind == yaml.MappingNode {
			for i := 0; i < len(entries.Content); i += 2 {
				mustBeText(key+"["+source.Quote(entries.Content[i].Value)+"]", entries.Content[i+1])
			}
		}
	}
	if text(metadata, "name") == "" && text(metadata, "generateName") == "" {
		problems.Add(node.Line, "this object has no metadata.name; add it, and check its spelling and indentation")
	}
}

// text returns a scalar field as it was written, or "".
func text(node *yaml.Node, key string) string {
	if value := yamldoc.Field(node, key); value != nil && value.ShortTag() != "!!null" {
		return value.Value
	}
	return ""
}

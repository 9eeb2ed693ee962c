// Package manifest reads Kubernetes objects from doc strings, files, folders and kustomizations. What it returns is the
// caller's own copy; the parsing behind it is done once in a process.
//
// It is internal to Righting: its exports are no promise.
package manifest

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/righting-harness/righting/sim/ref"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/righting-harness/righting/internal/source"
	"github.com/righting-harness/righting/internal/yamldoc"
)

// Parse returns the objects of YAML or JSON text that starts at firstLine of file. A List gives its items. Text with
// no object in it is an error.
func Parse(file string, firstLine int, data []byte) ([]ref.Manifest, error) {
	firstLine = max(firstLine, 1)
	key := textKey{file, firstLine, string(data)}
	if objects, ok := texts.Get(key); ok {
		return clone(objects.([]ref.Manifest)), nil
	}
	objects, err := parse(file, firstLine, data)
	if err == nil && len(objects) == 0 {
		err = noObjects(file, firstLine)
	}
	if err != nil {
		return nil, err
	}
	texts.Add(key, objects)
	return clone(objects), nil
}

func parse(file string, firstLine int, data []byte) ([]ref.Manifest, error) {
	problems := &source.Problems{File: file}
	var objects []ref.Manifest
	for _, document := range yamldoc.Read(data, firstLine, problems) {
		if value, ok := document.Value(problems); ok {
			objects = appendObjects(objects, located{value, document.Node}, problems)
		}
	}
	return objects, problems.Err()
}

func noObjects(file string, line int) error {
	problems := source.Problems{File: file}
	problems.Add(line, "there is no Kubernetes object here; write one, with apiVersion, kind and metadata.name")
	return problems.Err()
}

// located is a value as kubectl reads it, with the nearest node that can give it a line.
type located struct {
	value any
	node  *yaml.Node
}

func (l located) fields() map[string]any {
	fields, _ := l.value.(map[string]any)
	return fields
}

func (l located) field(key string) located {
	return located{l.fields()[key], cmp.Or(yamldoc.Field(l.node, key), l.node)}
}

// text returns a field that is text, or "".
func (l located) text(key string) string {
	text, _ := l.fields()[key].(string)
	return text
}

func appendObjects(objects []ref.Manifest, at located, problems *source.Problems) []ref.Manifest {
	list := at
	if _, hasItems := at.fields()["items"]; hasItems && strings.HasSuffix(at.text("kind"), "List") {
		if list = at.field("items"); list.value == nil {
			return objects
		}
	}
	switch value := list.value.(type) {
	case []any:
		for i := range value {
			item := located{value[i], list.node}
			if i < len(list.node.Content) {
				item.node = list.node.Content[i]
			}
			inheritType(item.fields(), at)
			objects = appendObjects(objects, item, problems)
		}
	case map[string]any:
		checkObject(at, problems)
		objects = append(objects, ref.Manifest{Unstructured: &unstructured.Unstructured{Object: at.fields()}, File: problems.File, Line: at.node.Line})
	default:
		problems.Add(list.node.Line, "this is not a Kubernetes object; write a mapping with apiVersion, kind and metadata")
	}
	return objects
}

// inheritType types an item of a list such as PodList, which the API server sends without.
func inheritType(item map[string]any, list located) {
	if kind := strings.TrimSuffix(list.text("kind"), "List"); kind != "" && item != nil && item["kind"] == nil {
		item["apiVersion"], item["kind"] = list.text("apiVersion"), kind
	}
}

func checkObject(object located, problems *source.Problems) {
	line := object.node.Line
	if object.text("kind") == "Kustomization" && strings.HasPrefix(object.text("apiVersion"), "kustomize.config.k8s.io/") {
		problems.Add(line, "this is a kustomization, not an object; save it as kustomization.yaml and name its folder")
		return
	}
	for _, key := range []string{"apiVersion", "kind"} {
		if object.text(key) == "" {
			problems.Add(line, "this object has no %s; add it, and check its spelling and indentation", key)
		}
	}
	if _, err := schema.ParseGroupVersion(object.text("apiVersion")); err != nil {
		problems.Add(object.field("apiVersion").node.Line, "the apiVersion has too many slashes; write GROUP/VERSION, such as apps/v1")
	}
	// The accessors of an unstructured object silently drop metadata of the wrong type.
	mustBeText := func(name string, in located, key string) {
		if _, isText := in.fields()[key].(string); !isText && in.fields()[key] != nil && !problems.Full() {
			problems.Add(in.field(key).node.Line, "metadata.%s is not text; put it in quotes", name)
		}
	}
	metadata := object.field("metadata")
	for _, key := range []string{"name", "namespace"} {
		mustBeText(key, metadata, key)
		// It would become a part of the request's path.
		if strings.Contains(metadata.text(key), "/") {
			problems.Add(metadata.field(key).node.Line, "metadata.%s holds a slash, which no name may; remove it", key)
		}
	}
	for _, key := range []string{"labels", "annotations"} {
		entries := metadata.field(key)
		for _, name := range slices.Sorted(maps.Keys(entries.fields())) {
			mustBeText(key+"["+source.Quote(name)+"]", entries, name)
		}
	}
	absent := func(key string) bool { return metadata.fields()[key] == nil || metadata.fields()[key] == "" }
	if absent("name") && absent("generateName") {
		problems.Add(line, "this object has no metadata.name; add it, and check its spelling and indentation")
	}
}

package yamldoc

import "go.yaml.in/yaml/v3"

// Entry is a key of a mapping and its value, as they were written.
type Entry struct{ Key, Value *yaml.Node }

// Entries lists a mapping's own entries, then those that "<<" adds. Any other node has none. The parser's own decoding
// would lose the keys' lines, and takes time that grows with the square of their number.
func Entries(node *yaml.Node) []Entry {
	if node == nil || node.Kind != yaml.MappingNode {
		return nil
	}
	var entries, merged []Entry
	given := map[string]bool{}
	for i := 0; i < len(node.Content); i += 2 {
		if key, value := node.Content[i], node.Content[i+1]; key.Tag == mergeTag {
			for _, other := range mergedBy(value) {
				merged = append(merged, Entries(other)...)
			}
		} else {
			entries, given[key.Value] = append(entries, Entry{key, value}), true
		}
	}
	for _, entry := range merged {
		if !given[entry.Key.Value] {
			entries, given[entry.Key.Value] = append(entries, entry), true
		}
	}
	return entries
}

// Field returns the value of a key, or nil if the node is no mapping or lacks the key.
func Field(node *yaml.Node, key string) *yaml.Node {
	for _, entry := range Entries(node) {
		if entry.Key.Value == key {
			return entry.Value
		}
	}
	return nil
}

const mergeTag = "!!merge"

// mergedBy lists the nodes that the value of a "<<" names.
func mergedBy(value *yaml.Node) []*yaml.Node {
	if value.Kind == yaml.SequenceNode {
		return value.Content
	}
	return []*yaml.Node{value}
}

package yamldoc

import (
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/righting-harness/righting/internal/source"
)

// resolver expands aliases and merge keys, and counts what that makes against the file's limits.
type resolver struct {
	problems *source.Problems
	// offset turns a line of the document into a line of the file.
	offset                              int
	values, aliasedValues, aliasedBytes int
	// failed holds for one document. spent holds for the rest of the file.
	failed, spent bool
}

func (r *resolver) document(root *yaml.Node) (*yaml.Node, bool) {
	r.failed = false
	resolved := r.resolve(root, 1, 0)
	return resolved, !r.failed && !r.spent
}

func (r *resolver) fail(line int, format string, args ...any) {
	r.failed = true
	r.problems.Add(line, format, args...)
}

// resolve copies a node. aliasLine is that of the outermost alias being expanded, or 0.
func (r *resolver) resolve(node *yaml.Node, depth, aliasLine int) *yaml.Node {
	line := node.Line + r.offset
	if node.Kind == yaml.AliasNode {
		if aliasLine == 0 {
			aliasLine = line
		}
		return r.resolve(node.Alias, depth, aliasLine)
	}
	out := &yaml.Node{Kind: node.Kind, Style: node.Style, Tag: node.Tag, Value: node.Value, Line: line}
	if !r.spend(out, depth, aliasLine) {
		return out
	}
	for _, child := range node.Content {
		if r.spent {
			return out
		}
		out.Content = append(out.Content, r.resolve(child, depth+1, aliasLine))
	}
	switch {
	case r.spent:
	case node.Kind == yaml.MappingNode:
		r.merge(out)
	case node.Kind == yaml.ScalarNode:
		r.checkScalar(out)
	}
	return out
}

func (r *resolver) spend(node *yaml.Node, depth, aliasLine int) bool {
	if r.values++; aliasLine > 0 {
		r.aliasedValues++
		r.aliasedBytes += len(node.Value)
	}
	switch {
	case r.spent:
	case depth > maxDepth:
		r.fail(node.Line, tooDeep, maxDepth)
	case r.aliasedValues > maxAliasedValues || r.aliasedBytes > maxAliasedBytes:
		r.fail(aliasLine, "aliases expand past the limit of %d values or %d MiB; use fewer aliases of aliases", maxAliasedValues, maxAliasedBytes>>20)
	case r.values > maxValues:
		r.fail(node.Line, "the file has more than the limit of %d values; split it", maxValues)
	default:
		return true
	}
	r.spent = true
	return false
}

// merge replaces each "<<" by the entries that the mapping does not give itself.
func (r *resolver) merge(mapping *yaml.Node) {
	var entries, merged []*yaml.Node
	lines := make(map[string]int, len(mapping.Content)/2)
	for i := 0; i < len(mapping.Content); i += 2 {
		key, value := mapping.Content[i], mapping.Content[i+1]
		first, twice := lines[key.Value]
		switch {
		case key.Kind != yaml.ScalarNode:
			r.fail(key.Line, "a key is a list or a mapping; if this is text with {{ }} in it, put it in quotes")
		case key.Tag == "!!merge" && value.Kind == yaml.SequenceNode:
			merged = append(merged, value.Content...)
		case key.Tag == "!!merge":
			merged = append(merged, value)
		case twice:
			r.fail(key.Line, "the key %s is already given at line %d; remove one, or put --- between two objects", source.Quote(key.Value), first)
		case key.Style == 0 && strings.IndexAny(key.Value, "“„‘") == 0:
			r.fail(key.Line, curlyQuotes)
		default:
			lines[key.Value], entries = key.Line, append(entries, key, value)
		}
	}
	for _, other := range merged {
		if other.Kind != yaml.MappingNode {
			r.fail(other.Line, "<< can merge only mappings; give it an alias of one")
			continue
		}
		for i := 0; i < len(other.Content); i += 2 {
			key := other.Content[i]
			if _, given := lines[key.Value]; !given {
				lines[key.Value], entries = key.Line, append(entries, key, other.Content[i+1])
			}
		}
	}
	mapping.Content = entries
}

var curlyQuoted = regexp.MustCompile(`^[“”„‘’].*[“”‘’"']$`)

func (r *resolver) checkScalar(node *yaml.Node) {
	plain := node.Style == 0
	if _, ok := scalar(node); !ok {
		r.fail(node.Line, "this value has no form in JSON; if it is text, put it in quotes")
	} else if plain && curlyQuoted.MatchString(node.Value) {
		r.fail(node.Line, curlyQuotes)
	} else if plain && (strings.HasPrefix(node.Value, "\u00a0") || strings.HasSuffix(node.Value, "\u00a0") || strings.Contains(node.Value, ":\u00a0")) {
		r.fail(node.Line, hardSpace)
	}
}

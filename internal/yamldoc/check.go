package yamldoc

import (
	"cmp"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/righting-harness/righting/internal/source"
)

// checker holds a file to its limits before anything expands its aliases, and finds the mistakes that YAML allows.
type checker struct {
	problems *source.Problems
	// offset turns a line of the document into a line of the file.
	offset                              int
	values, aliasedValues, aliasedBytes int
	// failed holds for one document. spent holds for the rest of the file.
	failed, spent bool
}

// document reports whether a document is sound. It gives each node its line in the file, and puts the anchored node
// in the place of each alias.
func (c *checker) document(root *yaml.Node, firstLine int) bool {
	c.failed, c.offset = false, firstLine-1
	c.visit(root, 1, 0)
	return !c.failed
}

func (c *checker) fail(line int, format string, args ...any) {
	c.failed = true
	c.problems.Add(line, format, args...)
}

// visit meets a node once where it is written, with aliasLine 0, and again under each alias that leads to it.
func (c *checker) visit(node *yaml.Node, depth, aliasLine int) {
	if aliasLine == 0 {
		node.Line += c.offset
	}
	if node.Kind == yaml.AliasNode {
		c.visit(node.Alias, depth, cmp.Or(aliasLine, node.Line))
		return
	}
	c.count(node, depth, aliasLine)
	for i := 0; i < len(node.Content) && !c.spent; i++ {
		child := node.Content[i]
		c.visit(child, depth+1, aliasLine)
		node.Content[i] = cmp.Or(child.Alias, child)
	}
	switch {
	case c.spent, aliasLine > 0:
	case node.Kind == yaml.MappingNode:
		c.checkKeys(node)
	case node.Kind == yaml.ScalarNode:
		c.checkScalar(node)
	}
}

func (c *checker) count(node *yaml.Node, depth, aliasLine int) {
	if c.values++; aliasLine > 0 {
		c.aliasedValues++
		c.aliasedBytes += len(node.Value)
	}
	switch {
	case depth > maxDepth:
		c.fail(node.Line, tooDeep, maxDepth)
	case c.aliasedValues > maxAliasedValues || c.aliasedBytes > maxAliasedBytes:
		c.fail(aliasLine, "aliases expand past the limit of %d values or %d MiB; use fewer aliases of aliases", maxAliasedValues, maxAliasedBytes>>20)
	case c.values > maxValues:
		c.fail(node.Line, "the file has more than the limit of %d values; split it", maxValues)
	default:
		return
	}
	c.spent = true
}

func (c *checker) checkKeys(mapping *yaml.Node) {
	lines := make(map[string]int, len(mapping.Content)/2)
	for i := 0; i < len(mapping.Content); i += 2 {
		key := mapping.Content[i]
		first, twice := lines[key.Value]
		switch {
		case key.Kind != yaml.ScalarNode:
			c.fail(key.Line, "a key is a list or a mapping; if this is text with {{ }} in it, put it in quotes")
		case key.Tag == mergeTag:
			for _, other := range mergedBy(mapping.Content[i+1]) {
				if other.Kind != yaml.MappingNode {
					c.fail(other.Line, "<< can merge only mappings; give it an alias of one")
				}
			}
		case twice:
			c.fail(key.Line, "the key %s is already given at line %d; remove one, or put --- between two objects", source.Quote(key.Value), first)
		case key.Style == 0 && strings.IndexAny(key.Value, "“„‘") == 0:
			c.fail(key.Line, curlyQuotes)
		default:
			lines[key.Value] = key.Line
		}
	}
}

var curlyQuoted = regexp.MustCompile(`^[“”„‘’].*[“”‘’"']$`)

func (c *checker) checkScalar(node *yaml.Node) {
	switch text := node.Value; {
	case node.Style&yaml.TaggedStyle != 0, node.Tag == "!!float" && !strings.ContainsAny(text, "0123456789"): // .inf and .nan
		if _, err := decodeScalar(node); err != nil {
			c.fail(node.Line, "this value has no form in JSON; if it is text, put it in quotes")
		}
	case node.Style != 0:
	case curlyQuoted.MatchString(text):
		c.fail(node.Line, curlyQuotes)
	case strings.HasPrefix(text, "\u00a0"), strings.HasSuffix(text, "\u00a0"), strings.Contains(text, ":\u00a0"):
		c.fail(node.Line, hardSpace)
	}
}

// Package yamldoc reads YAML and JSON as kubectl does, within limits, and keeps the line of everything.
//
// It is internal to Righting: its exports are no promise.
package yamldoc

import (
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/righting-harness/righting/internal/source"
)

// The limits of one file. docs/limits.md states them.
const (
	maxDocumentBytes = 8 << 20
	maxDepth         = 200
	maxValues        = 2_000_000
	maxAliasedValues = 500_000
	maxAliasedBytes  = 32 << 20
)

// Read returns the documents that are sound and not empty, and tells problems of the others. In the nodes, aliases and
// merge keys are resolved, every key is a scalar that occurs once, and lines count from firstLine.
func Read(data []byte, firstLine int, problems *source.Problems) []*yaml.Node {
	text, ok := source.Decode(data, firstLine, problems)
	if !ok {
		return nil
	}
	var documents []*yaml.Node
	r := &resolver{problems: problems}
	for _, part := range split(text, firstLine) {
		if r.spent || problems.Full() {
			break
		}
		r.offset = part.line - 1
		for _, root := range part.parse(problems) {
			if resolved, ok := r.document(root); ok && resolved.ShortTag() != "!!null" {
				documents = append(documents, resolved)
			}
		}
	}
	return documents
}

// Field returns the value of a key, or nil if the node is no mapping or lacks the key.
func Field(node *yaml.Node, key string) *yaml.Node {
	if node == nil || node.Kind != yaml.MappingNode {
		return nil
	}
	for i := 0; i < len(node.Content); i += 2 {
		if node.Content[i].Value == key {
			return node.Content[i+1]
		}
	}
	return nil
}

// part is the text of one document. Each is parsed alone, so that an error in one does not hide those in the next.
type part struct {
	text string
	line int
}

func split(text string, line int) []part {
	var parts []part
	start, end, startLine := 0, 0, line
	for row := range strings.Lines(text) {
		if rest, ok := strings.CutPrefix(row, "---"); ok && (rest == "" || strings.ContainsAny(rest[:1], " \t\n")) {
			parts = append(parts, part{text[start:end], startLine})
			start, startLine = end, line
			if strings.TrimSpace(rest) == "" {
				start, startLine = end+len(row), line+1
			}
		}
		end, line = end+len(row), line+1
	}
	return append(parts, part{text[start:], startLine})
}

var (
	directive = regexp.MustCompile(`(?m)^%YAML .*$`)
	// Editors leave tabs on blank lines, where YAML may take them for indentation.
	tabbedBlank = regexp.MustCompile(`(?m)^[ \t]*\t[ \t]*$`)
	syntaxError = regexp.MustCompile(`(?s)^yaml: (?:line (\d+): )?(.*)$`)
)

func (p part) parse(problems *source.Problems) []*yaml.Node {
	if len(p.text) > maxDocumentBytes {
		problems.Add(p.line, "this document is larger than the limit of %d MiB; split it with ---", maxDocumentBytes>>20)
		return nil
	}
	if strings.TrimSpace(p.text) == "" {
		return nil
	}
	if roots, ok := parseJSON(p.text); ok {
		return roots
	}
	roots, err := parseYAML(p.text)
	if err != nil {
		roots, err = parseYAML(tabbedBlank.ReplaceAllString(directive.ReplaceAllString(p.text, ""), ""))
	}
	if err != nil {
		p.explain(err, problems)
	}
	return roots
}

func parseYAML(text string) ([]*yaml.Node, error) {
	var roots []*yaml.Node
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return roots, nil
		} else if err != nil {
			return nil, err
		}
		roots = append(roots, document.Content...)
	}
}

func (p part) explain(err error, problems *source.Problems) {
	at, cause := 1, err.Error()
	if match := syntaxError.FindStringSubmatch(cause); match != nil {
		at, _ = strconv.Atoi(match[1])
		at, cause = max(at, 1), match[2]
	}
	if strings.Contains(cause, "exceeded max depth") {
		problems.Add(p.line+at-1, tooDeep, maxDepth)
		return
	}
	// The parser names the line where the block began or where it gave up, so the culprit may be a neighbour.
	rows := strings.Split(p.text, "\n")
	at = min(at, len(rows))
	for _, near := range []int{at, at + 1, at + 2, at - 1, at - 2} {
		if near < 1 || near > len(rows) {
			continue
		}
		if slip := slipIn(rows[near-1]); slip != "" {
			problems.Add(p.line+near-1, "%s", slip)
			return
		}
	}
	problems.Add(p.line+at-1, "this is not valid YAML (%s); check the indentation, colons and quotes from here on", cause)
}

const (
	tooDeep     = "this is nested deeper than the limit of %d levels; flatten it, and let no anchor hold its own alias"
	curlyQuotes = `this line has curly quotes, which YAML takes for letters; type straight ones (" or ')`
	hardSpace   = "this line has a no-break space, which YAML takes for a letter; type an ordinary space"
)

// slipIn names a common mistake in a row, of which the parser's own message would say nothing.
func slipIn(row string) string {
	switch {
	case strings.HasPrefix(row, "```"):
		return "this line is a Markdown fence; remove it"
	case strings.HasPrefix(strings.TrimSpace(row), "//"):
		return "neither YAML nor JSON has // comments; remove it, or start it with #"
	case strings.HasPrefix(strings.TrimLeft(row, " "), "\t"):
		return "this line is indented with a tab, which YAML forbids; use spaces"
	case strings.ContainsAny(row, "“”„‘"):
		return curlyQuotes
	case strings.Contains(row, "\u00a0"):
		return hardSpace
	}
	return ""
}

// Package yamldoc reads YAML and JSON within limits. Values come from the libraries that kubectl uses, and lines and
// the text as it was written come from yaml.v3.
//
// It is internal to Righting: its exports are no promise.
package yamldoc

import (
	"encoding/json"
	"errors"
	"fmt"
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

// Document is one YAML document or JSON value. Its nodes hold no alias, each key is a scalar that occurs once, and
// their lines are those of the file.
type Document struct {
	*yaml.Node
	source part
}

// Read returns the documents that are sound and not empty, and tells problems of the others. Lines count from firstLine.
func Read(data []byte, firstLine int, problems *source.Problems) []Document {
	text, ok := source.Decode(data, firstLine, problems)
	if !ok {
		return nil
	}
	var documents []Document
	c := &checker{problems: problems}
	for _, whole := range split(text, firstLine) {
		if len(whole.text) > maxDocumentBytes {
			problems.Add(whole.line, "this document is larger than the limit of %d MiB; split it with ---", maxDocumentBytes>>20)
			continue
		}
		for _, part := range whole.jsonValues() {
			if root, err := part.parse(); err != nil {
				part.explain(err, problems)
			} else if root != nil && c.document(root, part.line) && root.ShortTag() != "!!null" {
				documents = append(documents, Document{root, part})
			}
			if c.spent || problems.Full() {
				return nil
			}
		}
	}
	return documents
}

// part is the text of one document. Each is parsed alone, so that an error in one does not hide those in the next.
type part struct {
	text   string
	line   int
	isJSON bool
}

// split cuts text at each "---". It empties two sorts of line that mean nothing and that the parser would refuse: a
// directive cut off from its document, and a blank line that an editor indented with a tab.
func split(text string, line int) []part {
	var parts []part
	var current strings.Builder
	start := line
	for row := range strings.Lines(text) {
		if rest, ok := strings.CutPrefix(row, "---"); ok && (rest == "" || strings.ContainsAny(rest[:1], " \t\n")) {
			parts, start = append(parts, part{text: current.String(), line: start}), line
			current.Reset()
			if strings.TrimSpace(rest) == "" {
				row, start = "", line+1
			}
		} else if strings.HasPrefix(row, "%YAML ") || row[0] == '\t' && strings.TrimLeft(row, " \t\n") == "" {
			row = row[len(strings.TrimSuffix(row, "\n")):]
		}
		current.WriteString(row)
		line++
	}
	return append(parts, part{text: current.String(), line: start})
}

// jsonValues returns each value of a part that is JSON objects or arrays in a row, and any other part whole.
func (p part) jsonValues() []part {
	if start := strings.TrimSpace(p.text); start == "" {
		return nil
	} else if start[0] != '{' && start[0] != '[' {
		return []part{p}
	}
	var values []part
	decoder := json.NewDecoder(strings.NewReader(p.text))
	for line, counted := p.line, 0; ; {
		var value json.RawMessage
		if err := decoder.Decode(&value); errors.Is(err, io.EOF) {
			return values
		} else if err != nil {
			return []part{p}
		}
		end := int(decoder.InputOffset())
		start := end - len(value)
		line, counted = line+strings.Count(p.text[counted:start], "\n"), start
		values = append(values, part{p.text[start:end], line, true})
	}
}

var jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

// parse returns nil for a part that holds only comments.
func (p part) parse() (*yaml.Node, error) {
	text := p.text
	if p.isJSON {
		// YAML lacks some escapes of JSON, such as surrogate pairs, and has all those of Go.
		text = jsonString.ReplaceAllStringFunc(text, func(quoted string) string {
			var plain string
			_ = json.Unmarshal([]byte(quoted), &plain) // the part is valid JSON
			return strconv.Quote(plain)
		})
	}
	// Reading on to the end finds text after the document, which kubectl's decoder would drop.
	var root *yaml.Node
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return root, nil
		} else if err != nil {
			return nil, err
		} else if root != nil {
			return nil, fmt.Errorf("yaml: line %d: a document starts in the middle of a line", document.Line)
		}
		root = document.Content[0]
	}
}

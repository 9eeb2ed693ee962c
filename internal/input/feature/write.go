package feature

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/righting-harness/righting/internal/source"
)

// quotedMediaType marks a doc string whose lines are Go strings, for content that Gherkin has no way to hold.
const quotedMediaType = "go-quoted"

// Unmarked returns the scenario without the tags that say when, with what seed and defects, and to what end it is run.
func (s Scenario) Unmarked() Scenario {
	s.Tags = slices.DeleteFunc(slices.Clone(s.Tags), func(tag string) bool {
		name, _, _ := strings.Cut(tag, ":")
		return slices.Contains([]string{"@seed", "@defect", "@catches", "@chaos", "@headline", "@known-bug"}, name)
	})
	return s
}

// Gherkin writes the scenario as a feature of its own, with comments above the scenario. It parses back to the same
// tags, name and steps, once names and step texts have single spaces and straight quotes.
func (s Scenario) Gherkin(comment ...string) []byte {
	var out bytes.Buffer
	line := func(indent int, text string) {
		if text != "" {
			out.WriteString(strings.Repeat("  ", indent) + text)
		}
		out.WriteByte('\n')
	}
	line(0, Tidy("Feature: "+s.Feature))
	line(0, "")
	for _, paragraph := range comment {
		for text := range strings.SplitSeq(paragraph, "\n") {
			line(1, strings.TrimSpace("# "+strings.Map(printable, text)))
		}
	}
	if len(s.Tags) > 0 {
		// One a line: a tag may hold a quote, which would change how the spaces after it are read.
		separator := " "
		if strings.Contains(strings.Join(s.Tags, ""), `"`) {
			separator = "\n  "
		}
		line(1, strings.Join(s.Tags, separator))
	}
	line(1, Tidy("Scenario: "+s.Name))
	previous := ""
	for _, step := range s.Steps {
		keyword := cmp.Or(step.Keyword, previous, "Given")
		if keyword == previous {
			line(2, Tidy("And "+step.Text))
		} else {
			line(2, Tidy(keyword+" "+step.Text))
		}
		previous = keyword
		for _, text := range append(tableLines(step.Table), docStringLines(step.DocString)...) {
			line(3, text)
		}
	}
	return out.Bytes()
}

func printable(r rune) rune {
	if unicode.IsControl(r) {
		return ' '
	}
	return r
}

func tableLines(table [][]string) []string {
	const widestPadded = 40
	escape := strings.NewReplacer(`\`, `\\`, "|", `\|`, "\n", `\n`)
	widths := map[int]int{}
	for _, cells := range table {
		for i, cell := range cells {
			widths[i] = min(max(widths[i], utf8.RuneCountInString(escape.Replace(cell))), widestPadded)
		}
	}
	var lines []string
	for _, cells := range table {
		var text strings.Builder
		for i, cell := range cells {
			fmt.Fprintf(&text, "| %-*s ", widths[i], escape.Replace(cell))
		}
		lines = append(lines, text.String()+"|")
	}
	return lines
}

func docStringLines(doc *DocString) []string {
	if doc == nil {
		return nil
	}
	lines := strings.Split(doc.Content, "\n")
	for _, delimiter := range []string{`"""`, "```"} {
		if canHold(delimiter, doc.Content) {
			return append(append([]string{delimiter}, lines...), delimiter)
		}
	}
	for i := range lines {
		// An empty string is "", and a line can never start with three quotes.
		lines[i] = strconv.Quote(lines[i])
	}
	return append(append([]string{`"""` + quotedMediaType}, lines...), `"""`)
}

func canHold(delimiter, content string) bool {
	straight := strings.Map(straighten, content)
	return utf8.ValidString(content) && !strings.ContainsAny(content, "\r"+source.Forbidden) &&
		!strings.Contains(straight, delimiter) && !strings.Contains(content, escaped(delimiter))
}

package feature

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	gherkin "github.com/cucumber/gherkin/go/v42"
	messages "github.com/cucumber/messages/go/v34"

	"github.com/righting-harness/righting/internal/source"
)

// block is a feature, a rule, a background, a scenario or an Examples table.
type block struct {
	title  *gherkin.Token
	parent *block
	// The block and its children run from line first, tags included, to line last.
	first, last int
	tags        []string
	description []*gherkin.Token
	steps       []Step
	rows        []row
	children    []*block
}

type row struct {
	line  int
	cells []string
}

// mayHold says which blocks nest in which.
func (b *block) mayHold(child gherkin.TokenType) bool {
	switch b.title.Type {
	case gherkin.TokenTypeFeatureLine:
		return true
	case gherkin.TokenTypeRuleLine:
		return child != gherkin.TokenTypeRuleLine
	case gherkin.TokenTypeScenarioLine:
		return child == gherkin.TokenTypeExamplesLine
	}
	return false
}

// grower builds the blocks from tokens that the parser has found to be in a lawful order.
type grower struct {
	*lexer
	problems   *source.Problems
	root, open *block
	tags       []string
	tagLine    int
}

// grow returns the feature, or nil if the file holds only comments.
func grow(l *lexer, problems *source.Problems) *block {
	g := &grower{lexer: l, problems: problems}
	for at := 0; at < len(l.tokens); at++ {
		switch token := l.tokens[at]; token.Type {
		case gherkin.TokenTypeEmpty, gherkin.TokenTypeComment, gherkin.TokenTypeLanguage, gherkin.TokenTypeEOF:
			continue
		case gherkin.TokenTypeTagLine:
			g.addTags(token)
			continue
		case gherkin.TokenTypeOther:
			if token.Text == "" {
				continue
			}
			g.open.description = append(g.open.description, token)
		case gherkin.TokenTypeStepLine:
			g.open.steps = append(g.open.steps, Step{Keyword: keywords[token.KeywordType], Text: Tidy(token.Text), Line: token.Location.Line})
		case gherkin.TokenTypeTableRow:
			g.addRow(token)
		case gherkin.TokenTypeDocStringSeparator:
			at += g.addDocString(l.tokens[at:])
		default:
			g.begin(token)
		}
		for b := g.open; b != nil; b = b.parent {
			b.last = l.tokens[at].Location.Line
		}
	}
	return g.root
}

var keywords = map[messages.StepKeywordType]string{
	messages.StepKeywordType_CONTEXT: "Given",
	messages.StepKeywordType_ACTION:  "When",
	messages.StepKeywordType_OUTCOME: "Then",
}

func (g *grower) begin(title *gherkin.Token) {
	for g.open != nil && !g.open.mayHold(title.Type) {
		g.open = g.open.parent
	}
	b := &block{title: title, parent: g.open, tags: g.tags, first: title.Location.Line}
	if len(g.tags) > 0 {
		b.first = g.tagLine
	}
	if g.open == nil {
		g.root = b
	} else {
		g.open.children = append(g.open.children, b)
	}
	g.open, g.tags = b, nil
}

func (g *grower) addTags(token *gherkin.Token) {
	if len(g.tags) == 0 {
		g.tagLine = token.Location.Line
	}
	for _, tag := range token.Items {
		if strings.HasSuffix(tag.Text, ",") {
			g.problems.Add(token.Location.Line, "the tag %s ends in a comma; put only spaces between tags", source.Quote(tag.Text))
		}
		g.tags = append(g.tags, tag.Text)
	}
}

func (g *grower) addRow(token *gherkin.Token) {
	line := token.Location.Line
	cells := make([]string, len(token.Items))
	for i, cell := range token.Items {
		cells[i] = cell.Text
	}
	// Gherkin drops whatever follows the last bar.
	text := g.raw(line)
	if rest := strings.TrimSpace(text[strings.LastIndexByte(text, '|')+1:]); rest != "" && rest[0] != '#' || len(cells) == 0 {
		g.problems.Add(line, "this row is not closed; end it with |")
		return
	}
	var width int
	if len(g.open.steps) == 0 {
		g.open.rows = append(g.open.rows, row{line, cells})
		width = len(g.open.rows[0].cells)
	} else {
		step := &g.open.steps[len(g.open.steps)-1]
		step.Table = append(step.Table, cells)
		width = len(step.Table[0])
	}
	if len(cells) != width {
		g.problems.Add(line, `this row has %d cells and the first has %d; make them equal, and write a bar in a cell as \|`, len(cells), width)
	}
}

// addDocString reads from an opening delimiter, and returns the offset of the closing one.
func (g *grower) addDocString(tokens []*gherkin.Token) int {
	opening := tokens[0]
	first := g.raw(opening.Location.Line)
	indent := utf8.RuneCountInString(first) - utf8.RuneCountInString(strings.TrimLeftFunc(first, unicode.IsSpace))
	var lines []string
	for _, token := range tokens[1:] {
		if token.Type != gherkin.TokenTypeOther {
			break
		}
		line := unindent(g.raw(token.Location.Line), indent)
		if opening.Text != quotedMediaType {
			line = strings.ReplaceAll(line, escaped(opening.Keyword), opening.Keyword)
		} else if unquoted, err := strconv.Unquote(strings.TrimSpace(line)); err == nil {
			line = unquoted
		} else {
			g.problems.Add(token.Location.Line, "this line of a %s doc string is not a Go string; put it in double quotes", quotedMediaType)
		}
		lines = append(lines, line)
	}
	g.open.steps[len(g.open.steps)-1].DocString = &DocString{Content: strings.Join(lines, "\n"), Line: opening.Location.Line + 1}
	return min(len(lines)+1, len(tokens)-1)
}

func unindent(line string, indent int) string {
	return strings.TrimLeftFunc(line, func(r rune) bool {
		indent--
		return indent >= 0 && unicode.IsSpace(r)
	})
}

// escaped is how a doc string holds its own delimiter.
func escaped(delimiter string) string { return strings.Repeat(`\`+delimiter[:1], len(delimiter)) }

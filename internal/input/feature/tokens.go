package feature

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"

	gherkin "github.com/cucumber/gherkin/go/v42"

	"github.com/righting-harness/righting/internal/source"
)

// lexer is the scanner and the builder of Cucumber's parser. Cucumber's own builder forgets the lines of descriptions
// and joins doc strings in quadratic time, and its scanner cannot read a long line.
type lexer struct {
	lines     []string
	firstLine int
	scanned   int
	tokens    []*gherkin.Token
}

// lex checks the grammar, and keeps the tokens of the lines that fit it.
func lex(text string, firstLine int, problems *source.Problems) *lexer {
	l := &lexer{lines: strings.Split(text, "\n"), firstLine: firstLine}
	if len(l.lines) > maxLines {
		problems.Add(0, "it has more than the limit of %d lines; split it", maxLines)
		return l
	}
	if err := gherkin.NewParser(l).Parse(l, gherkin.NewMatcher(gherkin.DialectsBuiltin())); err != nil {
		for _, match := range parserError.FindAllStringSubmatch(err.Error(), -1) {
			line, _ := strconv.Atoi(match[1])
			l.explain(line, match[2], problems)
		}
	}
	return l
}

var parserError = regexp.MustCompile(`(?m)^\((\d+):\d+\): (.*)$`)

func (l *lexer) explain(line int, message string, problems *source.Problems) {
	expected, _, _ := strings.Cut(message, ", got ")
	found := strings.TrimSpace(l.raw(line))
	switch atEnd := strings.HasPrefix(message, "unexpected end of file"); {
	case strings.HasPrefix(message, "Language not supported"):
		problems.Add(line, "Gherkin has no language %s; use a code such as en, de or fr", source.Quote(strings.TrimSpace(found[strings.Index(found, ":")+1:])))
	case strings.HasPrefix(message, "A tag may not"):
		problems.Add(line, "a tag holds a space; start each tag with @")
	case atEnd && strings.Contains(expected, "#Other"):
		problems.Add(l.lastLineOf(gherkin.TokenTypeDocStringSeparator), `this doc string is never closed; end it with a line of """`)
	case atEnd:
		problems.Add(l.lastLineOf(gherkin.TokenTypeTagLine), "nothing follows these tags; put them above a scenario, or remove them")
	case strings.Contains(expected, "#FeatureLine"):
		if line == l.firstRefused() {
			problems.Add(line, `%s comes before any feature; start the file with "Feature: NAME"`, source.Quote(found))
		}
	case strings.Contains(expected, "#StepLine"):
		problems.Add(line, `%s cannot follow a step; start a step with Given, When, Then or And, a scenario with "Scenario:", and a comment with #`, source.Quote(found))
	case strings.Contains(expected, "#TableRow"):
		problems.Add(line, `%s cannot follow an Examples table; start a row with |, and a scenario with "Scenario:"`, source.Quote(found))
	default:
		problems.Add(line, `%s cannot follow tags; put tags above "Scenario:", "Rule:" or "Examples:"`, source.Quote(found))
	}
}

// firstRefused is the first line that gave no token. Without a Feature line, all that follow are refused for the same cause.
func (l *lexer) firstRefused() int {
	line := l.firstLine
	for _, token := range l.tokens {
		if token.Location.Line != line || token.IsEOF() {
			break
		}
		line++
	}
	return line
}

func (l *lexer) lastLineOf(kind gherkin.TokenType) (line int) {
	for _, token := range l.tokens {
		if token.Type == kind {
			line = token.Location.Line
		}
	}
	return line
}

func (l *lexer) raw(line int) string {
	if at := line - l.firstLine; at >= 0 && at < len(l.lines) {
		return l.lines[at]
	}
	return ""
}

// Scan gives the parser the next line, tidied so that it finds keywords however they are spaced.
func (l *lexer) Scan() (*gherkin.Line, bool, error) {
	line := &gherkin.Line{LineNumber: l.firstLine + l.scanned, AtEof: l.scanned >= len(l.lines)}
	l.scanned++
	line.TrimmedLineText = strings.TrimSpace(l.raw(line.LineNumber))
	if !strings.HasPrefix(line.TrimmedLineText, "|") {
		line.TrimmedLineText = Tidy(line.TrimmedLineText)
	}
	line.LineText = line.TrimmedLineText
	return line, line.AtEof, nil
}

func (l *lexer) Build(token *gherkin.Token) (bool, error) {
	l.tokens = append(l.tokens, token)
	return true, nil
}

func (l *lexer) StartRule(gherkin.RuleType) (bool, error) { return true, nil }
func (l *lexer) EndRule(gherkin.RuleType) (bool, error)   { return true, nil }
func (l *lexer) Reset()                                   {}

// Tidy gives text single spaces and straight quotes. What stands between straight quotes was meant, and is kept.
func Tidy(text string) string {
	var out strings.Builder
	var quoted, verbatim, escaped, gap bool
	lastStraight := strings.LastIndexByte(text, '"')
	for at, r := range text {
		typed := r
		if !verbatim {
			r = straighten(r)
		}
		if r == '\n' || r == '\r' || strings.ContainsRune(source.Forbidden, r) {
			r = ' '
		}
		if !quoted && unicode.IsSpace(r) {
			gap = true
			continue
		}
		if gap && out.Len() > 0 {
			out.WriteByte(' ')
		}
		gap = false
		out.WriteRune(r)
		if r == '"' && !escaped {
			quoted = !quoted
			verbatim = quoted && typed == '"' && at < lastStraight
		}
		escaped = quoted && r == '\\' && !escaped
	}
	return strings.TrimSpace(out.String())
}

func straighten(r rune) rune {
	switch r {
	case '“', '”', '„':
		return '"'
	case '‘', '’':
		return '\''
	}
	return r
}

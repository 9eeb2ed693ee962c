package feature

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	gherkin "github.com/cucumber/gherkin/go/v42"

	"github.com/righting-harness/righting/internal/source"
)

// findSwallowed reports mistyped keywords. Gherkin takes any line that it does not know, under a title, for prose: so
// one slip can remove a step, or a whole scenario, from a run that then passes.
func findSwallowed(b *block, dialect *gherkin.Dialect, problems *source.Problems) {
	holdsSteps := b.title.Type != gherkin.TokenTypeFeatureLine && b.title.Type != gherkin.TokenTypeRuleLine
	for i, token := range b.description {
		line, text := token.Location.Line, token.Text
		var previous, next string
		if i > 0 && b.description[i-1].Location.Line == line-1 {
			previous = b.description[i-1].Text
		}
		if i+1 < len(b.description) {
			next = b.description[i+1].Text
		}
		const cure = "or, if it is prose, start the line with #"
		if title := meantTitle(text, exactStep(next, dialect) != "", dialect); title != "" {
			problems.Add(line, "%s would be ignored as prose; write %q %s", source.Quote(text), title+":", cure)
			break // the lines below are its steps
		}
		if !holdsSteps {
			if looksLikeSteps(text, next, dialect) {
				problems.Add(line, `%s is in no scenario, and would be ignored; put "%s: NAME" above it %s`, source.Quote(text), last(dialect.ScenarioKeywords()), cure)
				break
			}
		} else if exactStep(text, dialect) != "" {
			problems.Add(line, "%s comes after %q, and would be ignored; move it up %s", source.Quote(text), b.title.Keyword+":", cure)
		} else if keyword := meantStep(text, previous, dialect); keyword != "" {
			problems.Add(line, "%s would be ignored as prose; start it with %q %s", source.Quote(text), keyword, cure)
		} else if strings.HasPrefix(text, "|") || strings.HasPrefix(text, `"""`) {
			problems.Add(line, "this table or doc string follows no step, and would be ignored; put its step above it")
			break
		}
	}
	for _, child := range b.children {
		findSwallowed(child, dialect, problems)
	}
}

// meantTitle returns the title keyword that text nearly starts with. Without a colon, it takes a step below to tell.
func meantTitle(text string, stepFollows bool, dialect *gherkin.Dialect) string {
	head, _, hasColon := strings.Cut(text, ":")
	firstWord, _, _ := strings.Cut(text, " ")
	for _, keyword := range slices.Concat(dialect.ScenarioOutlineKeywords(), dialect.ScenarioKeywords(), dialect.BackgroundKeywords(), dialect.RuleKeywords()) {
		mistakes := min(utf8.RuneCountInString(keyword)/4, 2)
		if !stepFollows && mistakes < 2 {
			mistakes = 0 // "Rules:" and "Examples:" are fair prose
		}
		if hasColon && source.Within(mistakes, strings.TrimSpace(head), keyword) || stepFollows && source.Within(mistakes, firstWord, keyword) {
			return keyword
		}
	}
	return ""
}

func exactStep(text string, dialect *gherkin.Dialect) string {
	for _, keyword := range dialect.StepKeywords() {
		if keyword != "* " && strings.HasPrefix(text, keyword) {
			return keyword
		}
	}
	return ""
}

// looksLikeSteps tells two steps from prose that happens to start with "When".
func looksLikeSteps(text, next string, dialect *gherkin.Dialect) bool {
	first, second := exactStep(text, dialect), exactStep(next, dialect)
	return first != "" && second != "" &&
		(keywords[dialect.StepKeywordType(first)] == "Given" || keywords[dialect.StepKeywordType(second)] == "Then")
}

// everydayWords are one slip away from an English step keyword, and start many a sentence.
var everydayWords = strings.Fields("the they them than thin ten hen give gives an any end add put cut out bug buy bit")

// meantStep returns the step keyword that text nearly starts with.
func meantStep(text, previous string, dialect *gherkin.Dialect) string {
	// A bullet or a number may stand before it.
	word, _, _ := strings.Cut(strings.TrimLeftFunc(text, func(r rune) bool { return !unicode.IsLetter(r) }), " ")
	if slices.Contains(everydayWords, strings.ToLower(word)) {
		return ""
	}
	initial, _ := utf8.DecodeRuneInString(word)
	continuesSentence := unicode.IsLower(initial) && previous != "" && !strings.HasSuffix(previous, ".")
	for mistakes := range 2 {
		for _, keyword := range dialect.StepKeywords() {
			name := strings.TrimSpace(keyword)
			if utf8.RuneCountInString(name) < 3 || continuesSentence && keywords[dialect.StepKeywordType(keyword)] != "Given" {
				continue
			}
			if source.Within(mistakes, word, name) {
				return name
			}
		}
	}
	return ""
}

package feature

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/righting-harness/righting/internal/source"
	"github.com/righting-harness/righting/sim/result"
)

// HasTag says whether the scenario has this tag, given with its "@".
func (s Scenario) HasTag(tag string) bool { return slices.Contains(s.Tags, tag) }

// TagValues returns what follows a prefix such as "@seed:" in each tag that has it, the outermost tag first.
func (s Scenario) TagValues(prefix string) []string {
	var values []string
	for _, tag := range s.Tags {
		if value, ok := strings.CutPrefix(tag, prefix); ok {
			values = append(values, value)
		}
	}
	return values
}

const maxTagWords = 10_000

var (
	tagWord   = regexp.MustCompile(`(?s)[()]|(?:\\.|[^\s\pZ()])+`)
	tagEscape = regexp.MustCompile(`(?s)\\(.)`)
)

// ParseTags reads one of Cucumber's tag expressions, such as "@a and not (@b or @c)". The empty one matches everything.
func ParseTags(expr string) (func(tags []string) bool, error) {
	p := &tagParser{words: tagWord.FindAllString(expr, -1)}
	switch {
	case len(p.words) == 0:
		return func([]string) bool { return true }, nil
	case len(p.words) > maxTagWords:
		p.fail("it has more than the limit of %d words; shorten it", maxTagWords)
	case slices.ContainsFunc(p.words, isBehat):
		p.fail(`it uses ~ ! && || or a comma; write not, and, or instead, as in "@a and not @b"`)
	}
	match := p.or()
	if p.accept(")") {
		p.fail(`a ")" closes nothing; remove it`)
	} else if len(p.words) > 0 {
		p.fail(`%s is joined to nothing; put "and" or "or" before it`, source.Quote(p.words[0]))
	}
	if p.problem != "" {
		return nil, result.Errorf(result.CheckBadInput, "the tag expression %s: %s", source.Quote(expr), p.problem)
	}
	return match, nil
}

func isBehat(word string) bool {
	return word[0] == '~' || word[0] == '!' || strings.HasSuffix(word, ",") ||
		strings.Contains(word, ",@") || strings.Contains(word, ",~") || strings.Contains(word, "&&") || strings.Contains(word, "||")
}

type tagMatch = func(tags []string) bool

// tagParser descends by precedence: or, and, not. It keeps its first problem.
type tagParser struct {
	words   []string
	problem string
}

func (p *tagParser) fail(format string, args ...any) {
	if p.problem == "" {
		p.problem = fmt.Sprintf(format, args...)
	}
	p.words = nil
}

func (p *tagParser) accept(word string) bool {
	if len(p.words) == 0 || p.words[0] != word {
		return false
	}
	p.words = p.words[1:]
	return true
}

func (p *tagParser) or() tagMatch {
	left := p.and()
	if !p.accept("or") {
		return left
	}
	right := p.or()
	return func(tags []string) bool { return left(tags) || right(tags) }
}

func (p *tagParser) and() tagMatch {
	left := p.operand()
	if !p.accept("and") {
		return left
	}
	right := p.and()
	return func(tags []string) bool { return left(tags) && right(tags) }
}

func (p *tagParser) operand() tagMatch {
	switch {
	case p.accept("not"):
		inner := p.operand()
		return func(tags []string) bool { return !inner(tags) }
	case p.accept("("):
		inner := p.or()
		if !p.accept(")") {
			p.fail(`a "(" is not closed; add ")", or an "and" or "or" between the tags in it`)
		}
		return inner
	case len(p.words) == 0:
		p.fail("it ends where a tag should be; add one, such as @chaos")
		return nil
	case len(p.words[0]) < 2 || p.words[0][0] != '@':
		p.fail("%s stands where a tag should be; start each tag with @", source.Quote(p.words[0]))
		return nil
	}
	tag := tagEscape.ReplaceAllString(p.words[0], "$1")
	p.words = p.words[1:]
	return func(tags []string) bool { return slices.Contains(tags, tag) }
}

package vocab

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// pattern is a sentence that has been compiled.
type pattern struct {
	tokens []token
	// holes are the tokens that are placeholders. The regexp has one group for each.
	holes  []token
	regexp *regexp.Regexp
	// shown is the sentence without the names of fields.
	shown string
}

// token is a placeholder, a bracket, or words of which one must stand there.
type token struct {
	words []string
	// depth is 1 for an opening bracket, and -1 for a closing one.
	depth int
	// field is that of a core definition's struct which the placeholder fills.
	field string
	*placeholder
}

// patternToken splits a pattern into placeholders, brackets, words with alternatives, and the rest.
var patternToken = regexp.MustCompile(`\{\w*(?::\w+)?\}|\\.|[()]|[\pL\d'-]+(?:/[\pL\d'-]+)+|[\pL\d'-]+|.`)

func compilePattern(sentence string, from origin) (p *pattern, err error) {
	if p = (&pattern{shown: sentence}); from == fromGodog {
		p.regexp, err = regexp.Compile(sentence)
		return p, err
	}
	p.shown = ""
	for _, text := range patternToken.FindAllString(sentence, -1) {
		t, err := readToken(text, from)
		if err != nil {
			return nil, err
		}
		if p.tokens = append(p.tokens, t); t.placeholder != nil {
			p.holes, text = append(p.holes, t), cmp.Or(t.shown, "{"+t.name+"}")
		}
		p.shown += text
	}
	if p.regexp, err = regexp.Compile("^" + p.expression(func(t token) string { return "(" + t.expression + ")" }) + "$"); err != nil {
		return nil, errors.New(`its brackets do not pair up; write \( for a literal one`)
	}
	return p, nil
}

func readToken(text string, from origin) (token, error) {
	switch {
	case text == "(":
		return token{depth: 1}, nil
	case text == ")":
		return token{depth: -1}, nil
	case len(text) == 1, text[0] == '{' && from == registered && strings.Contains(text, ":"):
		return token{words: []string{text}}, nil
	case text[0] == '\\':
		return token{words: []string{text[1:]}}, nil
	case text[0] != '{':
		return token{words: strings.Split(text, "/")}, nil
	}
	field, name, named := strings.Cut(strings.Trim(text, "{}"), ":")
	if !named {
		name = field
	}
	at := slices.IndexFunc(placeholders, func(p *placeholder) bool { return p.name == name && (p.public || from == builtIn) })
	if at < 0 || field == "" {
		return token{}, fmt.Errorf("%s is no placeholder; use {string}, {int}, {duration} or {word}", text)
	}
	return token{field: strings.ToUpper(field[:1]) + field[1:], placeholder: placeholders[at]}, nil
}

// expression is the pattern as a regular expression, with hole's in place of each placeholder.
func (p *pattern) expression(hole func(token) string) string {
	var out strings.Builder
	for _, t := range p.tokens {
		switch {
		case t.depth > 0:
			out.WriteString("(?:")
		case t.depth < 0:
			out.WriteString(")?")
		case t.placeholder != nil:
			out.WriteString(hole(t))
		case len(t.words) > 1:
			out.WriteString("(?:" + strings.Join(t.words, "|") + ")")
		default:
			out.WriteString(regexp.QuoteMeta(t.words[0]))
		}
	}
	return out.String()
}

func (p *pattern) takesBlock() bool { return strings.HasSuffix(p.shown, ":") }

package steps

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// patternToken splits a pattern into placeholders, brackets, words with alternatives, and the rest.
var patternToken = regexp.MustCompile(`\{\w*\}|\\.|[()]|[\pL\d'-]+(?:/[\pL\d'-]+)+|[\pL\d'-]+|.`)

// compilePattern turns a pattern into a regular expression with one group for each placeholder, and names those.
func compilePattern(pattern string, custom bool) (*regexp.Regexp, []string, error) {
	var expression strings.Builder
	var names []string
	for _, token := range patternToken.FindAllString(pattern, -1) {
		switch {
		case token == "(":
			expression.WriteString("(?:")
		case token == ")":
			expression.WriteString(")?")
		case len(token) > 1 && token[0] == '{':
			name := strings.Trim(token, "{}")
			p, known := placeholders[name]
			if !known || custom && !p.public {
				return nil, nil, fmt.Errorf("%s is no placeholder; use {string}, {int}, {duration} or {word}", token)
			}
			names = append(names, name)
			expression.WriteString("(" + p.expression + ")")
		case len(token) > 1 && token[0] == '\\':
			expression.WriteString(regexp.QuoteMeta(token[1:]))
		case len(token) > 1 && strings.Contains(token, "/"):
			expression.WriteString("(?:" + strings.ReplaceAll(token, "/", "|") + ")")
		default:
			expression.WriteString(regexp.QuoteMeta(token))
		}
	}
	compiled, err := regexp.Compile("^" + expression.String() + "$")
	if err != nil {
		return nil, nil, errors.New(`its brackets do not pair up; write \( for a literal one`)
	}
	return compiled, names, nil
}

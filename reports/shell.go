package reports

import (
	"regexp"
	"strings"
)

var plainWord = regexp.MustCompile(`^[\pL\d_@%+=:,./-]+$`)

// ShellWord spells text so that a shell reads it as one word, and expands nothing.
func ShellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// TestPattern is the shell word that makes "go test -run" pick one test.
func TestPattern(name string) string {
	return ShellWord("^" + strings.ReplaceAll(regexp.QuoteMeta(name), "/", "$/^") + "$")
}

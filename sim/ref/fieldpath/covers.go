package fieldpath

import (
	"regexp"
	"strings"
)

// anyItem lets a path cover every item of its lists.
var anyItem = regexp.MustCompile(`\[[^"\]]*\]`)

// Covers reports whether a path is, or is inside, another. Which item of a list it is in does not matter.
func Covers(outer, path string) bool {
	rest, inside := strings.CutPrefix(anyItem.ReplaceAllString(path, ""), anyItem.ReplaceAllString(outer, ""))
	return inside && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

package vocab

import (
	"cmp"
	"strings"
)

// Expressions returns a regular expression for each whole step, for an editor to offer and to match lines with. A time
// frame gives one for each statement, and each predicate in it.
func (v *Vocabulary) Expressions() (all []string) {
	for _, d := range v.definitions {
		if d.Action != nil && d.origin != fromGodog { // an editor finds those where they are written
			for _, expression := range v.expand(d) {
				all = append(all, "^"+expression+"$")
			}
		}
	}
	return all
}

// editorText has short forms of the commonest placeholders, since an editor shows the expression.
var editorText = map[string]string{"duration": `\d.*`, "object": `\S+ ".+"`, "calls": `\w+ of .+`, "path": `\S+`, "field": `\S+`}

func (v *Vocabulary) expand(d *definition) []string {
	const mark = "\x00"
	var inner string
	outer := d.expression(func(t token) string {
		if t.name == "statement" || t.name == "predicate" {
			inner = t.name
			return mark
		}
		return "(" + cmp.Or(editorText[t.name], t.expression) + ")"
	})
	if inner == "" {
		return []string{outer}
	}
	var all []string
	for _, other := range v.definitions {
		if other.fills(inner) {
			for _, expression := range v.expand(other) {
				all = append(all, strings.Replace(outer, mark, expression, 1))
			}
		}
	}
	return all
}

// Package withheld swaps secrets in a text for names, such as [secret:db/password], and back.
//
// It is internal to Righting: its exports are no promise.
package withheld

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

const (
	// shortest keeps a value such as "1" from taking the place of ordinary text.
	shortest = 4
	// unmistakable is the length from which a value is a secret wherever it stands. A shorter one, such as "test", is
	// only as a whole word, where it was found or the text speaks of secrets.
	unmistakable = 10
)

var (
	reference   = regexp.MustCompile(`\[secret:[\w./:-]*\]`)
	notInName   = regexp.MustCompile(`[^\w./-]`)
	ofSecrets   = regexp.MustCompile(`(?i)secret|password`)
	spelledAway = regexp.MustCompile(`[\s"'\\]+`)
)

// Values are the secrets of one file, in its order.
type Values []value

type value struct {
	name, reference, text string
	// sources are the texts in which it was found.
	sources []string
}

// Add notes a secret that a source spells out. One that it wraps or escapes is noted in pieces, so no line is lost.
func (v *Values) Add(name, secret, source string) {
	if reference.MatchString(secret) {
		return // the source has withheld it too
	}
	name = notInName.ReplaceAllString(name, "-")
	pieces := []string{secret}
	if strings.Contains(secret, "\n") || !strings.Contains(source, secret) {
		pieces = spelledAway.Split(secret, -1)
	}
	for _, piece := range pieces {
		if len(piece) < shortest {
			continue
		}
		if at := slices.IndexFunc(*v, func(known value) bool { return known.name == name && known.text == piece }); at >= 0 {
			(*v)[at].sources = append((*v)[at].sources, source)
			continue
		}
		ordinal := ""
		if namesakes := slices.DeleteFunc(slices.Clone(*v), func(known value) bool { return known.name != name }); len(namesakes) > 0 {
			ordinal = fmt.Sprint(":", len(namesakes)+1)
		}
		*v = append(*v, value{name, "[secret:" + name + ordinal + "]", piece, []string{source}})
	}
}

// Mask puts references in place of the secrets.
func (v Values) Mask(text string) string {
	// The longest first, so that a secret which starts with another goes whole.
	v = slices.SortedStableFunc(slices.Values(v), func(a, b value) int { return len(b.text) - len(a.text) })
	suspect := ofSecrets.MatchString(text)
	var masked strings.Builder
	for at := 0; at < len(text); {
		found := slices.IndexFunc(v, func(known value) bool {
			return strings.HasPrefix(text[at:], known.text) &&
				(len(known.text) >= unmistakable || (suspect || slices.Contains(known.sources, text)) && isEdge(text, at) && isEdge(text, at+len(known.text)))
		})
		if found < 0 {
			masked.WriteByte(text[at])
			at++
		} else {
			masked.WriteString(v[found].reference)
			at += len(v[found].text)
		}
	}
	return masked.String()
}

// isEdge says whether a word can start or end at an offset. It can after an escape such as \n.
func isEdge(text string, at int) bool {
	inWord := func(c byte) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' }
	return at == 0 || at == len(text) || !inWord(text[at-1]) || !inWord(text[at]) || at > 1 && text[at-2] == '\\'
}

// Unmask puts the secrets back, and lists the references that it does not know.
func (v Values) Unmask(text string) (plain string, unknown []string) {
	plain = reference.ReplaceAllStringFunc(text, func(found string) string {
		if at := slices.IndexFunc(v, func(known value) bool { return known.reference == found }); at >= 0 {
			return v[at].text
		}
		unknown = append(unknown, found)
		return found
	})
	return plain, unknown
}

package endstate

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// AnyTime stands for a timestamp in the fields of an Object.
const AnyTime = "<time>"

var (
	conditionStatus = regexp.MustCompile(`^status\.(.*\.)?conditions\[[^\]]*\]\.status$`)
	// counterPath ends in a word that counts what has happened, and not what is.
	counterPath = regexp.MustCompile(`(^status\b|metadata\.(labels|annotations)\b).*` +
		`((?i:revision|epoch|attempt|retry|retries|restart|failure|failover|reconcile|reconciliation|transition)s?|\bterm|(?i:error-?count))(?i:-?(count|counter|number|total))?("\])?$`)
	// lastNumber is the count in such as "<uid>/2".
	lastNumber  = regexp.MustCompile(`/\d+"$`)
	wholeNumber = regexp.MustCompile(`^("?\d+"?)?$`)
)

// isHistory reports whether two values of a field, either of which may be absent, differ only by what happened on the way.
func isHistory(path, a, b string) bool {
	if counterPath.MatchString(path) && (wholeNumber.MatchString(a) && wholeNumber.MatchString(b) || lastNumber.ReplaceAllString(a, "") == lastNumber.ReplaceAllString(b, "")) {
		return true
	}
	if a != "" && b != "" {
		return false
	}
	switch only := a + b; {
	case conditionStatus.MatchString(path):
		return only == `"False"` // such as Degraded, which a controller may add only once it has met trouble
	case strings.HasPrefix(path, "status."):
		return slices.Contains([]string{"0", "false", `""`, `"` + AnyTime + `"`}, only)
	}
	return false
}

// renames holds the old and new names of objects that were replaced, and the serials in those names.
type renames map[string]bool

var (
	serial      = regexp.MustCompile(`^([a-z]|[a-z]?\d+)$`)
	addedNumber = regexp.MustCompile(`^[-.]\d+$`)
	digits      = regexp.MustCompile(`^\d+$`)
	nameWord    = regexp.MustCompile(`[A-Za-z0-9][A-Za-z0-9:-]*(\.\d+\b)?`)
	listIndex   = regexp.MustCompile(`\[\d+\]`)
)

// serialRename returns nil unless two names differ in one part, and that is a number or a letter, or the second has a
// number added because the first was taken.
func serialRename(old, next string) renames {
	if added, longer := strings.CutPrefix(next, old); longer && addedNumber.MatchString(added) {
		return renames{old: true, next: true}
	}
	a, b := strings.Split(old, "-"), strings.Split(next, "-")
	if len(a) != len(b) {
		return nil
	}
	var found renames
	for i := range a {
		if a[i] == b[i] {
			continue
		}
		if found != nil || !serial.MatchString(a[i]) || !serial.MatchString(b[i]) {
			return nil
		}
		found = renames{old: true, next: true, a[i]: true, b[i]: true}
		for _, part := range []string{a[i], b[i]} {
			found[strings.TrimLeft(strings.TrimLeftFunc(part, unicode.IsLetter), "0")] = true
		}
	}
	return found
}

// explain reports whether a field differs only by the renames, and by where in a list those put the new names.
func (r renames) explain(path string, want, have map[string]string) bool {
	if len(r) == 0 {
		return false
	}
	place := func(path string) string {
		return nameWord.ReplaceAllStringFunc(listIndex.ReplaceAllString(path, "[]"), r.blank)
	}
	wanted := place(path)
	renamed := wanted != listIndex.ReplaceAllString(path, "[]")
	words := func(fields map[string]string) (words []string) {
		for other, value := range fields {
			if place(other) == wanted {
				words = append(words, nameWord.FindAllString(value, -1)...)
			}
		}
		// A number on its own is as likely a size as a serial.
		lone := len(words) == 1 && digits.MatchString(words[0]) && !strings.HasPrefix(path, "metadata.") && !strings.HasSuffix(strings.ToLower(path), "revision")
		for i, word := range words {
			if name, _, _ := strings.Cut(word, ":"); r[name] && !lone {
				words[i], renamed = generatedSuffix+word[len(name):], true
			}
		}
		slices.Sort(words)
		return words
	}
	return slices.Equal(words(want), words(have)) && renamed
}

func (r renames) blank(word string) string {
	if r[word] {
		return generatedSuffix
	}
	return word
}

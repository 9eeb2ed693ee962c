package endstate

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// generatedSuffix stands for the end of a name that the server made up.
const generatedSuffix = "*"

var randomSuffix = regexp.MustCompile(`[bcdfghjklmnpqrstvwxz2456789]{5}\b`)

// GeneratedPrefix returns the start of a name whose end the server made up, or "". A generateName alone does not
// tell: the pods of a StatefulSet have one.
func GeneratedPrefix(name, generateName string) string {
	const suffixLength = 5
	cut := len(name) - suffixLength
	if cut <= 0 || !strings.HasPrefix(generateName, name[:cut]) || !randomSuffix.MatchString(name[cut:]) {
		return ""
	}
	return name[:cut]
}

// nameMask holds the prefixes of made-up names. It comes from the clean runs alone, so that every run is masked alike.
type nameMask struct {
	prefixes map[string]bool
	lengths  []int
}

func learnMask(clean []State) nameMask {
	var prefixes []string
	for _, s := range clean {
		for _, object := range s {
			if object.Prefix != "" {
				prefixes = append(prefixes, object.Prefix)
			}
		}
	}
	// A prefix may hold a shorter made-up name.
	slices.SortFunc(prefixes, func(a, b string) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) })
	m := nameMask{prefixes: map[string]bool{}}
	for _, prefix := range prefixes {
		prefix = m.text(prefix)
		if m.prefixes[prefix] = true; !slices.Contains(m.lengths, len(prefix)) {
			m.lengths = append(m.lengths, len(prefix))
		}
	}
	return m
}

func (m nameMask) text(text string) string {
	if len(m.prefixes) == 0 {
		return text
	}
	masked, done := "", 0
	for _, at := range randomSuffix.FindAllStringIndex(text, -1) {
		before := masked + text[done:at[0]]
		if slices.ContainsFunc(m.lengths, func(n int) bool { return n <= len(before) && m.prefixes[before[len(before)-n:]] }) {
			masked, done = before+generatedSuffix, at[1]
		}
	}
	return masked + text[done:]
}

func (m nameMask) fields(fields map[string]string) map[string]string {
	if len(m.prefixes) == 0 {
		return fields
	}
	masked := valueLists{}
	for path, value := range fields {
		path = m.text(path)
		masked[path] = append(masked[path], m.text(value))
	}
	return masked.joined()
}

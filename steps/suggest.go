package steps

import (
	"regexp"
	"slices"
	"strings"
)

var (
	stepKeyword = regexp.MustCompile(`^(Given|When|Then|And) `)
	timeFrame   = regexp.MustCompile(`^((within|for) (` + durationText + `)|it always holds that) `)
	stepValues  = regexp.MustCompile(`[A-Z]\w+ ` + quotedText + `|` + quotedText + `|\d\w*`)
)

// skeleton is a step's wording without its values.
func skeleton(text string) string {
	text = timeFrame.ReplaceAllString(stepKeyword.ReplaceAllString(text, ""), "")
	text = stepValues.ReplaceAllString(text, "_")
	return strings.ToLower(text[:min(len(text), 200)])
}

// editDistance is Levenshtein's.
func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			cost := diagonal
			if a[i] != b[j] {
				cost++
			}
			diagonal, row[j+1] = row[j+1], min(cost, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}

// unknown reports a name that is not among those known, with the nearest one if it is near, and a cure.
func unknown(what, name string, known []string, cure string) error {
	if len(known) > 0 {
		distance := func(other string) int { return editDistance(strings.ToLower(name), strings.ToLower(other)) }
		best := slices.MinFunc(slices.Sorted(slices.Values(known)), func(a, b string) int { return distance(a) - distance(b) })
		if distance(best) <= max(2, len(name)/3) {
			return badInput("unknown %s %q; did you mean %q? If not, %s", what, name, best, cure)
		}
	}
	return badInput("unknown %s %q; %s", what, name, cure)
}

package source

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/righting-harness/righting/sim/result"
)

// Within says whether a few typing mistakes turn a into b. Case is free, and a swap of two neighbours counts as one.
func Within(mistakes int, a, b string) bool {
	longer := utf8.RuneCountInString(a) - utf8.RuneCountInString(b)
	return max(longer, -longer) <= mistakes && Distance(a, b) <= mistakes
}

// Distance counts the typing mistakes that turn one text into the other.
func Distance(from, to string) int {
	a, b := []rune(strings.ToLower(from)), []rune(strings.ToLower(to))
	before, previous, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		before, previous, row = previous, row, before
		row[0] = i + 1
		for j := range b {
			if row[j+1] = min(previous[j], previous[j+1], row[j]) + 1; a[i] == b[j] {
				row[j+1] = previous[j]
			} else if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], before[j-1]+1)
			}
		}
	}
	return row[len(b)]
}

// Unknown reports a name that is not among those known, with the nearest one if it is near, and a cure.
func Unknown(what, name string, known []string, cure string) error {
	best, least := "", max(2, len(name)/3)+1
	for _, other := range slices.Sorted(slices.Values(known)) {
		if Within(least-1, name, other) {
			best, least = other, Distance(name, other)
		}
	}
	if best != "" {
		return result.BadInput("unknown %s %q; did you mean %q? If not, %s", what, name, best, cure)
	}
	return result.BadInput("unknown %s %q; %s", what, name, cure)
}

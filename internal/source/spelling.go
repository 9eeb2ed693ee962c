package source

import "strings"

// Within says whether a few typing mistakes turn a into b. Case is free, and a swap of two neighbours counts as one.
func Within(mistakes int, a, b string) bool {
	return within(mistakes, []rune(strings.ToLower(a)), []rune(strings.ToLower(b)))
}

func within(mistakes int, a, b []rune) bool {
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	if len(a) == 0 || len(b) == 0 {
		return len(a)+len(b) <= mistakes
	}
	if mistakes == 0 {
		return false
	}
	mistakes--
	swapped := len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0]
	return swapped && within(mistakes, a[2:], b[2:]) ||
		within(mistakes, a[1:], b[1:]) || within(mistakes, a[1:], b) || within(mistakes, a, b[1:])
}

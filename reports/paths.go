package reports

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

var notInSlug = regexp.MustCompile(`[^a-z0-9]+`)

// Slug makes from any name one that every file system, shell and URL takes as it is.
func Slug(name string) string {
	const longest = 60
	s := strings.Trim(notInSlug.ReplaceAllString(strings.ToLower(name), "-"), "-")
	return cmp.Or(strings.TrimRight(s[:min(len(s), longest)], "-"), "scenario")
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// within reports whether name is dir or lies under it. Name need not exist, so it may end in ":LINE".
func within(name, dir string) bool {
	name, err := filepath.Abs(name)
	for ; err == nil && name != filepath.Dir(name); name = filepath.Dir(name) {
		if sameFile(name, dir) {
			return true
		}
	}
	return false
}

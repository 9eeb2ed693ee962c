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

// SameFile reports whether two paths lead to one file or folder.
func SameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// below gives the path from dir to name, if name is dir or lies under it. Name need not exist.
func below(name, dir string) (rel string, ok bool) {
	name, err := filepath.Abs(name)
	for ; err == nil && name != filepath.Dir(name); name = filepath.Dir(name) {
		if SameFile(name, dir) {
			return rel, true
		}
		rel = filepath.Join(filepath.Base(name), rel)
	}
	return "", false
}

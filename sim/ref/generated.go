package ref

import "regexp"

// randomPart is a word of the letters from which Kubernetes makes up names, which have no vowel.
var randomPart = regexp.MustCompile(`[-.][bcdfghjklmnpqrstvwxz2456789]{5,10}($|[-.])`)

// LooksGenerated reports whether a name has a part that may be another in each run.
func LooksGenerated(name string) bool { return randomPart.MatchString(name) }

package plan

import (
	"strings"

	"github.com/righting-harness/righting/sim/endstate"
)

// madeUp holds the texts that a server has made up. The simulator gives the same in every run, and a real cluster does
// not, so a fault at a name that has one would never fire there.
type madeUp map[string]bool

func madeUpIn(requests []Request) madeUp {
	texts := madeUp{}
	for _, r := range requests {
		if !r.Created {
			continue
		}
		if start, _, _ := strings.Cut(string(r.Metadata.UID), "-"); start != "" { // a name often has only that much of it
			texts[start] = true
		}
		if endstate.GeneratedPrefix(r.Name, r.Metadata.GenerateName) != "" {
			texts[r.Name] = true
		}
	}
	return texts
}

// HasMadeUpPart reports whether a name, or the value of a label, would be another on a real cluster.
func (s *Survey) HasMadeUpPart(name string) bool {
	for text := range s.madeUp {
		if strings.Contains(name, text) {
			return true
		}
	}
	return false
}

package source

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/righting-harness/righting/sim/result"
)

// maxProblems keeps a file of the wrong sort from filling the screen.
const maxProblems = 100

// Problems collects everything that is wrong with one file, so that it can be mended in one go.
type Problems struct {
	File  string
	found []*result.Failure
	more  bool
}

// Add records "cause; cure" at a line, or with line 0 for the whole file. A repeat is dropped.
func (p *Problems) Add(line int, format string, args ...any) {
	if p.more {
		return
	}
	place := p.File
	if line > 0 {
		place += ":" + strconv.Itoa(line)
	}
	failure := result.Errorf(result.CheckBadInput, "%s: %s", place, fmt.Sprintf(format, args...))
	failure.Line = line
	switch {
	case slices.ContainsFunc(p.found, func(f *result.Failure) bool { return f.Message == failure.Message }):
	case len(p.found) == maxProblems:
		p.more = true
	default:
		p.found = append(p.found, failure)
	}
}

// Full reports whether further problems would go unsaid.
func (p *Problems) Full() bool { return p.more }

// Err returns the problems in the order of their lines, or nil.
func (p *Problems) Err() error {
	slices.SortStableFunc(p.found, func(a, b *result.Failure) int { return cmp.Compare(a.Line, b.Line) })
	var errs []error
	for _, failure := range p.found {
		errs = append(errs, failure)
	}
	if p.more {
		errs = append(errs, result.Errorf(result.CheckBadInput, "%s: there are more errors; mend these first", p.File))
	}
	return errors.Join(errs...)
}

// Quote quotes the start of a user's text for a message.
func Quote(text string) string {
	const most = 60
	count := 0
	for at := range text {
		if count++; count > most {
			return strconv.Quote(text[:at] + "...")
		}
	}
	return strconv.Quote(text)
}

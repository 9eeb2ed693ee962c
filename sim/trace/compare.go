package trace

import (
	"bytes"
	"fmt"
	"slices"
)

// FirstDifference describes where two runs of one seed part, or returns "" if they do not.
func FirstDifference(first, second []Event) string {
	isLog := func(e Event) bool { return e.Type == Log }
	first, second = slices.DeleteFunc(slices.Clone(first), isLog), slices.DeleteFunc(slices.Clone(second), isLog)
	for i := range min(len(first), len(second)) {
		a, b := first[i], second[i]
		switch {
		case a.Describe() != b.Describe() || a.Status != b.Status:
			return fmt.Sprintf("at %v the first run had %q, and the second %q", a.At, a.Describe(), b.Describe())
		case !bytes.Equal(a.Object, b.Object):
			return fmt.Sprintf("at %v, %q wrote different content", a.At, a.Describe())
		case a.At != b.At:
			return fmt.Sprintf("%q came at %v in the first run, and at %v in the second", a.Describe(), a.At, b.At)
		}
	}
	if len(first) != len(second) {
		return fmt.Sprintf("the first run has %d events, and the second %d", len(first), len(second))
	}
	return ""
}

// Departure names the first write of a clean run that a faulty run never got through, or else the first that only
// the faulty run made. Counting, where comparing in order would not, ignores a mere change of schedule.
func Departure(clean, faulty []Event) string {
	if e, found := firstExtraWrite(clean, faulty); found {
		return "the clean run went on to " + e.Describe()
	}
	if e, found := firstExtraWrite(faulty, clean); found {
		return "only this run went on to " + e.Describe()
	}
	return ""
}

func firstExtraWrite(in, over []Event) (Event, bool) {
	applied := func(e Event) bool { return e.Role == Controller && e.IsWrite() && e.Applied() }
	counts := map[string]int{}
	for _, e := range over {
		if applied(e) {
			counts[e.Describe()]++
		}
	}
	for _, e := range in {
		if !applied(e) {
			continue
		}
		if counts[e.Describe()]--; counts[e.Describe()] < 0 {
			return e, true
		}
	}
	return Event{}, false
}

// Applied reports whether a request succeeded at the server, whatever its caller saw.
func (e Event) Applied() bool { return len(e.Object) > 0 || e.Status >= 200 && e.Status < 300 }

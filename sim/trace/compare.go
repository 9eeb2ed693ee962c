package trace

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
)

// FirstDifference describes where two runs of one seed part, or returns "" if they do not. It sees all that their
// hashes cover, but for the events that a very long run drops.
func FirstDifference(first, second []Event) string {
	isLog := func(e Event) bool { return e.Type == Log }
	first, second = slices.DeleteFunc(slices.Clone(first), isLog), slices.DeleteFunc(slices.Clone(second), isLog)
	shared := min(len(first), len(second))
	for i := range shared {
		a, b := first[i], second[i]
		switch {
		case a.inFull() != b.inFull():
			return fmt.Sprintf("at %v the first run had %q, and the second %q", a.At, a.inFull(), b.inFull())
		case a.At != b.At:
			return fmt.Sprintf("%q came at %v in the first run, and at %v in the second", a.Describe(), a.At, b.At)
		case a.sum == b.sum:
		case !bytes.Equal(a.Object, b.Object):
			one, other := aroundFirstDifference(a.Object, b.Object)
			return fmt.Sprintf("at %v, %q wrote %s in the first run, and %s in the second", a.At, a.Describe(), one, other)
		default:
			return fmt.Sprintf("at %v, %q differed in its encoding, its managedFields or a secret", a.At, a.Describe())
		}
	}
	switch {
	case len(first) > shared:
		return fmt.Sprintf("only the first run went on to %q", first[shared].inFull())
	case len(second) > shared:
		return fmt.Sprintf("only the second run went on to %q", second[shared].inFull())
	}
	return ""
}

// inFull is Describe with the rest of what a hash covers, but for the time and the object.
func (e Event) inFull() string {
	if e.Type != Request {
		return strings.TrimSpace(e.Actor + " " + e.Describe())
	}
	return strings.TrimSpace(fmt.Sprintf("%s in %s: %d %s", e.Describe(), e.Target, e.Status, e.Text))
}

// aroundFirstDifference returns the text around the first byte in which two objects differ.
func aroundFirstDifference(a, b []byte) (string, string) {
	const around = 40
	at := 0
	for at < min(len(a), len(b)) && a[at] == b[at] {
		at++
	}
	excerpt := func(text []byte) string {
		return "…" + strings.ToValidUTF8(string(text[max(0, at-around):min(len(text), at+around)]), "") + "…"
	}
	return excerpt(a), excerpt(b)
}

// Departure names the first write of a clean run that a faulty run never got through, or else the first that only
// the faulty run made. Counting, where comparing in order would not, ignores a mere change of schedule.
func Departure(clean, faulty []Event) string {
	// A write that one run never made says more than one that it made less often.
	for _, never := range []bool{true, false} {
		if e, found := firstExtraWrite(clean, faulty, never); found {
			return fmt.Sprintf("the clean run went on to %s %s (%s)", e.Verb, e.Subject(), e.Actor)
		}
		if e, found := firstExtraWrite(faulty, clean, never); found {
			return fmt.Sprintf("only this run went on to %s %s (%s)", e.Verb, e.Subject(), e.Actor)
		}
	}
	return ""
}

func firstExtraWrite(in, over []Event, never bool) (Event, bool) {
	applied := func(e Event) bool { return e.Role == Controller && e.IsWrite() && e.Applied() }
	counts := map[string]int{}
	for _, e := range over {
		if applied(e) {
			counts[e.Describe()]++
		}
	}
	for _, e := range in {
		switch {
		case !applied(e):
		case counts[e.Describe()] == 0:
			return e, true
		case !never:
			counts[e.Describe()]--
		}
	}
	return Event{}, false
}

// Applied reports whether a request succeeded at the server, whatever its caller saw.
func (e Event) Applied() bool { return len(e.Object) > 0 || (e.Status >= 200 && e.Status < 300) }

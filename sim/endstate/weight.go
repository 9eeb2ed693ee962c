package endstate

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// Weight says how near a difference is to its cause, and how much it matters. The least is the most.
type Weight int

// The weights.
const (
	OfPresence Weight = iota
	OfContent
	// OfHealth is for a phase or a condition.
	OfHealth
	OfDetail
)

var (
	tagPath   = regexp.MustCompile(`^metadata\.(labels|annotations)\b`)
	phasePath = regexp.MustCompile(`^status\.(phase|state|status|ready|outcome)$`)
	// triggerPath is where a controller puts a digest or a time, in order to have pods replaced.
	triggerPath = regexp.MustCompile(`(^|\.)metadata\.(labels|annotations)\b|\.env\[`)
	opaque      = regexp.MustCompile(`[0-9a-f]{8}|^"[A-Za-z0-9+/=_-]{20,}"$|` + AnyTime)
)

// Weight weighs the difference.
func (d Difference) Weight() Weight {
	switch {
	case d.Incidental:
		return OfDetail
	case d.Path == "":
		return OfPresence
	case phasePath.MatchString(d.Path), conditionStatus.MatchString(d.Path) && d.Want != "":
		return OfHealth
	case strings.HasPrefix(d.Path, "status."), tagPath.MatchString(d.Path):
		return OfDetail
	}
	return OfContent
}

// IsTrigger reports whether the run only has a digest or a time where those are put to restart pods. A variable's name
// goes with its value.
func (d Difference) IsTrigger() bool {
	return triggerPath.MatchString(d.Path) && (opaque.MatchString(d.Got) || strings.HasSuffix(d.Path, "].name"))
}

// stagePath is a condition that work passes through, such as PodsReady. Ready alone speaks for the whole.
var stagePath = regexp.MustCompile(`^status\.conditions\[type=\w*(\wReady|Created|Submitted|Scheduled|Started|Running)\]\.status$`)

// IsStageNotSeen reports whether only one run saw work at some stage. It is not for one that says that it still runs.
func (d Difference) IsStageNotSeen() bool {
	return stagePath.MatchString(d.Path) && (d.Got != `"True"` || !strings.Contains(d.Path, "Running]"))
}

// Sort puts first the difference that says most. Of missing objects that is the one that clean runs make last, since
// work that stops anywhere before it lacks that one too.
func Sort(differences []Difference) {
	slices.SortStableFunc(differences, func(a, b Difference) int {
		return cmp.Or(cmp.Compare(a.Weight(), b.Weight()), cmp.Compare(b.MadeAt, a.MadeAt), cmp.Compare(min(len(b.Owner), 1), min(len(a.Owner), 1)))
	})
}

package result

import "slices"

// Rank says how much a finding matters.
type Rank string

// The ranks that fail a search.
const (
	// RankStuck is for a goal that is never met, or a deletion that never ends.
	RankStuck Rank = "stuck"
	// RankUnsafe is for a broken invariant, and for what was destroyed or made twice.
	RankUnsafe Rank = "unsafe"
	// RankUnstable is for a panic, an exit, a hang or a loop.
	RankUnstable Rank = "unstable"
	// RankWrong is for a system that reports health, and is not as it should be.
	RankWrong Rank = "wrong"
)

// The ranks that are only listed.
const (
	// RankInherited is for a limit of Kubernetes' own, which the controller does not make up for.
	RankInherited Rank = "inherited"
	// RankGivesUp is for a stop that lasts until the user acts, and is reported as such.
	RankGivesUp Rank = "gives-up"
	// RankDrifts is for someone else's edit that stands until the next reconcile.
	RankDrifts Rank = "drifts"
	// RankCosmetic is for a difference in labels, annotations or the details of a status.
	RankCosmetic Rank = "cosmetic"
)

// ranks are in order, the worst first.
var ranks = []Rank{RankStuck, RankUnsafe, RankUnstable, RankWrong, RankInherited, RankGivesUp, RankDrifts, RankCosmetic}

// Serious is true of a finding that was stored with no rank, too.
func (r Rank) Serious() bool { return r.Compare(RankWrong) <= 0 }

// Compare puts the worse rank first.
func (r Rank) Compare(other Rank) int { return slices.Index(ranks, r) - slices.Index(ranks, other) }

// Rank is that of a failure of which only the check is known.
func (c Check) Rank() Rank {
	switch c {
	case CheckInvariant, CheckHistory:
		return RankUnsafe
	case CheckPanic, CheckHang, CheckHotLoop, CheckExit:
		return RankUnstable
	case CheckLeftovers, CheckEndState, CheckHonest:
		return RankWrong
	}
	return RankStuck
}

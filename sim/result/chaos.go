package result

import (
	"cmp"
	"slices"
)

// MaxBroken is how many of the runs that could not be judged are kept.
const MaxBroken = 20

// Chaos is the outcome of a search. Its size does not grow with the number of runs.
type Chaos struct {
	Runs        int     `json:"runs"`
	WallSeconds float64 `json:"wallSeconds"`
	// Shards lists the shards that it covers, such as "0/4".
	Shards []string `json:"shards,omitempty"`
	// Dropped counts the places of a sweep that cannot matter.
	Dropped int `json:"dropped,omitempty"`
	// Untried counts the faults of a sweep that was cut short.
	Untried int `json:"untried,omitempty"`
	// Budgeted says that the sweep was meant to stop early, so that what is untried is no error.
	Budgeted bool `json:"budgeted,omitempty"`
	// Unmet lists the accepted findings that a whole sweep did not meet.
	Unmet []string `json:"unmet,omitempty"`
	// Unfired counts the runs whose faults were never reached.
	Unfired int `json:"unfired,omitempty"`
	// States counts the distinct states that random runs reached.
	States   int       `json:"states,omitempty"`
	Findings []Finding `json:"findings"`
	// Broken lists the first runs that the harness could not judge, such as those whose worker died.
	Broken []Scenario `json:"broken,omitempty"`
	// BrokenRuns counts them all.
	BrokenRuns int        `json:"brokenRuns,omitempty"`
	Coverage   []Coverage `json:"coverage,omitempty"`
	// Recovery is a histogram of recovery times, in rising order.
	Recovery []Bucket `json:"recovery,omitempty"`
}

// AddRecovery adds runs to the histogram.
func (c *Chaos) AddRecovery(more Bucket) {
	at, found := slices.BinarySearchFunc(c.Recovery, more, func(a, b Bucket) int { return cmp.Compare(a.UpToSeconds, b.UpToSeconds) })
	if found {
		c.Recovery[at].Runs += more.Runs
	} else {
		c.Recovery = slices.Insert(c.Recovery, at, more)
	}
}

// Finding is one cause, however many runs met it.
type Finding struct {
	// ID is a digest of Cause, and Accepted the reason for which the user lets it stand.
	ID       string `json:"id,omitempty"`
	Rank     Rank   `json:"rank,omitempty"`
	Accepted string `json:"accepted,omitempty"`
	// Cause identifies it across runs and shards.
	Cause string `json:"cause"`
	Check Check  `json:"check"`
	Count int    `json:"count"`
	// Faults is the number of faults in the reproduction.
	Faults int    `json:"faults"`
	Repro  string `json:"repro"`
	// Repeats is false if the failure did not happen again.
	Repeats bool `json:"repeats"`
	// Confirmed holds the reproduction's verdict on each real backend that replayed it.
	Confirmed map[string]Verdict `json:"confirmed,omitempty"`
	// Run is the run of the reproduction.
	Run Scenario `json:"run"`
}

// Fails reports whether the finding fails its search.
func (f Finding) Fails() bool { return f.Rank.Serious() && f.Accepted == "" }

// CutShort reports whether a sweep that was to be whole is not.
func (c *Chaos) CutShort() bool { return c.Untried > 0 && !c.Budgeted }

// Coverage counts the runs of one sort of fault at one place.
type Coverage struct {
	Scenario string `json:"scenario"`
	// Place is what was hit, such as `next update of StatefulSet "orders" by "db"`.
	Place string `json:"place"`
	// Fault is the sort of fault, such as "kill after".
	Fault  string `json:"fault"`
	Runs   int    `json:"runs"`
	Failed int    `json:"failed,omitempty"`
}

// Bucket counts the runs that recovered within UpToSeconds, and not within the bucket before.
type Bucket struct {
	UpToSeconds float64 `json:"upToSeconds"`
	Runs        int     `json:"runs"`
}

package verdicts

import (
	"slices"
	"time"

	"github.com/righting-harness/righting/sim/result"
)

// state is what matters of a Db from one moment of its history on.
type state struct {
	at     time.Duration
	exists bool
	// phase is empty while it has no status.
	phase                string
	generation, observed int
	// written says that the status has changed since the spec did.
	written bool
}

func (s state) ready() bool { return s.exists && s.phase == "Ready" }

func (s state) notReady() bool { return !s.ready() }

func (s state) freshlyReady() bool { return s.ready() && (s.written || s.observed == s.generation) }

// A model gives the verdict of the statement "it is Ready" in a time frame, as the manual words the rules.
type model func(history []state, limit time.Duration) result.Verdict

var models = map[string]model{
	"": func(history []state, _ time.Duration) result.Verdict { return passesIf(history[0].ready()) },
	"for LIMIT": func(history []state, limit time.Duration) result.Verdict {
		return passesIf(!slices.ContainsFunc(until(history, limit), state.notReady))
	},
	"within LIMIT": func(history []state, limit time.Duration) result.Verdict {
		inTime := until(history, limit)
		met, lost := slices.IndexFunc(inTime, state.freshlyReady), slices.IndexFunc(history, state.notReady)
		switch {
		case met < 0:
			return result.Failed
		case lost < met: // it was never false, or it was reached
			return result.Passed
		case lost < len(inTime): // it was only still true, and must come back in time
			return passesIf(slices.ContainsFunc(inTime[lost:], state.ready))
		}
		return passesIf(history[len(history)-1].ready())
	},
	"it always holds that": func(history []state, _ time.Duration) result.Verdict {
		from := slices.IndexFunc(history, func(s state) bool { return s.exists })
		if from < 0 {
			return result.Inconclusive
		}
		return passesIf(!slices.ContainsFunc(history[from:], state.notReady))
	},
	"it never happens that": func(history []state, _ time.Duration) result.Verdict {
		if !slices.ContainsFunc(history, func(s state) bool { return s.exists && s.ready() == s.freshlyReady() }) {
			return result.Inconclusive
		}
		return passesIf(!slices.ContainsFunc(history, state.freshlyReady))
	},
}

func until(history []state, limit time.Duration) []state {
	return slices.DeleteFunc(slices.Clone(history), func(s state) bool { return s.at > limit })
}

func passesIf(holds bool) result.Verdict {
	if holds {
		return result.Passed
	}
	return result.Failed
}

package search

import (
	"math/rand/v2"
	"slices"

	"github.com/righting-harness/righting/sim/plan"
)

const (
	maxFaults = 4
	// The bounds that keep memory flat through a night.
	maxCorpus = 512
	maxStates = 1 << 16
)

// explorer draws random trials, and leans toward those like the ones that reached new states. A state is a pair of
// successive requests by one controller, with their answers.
type explorer struct {
	random *rand.Rand
	bases  []*base
	// byLabel holds each base's faults, a list for each label.
	byLabel map[*base][][]*plan.Placed
	states  map[uint32]bool
	corpus  []trial
	// drawn and learnt count trials.
	drawn, learnt int
}

func newExplorer(bases []*base, seed uint64, shard int) *explorer {
	e := &explorer{random: rand.New(rand.NewPCG(seed, uint64(shard))), byLabel: map[*base][][]*plan.Placed{}, states: map[uint32]bool{}}
	for _, b := range bases {
		index := map[string]int{}
		for _, f := range slices.Concat(b.sweep, b.extra) {
			if f.Meanwhile != nil {
				continue
			}
			if _, known := index[f.Label]; !known {
				index[f.Label] = len(index)
				e.byLabel[b] = append(e.byLabel[b], nil)
			}
			e.byLabel[b][index[f.Label]] = append(e.byLabel[b][index[f.Label]], f)
		}
		if len(index) > 0 {
			e.bases = append(e.bases, b)
		}
	}
	return e
}

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }

func (e *explorer) draw() trial {
	e.drawn++
	t := trial{base: e.bases[e.drawn%len(e.bases)]}
	adding := 1 + e.random.IntN(maxFaults)
	if len(e.corpus) > 0 && e.random.IntN(3) == 0 {
		t, adding = pick(e.random, e.corpus), 1
		if len(t.faults) == maxFaults || e.random.IntN(2) == 0 {
			t = t.without(e.random.IntN(len(t.faults)))
		}
	}
	t.seed = uint64(e.random.Uint32())
	// Each run draws from a few labels only: rare pairings then come up far more often than from an even mix.
	mix := make([][]*plan.Placed, 1+e.random.IntN(3))
	for i := range mix {
		mix[i] = pick(e.random, e.byLabel[t.base])
	}
	t.faults = slices.Clone(t.faults)
	for range adding {
		if f := pick(e.random, pick(e.random, mix)); !slices.Contains(t.faults, f) {
			t.faults = append(t.faults, f)
		}
	}
	return t
}

// learn notes the states that a trial reached.
func (e *explorer) learn(t trial, states []uint32) {
	e.learnt++
	known := len(e.states)
	for _, state := range states {
		if len(e.states) < maxStates {
			e.states[state] = true
		}
	}
	switch {
	case len(e.states) == known:
	case len(e.corpus) < maxCorpus:
		e.corpus = append(e.corpus, t)
	default:
		e.corpus[e.random.IntN(maxCorpus)] = t
	}
}

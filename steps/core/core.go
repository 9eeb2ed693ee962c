// Package core holds the core sentences that are neither faults, changes nor oracles, and gathers them all into the
// core vocabulary. Each makes one call into the engine.
//
// It is internal to Righting: its exports are no promise.
package core

import (
	"cmp"
	"slices"
	"sync"

	"github.com/righting-harness/righting/sim/change"
	"github.com/righting-harness/righting/sim/fault"
	"github.com/righting-harness/righting/sim/oracle"
	"github.com/righting-harness/righting/steps/vocab"
)

// topics are in the order of the manual, which is also the order in which definitions are tried.
var topics = []string{
	"Clusters and services", "Controllers", "What the user does", "What others do", "Faults in requests", "Faults in processes", "Faults in watches",
	"Outages", "The fate of pods", "Datastores", "Hosts", "Recovery and its checks", refusals, "Time frames", "Statements", "Predicates",
}

// Kinds lists every kind of action.
var Kinds = slices.Concat(clusterKinds, serviceKinds, change.Kinds, controllerKinds, datastoreKinds, hostKinds, fault.Kinds, oracle.Kinds, writeRateKinds, abstentionKinds, refusalKinds, frameKinds)

var compiled = sync.OnceValue(func() *vocab.Vocabulary {
	var all []vocab.Definition
	for _, k := range Kinds {
		all = append(all, vocab.Definition{Topic: k.Topic, Sentence: k.Sentence, Example: k.Example, Doc: k.Doc, Role: k.Role, Action: k.Action})
	}
	all = slices.Concat(all, historyStatements, statements, predicates)
	slices.SortStableFunc(all, func(a, b vocab.Definition) int { return slices.Index(topics, a.Topic) - slices.Index(topics, b.Topic) })
	return vocab.New(all)
})

// Vocabulary returns the core vocabulary, to register more in.
func Vocabulary() *vocab.Vocabulary { return compiled().Clone() }

func oneIfNil(count *int) int { return *cmp.Or(count, new(1)) }

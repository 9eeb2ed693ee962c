package core

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/righting-harness/righting/sim/claim"
	"github.com/righting-harness/righting/sim/kindschema"
	"github.com/righting-harness/righting/sim/predicate"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/world"
	"github.com/righting-harness/righting/steps/vocab"
)

var statements = []vocab.Definition{{
	Topic: "Statements", Statement: either{}, Sentence: `either {statements}`,
	Example: `within 5m either Backup "b" has status.phase "Done" or Backup "b" has status.phase "Failed"`,
	Doc:     "At least one of the statements is true.",
}, {
	Topic: "Statements", Statement: exists{}, Sentence: `{object} exists`, Example: `within 5m Database "orders" exists`,
	Doc: `An object is Kind "name" or Kind "namespace/name", optionally followed by: in cluster "edge".`,
}, {
	Topic: "Statements", Statement: gone{}, Sentence: `{object} is gone`, Example: `within 5m Database "orders" is gone`,
	Doc: "No such object exists. Only this and a count hold for an absent object.",
}, {
	Topic: "Statements", Statement: number{}, Sentence: `the number of {selection} is( at {bound:word}) {count:int}`,
	Example: `within 5m the number of Pod labelled "db=orders" is 3`,
	Doc:     `Counts in every namespace unless one is named, but then not what Kubernetes keeps in its own. "is at least" and "is at most" work too.`,
}, {
	Topic: "Statements", Statement: every{}, Sentence: `every {selection} {predicate}`,
	Example: `within 5m every Pod labelled "db=orders" has status.phase "Running"`,
	Doc:     "There is at least one such object, and the predicate is true of each.",
}, {
	Topic: "Statements", Statement: some{Bound: "least"}, Sentence: `at least {count:int} {selection} {predicate:predicates}`,
	Example: `within 5m at least 2 Pod labelled "app=db" have condition Ready=True`,
	Doc:     `The predicate is true of so many. It may start with "have", "satisfy", "match" or "are".`,
}, {
	Topic: "Statements", Statement: some{Bound: "most"}, Sentence: `at most {count:int} {selection} {predicate:predicates}`,
	Example: `it always holds that at most 1 Pod labelled "app=db" is being deleted`, Doc: "The predicate is true of no more than so many.",
}, {
	Topic: "Statements", Statement: some{}, Sentence: `exactly {count:int} {selection} {predicate:predicates}`,
	Example: `within 5m exactly 1 Pod labelled "app=db" has metadata.labels.role "primary"`, Doc: "The predicate is true of just so many.",
}, {
	Topic: "Statements", Statement: some{}, Sentence: `no {selection} {predicate}`,
	Example: `for 5m no Pod labelled "app=db" has status.phase "Failed"`, Doc: "The predicate is true of none, as it is if there are none.",
}, {
	Topic: "Statements", Statement: writtenSince{}, Sentence: `{actor} has written since {object} was created`,
	Example: `within 1m "db" has written since Database "orders" was created`,
	Doc:     "The least sign of work: the cluster took a write of the controller's, to any object but an Event or a Lease.",
}, {
	Topic: "Statements", Statement: emitted{}, Sentence: `an Event with reason {reason:string} was emitted for {object}`,
	Example: `within 1m an Event with reason "Resized" was emitted for Database "orders"`,
	Doc:     "By either Events API. One about an earlier object of that name does not count.",
}, {
	Topic: "Statements", Statement: nothingRemains{}, Sentence: `nothing that {actor} made remains`, Example: `within 5m nothing that "db" made remains`,
	Doc: "The controller or a replica of it created something, and all of it is gone. Events, Leases and CRDs do not count.",
}, {
	Topic: "Statements", Statement: writeRate{}, Sentence: writeRateSentence, Example: `for 5m "db" writes at most 20 times in any 1m`,
	Doc: "Bounds the write rate within a time frame.",
}, {
	Topic: "Statements", Statement: has{}, Sentence: `{object} {predicate}`, Example: `within 5m Database "orders" has status.phase "Ready"`,
	Doc: "The object exists, and the predicate is true of it.",
}}

type either struct{ Statements []vocab.Statement }

func (s either) Claim(w *world.World) (claim.Claim, error) {
	alternatives := make([]claim.Claim, len(s.Statements))
	for i, statement := range s.Statements {
		holds, err := statement.Claim(w)
		if err != nil {
			return nil, err
		}
		alternatives[i] = holds
	}
	return claim.Either(alternatives), nil
}

type exists struct{ Object ref.Object }

func (s exists) Claim(w *world.World) (claim.Claim, error) {
	return claim.Exists(w.View, s.Object), nil
}

type gone struct{ Object ref.Object }

func (s gone) Claim(w *world.World) (claim.Claim, error) { return claim.Gone(w.View, s.Object), nil }

type number struct {
	Selection ref.Selection
	// Bound is "least", "most" or empty.
	Bound string
	Count int
}

func (s number) Validate() error {
	if !slices.Contains([]string{"", "least", "most"}, s.Bound) {
		return fmt.Errorf(`"at %s" is no bound; write "at least" or "at most"`, s.Bound)
	}
	return nil
}

func (s number) Claim(w *world.World) (claim.Claim, error) {
	least, most := bounds(s.Bound, s.Count)
	return claim.Count(w.View, s.Selection, least, most)
}

func bounds(bound string, count int) (least, most int) {
	switch bound {
	case "least":
		return count, math.MaxInt
	case "most":
		return 0, count
	}
	return count, count
}

type some struct {
	// Bound is as in number.
	Bound     string
	Count     int
	Selection ref.Selection
	Predicate vocab.Predicate
}

func (s some) Validate() error {
	if s.Bound == "least" && s.Count == 0 {
		return errors.New(`"at least 0" is always true; ask for 1 or more`)
	}
	return nil
}

func (s some) Follows() ref.Object { return s.Selection.Object("", "") }
func (s some) Check(scope *vocab.Scope) error {
	return checkPredicate(scope, s.Selection.Kind, s.Predicate)
}

func (s some) Claim(w *world.World) (claim.Claim, error) {
	least, most := bounds(s.Bound, s.Count)
	return claim.CountWhere(w.View, s.Selection, s.Predicate.Predicate(), least, most)
}

type every struct {
	Selection ref.Selection
	Predicate vocab.Predicate
}

func (s every) Follows() ref.Object { return s.Selection.Object("", "") }
func (s every) Check(scope *vocab.Scope) error {
	return checkPredicate(scope, s.Selection.Kind, s.Predicate)
}

func (s every) Claim(w *world.World) (claim.Claim, error) {
	return claim.Every(w.View, s.Selection, s.Predicate.Predicate())
}

type has struct {
	Object    ref.Object
	Predicate vocab.Predicate
}

func (s has) Follows() ref.Object { return s.Object }
func (s has) Check(scope *vocab.Scope) error {
	return checkPredicate(scope, s.Object.Kind, s.Predicate)
}

func (s has) Claim(w *world.World) (claim.Claim, error) {
	return claim.Has(w.View, s.Object, s.Predicate.Predicate())
}

func checkPredicate(scope *vocab.Scope, kind string, p vocab.Predicate) error {
	return scope.CheckSchema(kind, func(schema *kindschema.Schema) error {
		_, err := p.Predicate().For(predicate.Kind{Schema: schema})
		return err
	})
}

type writtenSince struct {
	Actor  string
	Object ref.Object
}

func (s writtenSince) Claim(w *world.World) (claim.Claim, error) {
	return claim.WroteSince(w.View, w.Ledger, w.Trace, s.Actor, s.Object), checkActor(w, s.Actor)
}

type emitted struct {
	Reason string
	Object ref.Object
}

func (s emitted) Claim(w *world.World) (claim.Claim, error) {
	return claim.Emitted(w.View, s.Reason, s.Object)
}

type nothingRemains struct{ Actor string }

func (s nothingRemains) Claim(w *world.World) (claim.Claim, error) {
	return claim.NothingRemains(w.View, w.Ledger, s.Actor), checkActor(w, s.Actor)
}

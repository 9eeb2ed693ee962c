package steps

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/righting-harness/righting/sim/result"
)

func statements() []definition {
	return []definition{{
		pattern: `either {statements}`, example: `within 5m either Backup "b" has status.phase "Done" or Backup "b" has status.phase "Failed"`,
		doc: "At least one of the statements is true.", statement: either,
	}, {
		pattern: `{object} exists`, example: `within 5m Database "orders" exists`,
		doc: `An object is Kind "name" or Kind "namespace/name", optionally followed by: in cluster "edge".`,
		statement: func(w *World, a Args) (claim, error) {
			ref := a.values[0].object
			return func() error {
				if w.lookUp(ref).object == nil {
					return doubt{fmt.Errorf("%s does not exist", ref), doubtMissing}
				}
				return nil
			}, nil
		},
	}, {
		pattern: `{object} is gone`, example: `within 5m Database "orders" is gone`,
		doc: "No such object exists. Only this and a count hold for an absent object.",
		statement: func(w *World, a Args) (claim, error) {
			return func() error { return stillThere(a.values[0].object, w.lookUp(a.values[0].object).object) }, nil
		},
	}, {
		pattern: `the number of ` + selection + ` is( at {word}) {int}`, example: `within 5m the number of Pod labelled "db=orders" is 3`,
		doc: `Counts in every namespace unless one is named. "is at least" and "is at most" work too.`, statement: count,
		check: func(_ *scope, a Args) error {
			if bound := a.Text(4); bound != "" && bound != "least" && bound != "most" {
				return fmt.Errorf(`"at %s" is no bound; write "at least" or "at most"`, bound)
			}
			return checkSelector(nil, a)
		},
	}, {
		pattern: `every ` + selection + ` {predicate}`, example: `within 5m every Pod labelled "db=orders" has status.phase "Running"`,
		doc: "There is at least one such object, and the predicate is true of each.", statement: every, check: checkSelector,
	}, writtenSince, {
		pattern: `an Event with reason {string} was emitted for {object}`, example: `within 1m an Event with reason "Resized" was emitted for Database "orders"`,
		doc: "By either Events API. One about an earlier object of that name does not count.", statement: emitted,
	}, {
		pattern: `nothing that {actor} made remains`, example: `within 5m nothing that "db" made remains`,
		doc: "The controller or a replica of it created something, and all of it is gone. Events, Leases and CRDs do not count.",
		statement: func(w *World, a Args) (claim, error) {
			return func() error { return w.nothingRemains(a.Text(0)) }, w.checkActor(a.Text(0))
		},
	}, {
		pattern: writeRatePattern, example: `for 5m "db" writes at most 20 times in any 1m`,
		doc:       "Bounds the write rate within a time frame.",
		statement: func(w *World, a Args) (claim, error) { return w.writeRate(a, w.trace.Now()) },
	}, {
		pattern: `{object} {predicate}`, example: `within 5m Database "orders" has status.phase "Ready"`,
		doc: "The object exists, and the predicate is true of it.",
		statement: func(w *World, a Args) (claim, error) {
			ref, predicate := a.values[0].object, a.values[1].nested[0]
			test, err := w.testOf(ref.cluster, ref.kind, predicate, a)
			holds := sparingNewcomers(mindingAge(test, predicate))
			return func() error {
				r := w.lookUp(ref)
				if r.object == nil {
					return absent("%s does not exist", ref)
				}
				return holds(r)
			}, err
		},
	}}
}

func stillThere(ref objectRef, object *unstructured.Unstructured) error {
	switch {
	case object == nil:
		return nil
	case object.GetDeletionTimestamp() != nil:
		return fmt.Errorf("%s is still being deleted", ref)
	}
	return fmt.Errorf("%s exists, and is not being deleted", ref)
}

func either(w *World, a Args) (claim, error) {
	var alternatives []claim
	for _, b := range a.values[0].nested {
		holds, err := w.claimOf(b, a)
		if err != nil {
			return nil, err
		}
		alternatives = append(alternatives, holds)
	}
	return func() error {
		var found []string
		held, sorts := false, []doubtSort(nil)
		for _, holds := range alternatives { // every one, so that bad input in the last is not hidden by the first
			err := holds()
			if _, broken := errors.AsType[*result.Failure](err); broken {
				return err
			}
			if held = held || err == nil; err != nil && !slices.Contains(found, err.Error()) {
				found = append(found, err.Error())
			}
			sorts = append(sorts, doubtOf(err))
		}
		if held {
			return nil
		}
		// One plain "false" is an answer, unless another alternative might be true for all that can be told.
		sort := slices.Max(sorts)
		if slices.Contains(sorts, doubtNewcomer) && sort < doubtStale {
			sort = doubtNewcomer
		} else if slices.Contains(sorts, 0) && sort < doubtStale && !slices.Contains(sorts, doubtUnevaluable) {
			sort = 0
		}
		return doubt{errors.New(strings.Join(found, ", and ")), sort}
	}, nil
}

func emitted(w *World, a Args) (claim, error) {
	ref := a.values[1].object
	t, err := w.table(ref.cluster, ref.kind)
	return func() error {
		var reasons []string
		key := objectKey{name: ref.name}
		if t.kind.Namespaced {
			key.namespace = cmp.Or(ref.namespace, defaultNamespace)
		}
		for _, event := range w.list(ref.cluster, "Event") {
			about, _, _ := unstructured.NestedStringMap(event.Object, "involvedObject")
			// A kubelet gives its node's name for a UID.
			uid := string(t.uids[key])
			isThisOne := uid == "" || slices.Contains([]string{"", uid, ref.name}, about["uid"])
			if isThisOne && about["kind"] == t.kind.Kind && about["name"] == ref.name && (!t.kind.Namespaced || about["namespace"] == cmp.Or(ref.namespace, defaultNamespace)) {
				reasons = append(reasons, fmt.Sprint(event.Object["reason"]))
			}
		}
		if slices.Contains(reasons, a.Text(0)) {
			return nil
		}
		w.lookUp(ref)
		slices.Sort(reasons)
		return fmt.Errorf("the Events of %s have the reasons %q", ref, slices.Compact(reasons))
	}, err
}

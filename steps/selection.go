package steps

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
)

// selection is the part of a pattern that names many objects. It has four placeholders.
const selection = `{kind}( labelled {string})( in namespace {string})( in cluster {cluster})`

func checkSelector(_ *scope, a Args) error {
	if _, err := labels.Parse(a.Text(1)); err != nil {
		return fmt.Errorf(`%q is no label selector (%v); write one like "app=db,tier!=cache"`, a.Text(1), err)
	}
	return nil
}

// selected keeps a test's answer for each object of a selection. It looks again only at those that have changed, so
// that judging every change costs no more for many objects than for few.
type selected struct {
	table   *table
	matches func(row) bool
	test    rowTest
	// seen counts the table's changes that the answers take in. It is -1 at first.
	seen int
	// members are in order of rank, and then of name.
	members []member
	ranks   map[objectKey]int
}

type member struct {
	objectKey
	rank   int
	answer error
}

func compareMembers(a, b member) int {
	return cmp.Or(cmp.Compare(a.rank, b.rank), strings.Compare(a.namespace, b.namespace), strings.Compare(a.name, b.name))
}

// rankOf puts a plain "false" before any doubt, which would hide it.
func rankOf(answer error) int {
	switch sort := doubtOf(answer); {
	case answer == nil:
		return 4
	case sort == doubtStale:
		return 3
	case sort == doubtNewcomer:
		return 2
	case sort == doubtAbsent, sort == doubtUnevaluable:
		return 1
	}
	return 0
}

func (w *World) selectedBy(a Args, test rowTest) (*selected, error) {
	selector, selectorErr := labels.Parse(a.Text(1))
	t, err := w.table(a.Text(3), a.Text(0))
	if err == nil && a.given(2) && !t.kind.Namespaced {
		err = badInput("a %s has no namespace; leave that out", t.kind.Kind)
	}
	return &selected{table: t, test: test, seen: -1, matches: func(r row) bool {
		return (!a.given(2) || r.namespace == a.Text(2)) && selector.Matches(labels.Set(r.object.GetLabels()))
	}}, errors.Join(selectorErr, err)
}

// current returns the members as they are now.
func (s *selected) current() []member {
	if s.seen < 0 {
		s.members, s.ranks = nil, map[objectKey]int{}
		for _, r := range s.table.rows {
			s.review(r.objectKey)
		}
	} else {
		for _, key := range s.table.changed[s.seen:] {
			s.review(key)
		}
	}
	s.seen = len(s.table.changed)
	return s.members
}

func (s *selected) review(key objectKey) {
	if rank, known := s.ranks[key]; known {
		at, _ := slices.BinarySearchFunc(s.members, member{objectKey: key, rank: rank}, compareMembers)
		s.members = slices.Delete(s.members, at, at+1)
		delete(s.ranks, key)
	}
	if at, found := s.table.find(key.namespace, key.name); found && s.matches(s.table.rows[at]) {
		m := member{objectKey: key, answer: s.test(s.table.rows[at])}
		m.rank = rankOf(m.answer)
		at, _ := slices.BinarySearchFunc(s.members, m, compareMembers)
		s.members, s.ranks[key] = slices.Insert(s.members, at, m), m.rank
	}
}

func count(w *World, a Args) (claim, error) {
	all, err := w.selectedBy(a, func(row) error { return nil })
	return func() error {
		members, want := all.current(), a.Int(5)
		if have := len(members); have == want || a.Text(4) == "least" && have > want || a.Text(4) == "most" && have < want {
			return nil
		}
		var names []string
		for _, m := range members[:min(len(members), 5)] {
			names = append(names, m.name)
			w.lookUp(objectRef{a.Text(3), a.Text(0), m.namespace, m.name})
		}
		return fmt.Errorf("the number is %d %v", len(members), names)
	}, err
}

func every(w *World, a Args) (claim, error) {
	predicate := a.values[4].nested[0]
	test, testErr := w.testOf(a.Text(3), a.Text(0), predicate, a)
	all, err := w.selectedBy(a, sparingNewcomers(mindingAge(test, predicate)))
	return func() error {
		if predicate.custom { // it may look at more than its object, such as the time
			all.seen = -1
		}
		members := all.current()
		if len(members) == 0 {
			return absent("there is no such %s", a.Text(0))
		}
		if doubtOf(members[0].answer) == doubtNewcomer && doubtOf(members[len(members)-1].answer) == doubtNewcomer {
			return absent("no such %s has a status yet", a.Text(0))
		}
		if members[0].answer == nil {
			return nil
		}
		ref := objectRef{a.Text(3), a.Text(0), members[0].namespace, members[0].name}
		w.lookUp(ref)
		return fmt.Errorf("%s: %w", ref, members[0].answer)
	}, cmp.Or(err, testErr)
}

package claim

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/righting-harness/righting/sim/backend"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/view"
)

// Count holds while the number of selected objects is within bounds.
func Count(v *view.View, s ref.Selection, least, most int) (Claim, error) {
	all, err := selectedBy(v, s, func(view.Row) error { return nil })
	return func() error {
		members := all.current()
		if len(members) >= least && len(members) <= most {
			return nil
		}
		var names []string
		for _, m := range members[:min(len(members), 5)] {
			names = append(names, m.Name)
			v.LookUp(s.Object(m.Namespace, m.Name))
		}
		return fmt.Errorf("the number is %d %v", len(members), names)
	}, err
}

// Every holds while something is selected, and a predicate is true of all that is.
func Every(v *view.View, s ref.Selection, p Predicate) (Claim, error) {
	test, testErr := p.testOf(v, s.Object("", ""))
	all, err := selectedBy(v, s, test)
	return func() error {
		if p.Volatile {
			all.seen = -1
		}
		members := all.current()
		if len(members) == 0 {
			return Absent.errorf("there is no such %s", s.Kind)
		}
		first, last := members[0], members[len(members)-1]
		if ReasonOf(first.answer) == NewObject && ReasonOf(last.answer) == NewObject {
			return Absent.errorf("no such %s has a status yet", s.Kind)
		}
		if first.answer == nil {
			return nil
		}
		o := s.Object(first.Namespace, first.Name)
		v.LookUp(o)
		return fmt.Errorf("%s: %w", o, first.answer)
	}, cmp.Or(err, testErr)
}

// CountWhere holds while the number of selected objects of which a predicate is true is within bounds.
func CountWhere(v *view.View, s ref.Selection, p Predicate, least, most int) (Claim, error) {
	test, testErr := p.testOf(v, s.Object("", ""))
	all, err := selectedBy(v, s, test)
	return func() error {
		if p.Volatile {
			all.seen = -1
		}
		members := all.current()
		var names []string
		var unsure []member
		for _, m := range members {
			if _, broken := errors.AsType[*result.Failure](m.answer); broken {
				return m.answer
			}
			if m.answer == nil {
				names = append(names, m.Name)
			} else if ReasonOf(m.answer) >= Unevaluable {
				unsure = append(unsure, m)
			}
		}
		about := func(m member) error {
			v.LookUp(s.Object(m.Namespace, m.Name))
			return fmt.Errorf("it is true of %d of %d; %s: %w", len(names), len(members), s.Object(m.Namespace, m.Name), m.answer)
		}
		switch {
		case len(names) > most:
			last := members[len(members)-1]
			v.LookUp(s.Object(last.Namespace, last.Name))
			return fmt.Errorf("it is true of %d of %d %v", len(names), len(members), names[:min(len(names), 5)])
		case len(names)+len(unsure) > most || (len(names) < least && len(names)+len(unsure) >= least):
			return about(unsure[len(unsure)-1]) // it may be either
		case len(names) >= least:
			return nil
		case len(members) == 0:
			return Absent.errorf("there is no such %s", s.Kind)
		case len(names) == len(members):
			return fmt.Errorf("it is true of %d of %d", len(names), len(members))
		}
		return about(members[0])
	}, cmp.Or(err, testErr)
}

// Selected names the objects of a selection as they are now.
func Selected(v *view.View, s ref.Selection) (objects []ref.Object, err error) {
	all, err := selectedBy(v, s, nil)
	if err != nil {
		return nil, err
	}
	v.Refresh()
	for _, row := range all.among(all.table.Rows) {
		objects = append(objects, s.Object(row.Namespace, row.Name))
	}
	return objects, nil
}

// selected keeps a test's answer for each object of a selection. It looks again only at those that have changed, so
// that judging every change costs no more for many objects than for few.
type selected struct {
	table   *view.Table
	matches func(view.Row) bool
	test    rowTest
	// seen counts the table's changes that the answers take in. It is -1 at first.
	seen int
	// members are in order of rank, and then of name.
	members []member
	ranks   map[view.Key]int
}

type member struct {
	view.Key
	rank   int
	answer error
}

func compareMembers(a, b member) int { return cmp.Or(cmp.Compare(a.rank, b.rank), a.Compare(b.Key)) }

// rankOf puts a plain "false" before any weaker answer, which would hide it.
func rankOf(answer error) int {
	if answer == nil {
		return 4
	}
	return map[Reason]int{Absent: 1, Unevaluable: 1, NewObject: 2, Stale: 3}[ReasonOf(answer)]
}

func selectedBy(v *view.View, s ref.Selection, test rowTest) (*selected, error) {
	selector, selectorErr := labels.Parse(s.Labels)
	t, err := v.Table(s.Cluster, s.Kind)
	if err == nil && s.Namespace != "" && !t.Kind.Namespaced {
		err = result.BadInput("a %s has no namespace; leave that out", t.Kind.Kind)
	}
	return &selected{table: t, test: test, seen: -1, matches: func(row view.Row) bool {
		if row.Name == backend.RootCA && t.Kind.Kind == "ConfigMap" {
			return false // every namespace has it, and no scenario means it
		}
		return ((s.Namespace == "" && !row.OfSystem) || row.Namespace == s.Namespace) && selector.Matches(labels.Set(row.Object.GetLabels()))
	}}, errors.Join(selectorErr, err)
}

// current returns the members as they are now.
func (s *selected) current() []member {
	if s.seen < 0 {
		s.members, s.ranks = nil, map[view.Key]int{}
		for _, row := range s.table.Rows {
			s.review(row.Key)
		}
	} else {
		for _, key := range s.table.Changed[s.seen:] {
			s.review(key)
		}
	}
	s.seen = len(s.table.Changed)
	return s.members
}

func (s *selected) review(key view.Key) {
	if rank, known := s.ranks[key]; known {
		at, _ := slices.BinarySearchFunc(s.members, member{Key: key, rank: rank}, compareMembers)
		s.members = slices.Delete(s.members, at, at+1)
		delete(s.ranks, key)
	}
	if row := s.table.Row(key); row.Object != nil && s.matches(row) {
		m := member{Key: key, answer: s.test(row)}
		m.rank = rankOf(m.answer)
		at, _ := slices.BinarySearchFunc(s.members, m, compareMembers)
		s.members, s.ranks[key] = slices.Insert(s.members, at, m), m.rank
	}
}

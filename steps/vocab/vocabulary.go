// Package vocab connects sentences and typed values. It binds a step's text to an action, prints an action as text,
// suggests what a mistyped step meant, and checks a scenario before it runs.
//
// It is internal to Righting: its exports are no promise.
package vocab

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/cucumber/godog"
	"k8s.io/utils/lru"

	"github.com/righting-harness/righting/sim/claim"
	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/world"
)

// Statement is something that can be true of a run, for any time frame to judge.
type Statement interface {
	Claim(*world.World) (claim.Claim, error)
}

// Predicate is something that can be true of one object.
type Predicate interface{ Predicate() claim.Predicate }

// Definition is one entry of the vocabulary. Its fields are as in plan.Kind, and one of the last three is set.
type Definition struct {
	Topic, Sentence, Example, Doc string
	Role                          plan.Role

	Action    plan.Action
	Statement Statement
	Predicate Predicate
}

// origin says who gave a definition.
type origin int

const (
	builtIn origin = iota
	registered
	fromGodog
)

// definition is a Definition that has been compiled.
type definition struct {
	Definition
	*pattern
	origin origin
	// template is whichever of the action, the statement and the predicate is set.
	template reflect.Value
}

func compile(d Definition, from origin) (*definition, error) {
	p, err := compilePattern(d.Sentence, from)
	if err != nil {
		return nil, fmt.Errorf("the step pattern %q: %w", d.Sentence, err)
	}
	return &definition{d, p, from, reflect.ValueOf(cmp.Or[any](d.Action, d.Statement, d.Predicate))}, nil
}

// Vocabulary is the core steps and all that was registered beside them. Register first; it is then safe to share.
type Vocabulary struct {
	definitions []*definition
	controllers map[string]world.Controller
	defects     []Defect
	godog       []func(*godog.ScenarioContext)
	// problems are mistakes in registration, reported by the first check.
	problems []error
	bindings *lru.Cache // step text to *Binding
}

// maxBindings bounds the cache of bound steps, to which a night of chaos adds without end.
const maxBindings = 4096

// New returns a vocabulary of core definitions. Of two that fit a line, the first wins.
func New(core []Definition) *Vocabulary {
	v := &Vocabulary{controllers: map[string]world.Controller{}, bindings: lru.New(maxBindings)}
	for _, d := range core {
		v.add(d, builtIn)
	}
	return v
}

// Clone returns a copy, to register more in.
func (v *Vocabulary) Clone() *Vocabulary {
	return &Vocabulary{
		slices.Clip(v.definitions), maps.Clone(v.controllers), slices.Clip(v.defects), slices.Clip(v.godog), slices.Clip(v.problems), lru.New(maxBindings),
	}
}

func (v *Vocabulary) add(d Definition, from origin) {
	compiled, err := compile(d, from)
	if err != nil {
		v.problems = append(v.problems, err)
		return
	}
	v.definitions = append(v.definitions, compiled)
	v.bindings.Clear()
}

// Err reports the mistakes in what was registered.
func (v *Vocabulary) Err() error { return errors.Join(v.problems...) }

// Entry describes a step for people.
type Entry struct{ Topic, Pattern, Example, Doc string }

// Entries lists the vocabulary, or those entries that hold a word.
func (v *Vocabulary) Entries(word string) []Entry {
	var entries []Entry
	for _, d := range v.definitions {
		if strings.Contains(strings.ToLower(d.Topic+d.shown+d.Example+d.Doc), strings.ToLower(word)) {
			entries = append(entries, Entry{Topic: d.Topic, Pattern: d.shown, Example: d.Example, Doc: d.Doc})
		}
	}
	return entries
}

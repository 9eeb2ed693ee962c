package steps

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/manager"
)

// definition is one entry of the vocabulary. Exactly one of act, statement and predicate is set.
type definition struct {
	pattern, example, doc string

	// act is a whole step.
	act func(*World, Args) error
	// statement makes a claim about the world, for any time frame to judge.
	statement func(*World, Args) (claim, error)
	// predicate makes a test of one object.
	predicate func(Args) (objectTest, error)

	// check finds bad input before anything starts, and notes what the step declares.
	check func(*scope, Args) error
	// fault marks a step that a clean run leaves out.
	fault bool
	// keepsGoals marks an action after which the goals before it still stand.
	keepsGoals bool

	topic        string
	custom       bool
	regexp       *regexp.Regexp
	placeholders []string
}

// claim returns nil if something holds now, and else what was found instead.
type claim func() error

type objectTest func(*unstructured.Unstructured) error

// Controller is a controller-runtime program that runs in the harness's process.
type Controller struct {
	Options       func() manager.Options
	Setup         func(manager.Manager) error
	Cluster, Home string
}

// Defect is a named switch of a reference system.
type Defect struct{ Name, Description string }

// Vocabulary is the core steps and all that was registered beside them. Register first; it is then safe to share.
type Vocabulary struct {
	definitions []*definition
	controllers map[string]Controller
	defects     []Defect
	// problems are mistakes in registration, reported by the first check.
	problems []error
	bindings sync.Map // step text to *binding
	bound    atomic.Int64
}

var core = sync.OnceValue(func() *Vocabulary {
	v := &Vocabulary{}
	for _, t := range coreTopics() {
		for _, d := range t.definitions() {
			d.topic = t.title
			v.add(d)
		}
	}
	return v
})

// NewVocabulary returns the core vocabulary.
func NewVocabulary() *Vocabulary {
	return &Vocabulary{definitions: slices.Clip(core().definitions), problems: slices.Clip(core().problems), controllers: map[string]Controller{}}
}

func (v *Vocabulary) add(d definition) {
	var err error
	if d.regexp, d.placeholders, err = compilePattern(d.pattern, d.custom); err != nil {
		v.problems = append(v.problems, fmt.Errorf("the step pattern %q: %w", d.pattern, err))
		return
	}
	if d.custom {
		d.topic = "Registered steps"
	}
	v.definitions = append(v.definitions, &d)
}

// AddStep registers an action.
func (v *Vocabulary) AddStep(pattern, example string, act func(*World, Args) error) {
	v.add(definition{pattern: pattern, example: example, custom: true, act: act})
}

// AddStatement registers a claim about the world.
func (v *Vocabulary) AddStatement(pattern, example string, holds func(*World, Args) error) {
	v.add(definition{pattern: pattern, example: example, custom: true, statement: func(w *World, a Args) (claim, error) {
		return func() error { return holds(w, a) }, nil
	}})
}

// AddPredicate registers a test of one object.
func (v *Vocabulary) AddPredicate(pattern, example string, holds func(*unstructured.Unstructured, Args) error) {
	v.add(definition{pattern: pattern, example: example, custom: true, predicate: func(a Args) (objectTest, error) {
		return func(object *unstructured.Unstructured) error { return holds(object, a) }, nil
	}})
}

// AddController registers a controller that a step can start.
func (v *Vocabulary) AddController(name string, c Controller) {
	if _, taken := v.controllers[name]; taken || c.Setup == nil {
		v.problems = append(v.problems, fmt.Errorf("the controller %q must be registered once, with a Setup function", name))
	}
	v.controllers[name] = c
}

// AddDefect registers a defect.
func (v *Vocabulary) AddDefect(d Defect) { v.defects = append(v.defects, d) }

// Defects lists the registered defects.
func (v *Vocabulary) Defects() []Defect { return v.defects }

// CheckDefect says what is wrong with the name of a defect.
func (v *Vocabulary) CheckDefect(name string) error {
	names := make([]string, len(v.defects))
	for i, d := range v.defects {
		names[i] = d.Name
	}
	if slices.Contains(names, name) {
		return nil
	}
	return unknown("defect", name, names, `"righting defects" lists them`)
}

// Err reports the mistakes in what was registered.
func (v *Vocabulary) Err() error { return errors.Join(v.problems...) }

// Entry describes a step for people.
type Entry struct{ Topic, Pattern, Example, Doc string }

// Entries lists the vocabulary, or those entries that hold a word.
func (v *Vocabulary) Entries(word string) []Entry {
	var entries []Entry
	for _, d := range v.definitions {
		if strings.Contains(strings.ToLower(d.topic+d.pattern+d.example+d.doc), strings.ToLower(word)) {
			entries = append(entries, Entry{Topic: d.topic, Pattern: d.pattern, Example: d.example, Doc: d.doc})
		}
	}
	return entries
}

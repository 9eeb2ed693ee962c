package vocab

import (
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	ctrl "sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/righting-harness/righting/internal/source"
	"github.com/righting-harness/righting/sim/claim"
	"github.com/righting-harness/righting/sim/predicate"
	"github.com/righting-harness/righting/sim/process/manager"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/world"
)

const registeredTopic = "Registered steps"

// Args are what a registered step is given: the values of its placeholders, counted from 0, and its doc string or table.
type Args struct {
	Block ref.Block
	Table [][]string

	text   string
	values []Value
}

// Text returns a {string} or a {word}.
func (a Args) Text(i int) string { return a.values[i].Text }

// Int returns an {int}.
func (a Args) Int(i int) int {
	n, _ := a.values[i].parsed.(int)
	return n
}

// Duration returns a {duration}.
func (a Args) Duration(i int) time.Duration {
	d, _ := a.values[i].parsed.(time.Duration)
	return d
}

type registeredStep struct {
	Args Args
	act  func(*world.World, Args) error
}

func (r registeredStep) Do(w *world.World) error { return r.act(w, r.Args) }

type registeredStatement struct {
	Args  Args
	holds func(*world.World, Args) error
}

func (r registeredStatement) Claim(w *world.World) (claim.Claim, error) {
	return func() error { return r.holds(w, r.Args) }, nil
}

type registeredPredicate struct {
	Args  Args
	holds func(*unstructured.Unstructured, Args) error
}

func (r registeredPredicate) Predicate() claim.Predicate {
	return claim.Predicate{Volatile: true, For: func(predicate.Kind) (predicate.Test, error) {
		return func(object *unstructured.Unstructured) error { return r.holds(object, r.Args) }, nil
	}}
}

// AddStep registers an action.
func (v *Vocabulary) AddStep(pattern, example string, act func(*world.World, Args) error) {
	v.add(Definition{Topic: registeredTopic, Sentence: pattern, Example: example, Action: registeredStep{act: act}}, registered)
}

// AddStatement registers a claim about the world.
func (v *Vocabulary) AddStatement(pattern, example string, holds func(*world.World, Args) error) {
	v.add(Definition{Topic: registeredTopic, Sentence: pattern, Example: example, Statement: registeredStatement{holds: holds}}, registered)
}

// AddPredicate registers a test of one object.
func (v *Vocabulary) AddPredicate(pattern, example string, holds func(*unstructured.Unstructured, Args) error) {
	v.add(Definition{Topic: registeredTopic, Sentence: pattern, Example: example, Predicate: registeredPredicate{holds: holds}}, registered)
}

// Controller is a controller-runtime program that runs in the harness's process.
type Controller struct {
	Options       func() ctrl.Options
	Setup         func(ctrl.Manager) error
	Cluster, Home string
}

// Launchable is the controller as a world starts it.
func (c Controller) Launchable() world.Controller {
	return world.Controller{Launcher: manager.Launcher{Options: c.Options, Setup: c.Setup}, Cluster: c.Cluster, Home: c.Home}
}

// AddController registers a controller that a step can start.
func (v *Vocabulary) AddController(name string, c Controller) {
	if _, taken := v.controllers[name]; taken || c.Setup == nil {
		v.problems = append(v.problems, fmt.Errorf("the controller %q must be registered once, with a Setup function", name))
	}
	v.controllers[name] = c.Launchable()
}

// Controllers returns those that were registered. The map must not be changed.
func (v *Vocabulary) Controllers() map[string]world.Controller { return v.controllers }

// Defect is a named switch of a reference system.
type Defect struct{ Name, Description string }

// AddDefect registers a defect.
func (v *Vocabulary) AddDefect(d Defect) { v.defects = append(v.defects, d) }

// Defects lists the registered defects.
func (v *Vocabulary) Defects() []Defect { return v.defects }

// CheckDefect says what is wrong with the name of a defect.
func (v *Vocabulary) CheckDefect(name string) error {
	if slices.ContainsFunc(v.defects, func(d Defect) bool { return d.Name == name }) {
		return nil
	}
	names := make([]string, len(v.defects))
	for i, d := range v.defects {
		names[i] = d.Name
	}
	return source.Unknown("defect", name, names, `"righting defects" lists them`)
}

package righting

import (
	"github.com/cucumber/godog"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/righting-harness/righting/sim/world"
	"github.com/righting-harness/righting/steps/core"
	"github.com/righting-harness/righting/steps/vocab"
)

// Suite is the core vocabulary, and the controllers and steps registered beside it. Register everything before the
// first run; a mistake in registering is reported then.
//
// A pattern is plain text with placeholders: {string} for quoted text, {int}, {duration} and {word}. Text in brackets
// is optional, and a/b is either word. A pattern that ends in a colon takes a doc string or a table. Its example is a
// step that fits it, for "righting steps" and for suggestions.
type Suite vocab.Vocabulary

// New returns a Suite with the core vocabulary alone.
func New() *Suite { return (*Suite)(core.Vocabulary()) }

func (s *Suite) vocabulary() *vocab.Vocabulary { return (*vocab.Vocabulary)(s) }

// Controller is a controller-runtime program. Both functions are called afresh at each start and restart, and must
// keep nothing from an earlier one.
type Controller struct {
	// Options returns what your main passes to manager.New: the scheme, cache and client options, leader election.
	// The harness turns off the servers for metrics, probes and profiles. It may be nil.
	Options func() manager.Options
	// Setup adds your reconcilers and webhooks to the manager.
	Setup func(manager.Manager) error
	// Cluster is the one that the manager talks to; "" is the first.
	Cluster string
	// Home is the cluster that it runs in, and is cut off with; "" is Cluster.
	Home string
}

// Controller registers a controller for the step `the controller "name" is running`.
func (s *Suite) Controller(name string, c Controller) {
	s.vocabulary().AddController(name, vocab.Controller(c))
}

// Defect registers a switch, named SYSTEM/NAME, that --defect and the tags @defect and @catches turn on. Read it with
// [World.Defect] to put an old bug back, and so prove that a scenario catches it.
func (s *Suite) Defect(name, description string) {
	s.vocabulary().AddDefect(vocab.Defect{Name: name, Description: description})
}

// Step registers a Given or a When. Its error makes the scenario inconclusive, unless it came from [BadInput] or from
// the World: a step acts, and only a check can fail a controller.
func (s *Suite) Step(pattern, example string, act func(*World, Args) error) {
	s.vocabulary().AddStep(pattern, example, adapt(act))
}

// Check registers a statement that every time frame takes: within, for, now, "it always holds that" and "it never
// happens that". holds returns nil, or an error that says what was found instead. It is called after every change, and
// must neither block nor write.
func (s *Suite) Check(pattern, example string, holds func(*World, Args) error) {
	s.vocabulary().AddStatement(pattern, example, adapt(holds))
}

// Predicate registers words that follow an object, as "is healthy" does in `within 1m Database "orders" is healthy`.
// holds is as for Check, and must not change the object.
func (s *Suite) Predicate(pattern, example string, holds func(*unstructured.Unstructured, Args) error) {
	s.vocabulary().AddPredicate(pattern, example, func(object *unstructured.Unstructured, a vocab.Args) error {
		return holds(object, Args{a})
	})
}

// Godog registers steps and hooks of your own with godog, beside Righting's. [WorldOf] gives them the World. An error
// from either fails the scenario, and godog.ErrSkip skips it. initialize is called once now, to learn its steps, and
// then before each run, of which a scenario may have several.
//
// A godog step wins over a core step that fits the same line. It must be a whole line of the scenario: for a statement
// inside "within", use [Suite.Check].
func (s *Suite) Godog(initialize func(*godog.ScenarioContext)) { s.vocabulary().AddGodog(initialize) }

func adapt(f func(*World, Args) error) func(*world.World, vocab.Args) error {
	return func(w *world.World, a vocab.Args) error { return f(wrap(w), Args{a}) }
}

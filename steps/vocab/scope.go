package vocab

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"

	"github.com/righting-harness/righting/internal/input/feature"
	"github.com/righting-harness/righting/sim/backend"
	"github.com/righting-harness/righting/sim/oracle"
	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/view"
	"github.com/righting-harness/righting/sim/world"
)

// Checker is a part of an action that finds bad input before anything starts, and notes what its step declares.
type Checker interface{ Check(*Scope) error }

// Scope is what is known of a scenario before it runs: what its steps declare, one after another.
type Scope struct {
	Scenario feature.Scenario
	// Steps are the scenario's. One that did not bind has no action.
	Steps []plan.Step
	// Bindings are those of every step that bound, also inside a doc string.
	Bindings []*Binding
	Clusters []backend.Spec
	// Actors are the controllers and hosts that steps start, and Targets the clusters, services and datastores.
	Actors, Targets []string
	// Started are the controllers that steps start by name.
	Started []string
	// Files are those that the steps read.
	Files []string

	vocabulary  *Vocabulary
	bundled     fs.FS
	controllers map[string]world.Controller
	// mentioned are the controllers that steps name. A fault may be armed before its controller starts.
	mentioned []mention
	kinds     backend.Kinds
	// open is set after a step that may have declared anything. Names are then checked as the scenario runs.
	open bool
	// kindsMayCome is set once an operator is installed that may make CRDs as it runs.
	kindsMayCome bool
}

type mention struct {
	actor string
	line  int
}

// Check checks a scenario without running it, and reports all that is wrong. bundled holds the files of bundled
// scenarios, and controllers are all that a step may start.
func (v *Vocabulary) Check(scenario feature.Scenario, bundled fs.FS, controllers map[string]world.Controller) (*Scope, error) {
	s := &Scope{Scenario: scenario, vocabulary: v, bundled: bundled, controllers: controllers, kinds: slices.Clip(view.BuiltinKinds())}
	var problems []error
	for i, line := range scenario.Steps {
		step, err := s.checkStep(line)
		step.Own = i + 1
		s.Steps, problems = append(s.Steps, step), append(problems, err)
	}
	for _, m := range s.mentioned {
		problems = append(problems, s.Locate(m.line, s.knows("controller", m.actor, s.Actors, world.CureForActor)))
	}
	return s, errors.Join(problems...)
}

func (s *Scope) checkStep(line feature.Step) (step plan.Step, err error) {
	b, err := s.vocabulary.Bind(line.Text)
	if err != nil {
		s.open = true // or one mistake would be reported again for all that it failed to declare
		return step, s.Locate(line.Line, err)
	}
	step, s.Bindings = b.Step(line), append(s.Bindings, b)
	if err := checkBlock(b, line); err != nil {
		return step, s.Locate(line.Line, err)
	}
	var problems []error
	for _, part := range b.Parts() {
		problems = append(problems, s.Locate(line.Line, s.checkValues(part, line.Line)))
	}
	if err := errors.Join(problems...); err != nil {
		return step, err
	}
	step.Action, err = s.checkAction(step.Action)
	return step, s.Locate(line.Line, err)
}

func checkBlock(b *Binding, line feature.Step) error {
	parts, hasBlock := b.Parts(), line.DocString != nil || line.Table != nil
	switch at := slices.IndexFunc(parts, (*Binding).takesBlock); {
	case b.origin == fromGodog:
	case at < 0 && hasBlock:
		return errors.New("this step takes no doc string or table, and would ignore it; remove it")
	case at >= 0 && !hasBlock:
		return errors.New(`this step ends in a colon, so it needs a doc string; add one between """ lines`)
	case at >= 0 && parts[at].origin == builtIn && line.DocString == nil:
		return errors.New(`this step takes a doc string, not a table; put it between """ lines`)
	}
	return nil
}

func (s *Scope) checkValues(b *Binding, line int) error {
	if b.origin != builtIn {
		s.open = s.open || b.Action != nil
		return nil
	}
	for _, v := range b.Values {
		if v.Text != "" {
			if err := s.checkValue(v, line); err != nil {
				return err
			}
		}
	}
	return s.checkPath(b)
}

func (s *Scope) checkValue(v Value, line int) error {
	switch calls, _ := v.parsed.(ref.Calls); {
	case v.Type == "int" && v.parsed.(int) < 0:
		return fmt.Errorf("%d is negative; give 0 or more", v.parsed)
	case v.Type == "actor":
		s.mentioned = append(s.mentioned, mention{v.Text, line})
	case v.Type == "cluster":
		return s.CheckCluster(v.Text)
	case v.Type == "target":
		return s.knows(string(world.AnyTarget), v.Text, s.Targets, world.CureForTarget)
	case v.Type == "object":
		return cmp.Or(s.checkKind(v.Object()), s.checkName(v.Object()))
	case calls.Service != "":
		return s.knows(string(world.ServiceTarget), calls.Service, s.Targets, world.CureForTarget)
	case v.Object().Kind != "":
		return s.checkKind(v.Object())
	}
	return nil
}

// checkAction returns the action with the steps of its doc string, if it has any.
func (s *Scope) checkAction(action plan.Action) (plan.Action, error) {
	for _, part := range plan.Find[interface{ Validate() error }](action) {
		if err := part.Validate(); err != nil {
			return action, err
		}
	}
	var problems []error
	for _, part := range plan.Find[Checker](action) {
		problems = append(problems, part.Check(s))
	}
	for _, part := range plan.Find[plan.Action](action) {
		problems = append(problems, s.checkManifestsOf(part))
	}
	if len(plan.Find[oracle.Retry](action)) > 0 {
		action = plan.Replace(action, func(retry oracle.Retry) oracle.Retry {
			steps, err := s.checkInnerSteps(retry.Block)
			problems = append(problems, err)
			return oracle.Retry{Block: retry.Block, Steps: steps}
		})
	}
	return action, errors.Join(problems...)
}

// checkInnerSteps can only bind them: they may name what later steps will make.
func (s *Scope) checkInnerSteps(block ref.Block) (steps []plan.Step, err error) {
	lines, err := feature.ParseSteps(s.Scenario.File, feature.DocString(block))
	problems, wasOpen := []error{err}, s.open
	for _, line := range lines {
		s.open = true
		step, err := s.checkStep(line)
		if _, isGodog := step.Action.(GodogStep); isGodog {
			err = s.Locate(line.Line, ErrGodogInside)
		}
		steps, problems = append(steps, step), append(problems, err)
	}
	s.open = wasOpen
	return steps, errors.Join(problems...)
}

var located = regexp.MustCompile(`^[^\n"]+?:\d+: `)

// Locate puts a file and line before a problem of the input, unless it has its own.
func (s *Scope) Locate(line int, err error) error {
	if err == nil || located.MatchString(err.Error()) {
		return err
	}
	return result.BadInput("%s:%d: %v", s.Scenario.File, line, err)
}

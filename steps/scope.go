package steps

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/righting-harness/righting/internal/input/feature"
	"github.com/righting-harness/righting/internal/input/manifest"
	"github.com/righting-harness/righting/sim/backend"
	"github.com/righting-harness/righting/sim/result"
)

func badInput(format string, args ...any) error {
	return result.Errorf(result.CheckBadInput, format, args...)
}

// scope is what is known of a scenario before it runs: what its steps declare, one after another.
type scope struct {
	runner   *Runner
	scenario feature.Scenario
	bindings []*binding

	clusters []backend.Spec
	actors   []string
	// mentioned are the controllers that steps name. A fault may be armed before its controller starts.
	mentioned []mention
	// targets are the clusters, services and datastores.
	targets []string
	kinds   backend.Kinds
	// open is set after a step that may have declared anything. Names are then checked as the scenario runs.
	open bool

	// files are those that the steps read.
	files []string
	// realClock is set if something in the scenario cannot run in virtual time.
	realClock bool
	// remembered are the kinds whose history a step will need.
	remembered []objectRef
	// secrets are the values that steps give to a Secret, or expect of one. A step that never runs is reported too.
	secrets []string
	// needsBaseline is set if a step compares with clean runs.
	needsBaseline bool
}

type mention struct {
	actor string
	line  int
}

// analyse checks a scenario without running it, and reports all that is wrong.
func (r *Runner) analyse(scenario feature.Scenario) (*scope, error) {
	s := &scope{runner: r, scenario: scenario, kinds: slices.Clip(builtinKinds())}
	problems := []error{s.checkTags()}
	for _, step := range scenario.Steps {
		b, err := s.checkStep(step)
		s.bindings = append(s.bindings, b)
		problems = append(problems, err)
	}
	for _, m := range s.mentioned {
		problems = append(problems, s.locate(m.line, s.knows("controller", m.actor, s.actors, cureForActor)))
	}
	return s, errors.Join(problems...)
}

func (s *scope) checkTags() error {
	var problems []error
	for _, name := range append(s.scenario.TagValues("@defect:"), s.scenario.TagValues("@catches:")...) {
		problems = append(problems, s.locate(s.scenario.Line, s.runner.Vocabulary.CheckDefect(name)))
	}
	for _, check := range s.scenario.TagValues(failsTag) {
		if known := append([]result.Check{result.CheckStep}, waivable...); !slices.Contains(known, result.Check(check)) {
			problems = append(problems, s.locate(s.scenario.Line, fmt.Errorf("%s%s names no check; name one of %v", failsTag, check, known)))
		}
	}
	for _, seed := range s.scenario.TagValues("@seed:") {
		if _, err := strconv.ParseUint(seed, 10, 64); err != nil {
			problems = append(problems, s.locate(s.scenario.Line, fmt.Errorf("@seed:%s is no seed; give a whole number", seed)))
		}
	}
	return errors.Join(problems...)
}

func (s *scope) checkStep(step feature.Step) (*binding, error) {
	b, err := s.runner.Vocabulary.bindStep(step.Text)
	if err != nil {
		s.open = true // or one mistake would be reported again for all that it failed to declare
		return nil, s.locate(step.Line, err)
	}
	switch hasBlock := step.DocString != nil || step.Table != nil; {
	case b.needsBlock() && !hasBlock:
		return b, s.locate(step.Line, errors.New(`this step ends in a colon, so it needs a doc string; add one between """ lines`))
	case !b.needsBlock() && hasBlock:
		return b, s.locate(step.Line, errors.New("this step takes no doc string or table, and would ignore it; remove it"))
	}
	s.secrets = append(s.secrets, b.secrets()...)
	var problems []error
	b.walk(func(part *binding) { problems = append(problems, s.locate(step.Line, s.checkPart(part, step))) })
	return b, errors.Join(problems...)
}

func (s *scope) checkPart(b *binding, step feature.Step) error {
	if b.custom {
		s.open = s.open || b.act != nil
		return nil
	}
	if strings.HasSuffix(b.pattern, ":") && step.DocString == nil {
		return errors.New(`this step takes a doc string, not a table; put it between """ lines`)
	}
	for i, name := range b.placeholders {
		if v := b.values[i]; v.text != "" {
			if err := s.checkValue(name, v, step.Line); err != nil {
				return err
			}
		}
	}
	if err := s.checkFields(b, step); err != nil {
		return err
	}
	if b.check != nil {
		return b.check(s, b.args(step))
	}
	return nil
}

func (s *scope) checkValue(placeholder string, v value, line int) error {
	switch placeholder {
	case "int":
		if v.number < 0 {
			return fmt.Errorf("%d is negative; give 0 or more", v.number)
		}
	case "actor":
		s.mentioned = append(s.mentioned, mention{v.text, line})
	case "cluster":
		return s.checkCluster(v.text)
	case "target":
		return s.knows(whatTarget, v.text, s.targets, cureForTarget)
	case "kind":
		return s.checkObject(objectRef{kind: v.text})
	case "object":
		return cmp.Or(s.checkObject(v.object), s.checkName(v.object))
	case "calls":
		if v.calls.service != "" {
			return s.knows("service", v.calls.service, s.targets, cureForTarget)
		}
		return s.checkObject(v.calls.object)
	}
	return nil
}

// The parts of the messages for unknown names, which are the same before and during a run.
const (
	whatTarget     = "cluster, service or datastore"
	cureForTarget  = "add it in an earlier step"
	cureForActor   = `start it with: the controller "NAME" is running`
	cureForCluster = `add it in an earlier step, with: a cluster "NAME"`
	cureForKind    = "apply or install its CRD in an earlier step"
)

var errNoCluster = badInput("there is no cluster yet; begin with: Given a cluster")

func (s *scope) knows(what, name string, known []string, cure string) error {
	if s.open || slices.Contains(known, name) {
		return nil
	}
	return unknown(what, name, known, cure)
}

func (s *scope) checkCluster(name string) error {
	if name == "" {
		if len(s.clusters) == 0 && !s.open {
			return errNoCluster
		}
		return nil
	}
	names := make([]string, len(s.clusters))
	for i, spec := range s.clusters {
		names[i] = spec.Name
	}
	return s.knows("cluster", name, names, cureForCluster)
}

func (s *scope) checkObject(ref objectRef) error {
	if err := s.checkCluster(ref.cluster); err != nil {
		return err
	}
	kind, known := s.kinds.Resolve(ref.kind)
	if !known && !s.open {
		return unknownKind(ref.kind, s.kinds)
	}
	// A scenario that waits for a CRD expects something else to install it.
	s.open = s.open || kind.Kind == "CustomResourceDefinition"
	return nil
}

func unknownKind(word string, kinds backend.Kinds) error {
	names := make([]string, len(kinds))
	for i, k := range kinds {
		names[i] = k.Kind
	}
	return unknown("kind", word, names, cureForKind)
}

// declareTarget notes a new cluster, service or datastore.
func (s *scope) declareTarget(name string) error {
	if name == "" || slices.Contains(s.targets, name) {
		return fmt.Errorf("the name %q is empty or taken; give each cluster, service and datastore its own", name)
	}
	s.targets = append(s.targets, name)
	return nil
}

// locate puts a file and line before a problem of the input, unless it has its own.
func (s *scope) locate(line int, err error) error {
	if err == nil || located.MatchString(err.Error()) {
		return err
	}
	return badInput("%s:%d: %v", s.scenario.File, line, err)
}

// load reads the manifests at a path that a step gives.
func (s *scope) load(relative string) ([]manifest.Object, error) {
	fsys, name, err := s.scenario.Locate(s.runner.Bundled, relative)
	if err != nil {
		return nil, badInput("%v", err)
	}
	objects, files, err := manifest.Load(fsys, name)
	for _, file := range files {
		if !slices.Contains(s.files, file) {
			s.files = append(s.files, file)
		}
	}
	return objects, err
}

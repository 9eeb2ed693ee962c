package steps

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/righting-harness/righting/internal/input/feature"
	"github.com/righting-harness/righting/sim/ref/fieldpath"
)

// maxStepLength bounds the search among the ways to split a step, which is quadratic.
const maxStepLength = 8 << 10

// maxBindings bounds the cache of bound steps, to which a night of chaos adds without end.
const maxBindings = 4096

// binding is a piece of step text matched to its definition.
type binding struct {
	*definition
	text   string
	values []value
}

func (b *binding) args(step feature.Step) Args { return Args{values: b.values, step: step} }

// walk visits a binding and those inside it.
func (b *binding) walk(visit func(*binding)) {
	visit(b)
	for _, v := range b.values {
		for _, inner := range v.nested {
			inner.walk(visit)
		}
	}
}

var errNoMatch = errors.New("no definition matches")

func isAction(d *definition) bool    { return d.act != nil }
func isStatement(d *definition) bool { return d.statement != nil }
func isPredicate(d *definition) bool { return d.predicate != nil }

// bindStep finds the meaning of a whole step.
func (v *Vocabulary) bindStep(text string) (*binding, error) {
	if cached, found := v.bindings.Load(text); found {
		return cached.(*binding), nil
	}
	if len(text) > maxStepLength {
		return nil, fmt.Errorf("the step is longer than %d bytes; put long text in a doc string", maxStepLength)
	}
	b, err := v.bind(text, isAction, 0)
	if errors.Is(err, errNoMatch) {
		return nil, fmt.Errorf("undefined step %q; the nearest is: %s (\"righting steps\" lists them all)", text, v.nearest(text))
	}
	if err == nil {
		if v.bound.Add(1)%maxBindings == 0 {
			v.bindings.Clear()
		}
		v.bindings.Store(text, b)
	}
	return b, err
}

// noField matches the words after "has" that go on with a sentence, and so are not taken for a field.
var noField = regexp.MustCompile(`^(\d+|been|become|an?|the|its|no|not|never|nothing|only|all|any|at|exactly|more|fewer|already|just|condition)$`)

// maxNesting allows a deferred step that frames alternatives about an object.
const maxNesting = 4

// bind prefers a registered definition to a core one, so that a new core step never changes a user's scenario.
func (v *Vocabulary) bind(text string, sort func(*definition) bool, depth int) (*binding, error) {
	var found *binding
	problem := errNoMatch
	for _, d := range v.definitions {
		// A core step that fits but for a bad value is not given another meaning by a later one.
		if settled := found != nil || !errors.Is(problem, errNoMatch); depth > maxNesting || !sort(d) || settled && !d.custom {
			continue
		}
		groups := d.regexp.FindStringSubmatch(text)
		if groups == nil || d.pattern == hasValuePattern && noField.MatchString(groups[1]) {
			continue
		}
		values, err := v.parseValues(d, groups[1:], depth)
		switch {
		case errors.Is(err, errNoMatch):
		case err != nil:
			problem = err
		case found != nil && found.custom:
			return nil, fmt.Errorf("%q fits both the pattern %q and %q; reword one of them", text, found.pattern, d.pattern)
		default:
			found = &binding{definition: d, text: text, values: values}
		}
	}
	if found == nil {
		return nil, problem
	}
	return found, nil
}

func (v *Vocabulary) parseValues(d *definition, groups []string, depth int) ([]value, error) {
	values := make([]value, len(groups))
	var problem error
	for i, text := range groups {
		var err error
		switch name := d.placeholders[i]; {
		case text == "":
		case name == "statements":
			values[i], err = v.bindAlternatives(text, depth+1)
		case placeholders[name].parse == nil:
			sort := map[string]func(*definition) bool{"step": isAction, "statement": isStatement, "predicate": isPredicate}[name]
			var inner *binding
			inner, err = v.bind(text, sort, depth+1)
			values[i] = value{text: text, nested: []*binding{inner}}
		default:
			values[i], err = placeholders[name].parse(text)
		}
		if errors.Is(err, errNoMatch) {
			return nil, err
		}
		problem = errors.Join(problem, err)
	}
	return values, problem
}

var quotedParts = regexp.MustCompile(quotedText)

// bindAlternatives splits "A or B or C" at each "or" that ends a whole statement.
func (v *Vocabulary) bindAlternatives(text string, depth int) (value, error) {
	alternatives := value{text: text}
	pending := ""
	for piece := range strings.SplitSeq(text, " or ") {
		pending += piece
		if !strings.Contains(quotedParts.ReplaceAllString(pending, ""), `"`) && !strings.HasPrefix(pending, "either ") {
			b, err := v.bind(pending, isStatement, depth)
			if err == nil {
				alternatives.nested, pending = append(alternatives.nested, b), ""
				continue
			}
			if !errors.Is(err, errNoMatch) {
				return value{}, err
			}
		}
		pending += " or "
	}
	if pending != "" || len(alternatives.nested) < 2 {
		return value{}, errNoMatch
	}
	return alternatives, nil
}

// needsBlock reports whether a step takes a doc string or a table.
func (b *binding) needsBlock() bool {
	needs := false
	b.walk(func(part *binding) { needs = needs || strings.HasSuffix(part.pattern, ":") })
	return needs
}

// secrets lists the values in a step about the data of a Secret.
func (b *binding) secrets() []string {
	var ofSecret, ofData bool
	var values []string
	b.walk(func(part *binding) {
		for i, v := range part.values {
			switch part.placeholders[i] {
			case "object":
				ofSecret = ofSecret || isSecret(v.object.kind)
			case "kind":
				ofSecret = ofSecret || isSecret(v.text)
			case "path":
				ofData = ofData || covers("data", v.text) || covers("stringData", v.text)
			case "value":
				values = append(values, v.text)
			}
		}
	})
	if !ofSecret || !ofData {
		return nil
	}
	var secrets []string
	for _, text := range values {
		parsed, _ := stepValue(text) // the step's own check reports a bad one
		switch parsed.(type) {
		case int64, float64:
			parsed = text // a Secret holds it as it was written
		}
		fieldpath.Leaves("", parsed, nil, func(_ string, leaf any) { secrets = append(secrets, fmt.Sprint(leaf)) })
	}
	return secrets
}

func isSecret(kind string) bool { return strings.EqualFold(strings.TrimSuffix(kind, "s"), "Secret") }

// nearest returns the example that is worded most like text.
func (v *Vocabulary) nearest(text string) string {
	want := skeleton(text)
	return slices.MinFunc(v.definitions, func(a, b *definition) int {
		return editDistance(want, skeleton(a.example)) - editDistance(want, skeleton(b.example))
	}).example
}

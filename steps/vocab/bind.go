package vocab

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strings"

	"github.com/righting-harness/righting/internal/input/feature"
	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/ref/fieldpath"
)

const (
	// maxStepLength bounds the search among the ways to split a step, which is quadratic.
	maxStepLength = 8 << 10
	// maxNesting allows a deferred step that frames alternatives about an object.
	maxNesting = 4
)

// Binding is a piece of step text matched to its definition. It is shared, and must not be changed.
type Binding struct {
	*definition
	// Values has one for each placeholder.
	Values []Value
	// meaning is the definition's template, filled in.
	meaning reflect.Value
}

// Value is what stood in a placeholder. Its Text is empty where an optional part was left out.
type Value struct {
	// Type is the placeholder's, and Text is without quotes.
	Type, Text string

	parsed any
	nested []*Binding
}

// Object is the object or the kind that the value names, if any.
func (v Value) Object() ref.Object {
	switch parsed := v.parsed.(type) {
	case ref.Object:
		return parsed
	case ref.Calls:
		return parsed.Object
	case ref.Selection:
		return parsed.Object("", "")
	}
	if v.Type == "kind" {
		return ref.Object{Kind: v.Text}
	}
	return ref.Object{}
}

// Path is the field that the value names, or nil.
func (v Value) Path() fieldpath.Path {
	path, _ := v.parsed.(fieldpath.Path)
	return path
}

// Parts lists a binding and those inside it.
func (b *Binding) Parts() []*Binding {
	parts := []*Binding{b}
	for _, v := range b.Values {
		for _, inner := range v.nested {
			parts = append(parts, inner.Parts()...)
		}
	}
	return parts
}

// Pattern is its definition's sentence, as the manual shows it.
func (b *Binding) Pattern() string { return b.shown }

var errNoMatch = errors.New("no definition matches")

// Bind finds the meaning of a whole step.
func (v *Vocabulary) Bind(text string) (*Binding, error) {
	if cached, found := v.bindings.Get(text); found {
		return cached.(*Binding), nil
	}
	if len(text) > maxStepLength {
		return nil, fmt.Errorf("the step is longer than %d bytes; put long text in a doc string", maxStepLength)
	}
	b, err := v.bind(text, "step", 0)
	if errors.Is(err, errNoMatch) {
		return nil, fmt.Errorf("undefined step %q; the nearest is: %s (\"righting steps\" lists them all)", text, v.nearest(text))
	}
	if err == nil {
		v.bindings.Add(text, b)
	}
	return b, err
}

// fills reports whether the definition can stand in a placeholder that holds other sentences.
func (d *definition) fills(placeholder string) bool {
	switch placeholder {
	case "statement", "statements":
		return d.Statement != nil
	case "predicate":
		return d.Predicate != nil
	}
	return d.Action != nil
}

// bind prefers a user's definition to a core one, so that a new core step never changes a user's scenario.
func (v *Vocabulary) bind(text, placeholder string, depth int) (*Binding, error) {
	var found *Binding
	problem := errNoMatch
	for _, d := range v.definitions {
		// A core step that fits but for a bad value is not given another meaning by a later one.
		settled := found != nil || !errors.Is(problem, errNoMatch)
		if depth > maxNesting || !d.fills(placeholder) || (settled && d.origin == builtIn) || (depth > 0 && d.origin == fromGodog && found != nil) {
			continue
		}
		groups := d.regexp.FindStringSubmatch(text)
		if groups == nil {
			continue
		}
		values, err := v.parseValues(d, groups[1:], depth)
		switch {
		case errors.Is(err, errNoMatch):
		case err != nil:
			problem = err
		case found != nil && found.origin == fromGodog && d.origin == fromGodog: // godog chooses among its own, by keyword
		case found != nil && found.origin != builtIn:
			return nil, fmt.Errorf("%q fits both the pattern %q and %q; reword one of them", text, found.shown, d.shown)
		default:
			found = &Binding{d, values, d.fill(text, values)}
		}
	}
	if found == nil {
		return nil, problem
	}
	return found, nil
}

func (v *Vocabulary) parseValues(d *definition, groups []string, depth int) ([]Value, error) {
	values := make([]Value, len(d.holes))
	var problem error
	for i, hole := range d.holes {
		value, text := &values[i], groups[i]
		var err error
		switch value.Type, value.Text = hole.name, text; {
		case text == "":
		case hole.parse != nil:
			value.parsed, err = hole.parse(text)
			if unquoted, isText := value.parsed.(string); isText {
				value.Text = unquoted
			}
		case hole.name == "predicates":
			value.nested, err = v.bindInner(inSingular(text), "predicate", depth+1)
		case hole.name == "statements":
			value.nested, err = v.bindAlternatives(text, depth+1)
		default:
			value.nested, err = v.bindInner(text, hole.name, depth+1)
		}
		if errors.Is(err, errNoMatch) {
			return nil, err
		}
		problem = errors.Join(problem, err)
	}
	return values, problem
}

func (v *Vocabulary) bindInner(text, placeholder string, depth int) ([]*Binding, error) {
	inner, err := v.bind(text, placeholder, depth)
	switch {
	case err != nil:
		return nil, err
	case inner.origin == fromGodog:
		return nil, ErrGodogInside
	case placeholder == "fault" && inner.Role != plan.Fault:
		return nil, errors.New(`this step is no fault, so every run takes it anyway; remove "in every run, "`)
	}
	return []*Binding{inner}, nil
}

// inSingular lets a predicate be said of several objects.
func inSingular(text string) string {
	for plural, singular := range map[string]string{"have ": "has ", "satisfy ": "satisfies ", "match:": "matches:", "are ": "is "} {
		if rest, found := strings.CutPrefix(text, plural); found {
			return singular + rest
		}
	}
	return text
}

var quotedParts = regexp.MustCompile(quotedText)

// bindAlternatives splits "A or B or C" at each "or" that ends a whole statement.
func (v *Vocabulary) bindAlternatives(text string, depth int) (alternatives []*Binding, err error) {
	pending := ""
	for piece := range strings.SplitSeq(text, " or ") {
		pending += piece
		if !strings.Contains(quotedParts.ReplaceAllString(pending, ""), `"`) && !strings.HasPrefix(pending, "either ") {
			b, err := v.bind(pending, "statement", depth)
			if err == nil {
				alternatives, pending = append(alternatives, b), ""
				continue
			}
			if !errors.Is(err, errNoMatch) {
				return nil, err
			}
		}
		pending += " or "
	}
	if pending != "" || len(alternatives) < 2 {
		return nil, errNoMatch
	}
	return alternatives, nil
}

// fill copies the template, and puts each value in its field. An optional number's field may be a pointer.
func (d *definition) fill(text string, values []Value) reflect.Value {
	filled := reflect.New(d.template.Type()).Elem()
	if filled.Set(d.template); d.origin != builtIn {
		filled.FieldByName("Args").Set(reflect.ValueOf(Args{text: text, values: values}))
		return filled
	}
	for i, value := range values {
		switch field := filled.FieldByName(d.holes[i].field); {
		case value.Type == "statements":
			for _, inner := range value.nested {
				field.Set(reflect.Append(field, inner.meaning))
			}
		case value.nested != nil:
			field.Set(value.nested[0].meaning)
		case value.parsed == nil:
		case field.Kind() == reflect.Pointer:
			field.Set(reflect.ValueOf(new(value.parsed.(int))))
		default:
			field.Set(reflect.ValueOf(value.parsed))
		}
	}
	return filled
}

// Step is the bound line in its place, with its doc string or table.
func (b *Binding) Step(line feature.Step) plan.Step {
	step := plan.Step{Action: b.meaning.Interface().(plan.Action), Role: b.Role, Keyword: line.Keyword, Text: line.Text, Line: line.Line}
	switch { // only its words tell what a user's step is for
	case b.origin == builtIn:
	case line.Keyword == plan.Then:
		step.Role = plan.Assertion
	case strings.HasPrefix(line.Text, "I "):
		step.Role = plan.Change
	}
	if line.Table != nil {
		step.Action = plan.Replace(step.Action, func(a Args) Args {
			a.Table = line.Table
			return a
		})
	}
	if line.DocString != nil {
		step.Action = plan.Replace(step.Action, func(ref.Block) ref.Block { return ref.Block(*line.DocString) })
	}
	return step
}

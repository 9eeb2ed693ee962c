package vocab

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/righting-harness/righting/internal/input/feature"
	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/ref"
)

// Print writes an action as the sentence that binds to it. Its doc string is no part of that. It panics for an action
// that no definition stands for.
func (v *Vocabulary) Print(action plan.Action) string { return v.print(reflect.ValueOf(action)) }

func (v *Vocabulary) print(meaning reflect.Value) string {
	if args := meaning.FieldByName("Args"); args.IsValid() {
		return args.Interface().(Args).text
	}
	var best *definition
	for _, d := range v.definitions {
		if d.standsFor(meaning) && (best == nil || len(d.holes) < len(best.holes)) {
			best = d
		}
	}
	if best == nil {
		panic(fmt.Sprintf("no sentence stands for %#v", meaning))
	}
	text, _, _ := v.printTokens(best.tokens, meaning)
	return text
}

// standsFor reports whether a value agrees with the template in all that no placeholder or doc string fills.
func (d *definition) standsFor(meaning reflect.Value) bool {
	if d.template.Type() != meaning.Type() {
		return false
	}
	presets := reflect.New(meaning.Type()).Elem()
	presets.Set(meaning)
	for _, hole := range d.holes {
		presets.FieldByName(hole.field).SetZero()
	}
	for _, field := range presets.Fields() {
		if field.Type() == reflect.TypeFor[ref.Block]() || field.Type() == reflect.TypeFor[[]plan.Step]() {
			field.SetZero()
		}
	}
	return reflect.DeepEqual(presets.Interface(), d.template.Interface())
}

// printTokens prints up to the bracket that closes them, and says how many tokens that took and whether any
// placeholder had a value. Brackets are printed if they hold a value. Those of words alone, as in "( at once)", stand
// for the absence of the values after them.
func (v *Vocabulary) printTokens(tokens []token, meaning reflect.Value) (text string, used int, filled bool) {
	for ; used < len(tokens) && tokens[used].depth >= 0; used++ {
		switch t := tokens[used]; {
		case t.depth > 0:
			inner, length, innerFilled := v.printTokens(tokens[used+1:], meaning)
			onlyWords := !slices.ContainsFunc(tokens[used:used+1+length], func(t token) bool { return t.placeholder != nil })
			used += length + 1
			if innerFilled || (onlyWords && !anyFilled(tokens[used:], meaning)) {
				text, filled = text+inner, filled || innerFilled
			}
		case t.placeholder != nil:
			field := meaning.FieldByName(t.field)
			text, filled = text+v.printField(t, field), filled || !field.IsZero()
		case isPlural(meaning):
			text += t.words[len(t.words)-1]
		default:
			text += t.words[0]
		}
	}
	return text, used, filled
}

func anyFilled(tokens []token, meaning reflect.Value) bool {
	return slices.ContainsFunc(tokens, func(t token) bool { return t.placeholder != nil && !meaning.FieldByName(t.field).IsZero() })
}

func isPlural(meaning reflect.Value) bool {
	count := reflect.Indirect(meaning.FieldByName("Count"))
	return count.IsValid() && count.Int() != 1
}

func (v *Vocabulary) printField(t token, field reflect.Value) string {
	switch {
	case field.Kind() == reflect.Pointer && field.IsNil():
		return ""
	case t.print != nil:
		return t.print(reflect.Indirect(field).Interface())
	case field.Kind() == reflect.Interface:
		return v.print(field.Elem())
	}
	var alternatives []string
	for _, statement := range field.Seq2() {
		alternatives = append(alternatives, v.print(statement.Elem()))
	}
	return strings.Join(alternatives, " or ")
}

// Write turns steps into a scenario. Those that are its own keep their doc strings and tables.
func (v *Vocabulary) Write(scenario feature.Scenario, steps []plan.Step) feature.Scenario {
	own := scenario.Steps
	scenario.Steps = make([]feature.Step, len(steps))
	for i, step := range steps {
		line := &scenario.Steps[i]
		if step.Own > 0 {
			*line = own[step.Own-1]
		}
		if line.Keyword = step.Keyword; step.Text == "" {
			step.Text = feature.Tidy(v.Print(step.Action))
		}
		line.Text = step.Text
	}
	return scenario
}

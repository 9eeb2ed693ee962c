package feature

import (
	"regexp"
	"slices"
	"strings"

	"github.com/righting-harness/righting/internal/source"
)

var (
	placeholder = regexp.MustCompile(`<[^<>\n]+>`)
	// A comparison such as "a < 1 || b > 2" is no mistyped placeholder.
	columnName = regexp.MustCompile(`^<\pL([\pL\pN_ .-]*[\pL\pN])?>$`)
)

// outline adds a scenario for each row of examples.
func (f *flattener) outline(s Scenario, steps []Step, examples *block) {
	if len(examples.rows) < 2 {
		f.problems.Add(examples.title.Location.Line, "these examples have no rows, so the outline would never run; add a row of column names and a row of values")
		return
	}
	header := examples.rows[0]
	columns := map[string]int{}
	for i, name := range header.cells {
		key := "<" + Tidy(name) + ">"
		if _, twice := columns[key]; twice {
			f.problems.Add(header.line, "two columns are named %s; rename one", source.Quote(name))
		}
		columns[key] = i
	}
	s.Tags = slices.Concat(s.Tags, examples.tags)
	for _, values := range examples.rows[1:] {
		if f.full {
			return
		}
		if len(values.cells) != len(header.cells) {
			continue // reported as the table was read
		}
		fill := filler{f, columns, values}
		one := s
		one.Line, one.Name = values.line, Tidy(fill.text(s.Name, s.Line))
		filled := make([]Step, len(steps))
		for i, step := range steps {
			filled[i] = fill.step(step)
		}
		f.add(one, filled)
	}
}

// filler puts one row's values in place of placeholders.
type filler struct {
	*flattener
	columns map[string]int
	values  row
}

func (f filler) step(step Step) Step {
	text := f.text(step.Text, step.Line)
	if strings.Contains(text, "\n") {
		f.problems.Add(f.values.line, `a value with \n goes into the step at line %d, which must be one line; use a doc string`, step.Line)
	}
	if step.Text = Tidy(text); step.Text == "" {
		f.problems.Add(f.values.line, "this row leaves the step at line %d empty; fill in the cell", step.Line)
	}
	if doc := step.DocString; doc != nil {
		lines := strings.Split(doc.Content, "\n")
		for i := range lines {
			lines[i] = f.text(lines[i], doc.Line+i)
		}
		step.DocString = &DocString{Content: strings.Join(lines, "\n"), Line: doc.Line}
	}
	table := step.Table
	step.Table = nil
	for i, cells := range table {
		cells = slices.Clone(cells)
		for j := range cells {
			cells[j] = strings.Trim(f.text(cells[j], step.Line+1+i), " ")
		}
		step.Table = append(step.Table, cells)
	}
	return step
}

// text replaces in one pass, so that a value which looks like a placeholder stays a value.
func (f filler) text(text string, line int) string {
	if !strings.Contains(text, "<") {
		return text
	}
	return placeholder.ReplaceAllStringFunc(text, func(key string) string {
		column, known := f.columns[key]
		if !known && columnName.MatchString(key) {
			f.problems.Add(line, "no column of the examples is named %s; add the column, or correct the name", source.Quote(key))
		}
		if !known || !f.spend(f.values.line, len(f.values.cells[column])) {
			return key
		}
		return f.values.cells[column]
	})
}

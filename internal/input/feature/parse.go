package feature

import (
	"cmp"
	"slices"
	"strings"

	gherkin "github.com/cucumber/gherkin/go/v42"

	"github.com/righting-harness/righting/internal/source"
)

// The limits of one file. docs/limits.md states them.
const (
	maxLines     = 1_000_000
	maxScenarios = 10_000
	// maxExpandedBytes bounds the scenarios once each has its own copy of backgrounds, tags and outline steps.
	maxExpandedBytes = 64 << 20
)

// Parse returns the scenarios of one feature file, or everything that is wrong with it.
func Parse(name string, data []byte) ([]Scenario, error) {
	file, err := parse(name, data)
	return file.scenarios, err
}

// ParseSteps reads the steps that a doc string holds. They carry the lines of the file.
func ParseSteps(file string, doc DocString) ([]Step, error) {
	problems := &source.Problems{File: file}
	// The two lines of heading that Gherkin needs take the numbers just before the content.
	const heading = "Feature:\nScenario:\n"
	first := max(doc.Line, 1)
	root := grow(lex(heading+doc.Content, first-2, problems), problems)
	if root == nil {
		return nil, problems.Err()
	}
	scenario := root.children[0]
	for _, stray := range scenario.description {
		problems.Add(stray.Location.Line, "%s is not a step; start it with Given, When, Then or And", source.Quote(stray.Text))
	}
	for _, stray := range slices.Concat(root.children[1:], scenario.children) {
		problems.Add(stray.title.Location.Line, "this doc string may hold only steps; remove %q", stray.title.Keyword+":")
	}
	if len(scenario.steps) == 0 {
		problems.Add(first, `this doc string holds no steps; add one, such as: When I wait 1m`)
	}
	if err := problems.Err(); err != nil {
		return nil, err
	}
	return inheritKeywords(scenario.steps), nil
}

// parsed is a file's scenarios, with the blocks that tell which of them a line belongs to.
type parsed struct {
	root      *block
	scenarios []Scenario
}

func parse(name string, data []byte) (parsed, error) {
	f := &flattener{problems: &source.Problems{File: name}}
	text, ok := source.Decode(data, 1, f.problems)
	if !ok {
		return parsed{}, f.problems.Err()
	}
	if strings.TrimSpace(text) == "" {
		f.problems.Add(0, "the file is empty; write a feature in it, or remove it")
	}
	root := grow(lex(text, 1, f.problems), f.problems)
	if root != nil {
		f.dialect = gherkin.DialectsBuiltin().GetDialect(root.title.GherkinDialect)
		findSwallowed(root, f.dialect, f.problems)
		f.group(root, Scenario{File: name, Feature: Tidy(root.title.Text)})
	}
	if err := f.problems.Err(); err != nil {
		return parsed{}, err
	}
	return parsed{root, f.scenarios}, nil
}

// flattener turns blocks into scenarios.
type flattener struct {
	problems  *source.Problems
	dialect   *gherkin.Dialect
	scenarios []Scenario
	bytes     int
	full      bool
}

// group flattens a feature or a rule. Its scenarios start from the tags and steps of inherited.
func (f *flattener) group(b *block, inherited Scenario) {
	inherited.Tags = slices.Concat(inherited.Tags, b.tags)
	empty := true
	for _, child := range b.children {
		if f.full {
			return
		}
		switch child.title.Type {
		case gherkin.TokenTypeBackgroundLine:
			inherited.Steps = slices.Concat(inherited.Steps, child.steps)
			continue
		case gherkin.TokenTypeRuleLine:
			f.group(child, inherited)
		default:
			f.scenario(child, inherited)
		}
		empty = false
	}
	if empty {
		f.problems.Add(b.title.Location.Line, `this %s has no scenario; add one with "%s: NAME"`, b.title.Keyword, last(f.dialect.ScenarioKeywords()))
	}
}

func (f *flattener) scenario(b *block, s Scenario) {
	s.Line, s.Name, s.Tags = b.title.Location.Line, Tidy(b.title.Text), slices.Concat(s.Tags, b.tags)
	if len(b.steps) == 0 {
		f.problems.Add(s.Line, "this scenario has no steps, so it would test nothing; add steps that start with Given, When or Then")
	}
	switch {
	case len(b.children) > 0:
		for _, examples := range b.children {
			f.outline(s, b.steps, examples)
		}
	case slices.Contains(f.dialect.ScenarioOutlineKeywords(), b.title.Keyword) && !slices.Contains(f.dialect.ScenarioKeywords(), b.title.Keyword):
		f.problems.Add(s.Line, `this outline has no examples, so it would never run; add "%s:" and a table`, f.dialect.ExamplesKeywords()[0])
	default:
		f.add(s, b.steps)
	}
}

// add completes s with its own steps.
func (f *flattener) add(s Scenario, steps []Step) {
	s.Steps = inheritKeywords(slices.Concat(s.Steps, steps))
	if f.spend(s.Line, s.size()) && len(f.scenarios) == maxScenarios {
		f.problems.Add(s.Line, "the file has more than the limit of %d scenarios and example rows; split it", maxScenarios)
		f.full = true
	}
	if f.full {
		return
	}
	seen := map[string]bool{}
	s.Tags = slices.DeleteFunc(slices.Clone(s.Tags), func(tag string) bool {
		defer func() { seen[tag] = true }()
		return seen[tag]
	})
	f.scenarios = append(f.scenarios, s)
}

// spend counts bytes against the file's limit, and says whether to go on.
func (f *flattener) spend(line, bytes int) bool {
	if f.bytes += bytes; f.bytes > maxExpandedBytes && !f.full {
		f.problems.Add(line, "with backgrounds and examples filled in, the file passes the limit of %d MiB; split it, or move manifests to files", maxExpandedBytes>>20)
		f.full = true
	}
	return !f.full
}

// size is roughly the memory that a scenario takes.
func (s Scenario) size() int {
	const perString, perStep = 16, 80
	size := len(s.Name) + len(s.Feature)
	for _, tag := range s.Tags {
		size += perString + len(tag)
	}
	for _, step := range s.Steps {
		size += perStep + len(step.Text)
		if step.DocString != nil {
			size += len(step.DocString.Content)
		}
		for _, cells := range step.Table {
			for _, cell := range cells {
				size += perString + len(cell)
			}
		}
	}
	return size
}

func inheritKeywords(steps []Step) []Step {
	previous := "Given"
	for i := range steps {
		previous = cmp.Or(steps[i].Keyword, previous)
		steps[i].Keyword = previous
	}
	return steps
}

func last(words []string) string { return words[len(words)-1] }

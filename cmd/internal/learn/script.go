package learn

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/righting-harness/righting/cmd/internal/project"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/shipped"
)

// Script writes features for a project.
type Script struct {
	Project *project.Project
	// Dir is the folder in which they will lie.
	Dir string
	// Controllers are started in this order, after the Steps, which are the user's own in Gherkin.
	Controllers []string
	Steps       string
	// VirtualTime says that a wait costs nothing.
	VirtualTime bool
}

func (s Script) path(file string) string { return ref.Quote(s.Project.Spell(file, s.Dir)) }

// background is a feature as far as its first scenario.
func (s Script) background() string {
	var text strings.Builder
	fmt.Fprintf(&text, "Feature: %s recovers\n\n  Background:\n    Given a cluster\n", s.Controllers[0])
	for _, install := range s.Project.Installs {
		fmt.Fprintf(&text, "    And %s is installed", s.path(install.Path))
		var values []string
		for _, file := range install.Values {
			values = append(values, s.Project.Spell(file, s.Dir))
		}
		if len(values) > 0 {
			text.WriteString(" with values " + ref.Quote(strings.Join(values, ", ")))
		}
		text.WriteString("\n")
	}
	for line := range strings.Lines(s.Steps) {
		text.WriteString("    " + strings.TrimRight(line, "\r\n") + "\n")
	}
	for _, name := range s.Controllers {
		fmt.Fprintf(&text, "    And the controller %s is running\n", ref.Quote(name))
	}
	return text.String()
}

// apply has the steps that apply a sample. fault, if set, is a step that comes just before it does.
func (s Script) apply(l Lesson, fault string) string {
	var text strings.Builder
	objects := slices.Clone(l.Objects)
	for _, earlier := range l.After {
		objects = append(objects, earlier.Objects...)
	}
	installed := slices.Concat(s.Project.Objects, shipped.MissingNamespaces(s.Project.Objects))
	for _, namespace := range shipped.MissingNamespaces(slices.Concat(objects, installed)) {
		fmt.Fprintf(&text, "    Given I apply:\n      \"\"\"\n      {apiVersion: v1, kind: Namespace, metadata: {name: %q}}\n      \"\"\"\n", namespace.GetName())
	}
	for _, earlier := range l.After {
		fmt.Fprintf(&text, "    Given I apply %s\n", s.path(earlier.Path))
	}
	return text.String() + fault + "    When I apply " + s.path(l.Path) + "\n"
}

// trial applies a sample, and demands nothing of the operator.
func (s Script) trial(l Lesson, wait time.Duration) string {
	return s.background() + "  Scenario: learning\n" + s.apply(l, "") + "    And I wait " + wait.String() + "\n    Then the number of Namespace is at least 1\n"
}

// Start is a feature in which the operator only starts, and runs for a while.
func (s Script) Start() string {
	wait := "2s"
	if s.VirtualTime {
		wait = "3m" // a cache that cannot be filled is given up after two
	}
	return s.background() + "  Scenario: it starts\n    When I wait " + wait + "\n    Then the number of Namespace is at least 1\n"
}

func (l Lesson) goals() (steps string) {
	for i, statement := range l.Statements {
		steps += fmt.Sprintf("    %s within %dm %s\n", []string{"Then", "And"}[min(i, 1)], int(l.Within.Minutes()), statement)
	}
	return steps
}

// titles names the lessons by their subjects' kinds, and by number where those are the same.
func titles(lessons []Lesson) (names []string) {
	for i, l := range lessons {
		title := l.Subject.Kind
		if slices.ContainsFunc(lessons[:i], func(earlier Lesson) bool { return earlier.Subject.Kind == l.Subject.Kind }) {
			title += fmt.Sprint(" ", i+1)
		}
		names = append(names, title)
	}
	return names
}

// ToSearch has a scenario for each lesson, from which a search starts.
func (s Script) ToSearch(lessons []Lesson) string {
	text := s.background()
	for i, title := range titles(lessons) {
		text += fmt.Sprintf("\n  @chaos\n  Scenario: %s\n%s%s", title, s.apply(lessons[i], ""), lessons[i].goals())
	}
	return text
}

// ToKeep has two scenarios for each lesson, as the first of a project's own.
func (s Script) ToKeep(lessons []Lesson) string {
	text := "# `righting steps` lists all that a scenario can say.\n" + s.background()
	for i, title := range titles(lessons) {
		l := lessons[i]
		rest := fmt.Sprintf("%s    When I delete %s\n    Then within 2m %[2]s is gone\n", l.goals(), l.Subject)
		crash := fmt.Sprintf("    When %s is killed\n", ref.Quote(s.Controllers[0]))
		if l.Writer != "" {
			crash = fmt.Sprintf("    Given %s is killed before its next write of %s\n", ref.Quote(l.Writer), l.Subject)
		}
		text += fmt.Sprintf("\n  # This has no fault of its own: `righting chaos --sweep` tries one at each point of it.\n  @chaos\n  Scenario: A %s is made and removed\n%s%s",
			title, s.apply(l, ""), rest)
		text += fmt.Sprintf("\n  # Only the restarted operator can meet this goal.\n  Scenario: A %s survives a crash of the operator\n%s%s", title, s.apply(l, crash), rest)
	}
	return text
}

// Config is the righting.yaml of a project's controllers, for a folder.
func Config(p *project.Project, dir string) string {
	text := "# How Righting runs the operator. It builds each package, and starts it as the pod of its installed workload would:\n" +
		"# in virtual time on the simulator, and on the real clock elsewhere. Add to that with args and env.\ncontrollers:\n"
	for _, c := range p.Controllers {
		text += fmt.Sprintf("  %q:\n    main: %q\n    workload: %q\n", c.Name, p.SpellMain(c.Main, dir), c.Workload.GetName())
	}
	return text
}

package config

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/righting-harness/righting/sim/process/command"

	"go.yaml.in/yaml/v3"

	"github.com/righting-harness/righting/internal/source"
	"github.com/righting-harness/righting/internal/yamldoc"
)

// decoder fills a File from nodes, and goes on after each problem.
type decoder struct{ *source.Problems }

// fields maps each known key of a mapping to what reads its value.
type fields map[string]func(*yaml.Node)

func (d decoder) file(node *yaml.Node, file *File) {
	d.fields(node, "the file", fields{
		"controllers": func(node *yaml.Node) {
			file.Controllers = map[string]Controller{}
			d.entries(node, "controllers", func(name, value *yaml.Node) { file.Controllers[name.Value] = d.controller(name, value) })
		},
		"accept": func(node *yaml.Node) { file.Accept = d.accept(node) },
		"kind": func(node *yaml.Node) {
			d.fields(node, "kind", fields{"nodeImage": func(node *yaml.Node) { file.Kind.NodeImage = d.text(node, "nodeImage") }})
		},
	})
}

var controllerName = regexp.MustCompile(`^[\pL\pN][\pL\pM\pN._ -]*$`)

func (d decoder) controller(name, node *yaml.Node) Controller {
	c := Controller{Line: name.Line}
	if !controllerName.MatchString(name.Value) {
		d.Add(name.Line, "%s cannot name a controller; use letters, digits, dots and dashes", source.Quote(name.Value))
	}
	hasCommand, hasMain := false, false
	d.fields(node, "a controller", fields{
		"build":    func(node *yaml.Node) { c.Build = d.command(node, "build", d.text) },
		"command":  func(node *yaml.Node) { c.Command, hasCommand = d.command(node, "command", d.template), true },
		"main":     func(node *yaml.Node) { c.Main, hasMain = d.mainPackage(node), true },
		"args":     func(node *yaml.Node) { c.Args = d.args(node) },
		"cluster":  func(node *yaml.Node) { c.Cluster = d.text(node, "cluster") },
		"workload": func(node *yaml.Node) { c.Workload = d.text(node, "workload") },
		"passEnv":  func(node *yaml.Node) { c.PassEnv = d.passEnv(node) },
		"env": func(node *yaml.Node) {
			c.Env = map[string]string{}
			d.entries(node, "env", func(key, value *yaml.Node) {
				if key.Value == "" || strings.ContainsAny(key.Value, "=\x00") {
					d.Add(key.Line, "%s cannot name a variable; write NAME: value", source.Quote(key.Value))
				}
				c.Env[key.Value] = d.template(value, "the value of "+source.Quote(key.Value))
			})
		},
	})
	switch quoted := source.Quote(name.Value); {
	case !hasCommand && !hasMain:
		d.Add(name.Line, "the controller %s has no command; add one, such as command: [./bin/manager], or for Go its package, as in main: ./cmd", quoted)
	case hasMain && (hasCommand || c.Build != nil):
		d.Add(name.Line, "the controller %s has a main, which Righting builds and runs; remove its build and command, or else its main", quoted)
	case !hasMain && c.Workload == "" && c.Args != nil:
		d.Add(name.Line, "the controller %s has args, which go with main or workload; add them to its command", quoted)
	}
	return c
}

func (d decoder) mainPackage(node *yaml.Node) string {
	pkg := d.text(node, "main")
	if node.Kind == yaml.ScalarNode && (pkg == "" || node.ShortTag() == "!!null" || strings.HasPrefix(pkg, "-") || strings.Contains(pkg, "...")) {
		d.Add(node.Line, "main must name one Go package; write its folder, such as ./cmd")
	}
	return pkg
}

func (d decoder) args(node *yaml.Node) (words []string) {
	if node.Kind != yaml.SequenceNode && node.ShortTag() != "!!null" {
		d.Add(node.Line, "args must be a list, since no shell splits it; write it as [--flag, value]")
		return nil
	}
	for _, item := range node.Content {
		words = append(words, d.template(item, "each word of args"))
	}
	return words
}

var variablePattern = regexp.MustCompile(`^[\pL_][\pL\pN_.-]*\*?$`)

func (d decoder) passEnv(node *yaml.Node) []string {
	if node.Kind != yaml.SequenceNode && node.ShortTag() != "!!null" {
		d.Add(node.Line, "passEnv must list names of variables; write it as [HTTPS_PROXY, AWS_*]")
		return nil
	}
	var names []string
	for _, item := range node.Content {
		name := d.text(item, "each name in passEnv")
		switch {
		case item.Kind != yaml.ScalarNode:
		case !variablePattern.MatchString(name):
			d.Add(item.Line, "%s cannot name a variable; write a name or a prefix, such as AWS_*, and give values under env", source.Quote(name))
		case command.Withheld(name):
			d.Add(item.Line, "%s is never passed on, since it could lead to your own files or cluster; give it a value under env", name)
		}
		names = append(names, name)
	}
	return names
}

func (d decoder) command(node *yaml.Node, key string, word func(*yaml.Node, string) string) []string {
	if node.Kind != yaml.SequenceNode || len(node.Content) == 0 {
		d.Add(node.Line, "%s must list a program and its arguments, since no shell splits it; write it as [./bin/manager, --flag]", key)
		return nil
	}
	var words []string
	for _, item := range node.Content {
		words = append(words, word(item, "each word of "+key))
	}
	return words
}

func (d decoder) template(node *yaml.Node, what string) string {
	text := d.text(node, what)
	if _, err := command.Expand(text, func(command.Placeholder) (string, error) { return "", nil }); err != nil {
		d.Add(node.Line, "%v", err)
	}
	return text
}

// text takes any scalar as it was written, so that false and 8080 need no quotes.
func (d decoder) text(node *yaml.Node, what string) string {
	if node.Kind != yaml.ScalarNode {
		d.Add(node.Line, "%s must be text; put it in quotes", what)
	}
	return node.Value
}

func (d decoder) entries(node *yaml.Node, what string, each func(key, value *yaml.Node)) {
	if node.Kind != yaml.MappingNode {
		if node.ShortTag() != "!!null" {
			d.Add(node.Line, "%s must be a mapping; write each entry as NAME: value", what)
		}
		return
	}
	for _, entry := range yamldoc.Entries(node) {
		each(entry.Key, entry.Value)
	}
}

func (d decoder) fields(node *yaml.Node, what string, known fields) {
	names := slices.Sorted(maps.Keys(known))
	d.entries(node, what, func(key, value *yaml.Node) {
		if read, ok := known[key.Value]; ok {
			read(value)
			return
		}
		cure := "its keys are " + strings.Join(names, ", ")
		if at := slices.IndexFunc(names, func(name string) bool { return source.Within(2, key.Value, name) }); at >= 0 {
			cure = "did you mean " + names[at] + "?"
		}
		d.Add(key.Line, "%s has no key %s; %s", what, source.Quote(key.Value), cure)
	})
}

package runner

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/righting-harness/righting/sim/predicate"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/steps/vocab"

	"github.com/righting-harness/righting/internal/input/feature"
	"github.com/righting-harness/righting/internal/input/manifest"
	"github.com/righting-harness/righting/internal/input/withheld"
	"github.com/righting-harness/righting/internal/source"
	"github.com/righting-harness/righting/sim/ref/fieldpath"
	"github.com/righting-harness/righting/sim/trace"
)

// WithholdSecrets returns a scenario in which the secrets that its feature file spells out are references to that file,
// and whether it had any. Select reads them back.
func (r *Runner) WithholdSecrets(scenario feature.Scenario) (feature.Scenario, bool) {
	name, tagged := scenario.SecretsFile()
	if !tagged {
		name = filepath.Base(scenario.File)
	}
	values, err := r.secretsOf(scenario, name)
	if err != nil {
		return scenario, false // it came from a pipe, say, so there is nothing to refer to
	}
	changed := false
	scenario.Steps = rewrite(scenario.Steps, func(text string) string {
		masked := values.Mask(text)
		changed = changed || masked != text
		return masked
	})
	if changed {
		scenario = scenario.WithSecretsFile(name)
	}
	return scenario, changed
}

// restoreSecrets undoes WithholdSecrets.
func (r *Runner) restoreSecrets(scenario feature.Scenario) (feature.Scenario, error) {
	name, tagged := scenario.SecretsFile()
	if !tagged {
		return scenario, nil
	}
	values, unreadable := r.secretsOf(scenario, name)
	var missing []string
	scenario.Steps = rewrite(scenario.Steps, func(text string) string {
		text, unknown := values.Unmask(text)
		missing = append(missing, unknown...)
		return text
	})
	if len(missing) == 0 {
		return scenario, nil
	}
	why := "it no longer has that value"
	if unreadable != nil {
		why = "it cannot be read"
	}
	return scenario, result.BadInput("%s:%d: %s stands for a secret in the project's %s, but %s; run this in a checkout of the project, "+
		"correct the tag @secrets if that file has moved, or write the value here", scenario.File, scenario.Line, missing[0], name, why)
}

// secretsOf reads the secrets of the feature file that a scenario finds under a name.
func (r *Runner) secretsOf(scenario feature.Scenario, name string) (values withheld.Values, err error) {
	fsys, file, err := scenario.Locate(r.Bundled, name)
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(file); fsys == nil && (err != nil || !info.Mode().IsRegular()) {
		return nil, fmt.Errorf("%s is no file", file)
	}
	data, err := source.Read(fsys, file)
	if err != nil {
		return nil, err
	}
	scenarios, err := feature.Parse(file, data)
	for _, s := range scenarios {
		r.collectSecrets(s.Steps, &values)
	}
	return values, err
}

var (
	lastKey         = regexp.MustCompile(`([\w-]*)\W*$`)
	variableSetting = regexp.MustCompile(`(\w+) is "([^"]*)"`)
)

// collectSecrets passes over what does not parse, which is either no manifest or reported by its step.
func (r *Runner) collectSecrets(steps []feature.Step, values *withheld.Values) {
	add := func(object, field, value, text string) {
		values.Add(path.Join(object, lastKey.FindStringSubmatch(field)[1]), value, text)
	}
	for _, step := range steps {
		if b, err := r.Vocabulary.Bind(step.Text); err == nil {
			object, field, secrets := secretsIn(b)
			for _, secret := range secrets {
				add(object, field, secret, step.Text)
			}
		}
		var known trace.Secrets
		for _, setting := range variableSetting.FindAllStringSubmatch(step.Text, -1) {
			known.AddVariable(setting[1], setting[2])
			for _, secret := range hiddenIn(setting[0], &known) {
				add("", setting[1], secret, step.Text)
			}
		}
		for _, secret := range hiddenIn(step.Text, &trace.Secrets{}) {
			add("", "password", secret, step.Text)
		}
		if step.DocString == nil {
			continue
		}
		if inner, err := feature.ParseSteps("", *step.DocString); err == nil {
			r.collectSecrets(inner, values)
			continue
		}
		objects, _ := manifest.Parse("", 1, []byte(step.DocString.Content))
		for _, object := range objects {
			known.AddPasswords([]byte(predicate.Encode(object.Object)))
			fieldpath.Leaves("", object.Object, []string{"name"}, func(field string, leaf any) {
				text, isText := leaf.(string)
				if isText && (isPassword(field) || object.GetKind() == "Secret" && (fieldpath.Covers("data", field) || fieldpath.Covers("stringData", field))) {
					add(object.GetName(), field, text, step.DocString.Content)
					return
				}
				for _, secret := range hiddenIn(text, &known) {
					add(object.GetName(), field, secret, step.DocString.Content)
				}
			})
		}
	}
}

// secretsIn lists the values of a step that are secret, and names the object and the field that they are for.
func secretsIn(b *vocab.Binding) (object, field string, secrets []string) {
	secrets = b.Secrets()
	for _, part := range b.Parts() {
		for _, v := range part.Values {
			switch v.Type {
			case "object":
				object = v.Object().Name
			case "path", "field":
				field = v.Path().String()
			case "value":
				if parsed, _ := predicate.Value(v.Text, nil); isPassword(field) && parsed != nil {
					secrets = append(secrets, fmt.Sprint(parsed))
				}
			}
		}
	}
	return object, field, secrets
}

// hiddenIn lists the parts of a text that redaction takes out, such as the password in a connection string.
func hiddenIn(text string, known *trace.Secrets) []string {
	redacted := known.Redact(text)
	if redacted == text {
		return nil
	}
	shape, err := regexp.Compile("(?s)^" + strings.ReplaceAll(regexp.QuoteMeta(redacted), regexp.QuoteMeta(trace.Redacted), "(.+?)") + "$")
	if err == nil {
		if parts := shape.FindStringSubmatch(text); parts != nil {
			return parts[1:]
		}
	}
	return []string{text}
}

func isPassword(field string) bool { return strings.HasSuffix(strings.ToLower(field), "password") }

// rewrite returns a copy of steps with every text changed.
func rewrite(steps []feature.Step, change func(string) string) []feature.Step {
	steps = slices.Clone(steps)
	for i := range steps {
		step := &steps[i]
		step.Text = change(step.Text)
		if step.DocString != nil {
			step.DocString = &feature.DocString{Content: change(step.DocString.Content), Line: step.DocString.Line}
		}
		step.Table = slices.Clone(step.Table)
		for row, cells := range step.Table {
			step.Table[row] = make([]string, len(cells))
			for column, cell := range cells {
				step.Table[row][column] = change(cell)
			}
		}
	}
	return steps
}

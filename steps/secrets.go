package steps

import (
	"os"
	"strings"
	"unicode"
)

// learnSecrets tells redaction what the scenario and the environment hold before any step runs, since a step that
// never runs is reported too.
func (w *World) learnSecrets() {
	secrets := &w.trace.Secrets
	for _, secret := range w.scope.secrets {
		secrets.Add(secret)
	}
	secrets.AddEnviron(os.Environ()) // a controller in Go can read it all
	secrets.AddNames(w.scope.files...)
	secrets.AddNames(w.scope.actors...)
	secrets.AddNames(w.scope.targets...)
	// An outline may put a real password into the title, so only its plain words count.
	for _, word := range strings.FieldsFunc(w.job.Scenario.Name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		if !strings.ContainsFunc(word, unicode.IsDigit) {
			secrets.AddNames(word)
		}
	}
	for _, b := range w.scope.bindings {
		b.walk(func(part *binding) {
			secrets.AddNames(part.pattern)
			if part.pattern == variablePattern {
				secrets.AddNames(part.values[0].text)
				secrets.AddVariable(part.values[0].text, part.values[1].text)
			}
			for i, v := range part.values {
				for _, ref := range []objectRef{v.object, v.calls.object} {
					secrets.AddNames(ref.kind, ref.namespace, ref.name)
				}
				if sort := part.placeholders[i]; sort == "kind" || sort == "path" || sort == "actor" {
					secrets.AddNames(v.text)
				}
			}
		})
	}
}

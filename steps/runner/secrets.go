package runner

import (
	"os"
	"slices"
	"strings"
	"unicode"

	"github.com/righting-harness/righting/sim/trace"
	"github.com/righting-harness/righting/steps/core"
	"github.com/righting-harness/righting/steps/vocab"
)

// learnSecrets tells redaction what the scenario and the environment hold before any step runs, since a step that
// never runs is reported too.
func learnSecrets(secrets *trace.Secrets, s *vocab.Scope) {
	for _, b := range s.Bindings {
		for _, secret := range b.Secrets() {
			secrets.Add(secret)
		}
	}
	secrets.AddEnviron(os.Environ()) // a controller in Go can read it all
	secrets.AddNames(slices.Concat(s.Files, s.Actors, s.Targets)...)
	// An outline may put a real password into the title, so only its plain words count.
	for _, word := range strings.FieldsFunc(s.Scenario.Name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		if !strings.ContainsFunc(word, unicode.IsDigit) {
			secrets.AddNames(word)
		}
	}
	for _, b := range s.Bindings {
		for _, part := range b.Parts() {
			secrets.AddNames(part.Pattern())
			if _, isVariable := part.Action.(core.Variable); isVariable {
				secrets.AddNames(part.Values[0].Text)
				secrets.AddVariable(part.Values[0].Text, part.Values[1].Text)
			}
			for _, v := range part.Values {
				o := v.Object()
				if secrets.AddNames(o.Kind, o.Namespace, o.Name, v.Path().String()); v.Type == "actor" {
					secrets.AddNames(v.Text)
				}
			}
		}
	}
}

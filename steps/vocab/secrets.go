package vocab

import (
	"fmt"

	"github.com/righting-harness/righting/sim/predicate"
	"github.com/righting-harness/righting/sim/ref/fieldpath"
)

// Secrets lists the values in a step about the data of a Secret.
func (b *Binding) Secrets() []string {
	var ofSecret, ofData bool
	var values []string
	for _, part := range b.Parts() {
		for _, v := range part.Values {
			ofSecret = ofSecret || (v.Type != "calls" && v.Object().IsSecret())
			if path := v.Path().String(); path != "" {
				ofData = ofData || fieldpath.Covers("data", path) || fieldpath.Covers("stringData", path)
			}
			if v.Type == "value" {
				values = append(values, v.Text)
			}
		}
	}
	if !ofSecret || !ofData {
		return nil
	}
	var secrets []string
	for _, text := range values {
		parsed, _ := predicate.Value(text, nil) // the step's own check reports a bad one
		switch parsed.(type) {
		case int64, float64:
			parsed = text // a Secret holds it as it was written
		}
		fieldpath.Leaves("", parsed, nil, func(_ string, leaf any) { secrets = append(secrets, fmt.Sprint(leaf)) })
	}
	return secrets
}

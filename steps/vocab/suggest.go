package vocab

import (
	"math"
	"regexp"
	"strings"

	"github.com/righting-harness/righting/internal/source"
)

var (
	stepKeyword = regexp.MustCompile(`^(Given|When|Then|And) `)
	timeFrame   = regexp.MustCompile(`^((within|for) (` + durationText + `)|it always holds that) `)
	stepValues  = regexp.MustCompile(`[A-Z]\w+ ` + quotedText + `|` + quotedText + `|\d\w*`)
)

// wording is a step without its values.
func wording(text string) string {
	text = timeFrame.ReplaceAllString(stepKeyword.ReplaceAllString(text, ""), "")
	text = stepValues.ReplaceAllString(text, "_")
	return strings.ToLower(text[:min(len(text), 200)])
}

// nearest returns the example that is worded most like text.
func (v *Vocabulary) nearest(text string) (example string) {
	want, least := wording(text), math.MaxInt
	for _, d := range v.definitions {
		if distance := source.Distance(want, wording(d.Example)); distance < least && d.Example != "" {
			example, least = d.Example, distance
		}
	}
	return example
}

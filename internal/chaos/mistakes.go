package chaos

import (
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/righting-harness/righting/internal/input/feature"
	"github.com/righting-harness/righting/steps"
)

// numberedEdit is in a goal that counts the user's edits, which no controller could meet after one more.
var numberedEdit = regexp.MustCompile(`(?i:generation|revision) (== )?"?\d+\b`)

// mistakes has the user give each field a wrong value first, from the first When on.
func (s *survey) mistakes() {
	if slices.ContainsFunc(s.job.Scenario.Steps, func(step feature.Step) bool { return numberedEdit.MatchString(step.Text) }) {
		s.dropped += len(s.Fields)
		return
	}
	for _, field := range s.Fields {
		if field.Step-1 < s.starts[0] { // the run's first step is the search's own
			continue
		}
		place := field.Path + " of " + field.Object
		values := s.mistakesIn(field)
		if len(values) == 0 {
			s.dropped++
		}
		for _, wrong := range values {
			s.add(fault{
				before: field.Step - 1,
				place:  place, sort: "mistake", trigger: byMistake, lasts: lasting,
				text: "I first get " + place + " wrong, as " + wrong + ", and correct it after",
			})
		}
	}
}

// mistakesIn returns wrong values that the scenario itself never gives the field. It returns none for a value that
// one of the scenario's own faults names, such as the image of pods that crash: a mistake would only dodge that fault.
func (s *survey) mistakesIn(field steps.Field) []string {
	if strings.HasPrefix(field.Value, `"`) && slices.ContainsFunc(s.job.Scenario.Steps, func(step feature.Step) bool {
		return strings.HasPrefix(step.Text, steps.InEveryRun) && strings.Contains(step.Text, "with image "+field.Value)
	}) {
		return nil
	}
	given := func(value string) bool {
		return slices.ContainsFunc(s.Fields, func(f steps.Field) bool { return f.Object == field.Object && f.Path == field.Path && f.Value == value })
	}
	values := wrongValues(field.Value)
	if len(values) == 1 && given(values[0]) {
		values = wrongValues(values[0])
	}
	return slices.DeleteFunc(values, given)
}

// longestWrongValue keeps a mistake readable in a step.
const longestWrongValue = 200

// wrongValues returns values, in JSON, that have the form of the right one. That is empty for a secret.
func wrongValues(right string) []string {
	var text string
	if n, err := strconv.ParseInt(right, 10, 32); err == nil {
		if n > 0 {
			return []string{strconv.FormatInt(n+1, 10), strconv.FormatInt(n-1, 10)}
		}
		return []string{strconv.FormatInt(n+1, 10)}
	}
	switch {
	case right == "true" || right == "false":
		return []string{strconv.FormatBool(right == "false")}
	case right == "" || len(right) > longestWrongValue:
		return []string{`"d3Jvbmch"`} // text, and base64 too
	case !strings.HasPrefix(right, `"`) || json.Unmarshal([]byte(right), &text) != nil:
		return nil
	}
	encoded, _ := json.Marshal(mistype(text)) // any string can be
	return []string{string(encoded)}
}

// mistype changes the last digit or, in a word, the last letter, so that a checksum, a version, a quantity or a name
// stays one.
func mistype(text string) string {
	at := strings.LastIndexAny(text, "0123456789")
	if at >= 0 && len(text)-at <= len("0Gi") {
		return text[:at] + string('1'+(text[at]-'0')%9) + text[at+1:]
	}
	at = strings.LastIndexFunc(text, func(r rune) bool { return r >= 'a' && r <= 'z' })
	switch {
	case at < 0:
		return text + "x"
	case text[at] == 'a':
		return text[:at] + "b" + text[at+1:]
	}
	return text[:at] + "a" + text[at+1:]
}

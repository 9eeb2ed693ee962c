package fault

import (
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/predicate"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/ref/fieldpath"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/world"
)

var mistakeKinds = []plan.Kind{{
	Topic: "What the user does", Action: Mistake{}, Places: placeMistakes,
	Sentence: `I first get {path} of {object} wrong, as {value}, and correct it after {after:duration}`,
	Example:  `I first get spec.image of Database "orders" wrong, as "db:typo", and correct it after 2m`,
	Doc:      "A fault. The next step that applies or sets that field gives it this value, waits, and then gives it the right one.",
}}

// Mistake has the user give a field a wrong value first, which is YAML.
type Mistake struct {
	Path   fieldpath.Path
	Object ref.Object
	Value  string
	After  time.Duration
}

// Do implements plan.Action.
func (a Mistake) Do(w *world.World) error {
	wrong, err := predicate.Value(a.Value, nil)
	if err != nil {
		return result.BadInput("%v", err)
	}
	w.Mistakes.Arm(world.Mistake{Object: a.Object, Path: a.Path, Wrong: wrong, Lasts: a.After})
	return nil
}

// numberedEdit is in a goal that counts the user's edits, which no controller could meet after one more.
var numberedEdit = regexp.MustCompile(`(?i:generation|revision) (== )?"?\d+\b`)

// placeMistakes gives each field a wrong value first, from the first When on.
func placeMistakes(s *plan.Survey) {
	if slices.ContainsFunc(s.Steps, func(step plan.Step) bool { return numberedEdit.MatchString(step.Text) }) {
		s.Dropped += len(s.Fields)
		return
	}
	for _, field := range s.Fields {
		if field.Step < s.Starts[0] {
			continue
		}
		path, err := fieldpath.Parse(field.Path)
		values := mistakesIn(s, field)
		if err != nil || len(values) == 0 {
			s.Dropped++
			continue
		}
		for _, wrong := range values {
			s.Add(plan.Placed{
				Action: Mistake{path, field.Object, wrong, plan.Lasting}, Before: field.Step,
				Place: field.Path + " of " + field.Object.String(), Label: "mistake", Family: plan.Mistake,
			})
		}
	}
}

// mistakesIn returns wrong values that the scenario itself never gives the field. It returns none for the image of
// pods to which the scenario gives a fate: a mistake would only dodge that.
func mistakesIn(s *plan.Survey, field world.Field) []string {
	for _, step := range s.Steps {
		if slices.ContainsFunc(plan.Find[PodFate](step.Action), func(f PodFate) bool { return predicate.Encode(f.Image) == field.Value }) {
			return nil
		}
	}
	given := func(value string) bool {
		return slices.ContainsFunc(s.Fields, func(f world.Field) bool {
			return f.Object.String() == field.Object.String() && f.Path == field.Path && f.Value == value
		})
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

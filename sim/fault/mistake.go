package fault

import (
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/righting-harness/righting/sim/change"
	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/predicate"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/ref/fieldpath"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/world"
)

var mistakeKinds = []plan.Kind{{
	Topic: byTheUser, Action: Mistake{}, Places: placeMistakes,
	Sentence: `I first get {path} of {object} wrong, as {value}, and correct it after {after:duration}`,
	Example:  `I first get spec.image of Database "orders" wrong, as "db:typo", and correct it after 2m`,
	Doc:      "A fault. The next step that applies or sets that field gives it this value, waits, and then gives it the right one.",
}, {
	Topic: byTheUser, Action: Mistake{Recreates: true},
	Sentence: `I first get {path} of {object} wrong, as {value}, and start over after {after:duration}`,
	Example:  `I first get spec.image of Database "orders" wrong, as "db:typo", and start over after 2m`,
	Doc:      "A fault. The next step that applies the object gives the field this value, waits, deletes the object, and applies the right one.",
}, {
	Topic: byTheUser, Action: Mistake{}, Sentence: `I get {path} of {object} wrong, as {value}`,
	Example: `I get spec.version of Database "orders" wrong, as "99.0"`, Doc: "A fault. The next step that applies or sets that field gives it this value instead.",
}}

// Collected is how long a user waits for an object's children to go, before making it again.
const Collected = 5 * time.Second

// IsFinal reports whether Kubernetes itself makes the first value of a field its last: a claim never changes its class.
func IsFinal(path string) bool { return strings.Contains(strings.ToLower(path), "storageclass") }

// Mistake has the user give a field a wrong value first, which is YAML.
type Mistake struct {
	Path   fieldpath.Path
	Object ref.Object
	Value  string
	// After is 0 if it is never corrected. Recreates says that the object is deleted for that.
	After     time.Duration
	Recreates bool
}

// Do implements plan.Action.
func (a Mistake) Do(w *world.World) error {
	wrong, err := predicate.Value(a.Value, nil)
	if err != nil {
		return result.BadInput("%v", err)
	}
	m := world.Mistake{Object: a.Object, Path: a.Path, Wrong: wrong, Lasts: a.After}
	if a.Recreates {
		m.Undo = func() error {
			if err := change.MakeRoom(w, a.Object); err != nil {
				return err
			}
			defer w.Judge.Goals.StartedOver()
			return w.Sleep(Collected)
		}
	}
	w.Mistakes.Arm(m)
	return nil
}

// numberedEdit is in a goal that counts the user's edits, which no controller could meet after one more.
var numberedEdit = regexp.MustCompile(`(?i:generation|revision) (== )?"?\d+\b`)

// CountsEdits reports whether a scenario's goals would be out of reach after one more edit.
func CountsEdits(steps []plan.Step) bool {
	return slices.ContainsFunc(steps, func(step plan.Step) bool { return numberedEdit.MatchString(step.Text) })
}

// tellingField matches the fields whose mistakes an operator most often has to deal with.
var tellingField = regexp.MustCompile(`(?i)(image|version|replicas|size|storage|sha\d*|checksum|url|secret(name)?|ref\.name)$`)

// placeMistakes gives each field a wrong value first, from the first When on.
func placeMistakes(s *plan.Survey) {
	if CountsEdits(s.Steps) {
		s.Dropped += len(s.Fields)
		return
	}
	for _, field := range s.Fields {
		if field.Step < s.Starts[0] {
			continue
		}
		path, err := fieldpath.Parse(field.Path)
		values := mistakesIn(s, field)
		if err != nil || len(values) == 0 || IsFinal(field.Path) {
			s.Dropped++
			continue
		}
		placed := plan.Placed{Before: field.Step, Place: field.Path + " of " + field.Object.String(), Label: "mistake", Family: plan.Mistake}
		telling := tellingField.MatchString(field.Path)
		if telling {
			placed.Odds = plan.Likely
		}
		for _, wrong := range values {
			placed.Action = Mistake{path, field.Object, wrong, plan.Lasting, false}
			s.Add(placed)
		}
		if telling && slices.ContainsFunc(s.Applied, func(a world.Applied) bool { return a.Custom && a.Object == field.Object && a.Step == field.Step }) {
			placed.Action, placed.Label = Mistake{path, field.Object, values[0], plan.Lasting, true}, "started over"
			s.Add(placed.Rated(plan.Usual))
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
	encoded, _ := json.Marshal(Mistype(text)) // any string can be
	return []string{string(encoded)}
}

// Mistype changes the last digit or, in a word, the last letter, so that a checksum, a version, a quantity or a name
// stays one.
func Mistype(text string) string {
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

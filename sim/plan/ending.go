package plan

import (
	"regexp"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/trace"
	"github.com/righting-harness/righting/sim/world"
)

// Ending is how a run has left the objects that the user and the controllers made, for learning what it should.
type Ending struct {
	// Settled says that nothing was still changing.
	Settled bool
	Objects []Ended
}

// Ended is one object of an Ending.
type Ended struct {
	ref.Object
	// ByUser says that the scenario made it, and not a controller. Order is that of their creations.
	ByUser bool
	Order  int
	// Writer is the controller that last wrote it, if any has.
	Writer string `json:",omitempty"`
	// Generated says that its name is made up anew in each run.
	Generated  bool
	Conditions []Condition `json:",omitempty"`
	// States are those fields of its status that give its state in a word.
	States map[string]string `json:",omitempty"`
}

// Condition is one of an object's status.
type Condition struct{ Type, Status, Message string }

// EndingOf describes a world that has taken all its steps.
func EndingOf(w *world.World) *Ending {
	at, busy := w.Rest.At()
	ending := &Ending{Settled: !busy && !time.Now().Before(at)}
	for _, id := range w.Ledger.Objects() {
		w.View.Peek(id) // follows its kind
		w.View.Refresh()
		object, creation := w.View.Peek(id), w.Ledger.Record(id).Creation
		if object == nil || creation == nil {
			continue
		}
		ended := Ended{
			Object: w.View.Short(id), ByUser: creation.Role == trace.Scenario, Order: w.Ledger.Record(id).Order, Writer: w.Ledger.Record(id).Writer,
			Generated: object.GetGenerateName() != "", States: map[string]string{},
		}
		conditions, _, _ := unstructured.NestedSlice(object.Object, "status", "conditions")
		for _, entry := range conditions {
			fields, _ := entry.(map[string]any)
			text := func(key string) string {
				value, _ := fields[key].(string)
				return w.Trace.Secrets.Redact(value)
			}
			ended.Conditions = append(ended.Conditions, Condition{text("type"), text("status"), text("message")})
		}
		for path, word := range statesIn(object.Object["status"], 2) {
			ended.States[path] = w.Trace.Secrets.Redact(word)
		}
		ending.Objects = append(ending.Objects, ended)
	}
	return ending
}

var stateKey, stateWord = regexp.MustCompile(`^(phase|state|status|\w+(Phase|State|Status))$`), regexp.MustCompile(`^[A-Za-z][\w ]{0,40}$`)

// statesIn finds the fields of a status that are named for a state, and hold a word or a few, down to a depth.
func statesIn(status any, depth int) map[string]string {
	states := map[string]string{}
	fields, _ := status.(map[string]any)
	for key, value := range fields {
		if word, isText := value.(string); isText && stateKey.MatchString(key) && stateWord.MatchString(word) {
			states[key] = word
		} else if depth > 1 && stateKey.MatchString(key) {
			for path, word := range statesIn(value, depth-1) {
				states[key+"."+path] = word
			}
		}
	}
	return states
}

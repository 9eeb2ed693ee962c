package vocab

import (
	"strings"

	"github.com/cucumber/godog"
	"github.com/cucumber/godog/colors"

	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/world"
)

// GodogStep is a line that one of the user's own godog steps matches. Only godog can take it.
type GodogStep struct{ Args Args }

// ErrGodogInside is for a godog step that is not a line of the scenario itself.
var ErrGodogInside = result.BadInput("a godog step cannot stand inside another step; register it with Suite.Step")

// Do implements plan.Action.
func (GodogStep) Do(*world.World) error { return ErrGodogInside }

// AddGodog registers an initializer of godog steps and hooks. It calls it once now, so that a scenario's lines can be
// checked before anything starts.
func (v *Vocabulary) AddGodog(initialize func(*godog.ScenarioContext)) {
	// godog tells its steps only as a listing, whose lines are "EXPRESSION # PLACE".
	var listing strings.Builder
	godog.TestSuite{
		ScenarioInitializer: initialize,
		Options:             &godog.Options{ShowStepDefinitions: true, Format: "progress", Output: colors.Uncolored(&listing)},
	}.Run()
	for line := range strings.Lines(listing.String()) {
		if end := strings.LastIndex(line, " # "); end >= 0 {
			expression := strings.TrimRight(line[:end], " ")
			v.add(Definition{Topic: "Godog steps", Sentence: expression, Action: GodogStep{}}, fromGodog)
		}
	}
	v.godog = append(v.godog, initialize)
}

// Godog returns the initializers that were registered.
func (v *Vocabulary) Godog() []func(*godog.ScenarioContext) { return v.godog }

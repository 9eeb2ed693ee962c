package oracle

import (
	"regexp"
	"slices"
	"strings"

	"github.com/righting-harness/righting/sim/endstate"
	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/world"
)

var givingUpKinds = []plan.Kind{{
	Topic: topic, Role: plan.Setting, Action: MayGiveUp{}, Sentence: `it may give up, if it says so`, Example: `it may give up, if it says so`,
	Doc: "A goal that is missed after a fault ends the scenario as passed, if an object of the user's then has a phase or state such as Failed, Error or Aborted, " +
		"or the condition Failed or Stalled.",
}}

// MayGiveUp takes a failure that is reported for an honest end.
type MayGiveUp struct{}

type permission struct{ toGiveUp bool }

func permissionOf(w *world.World) *permission {
	return world.State(w, func() *permission { return &permission{} })
}

// Do implements plan.Action.
func (MayGiveUp) Do(w *world.World) error {
	permissionOf(w).toGiveUp = true
	return nil
}

// UnlessGivenUp returns nil for a failure that the scenario allows.
func UnlessGivenUp(w *world.World, err error) error {
	if check := result.FailureOf(err).Check; !permissionOf(w).toGiveUp || w.Wire.FaultState().Fired == 0 || !check.IsUnmetGoal() && !check.Compares() {
		return err
	}
	kind, _ := admission(w)
	if kind == "" {
		return err
	}
	w.Note("a %s says that it has failed, which the scenario allows", kind)
	return nil
}

var pausing = regexp.MustCompile(`(?i)pause|suspend`)

// pausedByChange names the kind of an object of the user's that waits to be told to go on with a change. It does not
// count if the change was itself to pause it, or if clean runs leave it paused too.
func pausedByChange(w *world.World, all []endstate.Difference) string {
	if len(w.Mistakes.Made) == 0 || slices.ContainsFunc(w.Mistakes.Made, func(m *world.Mistake) bool { return pausing.MatchString(m.Path.String()) }) {
		return ""
	}
	for _, object := range objectsOfUser(w) {
		if slices.ContainsFunc(all, func(d endstate.Difference) bool {
			return d.ID.Kind == object.GetKind() && d.ID.Name == object.GetName() &&
				(d.Path == "status.phase" && d.Got == `"Paused"` || d.Path == "status.conditions[type=Paused].status" && d.Got == `"True"`)
		}) {
			return object.GetKind()
		}
	}
	return ""
}

// finalPhases say that work has ended badly, and will not go on by itself.
var finalPhases = []string{"failed", "error", "aborted", "cancelled", "canceled", "inconclusive", "timedout"}

// admission names the kind of an object of the user's that says it has failed, and reports whether any has a phase.
func admission(w *world.World) (kind string, phased bool) {
	for _, object := range objectsOfUser(w) {
		status, _ := object.Object["status"].(map[string]any)
		for _, key := range []string{"phase", "state"} {
			text, has := status[key].(string)
			if phased = phased || has; slices.Contains(finalPhases, strings.ToLower(text)) {
				return object.GetKind(), true
			}
		}
		if hasCondition(object, "Failed", "Stalled") {
			return object.GetKind(), true
		}
	}
	return "", phased
}

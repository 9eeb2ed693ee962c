package fault

import (
	"net/http"
	"slices"

	"github.com/righting-harness/righting/sim/backend"
	"github.com/righting-harness/righting/sim/oracle"
	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/trace"
	"github.com/righting-harness/righting/sim/world"
)

// twins pairs what controllers create after the user's last act with its like elsewhere.
func twins(s *plan.Survey, apart func(one, other plan.Request) bool) (pairs [][2]plan.Request) {
	creates := slices.DeleteFunc(slices.Clone(s.Requests), func(r plan.Request) bool {
		return !r.Created || r.Role != trace.Controller || s.StartOf(r) != s.LastStart() || s.MatchFor(r).Name == ""
	})
	for _, r := range creates {
		if at := slices.IndexFunc(creates, func(other plan.Request) bool { return other.Kind == r.Kind && other.Name == r.Name && apart(r, other) }); at >= 0 {
			pairs = append(pairs, [2]plan.Request{r, creates[at]})
		}
	}
	return pairs
}

func besideNeighbour(s *plan.Survey, place string, action plan.Action, neighbour oracle.GoesOn) {
	s.Add(plan.Placed{Action: action, Meanwhile: neighbour, Before: s.LastStart(), Immediate: true, Place: place, Label: "stuck beside another", Odds: plan.Likely})
}

// placeStuckClusters takes away each cluster that gets the same objects as another. The first cluster is spared, since
// controllers take their orders from it.
func placeStuckClusters(s *plan.Survey) {
	first := slices.IndexFunc(s.Targets, func(t world.Target) bool { return t.Type == world.ClusterTarget })
	for _, pair := range twins(s, func(one, other plan.Request) bool {
		return one.Target != other.Target && one.Target != s.Targets[first].Name && other.Target != s.Targets[first].Name
	}) {
		away := pair[0].Target
		besideNeighbour(s, "cluster "+ref.Quote(away), ClusterOutage{away, backend.Paused, plan.Long}, oracle.GoesOn{Cluster: pair[1].Target})
	}
}

// placeStuckNamespace refuses the first object that is made in one namespace, and later in another.
func placeStuckNamespace(s *plan.Survey) {
	pairs := twins(s, func(one, other plan.Request) bool {
		return one.Target == other.Target && one.Namespace != other.Namespace && one.Step < other.Step
	})
	if len(pairs) > 0 {
		first, calls := pairs[0][0], s.CallsOf(s.MatchFor(pairs[0][0]))
		refusal := Refusal{Calls: calls, Actor: first.Actor, Answer: Answer{Status: http.StatusForbidden}, For: plan.Long}
		besideNeighbour(s, calls.String(), refusal, oracle.GoesOn{Cluster: s.Cluster(first.Target), Namespace: pairs[0][1].Namespace})
	}
}

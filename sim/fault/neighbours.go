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

func besideNeighbour(s *plan.Survey, p plan.Placed) {
	p.Before, p.Immediate, p.Label, p.Odds = s.LastStart(), true, "stuck beside another", plan.Likely
	s.Add(p)
}

// placeStuckClusters takes away each cluster that gets the same objects as another. The first cluster is spared, since
// controllers take their orders from it.
func placeStuckClusters(s *plan.Survey) {
	first := slices.IndexFunc(s.Targets, func(t world.Target) bool { return t.Type == world.ClusterTarget })
	for _, pair := range twins(s, func(one, other plan.Request) bool {
		return one.Target != other.Target && one.Target != s.Targets[first].Name && other.Target != s.Targets[first].Name
	}) {
		away := pair[0].Target
		// A release may rightly stop at a cluster that falls silent as it gets that release.
		besideNeighbour(s, plan.Placed{
			Action: ClusterOutage{away, backend.Paused, 2 * plan.Long}, Lead: plan.Long, Meanwhile: oracle.GoesOn{Cluster: pair[1].Target}, Place: "cluster " + ref.Quote(away),
		})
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
		besideNeighbour(s, plan.Placed{Action: refusal, Meanwhile: oracle.GoesOn{Cluster: s.Cluster(first.Target), Namespace: pairs[0][1].Namespace}, Place: calls.String()})
	}
}

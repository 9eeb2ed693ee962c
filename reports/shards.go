package reports

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/righting-harness/righting/sim/numbers"
	"github.com/righting-harness/righting/sim/result"
)

// missingShardsPrefix opens a problem that a later merge may cure, and so works out afresh.
const missingShardsPrefix = "Results are missing for "

// searchOf is the same for the shards of one search, on whatever machines they ran. Random shards may each draw a seed.
func searchOf(r *result.Report) string {
	var starts []string
	for _, run := range r.Scenarios {
		starts = append(starts, fmt.Sprintln(run.Feature, run.Name, run.Defects))
	}
	slices.Sort(starts)
	return fmt.Sprintln(r.Backend, slices.Compact(starts))
}

// checkShards fails if two folders hold the same shard of the same search, whose runs would count twice.
func checkShards(sources []source) error {
	holder := map[string]string{}
	for _, s := range sources {
		if s.report.Chaos == nil {
			continue
		}
		search := fmt.Sprintln(searchOf(s.report), s.report.Seed)
		for _, shard := range s.report.Chaos.Shards {
			if other, ok := holder[search+shard]; ok {
				return fmt.Errorf("%s and %s both hold shard %s of seed %d; leave one of them out", other, s.dir, shard, s.report.Seed)
			}
			holder[search+shard] = s.dir
		}
	}
	return nil
}

// missingShards names the shards that each search lacks: one that was lost must not look like a pass.
func missingShards(sources []source) (problems []string) {
	searches := map[string][]string{}
	for _, s := range sources {
		if c := s.report.Chaos; c != nil {
			searches[searchOf(s.report)] = append(searches[searchOf(s.report)], c.Shards...)
		}
	}
	for _, search := range slices.Sorted(maps.Keys(searches)) {
		problems = append(problems, gapsIn(searches[search])...)
	}
	return problems
}

func gapsIn(shards []string) []string {
	const mostNamed = 10
	present := map[int]map[int]bool{}
	for _, shard := range shards {
		var index, total int
		if _, err := fmt.Sscanf(shard, "%d/%d", &index, &total); err == nil && index >= 0 && index < total {
			if present[total] == nil {
				present[total] = map[int]bool{}
			}
			present[total][index] = true
		}
	}
	var problems []string
	for _, total := range slices.Sorted(maps.Keys(present)) {
		var names []string
		for index := 0; index < total && len(names) < mostNamed; index++ {
			if !present[total][index] {
				names = append(names, fmt.Sprintf("%d/%d", index, total))
			}
		}
		missing := total - len(present[total])
		if missing > len(names) {
			names = append(names, "…")
		}
		if missing > 0 {
			problems = append(problems, missingShardsPrefix+numbers.Count(missing, "shard")+": "+strings.Join(names, ", "))
		}
	}
	return problems
}

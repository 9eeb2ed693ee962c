package reports

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/righting-harness/righting/sim/numbers"
)

// missingShardsPrefix opens a problem that a later merge may cure, and so works out afresh.
const missingShardsPrefix = "Results are missing for "

// checkShards fails if two folders hold the same shard of the same search, whose runs would count twice.
func checkShards(sources []source) error {
	holder := map[string]string{}
	for _, s := range sources {
		if s.report.Chaos == nil {
			continue
		}
		search := fmt.Sprintln(s.report.Backend, s.report.Seed)
		for _, run := range s.report.Scenarios {
			search += fmt.Sprintln(run.File, run.Line, run.Defects)
		}
		for _, shard := range s.report.Chaos.Shards {
			if other, ok := holder[search+shard]; ok {
				return fmt.Errorf("%s and %s both hold shard %s of seed %d; leave one of them out", other, s.dir, shard, s.report.Seed)
			}
			holder[search+shard] = s.dir
		}
	}
	return nil
}

// missingShards names the shards that a search lacks: one that was lost must not look like a pass.
func missingShards(shards []string) []string {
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

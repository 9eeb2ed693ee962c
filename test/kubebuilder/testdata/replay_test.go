package main

import (
	"strconv"
	"testing"
)

// TestSeedsReplay runs the scenarios that "righting init" wrote, one of which kills the operator, twice for each seed.
func TestSeedsReplay(t *testing.T) {
	const seeds = 40
	s, replayed, schedules := suite(options, setup), 0, map[string]bool{}
	for seed := 1; seed <= seeds; seed++ {
		t.Setenv("RIGHTING_SEED", strconv.Itoa(seed))
		first, second := s.Results(t, "../../features"), s.Results(t, "../../features")
		same := true
		for i, r := range first {
			if r.Verdict != "passed" || r != second[i] {
				same = false
				t.Errorf("seed %d gave %+v, and then %+v", seed, r, second[i])
			}
			schedules[r.TraceHash] = true
		}
		if same {
			replayed++
		}
	}
	t.Logf("%d seeds of %d passed and replayed, with %d different traces", replayed, seeds, len(schedules))
	if len(schedules) < seeds {
		t.Error("the seeds hardly vary the schedule, so their replay proves little")
	}
}

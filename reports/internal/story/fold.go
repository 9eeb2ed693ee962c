package story

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/righting-harness/righting/sim/trace"
)

// varying matches the words that differ from one repeat to the next: counters, times and ids.
var varying = regexp.MustCompile(`[0-9a-f-]*[0-9][0-9a-f-]*`)

// Fold merges rows that recur into the first of them. It does not need them to be neighbours, as
// two controllers that poll never repeat in step; but it never folds across a step or a new fault.
func Fold(rows []Row) []Row {
	const fewest = 3
	likeness, counts := make([]string, len(rows)), map[string]int{}
	chapter, faults := 0, map[int]bool{}
	for i, row := range rows {
		if row.Type == trace.Step || row.Type == trace.FaultEnd || (row.Type == trace.FaultStart && !faults[row.Fault]) {
			chapter++
		}
		if row.Type == trace.FaultStart {
			faults[row.Fault] = true
		}
		action := row.Action
		if row.Type == trace.Log {
			action = varying.ReplaceAllString(action, "#")
		}
		// Lives after the second count as one, so that a crash loop folds.
		likeness[i] = fmt.Sprintln(chapter, row.Type, row.Actor, min(row.Life, 3), row.Status, row.Fault,
			action, varying.ReplaceAllString(row.Result, "#"))
		counts[likeness[i]]++
	}
	var folded []Row
	first := map[string]int{}
	for i, row := range rows {
		if at, seen := first[likeness[i]]; seen && counts[likeness[i]] >= fewest {
			folded[at].Times++
			folded[at].Until = row.At
			continue
		}
		first[likeness[i]] = len(folded)
		folded = append(folded, row)
	}
	return folded
}

// Pick keeps the n rows that say most, in order: the faults and what followed them, the end, and
// whatever touched the objects that the given text names.
func Pick(rows []Row, n int, about string) []Row {
	if len(rows) <= n {
		return rows
	}
	scores := score(rows, about)
	order := make([]int, len(rows))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(scores[b]-scores[a], b-a) })
	order = order[:n]
	slices.Sort(order)
	picked, next := make([]Row, n), 0
	for i, at := range order {
		picked[i] = rows[at]
		picked[i].AfterGap = at != next
		next = at + 1
	}
	return picked
}

func score(rows []Row, about string) []int {
	scores := make([]int, len(rows))
	var leading []int // The rows that nearness is counted in, so that a chatty stand-in pushes nothing away.
	var faults []int  // Positions in leading.
	lastStep, fired := 0, map[string]bool{}
	for i, row := range rows {
		scores[i] = rowPriority(row, about)
		if row.Type == trace.Step {
			lastStep = i
		}
		if scores[i] >= ordinary {
			leading = append(leading, i)
		}
		if key := fmt.Sprint(row.Type, row.Fault); row.Fault != 0 && !fired[key] {
			fired[key] = true
			scores[i] += 100
			faults = append(faults, len(leading)-1)
		}
	}
	if rows[lastStep].Type == trace.Step {
		scores[lastStep] += 120
	}
	for at, i := range leading {
		near := 50 - 7*(len(leading)-1-at)
		for _, fault := range faults {
			near = max(near, min(45-6*(at-fault), 40-12*(fault-at)))
		}
		scores[i] += max(0, near)
	}
	return scores
}

// ordinary is the priority of a row that belongs to the story, wherever it stands.
const ordinary = 10

func rowPriority(row Row, about string) int {
	switch {
	case row.Fault != 0, row.Type == trace.FaultStart, row.Type == trace.FaultEnd:
		return 45
	case Housekeeping(row.Event), row.Result == "no change", row.Kind == "CustomResourceDefinition":
		return 0
	case row.Type == trace.Step && strings.HasPrefix(row.Text, "Given "):
		return 5
	case row.Type == trace.Process && row.Life <= 1 && strings.HasPrefix(row.Text, "start"):
		return 5
	case row.Type == trace.Process:
		return 40
	case row.Type == trace.Step && strings.HasPrefix(row.Text, "Then "):
		return ordinary // The goal that it met says as much, and the last step is always kept.
	case row.Type == trace.Step, row.Type == trace.Goal:
		return 25
	case row.Type == trace.Log:
		return ordinary
	}
	rowPriority := 20
	if row.Role == trace.StandIn {
		rowPriority = 2
	}
	if row.Kind != "" && strings.Contains(about, row.Kind+` "`) && strings.Contains(about, row.Name+`"`) {
		rowPriority += 15
	}
	if Refused(row.Event) || row.Times > 1 || row.Verb == "delete" || row.Role == trace.Scenario {
		rowPriority += 7
	}
	return rowPriority
}

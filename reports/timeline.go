package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/righting-harness/righting/reports/internal/story"
	"github.com/righting-harness/righting/reports/internal/text"
	"github.com/righting-harness/righting/sim/numbers"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/trace"
)

// timeline lays out, in about the given number of lines, the rows that say most.
func (st style) timeline(rows []story.Row, lines int, about string) []string {
	if len(rows) == 0 {
		return nil
	}
	const frame = 3 // The header and a blank line on each side.
	folded := story.Fold(rows)
	picked := story.Pick(folded, max(fewestRows, lines-frame), about)
	timeWidth, whoWidth := len("time"), len("who")
	for _, row := range picked {
		timeWidth = max(timeWidth, len(text.Duration(row.At)))
		whoWidth = max(whoWidth, text.Width(who(row)))
	}
	lead := func(gutter, at, who string) string {
		return fmt.Sprintf("  %s %*s  %s  ", gutter, timeWidth, at, text.Pad(who, whoWidth))
	}
	header := lead(" ", "time", "who") + "what"
	if len(picked) < len(folded) {
		header += fmt.Sprintf("  (%d of %s rows; ⋮ follows a gap)", len(picked), numbers.Grouped(len(folded)))
	}
	out := []string{"", st.paint(faint, header)}
	for _, row := range picked {
		gutter := " "
		if row.AfterGap {
			gutter = "⋮"
		}
		start, repeats := lead(gutter, text.Duration(row.At), who(row)), ""
		if row.Times > 1 {
			repeats = fmt.Sprintf("  (x%s, until %s)", numbers.Grouped(row.Times), text.Duration(row.Until))
		}
		room := st.width - text.Width(start) - len(repeats)
		out = append(out, st.paint(rowColour(row), start+text.Clip(text.Line(what(row)), room))+st.paint(bold, repeats))
	}
	return append(out, "")
}

func who(row story.Row) string {
	switch row.Type {
	case trace.Step:
		return "step"
	case trace.Goal:
		return "goal"
	case trace.FaultStart, trace.FaultEnd:
		return "FAULT"
	}
	return text.Clip(text.Line(row.Who), 24)
}

func what(row story.Row) string {
	switch row.Type {
	case trace.Goal:
		return "met: " + row.Action
	case trace.FaultEnd:
		return "over: " + row.Action
	case trace.Log:
		return "log: " + row.Action
	}
	action := row.Action
	if row.Fault != 0 && row.Type == trace.Request {
		action += " (faulted)"
	}
	return strings.TrimSpace(action + "  " + row.Result)
}

func rowColour(row story.Row) colourCode {
	switch {
	case row.Fault != 0, row.Type == trace.FaultStart, row.Type == trace.FaultEnd:
		return yellow
	case row.Type == trace.Step:
		return cyan
	case row.Type == trace.Goal:
		return green
	case row.Type == trace.Log, row.Role == trace.StandIn:
		return faint
	}
	return normal
}

// controllers says what each controller is doing, and what it last did. When there are many, those
// that are not idle come first, and then those that acted last.
func (st style) controllers(states []result.ControllerState, rows []story.Row) []string {
	states = slices.Clone(states)
	latest := map[string]int{}
	for i, row := range rows {
		if row.Type != trace.Request || row.Role != trace.Controller || story.Housekeeping(row.Event) {
			continue
		}
		if latest[row.Actor] == 0 && !slices.ContainsFunc(states, func(s result.ControllerState) bool { return s.Name == row.Actor }) {
			states = append(states, result.ControllerState{Name: row.Actor})
		}
		latest[row.Actor] = i + 1
	}
	quiet := map[string]int{"": 1, "idle": 1, "polling": 1}
	slices.SortStableFunc(states, func(a, b result.ControllerState) int {
		return cmp.Or(quiet[a.State]-quiet[b.State], latest[b.Name]-latest[a.Name])
	})
	most := min(3, len(states))
	for most > 1 && quiet[states[most-1].State] == 1 && latest[states[most-1].Name] == 0 {
		most-- // it has done nothing, and is doing nothing
	}
	var lines []string
	for _, state := range states[:most] {
		lines = append(lines, st.controller(state, story.LastOf(rows, state.Name), len(states) == 1)...)
	}
	if len(states) > most {
		var others []string
		for _, state := range states[most:] {
			others = append(others, describeState(result.ControllerState{Name: state.Name, State: state.State}))
		}
		lines = append(lines, st.field("others", strings.Join(others, "; "), 1)...)
	}
	return lines
}

func (st style) controller(state result.ControllerState, last story.Last, alone bool) []string {
	limit := 1
	if alone {
		limit = 2
	}
	label := "controller"
	if state.State == "" {
		label = "caller" // such as a host, which is no process of the scenario's
	}
	lines := st.field(label, describeState(state), 2)
	deed := func(label string, row *story.Row) {
		if row != nil {
			words := fmt.Sprintf("%s at %s: %s  %s", label, text.Duration(row.At), row.Action, row.Result)
			lines = append(lines, st.field("", text.Line(strings.TrimSpace(words)), limit)...)
		}
	}
	deed("last write", last.Write)
	deed("last call", last.Call)
	deed("last log", last.Log)
	return lines
}

func describeState(state result.ControllerState) string {
	words := `"` + state.Name + `"`
	switch state.State {
	case "":
	case "exited":
		words += " has exited"
	default:
		words += " is " + state.State
	}
	if state.Detail != "" {
		words += ": " + state.Detail
	}
	return words
}

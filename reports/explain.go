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

// A failure aims at screenLines. The timeline gets what the other parts leave, but never under fewestRows.
const (
	screenLines = 46
	fewestRows  = 10
)

// notes are neither wrapped nor cut, since they hold paths to copy.
func (st style) notes(notes []string) []string {
	lines := make([]string, len(notes))
	for i, note := range notes {
		lines[i] = st.labelled("note", text.Line(note))
	}
	return lines
}

// explain gives one line for a pass or a skip, and one screen for anything else.
func (st style) explain(e entry, events []trace.Event) []string {
	if e.finding != nil && !e.finding.Fails() {
		return st.failureSummary(e, "")
	}
	if !e.needsAttention() {
		return append([]string{st.heading(e) + st.paint(faint, "  ("+shortNote(e)+")")}, st.notes(e.Notes)...)
	}
	failure := cmp.Or(e.Failure, &result.Failure{})
	rows := story.Tell(events)
	top := slices.Concat([]string{"", st.heading(e)}, st.failureLines(e, failure), st.stuck(failure), st.faults(e.Faults))
	bottom := slices.Concat(
		st.field("departure", failure.Departure, 2),
		st.controllers(failure.Controllers, rows),
		st.field("stack", failure.Stack, 8),
		st.field("cured by", cures(failure.Cures), 2),
		st.field("unstable", failure.Replay, 2),
		st.notes(e.Notes),
		st.field("backend", setting(e.Scenario), 2),
	)
	if replay := e.replay(); replay != "" {
		bottom = append(bottom, st.labelled("replay", st.paint(cyan, text.Line(replay))))
	}
	about := failure.Message
	for _, object := range failure.Objects {
		about += " " + object.Name
	}
	if e.finding != nil {
		rows = story.FromTrouble(rows)
	}
	return slices.Concat(top, st.timeline(rows, screenLines-len(top)-len(bottom)-1, about), bottom, []string{""})
}

func (st style) heading(e entry) string {
	word, colour := badge(e.Verdict)
	if e.finding != nil {
		if word = "FINDING"; !e.finding.Fails() {
			word = "NOTED"
		}
	}
	heading := st.paint(colour, word)
	if e.File != "" {
		heading += " " + text.Line(e.place()) + " "
	}
	return heading + " " + text.Clip(text.Line(e.Name), 200)
}

// shortNote is what little there is to say of a pass or a skip.
func shortNote(e entry) string {
	reason := text.Clip(text.Line(e.reason()), 300)
	if e.Verdict == result.Skipped {
		return cmp.Or(reason, "no reason given")
	}
	var parts []string
	if reason != "" {
		parts = append(parts, "known bug: "+text.Clip(reason, 100))
	}
	if e.FaultsFired > 0 {
		parts = append(parts, numbers.Count(e.FaultsFired, "fault"))
	}
	if e.RecoverySeconds != nil {
		parts = append(parts, "recovered in "+text.Seconds(*e.RecoverySeconds))
	}
	return strings.Join(append(parts, "took "+text.Seconds(e.WallSeconds)), ", ")
}

// failureLines says which check failed, and sets wanted against found.
func (st style) failureLines(e entry, f *result.Failure) []string {
	check := string(f.Check)
	if f.Line != 0 {
		check += fmt.Sprintf(", at line %d", f.Line)
	}
	if e.finding != nil {
		check += "; " + evidence(e.finding)
	}
	lines := st.field("check", check, 2)
	if e.finding != nil {
		lines = slices.Concat(st.field("finding", standing(e.finding), 1), lines)
	}
	// A message states a guarantee or a cause, and then may repeat its parts.
	why, _, _ := strings.Cut(f.Message, "wanted: "+f.Wanted)
	isGoal := f.Check == result.CheckStep || f.Check == result.CheckConverges
	switch {
	case f.Wanted == "" && f.Found == "":
		lines = append(lines, st.field("why", f.Message, 10)...)
	case !isGoal || why != f.Message || f.Wanted == "" || f.Found == "":
		lines = append(lines, st.field("why", strings.TrimSuffix(why, ": "), 3)...)
	}
	return slices.Concat(lines, st.field("wanted", f.Wanted, 3), st.field("found", f.Found, 4))
}

func (st style) stuck(f *result.Failure) []string {
	const most = 3
	var lines []string
	for _, object := range f.Objects[:min(most, len(f.Objects))] {
		name := object.Name
		if object.UnchangedSeconds >= 1 {
			name += ", unchanged for " + text.Seconds(object.UnchangedSeconds)
		}
		lines = append(lines, st.field("stuck", name, 1)...)
		lines = append(lines, st.field("", flow(object.Status), max(1, 4-len(f.Objects)))...)
	}
	if len(f.Objects) > most {
		lines = append(lines, st.more(len(f.Objects)-most))
	}
	return append(lines, st.list("blocked by", f.Blockers, 3)...)
}

func (st style) faults(faults []result.Fault) []string {
	const most = 3
	var lines []string
	for _, fault := range faults[:min(most, len(faults))] {
		lines = slices.Concat(lines, st.field("fault", fault.Text, 2), st.field("", firing(fault), 1))
	}
	if len(faults) > most {
		lines = append(lines, st.more(len(faults)-most))
	}
	return lines
}

func firing(f result.Fault) string {
	if f.Fired == 0 {
		return "never fired"
	}
	proof := "fired once, at "
	if f.Fired > 1 {
		proof = "fired " + numbers.Count(f.Fired, "time") + ", first at "
	}
	proof += text.Seconds(f.AtSeconds)
	if f.Where != "" && f.Where != f.Text {
		proof += ": " + f.Where
	}
	return proof
}

func (st style) list(label string, items []string, most int) []string {
	var lines []string
	for _, item := range items[:min(most, len(items))] {
		lines = append(lines, st.field(label, item, 3)...)
	}
	if len(items) > most {
		lines = append(lines, st.more(len(items)-most))
	}
	return lines
}

func (st style) more(n int) string {
	return st.labelled("", st.paint(faint, "and "+numbers.Grouped(n)+" more, in the report"))
}

func cures(c *result.Cures) string {
	switch {
	case c == nil:
		return ""
	case c.Waiting:
		return "waiting longer -> it is slow, or backing off"
	case c.Touching:
		return "waiting: no; touching the object: yes -> a wake-up was lost"
	case c.Restart:
		return "waiting: no; touching the object: no; a restart: yes -> what it holds in memory is wrong"
	}
	return "nothing: not waiting, touching the object or a restart -> it cannot leave the stored state"
}

func setting(s result.Scenario) string {
	if s.Backend == "" {
		return ""
	}
	setting := fmt.Sprintf("%s, seed %d", s.Backend, s.Seed)
	if len(s.Defects) > 0 {
		setting += "; defects on: " + strings.Join(s.Defects, ", ")
	}
	if len(s.StandIns) > 0 {
		setting += "; stand-ins used: " + strings.Join(s.StandIns, ", ")
	}
	return setting
}

func (e entry) replay() string {
	if e.Command == "" && e.Repro != "" {
		return "righting run " + ShellWord(e.Repro) + "  # in the results folder"
	}
	return e.Command
}

package story

import (
	"testing"

	"github.com/righting-harness/righting/sim/trace"
)

func TestAFindingsTimelineStartsAtTheActBeforeItsFault(t *testing.T) {
	step := func(text string) Row { return Row{Event: trace.Event{Type: trace.Step, Text: text}} }
	fault := Row{Event: trace.Event{Type: trace.FaultStart, Fault: 1}}
	rows := []Row{step("Given a"), step("When b"), step("Then c"), step("When d"), step("When e"), fault, step("Then f"), step("When g")}
	if got := FromTrouble(rows)[0].Text; got != "When d" {
		t.Errorf("it starts at %q", got)
	}
}

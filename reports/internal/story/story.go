// Package story retells a trace for a reader: what each write changed, with repeats folded, and
// which rows matter most when few will fit.
//
// It is internal to Righting: its exports are no promise.
package story

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/righting-harness/righting/sim/trace"
)

// Row is an event in words. Its text is not yet safe to print.
type Row struct {
	trace.Event
	// Who is the actor, with its life if it had several: "db#2".
	Who    string
	Action string
	Result string
	// Times counts the like events that the row stands for, and Until is when the last happened.
	Times int
	Until time.Duration
	// AfterGap is set if rows before this one were left out.
	AfterGap bool
}

// Tell puts into words every event but the reads that went as expected.
func Tell(events []trace.Event) []Row {
	restarted, clusters := map[string]bool{}, map[string]bool{}
	for _, e := range events {
		if e.Life > 1 {
			restarted[e.Actor] = true
		}
		if e.Kind != "" {
			clusters[e.Target] = true
		}
	}
	versions := Versions{}
	var rows []Row
	for _, e := range events {
		if Routine(e) {
			continue
		}
		row := Row{Event: e, Who: e.Actor, Action: e.Text, Times: 1, Until: e.At}
		if restarted[e.Actor] && e.Life > 0 {
			row.Who += "#" + strconv.Itoa(e.Life)
		}
		if e.Type == trace.Request {
			row.Action = Action(e)
			if e.Kind != "" && len(clusters) > 1 {
				row.Action += " in " + e.Target
			}
			row.Result = Outcome(e, versions.Change(e))
		}
		rows = append(rows, row)
	}
	return rows
}

// Action puts a request into words: "UPDATE Plan/autopilot/status".
func Action(e trace.Event) string {
	return strings.ToUpper(e.Verb) + " " + e.Subject()
}

// Routine reports whether e is a read of a cluster that got an ordinary answer.
func Routine(e trace.Event) bool {
	return e.Type == trace.Request && !e.IsWrite() && e.Kind != "" && e.Fault == 0 &&
		(!Refused(e) || e.Status == http.StatusNotFound)
}

// Refused reports whether e is a request whose caller saw an error.
func Refused(e trace.Event) bool {
	return e.Type == trace.Request && (e.Status >= 400 || (e.Status == 0 && e.Text != ""))
}

// Outcome says how a request ended, given what it changed.
func Outcome(e trace.Event, change string) string {
	switch {
	case Refused(e):
		outcome := e.Text
		if e.Status != 0 {
			outcome = strings.TrimSpace(fmt.Sprintf("%d %s", e.Status, e.Text))
		}
		if change != "" {
			return "applied (" + change + "), but " + outcome
		}
		return outcome
	case e.Status == 0 && e.Fault != 0 && change != "":
		return "applied (" + change + "), but no reply"
	case e.Status == 0 && e.Fault != 0:
		return "no reply"
	case change != "":
		return change
	case e.Status == 0:
		return ""
	case e.Text != "":
		return fmt.Sprintf("%d, %s", e.Status, e.Text) // Such as "dry run".
	}
	return strconv.Itoa(e.Status)
}

// Housekeeping reports whether e only records an Event or renews a Lease.
func Housekeeping(e trace.Event) bool {
	return e.Fault == 0 && (e.Kind == "Event" || e.Kind == "Lease")
}

// Last is the latest that one controller did. A row is nil if there was none of its sort.
type Last struct {
	// Write is its last write, and Call a later request that is worth telling.
	Write, Call, Log *Row
}

// LastOf finds the last deeds of the named controller.
func LastOf(rows []Row, name string) Last {
	var last Last
	for i := range rows {
		switch row := &rows[i]; {
		case row.Actor != name, Housekeeping(row.Event):
		case row.Type == trace.Log:
			last.Log = row
		case row.Type == trace.Request && row.IsWrite():
			last.Write, last.Call = row, nil
		case row.Type == trace.Request:
			last.Call = row
		}
	}
	return last
}

// FromTrouble drops the rows before the user's last act ahead of the first fault, or with no fault before the last act of all.
func FromTrouble(rows []Row) []Row {
	from, inWhen := 0, false
	for i, row := range rows {
		if row.Fault != 0 && row.Type != trace.Step {
			break
		}
		if row.Type == trace.Step {
			when := strings.HasPrefix(row.Text, "When ")
			if when && !inWhen {
				from = i
			}
			inWhen = when
		}
	}
	return rows[from:]
}

package plan

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/righting-harness/righting/sim/trace"
)

func TestNoRequestIsAddressedByWhatTheServerMadeUp(t *testing.T) {
	const uid = "62d9bbc0-cdd8-4591-9f8f-30005fbe845f"
	events := []trace.Event{{Type: trace.Step}}
	for _, c := range []struct {
		role                       trace.Role
		verb, kind, name, metadata string
	}{
		{trace.Scenario, "create", "Db", "db", `"uid": "` + uid + `"`},
		{trace.StandIn, "create", "Pod", "web-x7kq2", `"generateName": "web-"`},
		{trace.StandIn, "create", "Pod", "db-0", `"generateName": "db-"`},
		{trace.Controller, "create", "Job", "db-setup", ""},
		{trace.Controller, "create", "Job", uid + ".1", ""},
		{trace.Controller, "create", "Secret", "db-" + uid[:8], ""},
		{trace.Controller, "delete", "Pod", "db-0", ""},
		{trace.Controller, "delete", "Pod", "web-x7kq2", ""},
		{trace.Controller, "create", "Service", "web-x7kq2-direct", ""},
	} {
		events = append(events, trace.Event{
			Type: trace.Request, Role: c.role, Actor: "op", Call: trace.Call{Verb: c.verb, Kind: c.kind, Name: c.name},
			Created: c.verb == "create", Object: fmt.Appendf(nil, `{"metadata": {%s}}`, c.metadata),
		})
	}
	var got []string
	for _, p := range NewSurvey([]Step{{Keyword: When}}, 0, []Outcome{{Trace: trace.File{Events: events}, Inventory: &Inventory{}}}).Places {
		got = append(got, fmt.Sprint(p.Nth, " ", p.Calls))
	}
	want := []string{
		`next create of Job "db-setup"`, `2nd create of Job`, `next create of Secret`, `next delete of Pod "db-0"`, `2nd delete of Pod`, `next create of Service`,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

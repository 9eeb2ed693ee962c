package trace

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func recorded(t *testing.T, pause time.Duration, events ...Event) (hash string, file File) {
	synctest.Test(t, func(*testing.T) {
		r := NewRecorder()
		time.Sleep(pause)
		for _, e := range events {
			r.Add(e)
		}
		hash, file = r.Close(), r.File()
	})
	return hash, file
}

func TestRunsWhoseHashesDifferShowWhere(t *testing.T) {
	write := Event{Type: Request, Actor: "db", Call: Call{Target: "main", Verb: "update", Kind: "Pod", Name: "a"}, Status: 200, Object: []byte(`{"n":1}`)}
	hash, first := recorded(t, 0, write)
	differs := func(want string, pause time.Duration, events ...Event) {
		t.Helper()
		otherHash, second := recorded(t, pause, events...)
		got := FirstDifference(first.Events, second.Events)
		if (otherHash == hash) != (want == "") || (got == "") != (want == "") || !strings.Contains(got, want) {
			t.Errorf("hashes %s and %s: got %q, want %q", hash, otherHash, got, want)
		}
	}
	differs("", 0, write, Event{Type: Log, Text: "logs race"})
	differs("at 1s in the second", time.Second, write)
	differs("only the second run", 0, write, write)
	differs("only the first run", 0)
	for want, change := range map[string]func(*Event){
		"in edge":       func(e *Event) { e.Target = "edge" },
		"409":           func(e *Event) { e.Status = 409 },
		"oops":          func(e *Event) { e.Text = "oops" },
		`…{"n":2}…`:     func(e *Event) { e.Object = []byte(`{"n":2}`) },
		"its encoding,": func(e *Event) { e.Object = []byte(`{"n": 1}`) },
	} {
		other := write
		change(&other)
		differs(want, 0, other)
	}
}

func TestALongTraceKeepsItsEnds(t *testing.T) {
	events := make([]Event, 5*keptAtEachEnd)
	events[0].Text, events[len(events)-1].Text = "first", "last"
	_, file := recorded(t, 0, events...)
	kept := file.Events
	if len(kept) > 3*keptAtEachEnd || len(kept)+file.Dropped != len(events) || kept[0].Text != "first" || kept[len(kept)-1].Text != "last" {
		t.Errorf("kept %d and dropped %d", len(kept), file.Dropped)
	}
}

func TestRedaction(t *testing.T) {
	var s Secrets
	s.AddSecret([]byte(`{"data":{"a":"cGEvc3MgInci"},"stringData":{"b":"1","key":"long","token":"longer"}}`))
	s.AddPasswords([]byte(`{"usePassword":"false","adminPassword":"in a field","DB_PASSWORD":"in capitals"}`))
	s.AddTokens([]byte(`{"status":{"token":"eyJhbGci"}}`))
	s.Add("a\nthe second line of a key\n")
	for text, want := range map[string]string{
		`pa/ss "w", pa/ss \"w\", pa%2Fss+%22w%22, cGEvc3MgInci`: "#, #, #, #",
		"longer 1 false in a field":                             "# 1 false #",
		"in capitals, eyJhbGci, a, the second line of a key":    "#, #, a, #",
		"[108 111 110 103]":                                     "[#]",
		"mysql://me:unknown@db me@db":                           "mysql://me:#@db me@db",
	} {
		if got := strings.ReplaceAll(s.Redact(text), Redacted, "#"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	got := s.RedactObject([]byte(`{"kind":"Secret","data":{"k":"MQ=="},"metadata":{"managedFields":[],"annotations":{"kubectl.kubernetes.io/last-applied-configuration":"1"}}}`))
	if want := `{"data":{"k":"[redacted]"},"kind":"Secret","metadata":{"annotations":{}}}`; string(got) != want {
		t.Errorf("got %s", got)
	}
}

package trace

import (
	"strings"
	"testing"
)

func TestAFloodOfLogsKeepsItsEndsAndEveryRequest(t *testing.T) {
	for line, count := range map[string]int{strings.Repeat("x", 60_000): 3000, "y": 100_000} {
		r := NewRecorder()
		r.Add(Event{Type: Log, Text: "first"})
		for i := range count {
			if r.Add(Event{Type: Log, Text: line}); i%100 == 0 {
				r.Add(Event{Type: Request})
			}
		}
		r.Add(Event{Type: Log, Text: "last"})
		file, size, requests := r.File(), 0, 0
		for _, e := range file.Events {
			if size += len(e.Text); e.Type == Request {
				requests++
			}
		}
		if size > 12<<20 || requests != count/100 || len(file.Events)+file.Dropped != count+requests+2 ||
			file.Events[0].Text != "first" || file.Events[len(file.Events)-1].Text != "last" {
			t.Errorf("kept %d bytes, %d requests and %d events, and dropped %d", size, requests, len(file.Events), file.Dropped)
		}
	}
}

func TestALineIsNotCutInsideAWord(t *testing.T) {
	for line, want := range map[string]string{"0123456789": "0123456789", "it is hunter2": "it is [cut]", "aéééééé": "aéééé[cut]"} {
		if got := Shorten(line, 10); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

package page

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"

	"github.com/righting-harness/righting/reports/internal/story"
	"github.com/righting-harness/righting/sim/trace"
)

// The limits on one trace in the page. A longer one loses routine events first, then its middle.
const (
	mostEvents      = 6000
	mostObjectBytes = 64 << 10
	mostPackedBytes = 1_000_000
)

// packedTrace is what the scripts read, once they have undone base64 and gzip.
type packedTrace struct {
	Events []packedEvent `json:"events"`
	// Dropped counts the events that are not here.
	Dropped int `json:"dropped"`
}

type packedEvent struct {
	trace.Event
	// Action and Result put a request into words, and Key identifies its object.
	Action  string `json:"action,omitempty"`
	Result  string `json:"result,omitempty"`
	Key     string `json:"key,omitempty"`
	Refused bool   `json:"refused,omitempty"`
	Write   bool   `json:"write,omitempty"`
	// Large marks a write whose object was left out.
	Large bool `json:"large,omitempty"`
	// AfterGap marks an event before which others were left out.
	AfterGap bool `json:"afterGap,omitempty"`
}

func pack(file trace.File) (string, error) {
	events := describe(file.Events)
	for limit := mostEvents; ; limit /= 2 {
		kept := shorten(events, limit)
		var b bytes.Buffer
		zip := gzip.NewWriter(&b)
		err := json.NewEncoder(zip).Encode(packedTrace{kept, file.Dropped + len(events) - len(kept)})
		if err = errors.Join(err, zip.Close()); err != nil {
			return "", err
		}
		if packed := base64.StdEncoding.EncodeToString(b.Bytes()); len(packed) <= mostPackedBytes {
			return packed, nil
		}
	}
}

func describe(events []trace.Event) []packedEvent {
	described, versions := make([]packedEvent, len(events)), story.Versions{}
	for i, e := range events {
		p := packedEvent{Event: e}
		if e.Type == trace.Request {
			p.Action, p.Result = story.Action(e), clipLong(story.Outcome(e, versions.Change(e)))
			p.Refused, p.Write = story.Refused(e) && !story.Routine(e), e.IsWrite()
			if p.Write {
				p.Key = story.Key(e.Call)
			}
		}
		if p.Text = clipLong(e.Text); len(e.Object) > mostObjectBytes {
			p.Object, p.Large = nil, true
		}
		described[i] = p
	}
	return described
}

// shorten keeps at most limit events: the start, the end, and the first steps and faults between.
func shorten(events []packedEvent, limit int) []packedEvent {
	if len(events) <= limit {
		return events
	}
	var telling []packedEvent
	for _, e := range events {
		if !story.Routine(e.Event) {
			telling = append(telling, e)
		}
	}
	if len(telling) <= limit {
		return telling
	}
	third := limit / 3
	kept, gap := append([]packedEvent{}, telling[:third]...), false
	for i := third; i < len(telling); i++ {
		e := telling[i]
		landmark := e.Type != trace.Log && (e.Type != trace.Request || e.Fault != 0)
		if i < len(telling)-third && (!landmark || len(kept) >= 2*third) {
			gap = true
			continue
		}
		e.AfterGap, gap = gap, false
		kept = append(kept, e)
	}
	return kept
}

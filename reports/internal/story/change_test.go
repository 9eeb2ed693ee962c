package story

import (
	"testing"

	"github.com/righting-harness/righting/sim/trace"
)

func TestAWriteAfterAHeldDeletionShowsOnlyWhatItChanged(t *testing.T) {
	versions := Versions{}
	for _, c := range []struct{ verb, object, want string }{
		{"delete", `{"metadata": {"resourceVersion": "1", "generation": 2, "finalizers": ["a"]}, "status": {"phase": "Ready"}}`, "held by [a]"},
		{"patch", `{"metadata": {"resourceVersion": "2", "generation": 2, "finalizers": ["a"]}, "status": {"phase": "Going"}}`, "status.phase Ready -> Going"},
	} {
		if got := versions.Change(trace.Event{Call: trace.Call{Verb: c.verb, Kind: "Db", Name: "a"}, Object: []byte(c.object)}); got != c.want {
			t.Errorf("the %s: got %q, want %q", c.verb, got, c.want)
		}
	}
}

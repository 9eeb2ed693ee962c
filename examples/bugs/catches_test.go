package bugs

import (
	"strings"
	"testing"

	"github.com/righting-harness/righting"
)

// catches runs a feature's one scenario twice. The corrected controller must pass it. The one with the bug must fail
// it, by the named check and with each of the words in the message, so that no other failure can stand in for the bug.
func catches(t *testing.T, feature string, suite func(bug bool) *righting.Suite, check string, words ...string) {
	t.Helper()
	t.Run("corrected", func(t *testing.T) { suite(false).Test(t, feature) })
	t.Run("with the bug", func(t *testing.T) {
		got := suite(true).Results(t, feature)[0]
		t.Logf("%s, by the check %q: %s", got.Verdict, got.Check, got.Message)
		if got.Verdict != "failed" || got.Check != check {
			t.Fatalf("want it to fail the check %q", check)
		}
		for _, word := range words {
			if !strings.Contains(got.Message, word) {
				t.Errorf("want %q in the message", word)
			}
		}
	})
}

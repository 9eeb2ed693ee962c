package bugs

import (
	"strings"
	"testing"
)

func TestAbandonedLock(t *testing.T) {
	catches(t, "abandoned_lock", "step", "AnotherOperationInProgress")
}

func TestDuplicateRequest(t *testing.T) {
	catches(t, "duplicate_request", "step", "MultipleRequests")
}

func TestFailedJob(t *testing.T) {
	catches(t, "failed_job", "step", "Initializing")
}

func TestFatalConflict(t *testing.T) {
	catches(t, "fatal_conflict", "step", "Aborted")
}

func TestForgottenResize(t *testing.T) {
	catches(t, "forgotten_resize", "step", "data-orders-0", `is "10Gi"`)
}

func TestLostLease(t *testing.T) {
	catches(t, "lost_lease", "step", `Machine "second"`, "no status.phase")
}

func TestMissingDeadline(t *testing.T) {
	catches(t, "missing_deadline", "step", `Tenant "other"`, "no status.phase")
}

func TestOrphanedPhase(t *testing.T) {
	catches(t, "orphaned_phase", "step", "InProgress")
}

func TestRecreatedChildren(t *testing.T) {
	catches(t, "recreated_children", "step", `for 1m Job "train-worker" is gone`)
}

func TestRefusedPrune(t *testing.T) {
	catches(t, "refused_prune", "step", `ConfigMap "banner" is gone`)
}

func TestStaleDeletion(t *testing.T) {
	catches(t, "stale_deletion", "step", `for 5m PersistentVolumeClaim "data-zk" exists`)
}

func TestStatusHotLoop(t *testing.T) {
	catches(t, "status_hot_loop", "invariant", "wrote 21 times")
}

// catches runs a feature's one scenario twice. The corrected controller must pass it. The one with the bug must fail
// it, by the named check and with each of the words in the message, so that no other failure can stand in for the bug.
func catches(t *testing.T, name, check string, words ...string) {
	t.Helper()
	feature := "features/" + name + ".feature"
	t.Run("corrected", func(t *testing.T) { Suite(name, false).Test(t, feature) })
	t.Run("with the bug", func(t *testing.T) {
		got := Suite(name, true).Results(t, feature)[0]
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

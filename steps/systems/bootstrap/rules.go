package bootstrap

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/righting-harness/righting"
	"github.com/righting-harness/righting/clusters/hosts"
	"github.com/righting-harness/righting/clusters/hosts/machine"
	"github.com/righting-harness/righting/controllers/bootstrap"
)

// evidence is what the safety rules are judged on.
type evidence struct {
	lockExpiry time.Duration
	runs       map[string]outcome
	hosts      func(name string) machine.State
}

type outcome struct {
	command string
	ended   bool
	err     error
}

// safetyRules hold in every scenario. Each judges one host.
var safetyRules = []struct {
	guarantee string
	judge     func(e evidence, host string) error
}{
	{"only the run that holds a host's lock changes the host", eachChange(func(_ evidence, c machine.Change) bool {
		return c.Action != machine.TakeLock && c.Holder != c.Run
	})},
	{"a lock is taken over only once it has expired", eachChange(func(e evidence, c machine.Change) bool {
		return c.Action == machine.TakeLock && c.Holder != "" && c.Holder != c.Run && c.LockAge < e.lockExpiry
	})},
	{"apply never deletes data that was there before", eachChange(func(e evidence, c machine.Change) bool {
		return e.runs[c.Run].command == apply && c.Action == machine.RemoveData && c.OldData
	})},
	{"a host that became ready is not rolled back", eachChange(func(e evidence, c machine.Change) bool {
		return e.runs[c.Run].command == apply && c.Joined && (c.Action == machine.RemoveData || c.Action == machine.RemoveUnit)
	})},
	{"a failed preflight changes nothing", eachChange(func(e evidence, c machine.Change) bool {
		_, refused := errors.AsType[*bootstrap.PreflightError](e.runs[c.Run].err)
		return refused && altersHost(c)
	})},
	{"no valid join token outlives its run, unless that was killed or said so", tokensAreRevoked},
	{"a controller is not removed while it is still a member", membersAreInstalled},
}

func keepSafetyRules(w *righting.World, u *user) {
	set := hostsOf(w)
	for _, rule := range safetyRules {
		w.Always(rule.guarantee, func() error {
			// Outcomes first: a host's state is never older than the end of a run that was read before it.
			e := evidence{lockExpiry: u.timings.LockExpiry, runs: map[string]outcome{}}
			for _, r := range u.runs {
				ended, err := r.program.Result()
				e.runs[r.id] = outcome{r.command, ended, err}
			}
			e.hosts = func(name string) machine.State { return set.ByName[name].(hosts.Host).State() }
			for _, name := range set.Names {
				if err := rule.judge(e, name); err != nil {
					return fmt.Errorf("on %s, %w", name, err)
				}
			}
			return nil
		})
	}
}

func eachChange(forbidden func(evidence, machine.Change) bool) func(e evidence, host string) error {
	return func(e evidence, host string) error {
		s := e.hosts(host)
		at := slices.IndexFunc(s.Journal, func(c machine.Change) bool { return forbidden(e, c) })
		if at < 0 {
			return nil
		}
		c := s.Journal[at]
		if c.Holder == "" {
			return fmt.Errorf("%s %s, and nobody held the lock", c.Run, c.Action)
		}
		return fmt.Errorf("%s %s, and %s held the lock", c.Run, c.Action, c.Holder)
	}
}

func tokensAreRevoked(e evidence, host string) error {
	for _, token := range e.hosts(host).ValidTokens() {
		run := e.runs[token.Run]
		_, admitted := errors.AsType[*bootstrap.CleanupError](run.err)
		if run.ended && !admitted && !errors.Is(run.err, righting.ErrKilled) {
			return fmt.Errorf("%s left a valid token for %s", token.Run, token.Host)
		}
	}
	return nil
}

func membersAreInstalled(e evidence, host string) error {
	for _, member := range e.hosts(host).Members {
		// On a real clock the member may have left since, so read the list again after looking at the member.
		if e.hosts(member).Unit == "" && slices.Contains(e.hosts(host).Members, member) {
			return fmt.Errorf("%s is a member, but its service is gone", member)
		}
	}
	return nil
}

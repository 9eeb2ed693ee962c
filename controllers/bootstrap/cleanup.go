package bootstrap

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// chore is something to do before the run ends. It is noted before the command that calls for it, whose reply may
// never come, so it must be harmless when that command had no effect.
type chore struct {
	name string
	do   func(context.Context) error
	done bool
}

func (r *run) later(name string, do func(context.Context) error) *chore {
	c := &chore{name: name, do: do}
	r.chores = append(r.chores, c)
	return c
}

// now does the chore ahead of the clean-up.
func (c *chore) now(ctx context.Context) error {
	err := c.do(ctx)
	c.done = err == nil
	return err
}

// CleanupError says that a run could not put everything in order before it ended.
type CleanupError struct {
	// Err is why the run failed, or nil if only its clean-up did.
	Err error
	// Undone lists what could not be done, and Hosts how each host stands.
	Undone, Hosts []string
}

func (e *CleanupError) Unwrap() error { return e.Err }

func (e *CleanupError) Error() string {
	var text strings.Builder
	if e.Err != nil {
		text.WriteString(e.Err.Error() + "\n")
	}
	fmt.Fprintf(&text, "The clean-up failed:\n  %s\nThe hosts now:\n  %s\n", strings.Join(e.Undone, "\n  "), strings.Join(e.Hosts, "\n  "))
	text.WriteString("Once that is mended, run apply to finish the cluster, or reset to remove it.")
	return text.String()
}

// cleanUp does the chores that are left, newest first, and so releases the locks last. Each gets a fresh deadline:
// the run's own context may be over, and one dead host must not use up the time of the others.
func (r *run) cleanUp(failure error) error {
	var undone []string
	for _, c := range slices.Backward(r.chores) {
		if c.done {
			continue
		}
		ctx, cancel := r.limit(r.lifetime, r.Timings.Wait)
		if err := r.retry(ctx, cleanupTries, c.do); err != nil {
			undone = append(undone, fmt.Sprintf("could not %s: %v", c.name, err))
		}
		cancel()
	}
	if len(undone) == 0 {
		return failure
	}
	report := &CleanupError{Err: failure, Undone: undone}
	for _, h := range r.hosts {
		if h.look(r.lifetime) == nil {
			report.Hosts = append(report.Hosts, h.Name+" is "+h.describe())
		} else if h.facts.Files != nil {
			report.Hosts = append(report.Hosts, h.Name+" does not answer; when last seen it was "+h.describe())
		} else {
			report.Hosts = append(report.Hosts, h.Name+" does not answer")
		}
	}
	return report
}

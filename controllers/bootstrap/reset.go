package bootstrap

import (
	"context"
	"fmt"
	"slices"
)

// Reset takes everything off the hosts, data included, however far an install got. It leaves the datastore alone.
func (t Tool) Reset(ctx context.Context, config Config) error {
	phases := []phase{
		{name: "lock the hosts", run: (*run).lockHosts, preflight: true},
		{name: "gather facts", run: (*run).gatherFacts, preflight: true},
	}
	if t.Defects.ResetBlocked {
		refuse := func(r *run, _ context.Context) error { return r.refuseStoppedServices() }
		phases = append(phases, phase{name: "validate facts", run: refuse, preflight: true})
	}
	return t.execute(ctx, config, append(phases, phase{name: "reset the hosts", run: (*run).resetHosts}))
}

// resetHosts leaves the leader for last, so that the others can still take their leave of it.
func (r *run) resetHosts(ctx context.Context) error {
	for _, h := range slices.Backward(r.leaderFirst()) {
		bare := func(ctx context.Context) error { return h.restore(ctx, marker{}) }
		if err := inOrder(ctx, h.stop, bare); err != nil {
			return fmt.Errorf("%s: %w", h.Name, err)
		}
	}
	return nil
}

package bootstrap

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
)

// Apply brings the hosts to the configuration, whatever state an earlier run left them in. When ctx ends, it cleans
// up and returns ErrInterrupted.
func (t Tool) Apply(ctx context.Context, config Config) error {
	return t.execute(ctx, config, []phase{
		{name: "check the datastore", run: (*run).checkDatastore, preflight: true},
		{name: "lock the hosts", run: (*run).lockHosts, preflight: true},
		{name: "gather facts", run: (*run).gatherFacts, preflight: true},
		{name: "validate facts", run: (*run).validateFacts, preflight: true},
		{name: "check the API address", run: (*run).checkAPIAddress, preflight: true},
		{name: "clear up after earlier runs", run: (*run).clearLeftovers},
		{name: "bring up the hosts", run: (*run).bringUpHosts},
	})
}

// leader is the controller that the others join: the first that is up, else the first that has been, else the first.
func (r *run) leader() *host {
	controllers := r.withRole(Controller)
	ready := slices.IndexFunc(controllers, func(h *host) bool { return h.facts.Ready })
	if ready >= 0 {
		return controllers[ready]
	}
	return controllers[max(0, slices.IndexFunc(controllers, func(h *host) bool { return h.facts.Joined }))]
}

func (r *run) withRole(role Role) []*host {
	return slices.DeleteFunc(slices.Clone(r.hosts), func(h *host) bool { return h.Role != role })
}

// leaderFirst returns the leader, the other controllers, and then the workers.
func (r *run) leaderFirst() []*host {
	leader := r.leader()
	followers := slices.DeleteFunc(r.withRole(Controller), func(h *host) bool { return h == leader })
	return slices.Concat([]*host{leader}, followers, r.withRole(Worker))
}

func (r *run) bringUpHosts(ctx context.Context) error {
	hosts := r.leaderFirst()
	for _, h := range hosts {
		if err := r.bringUp(ctx, h, hosts[0]); err != nil {
			return fmt.Errorf("%s: %w", h.Name, err)
		}
		r.Log.Info("the host is up", "host", h.Name)
	}
	return nil
}

// bringUp installs a new host. On one that was installed before, it only updates and starts the service, and
// gives the clean-up nothing to remove.
func (r *run) bringUp(ctx context.Context, h, leader *host) error {
	rollBack := &chore{}
	if h.facts.Unit == "" {
		rollBack = r.later("roll back "+h.Name, h.rollBack)
		if err := h.mark(ctx); err != nil {
			return err
		}
	}
	steps := []func(context.Context) error{h.configure, h.launch, h.awaitReady}
	if h != leader && !h.facts.Joined {
		revoke := r.later("revoke the join token of "+h.Name, func(ctx context.Context) error { return h.revokeToken(ctx, leader) })
		issue := func(ctx context.Context) error { return h.obtainToken(ctx, leader) }
		steps = []func(context.Context) error{h.configure, issue, h.launch, h.awaitReady, revoke.now}
	}
	if err := inOrder(ctx, steps...); err != nil {
		return err
	}
	err := h.unmark(ctx)
	rollBack.done = err == nil
	return err
}

func (h *host) configure(ctx context.Context) error {
	return h.setServiceFiles(ctx, h.run.config.files(h.Role))
}

func (h *host) setServiceFiles(ctx context.Context, files map[string]string) error {
	for _, name := range serviceFiles {
		if err := h.setFile(ctx, name, files[name]); err != nil {
			return err
		}
	}
	return nil
}

func (h *host) obtainToken(ctx context.Context, leader *host) error {
	if err := leader.do(ctx, http.MethodPut, "/tokens/"+h.Name, &argument{Role: h.Role, Lifetime: h.run.Timings.Token}); err != nil {
		return err
	}
	at := slices.IndexFunc(leader.facts.Tokens, func(t token) bool { return t.Host == h.Name })
	if at < 0 {
		return fmt.Errorf("%s issued no join token", leader.Name)
	}
	return h.setFile(ctx, tokenFile, leader.facts.Tokens[at].Secret)
}

func (h *host) revokeToken(ctx context.Context, leader *host) error {
	if err := leader.remove(ctx, "/tokens/"+h.Name); err != nil {
		return err
	}
	return h.remove(ctx, "/files/"+tokenFile)
}

// launch leaves the service running with the files that are on the host now.
func (h *host) launch(ctx context.Context) error {
	var err error
	switch {
	case h.facts.Unit == "":
		err = h.do(ctx, http.MethodPut, "/unit", &argument{Role: h.Role})
	case h.facts.Running && (h.facts.Stale || !h.facts.Joined):
		err = h.stop(ctx)
	}
	if err != nil || h.facts.Running {
		return err
	}
	return h.start(ctx)
}

// awaitReady waits for the local API, and if it never answers, quotes the service on why.
func (h *host) awaitReady(ctx context.Context) error {
	r := h.run
	r.Log.Info("waiting for the service", "host", h.Name)
	waiting, cancel := r.limit(ctx, r.Timings.Wait)
	defer cancel()
	err := r.retry(waiting, int(r.Timings.Wait/r.Timings.Poll), func(ctx context.Context) error {
		return h.do(ctx, http.MethodGet, "/api", nil)
	})
	if err == nil || ctx.Err() != nil {
		return err
	}
	if !errors.Is(err, errNotRunning) {
		err = fmt.Errorf("the service was not ready after %v", r.Timings.Wait)
	}
	if h.look(ctx) == nil && h.facts.Log != "" {
		return fmt.Errorf("%w; it last logged: %s", err, r.source.redact(h.facts.Log))
	}
	return err
}

// Package envtest is the backend that gives each cluster a real kube-apiserver and etcd, and nothing else.
//
// It is internal to Righting: its exports are no promise.
package envtest

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/righting-harness/righting/clusters/internal/inmemory"
	"github.com/righting-harness/righting/clusters/internal/standins"

	"github.com/righting-harness/righting/clusters/internal/remote"
	"github.com/righting-harness/righting/sim/backend"
)

// startAttempts allows for a port being taken between the moment it is chosen and the moment it is bound.
const startAttempts = 3

// New returns the backend. It starts nothing.
func New() backend.Backend { return &provider{open: map[*cluster]bool{}} }

type provider struct {
	inmemory.Servers
	mu   sync.Mutex
	open map[*cluster]bool
}

func (*provider) Traits() backend.Traits {
	return backend.Traits{Name: "envtest", MaxClusters: 10, MaxJobs: 8, DialsWebhooks: true}
}

func (*provider) Check(context.Context) error {
	_, err := findBinaries()
	return err
}

func (b *provider) NewCluster(ctx context.Context, spec backend.Spec) (backend.Cluster, error) {
	binaries, err := findBinaries()
	if err != nil {
		return nil, err
	}
	plane, err := startPlane(ctx, binaries)
	for attempt := 1; errors.Is(err, errPortTaken) && attempt < startAttempts; attempt++ {
		plane, err = startPlane(ctx, binaries)
	}
	if err != nil {
		return nil, fmt.Errorf("starting cluster %q: %w", spec.Name, err)
	}
	server, err := remote.Connect(plane.admin)
	if err != nil {
		return nil, errors.Join(err, plane.stop())
	}
	c := &cluster{Server: server, provider: b, name: spec.Name, plane: plane}
	context.AfterFunc(plane.alive, func() { server.Disconnect(c.exitError()) })
	if err = server.WaitReady(ctx); err == nil {
		err = c.aggregateRoles(ctx)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("starting cluster %q: %w", spec.Name, err), plane.stop())
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.open[c] = true
	return standins.Around(c, spec), nil
}

func (b *provider) Close() error {
	b.mu.Lock()
	open := slices.Collect(maps.Keys(b.open))
	b.mu.Unlock()
	var errs []error
	for _, c := range open {
		_, err := c.Close(backend.Closing{})
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

type cluster struct {
	*remote.Server
	provider *provider
	name     string
	plane    *plane
}

func (c *cluster) exitError() error {
	return fmt.Errorf("cluster %q: %w", c.name, context.Cause(c.plane.alive))
}

func (c *cluster) Close(how backend.Closing) (notes []string, err error) {
	c.provider.mu.Lock()
	open := c.provider.open[c]
	delete(c.provider.open, c)
	c.provider.mu.Unlock()
	if !open {
		return nil, nil
	}
	if c.plane.alive.Err() != nil {
		err = c.exitError()
	}
	c.Disconnect(remote.ErrClosed)
	if (how.Failed || err != nil) && how.Logs.Dir != "" {
		if saveErr := c.plane.saveLogs(how.Logs); saveErr != nil {
			notes = append(notes, fmt.Sprintf("the logs of cluster %q were not saved: %v", c.name, saveErr))
		} else {
			notes = append(notes, fmt.Sprintf("the logs of cluster %q are in %s", c.name, how.Logs.Dir))
		}
	}
	if how.Failed && how.Keep {
		notes = append(notes, fmt.Sprintf("cluster %q was not kept: only the kind backend keeps clusters", c.name))
	}
	return notes, errors.Join(err, c.plane.stop())
}

// Package kind is the backend that runs each cluster as Docker containers, with real kubelets and Kubernetes' own
// controllers. It is a package of its own so that only programs which want it link kind and testcontainers.
package kind

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/righting-harness/righting/clusters/kind/internal/docker"
	"github.com/righting-harness/righting/clusters/kind/internal/nodeimage"
	"github.com/righting-harness/righting/sim/backend"
)

// cleanupTimeout bounds the work that must go on after a scenario's context has ended.
const cleanupTimeout = 2 * time.Minute

// New returns the backend, which starts nothing until a scenario needs it. nodeImage names a kind node image; ""
// stands for the one that `righting setup kind` pulled or built. The result is only for passing, unchanged, to package cmd.
//
// A process that runs scenarios on it has testcontainers' reaper and logger turned off, and may have a wrapper for
// docker put on its PATH.
func New(nodeImage string) backend.Backend { return &provider{chosenImage: nodeImage} }

type provider struct {
	chosenImage string

	// preparing is held while the node image is loaded and tried.
	preparing sync.Mutex
	image     string
	// restorePath undoes the narrowing of --privileged, if there was one.
	restorePath func()

	mu  sync.Mutex
	run *docker.Run
	// kindClusters holds every cluster that is to be removed at the end, and idle those that no scenario is using, oldest first.
	kindClusters, idle []*kindCluster
	made               int
	// kept says that something is to outlive the run.
	kept bool
}

func (*provider) Traits() backend.Traits {
	return backend.Traits{Name: "kind", MaxClusters: 10, MinNodes: 1, MaxJobs: 1, Containers: true, Webhooks: backend.WebhooksUnreachable}
}

func (b *provider) Check(ctx context.Context) error {
	if err := docker.Ping(ctx); err != nil {
		return err
	}
	if b.chosenImage == "" {
		return errors.Join(nodeimage.Recipe().Check(ctx), checkWorkload())
	}
	present, err := docker.HasImage(ctx, b.chosenImage)
	if err == nil && !present {
		err = fmt.Errorf("the Docker daemon lacks the node image %[1]s: run `docker pull %[1]s`", b.chosenImage)
	}
	return errors.Join(err, checkWorkload())
}

// begin returns the run that owns all that the backend makes.
func (b *provider) begin(ctx context.Context) (run *docker.Run, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.run == nil {
		b.run, err = docker.Begin(ctx)
	}
	return b.run, err
}

// keep makes Close spare whatever has not been removed by then.
func (b *provider) keep() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.kept = true
}

func (b *provider) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), cleanupTimeout)
	defer cancel()
	b.preparing.Lock()
	defer b.preparing.Unlock()
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.run == nil {
		return nil
	}
	var err error
	if b.kept {
		for _, s := range b.kindClusters {
			err = errors.Join(err, s.remove(ctx))
		}
	}
	if b.restorePath != nil {
		b.restorePath()
	}
	err = errors.Join(err, b.run.End(ctx, b.kept))
	b.run, b.kindClusters, b.idle, b.kept, b.image, b.restorePath = nil, nil, nil, false, "", nil
	return err
}

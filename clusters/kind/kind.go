// Package kind is the backend that runs each cluster as Docker containers, with real kubelets and Kubernetes' own
// controllers. It is a package of its own so that only programs which want it link kind and testcontainers.
package kind

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/righting-harness/righting/clusters/kind/internal/docker"
	"github.com/righting-harness/righting/clusters/kind/internal/images"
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
	return backend.Traits{Name: "kind", MaxClusters: 10, MinNodes: 1, MaxJobs: 1, Containers: true, DialsWebhooks: true}
}

func (b *provider) Check(ctx context.Context) error {
	if err := docker.Ping(ctx); err != nil {
		return err
	}
	if b.chosenImage == "" {
		recipe := nodeimage.Recipe()
		stock, err := docker.HasImage(ctx, recipe.Stock)
		if stock {
			err = checkCgroups(ctx, recipe.Stock)
		}
		return errors.Join(err, recipe.Check(ctx), checkWorkload())
	}
	present, err := docker.HasImage(ctx, b.chosenImage)
	if err == nil && !present {
		err = fmt.Errorf("the Docker daemon lacks the node image %[1]s: run `docker pull %[1]s`", b.chosenImage)
	}
	return errors.Join(err, checkCgroups(ctx, b.chosenImage), checkWorkload())
}

var releaseTag = regexp.MustCompile(`:v1\.(\d+)\.`)

// checkCgroups spares the minutes that kubeadm would wait for a kubelet which has refused to start.
func checkCgroups(ctx context.Context, image string) error {
	const firstToRefuse = 35
	tag := releaseTag.FindStringSubmatch(image)
	if tag == nil || strings.HasPrefix(image, images.Repository) {
		return nil
	}
	if minor, err := strconv.Atoi(tag[1]); err != nil || minor < firstToRefuse {
		return err
	}
	cgroups, err := docker.Do(ctx, "info", "--format={{.CgroupVersion}}")
	if cgroups == "1" {
		return fmt.Errorf("the Docker daemon is on cgroup v1, which the kubelet of %s refuses: move to cgroup v2, name a node image of 1.%d or older "+
			"in righting.yaml, or remove that image and run `righting setup kind --from-source`", image, firstToRefuse-1)
	}
	return err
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

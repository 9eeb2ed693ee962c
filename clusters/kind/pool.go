package kind

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/righting-harness/righting/clusters/kind/internal/docker"
	"github.com/righting-harness/righting/clusters/kind/internal/nodeimage"
	"github.com/righting-harness/righting/sim/backend"
)

// maxIdle bounds the clusters that wait for reuse. Each takes a tenth of a core and half a gigabyte.
const maxIdle = 3

// NewCluster reuses a cluster of the same size if it can be shown to be as new, and else creates one.
func (b *provider) NewCluster(ctx context.Context, spec backend.Spec) (backend.Cluster, error) {
	s, notes, err := b.obtain(ctx, spec)
	if err != nil {
		return nil, fmt.Errorf("creating cluster %q: %w", spec.Name, err)
	}
	c, err := open(ctx, b, s, spec.Name)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("opening cluster %q: %w", spec.Name, err), b.discard(s))
	}
	c.notes = notes
	return c, nil
}

func (b *provider) obtain(ctx context.Context, spec backend.Spec) (s *kindCluster, notes []string, err error) {
	// The control plane is a node, so there is no cluster without one.
	size := max(spec.Nodes, 1)
	if s := b.takeIdle(size); s != nil {
		err := s.reset(ctx)
		if err == nil {
			return s, nil, nil
		}
		notes = append(notes, fmt.Sprintf("cluster %q was made anew, since an earlier one could not be reset: %v", spec.Name, err))
		if err := errors.Join(b.discard(s), context.Cause(ctx)); err != nil {
			return nil, nil, err
		}
	}
	run, err := b.begin(ctx)
	if err != nil {
		return nil, nil, err
	}
	image, err := b.nodeImage(ctx, run)
	if err != nil {
		return nil, nil, err
	}
	b.mu.Lock()
	b.made++
	s = newKindCluster(run.ClusterName(b.made), run.Dir, image, size)
	b.kindClusters = append(b.kindClusters, s)
	b.mu.Unlock()
	if err := s.create(ctx); err != nil {
		return nil, nil, errors.Join(err, b.discard(s))
	}
	return s, notes, nil
}

func (b *provider) nodeImage(ctx context.Context, run *docker.Run) (image string, err error) {
	b.preparing.Lock()
	defer b.preparing.Unlock()
	if b.image != "" {
		return b.image, nil
	}
	// kind would try to pull an image that is missing.
	if err := b.Check(ctx); err != nil {
		return "", err
	}
	if image = b.chosenImage; image == "" {
		if image, err = nodeimage.Recipe().Provide(ctx); err != nil {
			return "", err
		}
	}
	if b.restorePath, err = allowNodes(ctx, run, image); err != nil {
		return "", err
	}
	b.image = image
	return image, nil
}

func (b *provider) takeIdle(size int) *kindCluster {
	b.mu.Lock()
	defer b.mu.Unlock()
	at := slices.IndexFunc(b.idle, func(s *kindCluster) bool { return len(s.containers) == size })
	if at < 0 {
		return nil
	}
	s := b.idle[at]
	b.idle = slices.Delete(b.idle, at, at+1)
	return s
}

// release offers a cluster for reuse. Whoever takes it resets it, so the last scenario pays for no reset.
func (b *provider) release(s *kindCluster) error {
	b.mu.Lock()
	b.idle = append(b.idle, s)
	if len(b.idle) <= maxIdle {
		b.mu.Unlock()
		return nil
	}
	oldest := b.idle[0]
	b.idle = b.idle[1:]
	b.mu.Unlock()
	return b.discard(oldest)
}

func (b *provider) discard(s *kindCluster) error {
	ctx, cancel := context.WithTimeout(context.Background(), cleanupTimeout)
	defer cancel()
	if err := s.remove(ctx); err != nil {
		return err
	}
	b.removeFromPool(s)
	return nil
}

func (b *provider) removeFromPool(s *kindCluster) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.kindClusters = slices.DeleteFunc(b.kindClusters, func(other *kindCluster) bool { return other == s })
}

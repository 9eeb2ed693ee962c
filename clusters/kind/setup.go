package kind

import (
	"context"
	"fmt"
	"io"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/righting-harness/righting/clusters/kind/internal/docker"
	"github.com/righting-harness/righting/clusters/kind/internal/images"
	"github.com/righting-harness/righting/clusters/kind/internal/nodeimage"
	"github.com/righting-harness/righting/clusters/kind/internal/serverimages"
	"github.com/righting-harness/righting/clusters/kind/internal/tunnel"
)

// Setup does all that needs a network. From source it needs no daemon: runs load the images from the cache.
func (b *provider) Setup(ctx context.Context, progress io.Writer, fromSource bool) error {
	node := nodeimage.Recipe()
	if b.chosenImage != "" {
		node.Stock = b.chosenImage
	}
	progress = &sharedWriter{to: progress}
	group, ctx := errgroup.WithContext(ctx)
	// Installing packages keeps one core busy at most, so it goes on beside the compilers. Pulls take turns.
	if !fromSource {
		group.SetLimit(1)
	}
	for _, recipes := range [][]images.Recipe{{node, serverimages.Host()}, {serverimages.PostgreSQL(), serverimages.MariaDB()}} {
		group.Go(func() error {
			for _, recipe := range recipes {
				if err := recipe.Prepare(ctx, progress, fromSource); err != nil {
					return err
				}
			}
			return nil
		})
	}
	group.Go(func() error {
		_, err := workloadLayer(ctx, progress)
		if err == nil {
			_, err = tunnel.Build(ctx, progress)
		}
		return err
	})
	return group.Wait()
}

// sharedWriter lets several goroutines write.
type sharedWriter struct {
	mu sync.Mutex
	to io.Writer
}

func (w *sharedWriter) Write(text []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.to.Write(text)
}

// Clean removes what runs on this machine have left: after a kill, or by --keep. It spares those still going.
func (*provider) Clean(ctx context.Context, progress io.Writer) error {
	if !docker.Installed() {
		_, _ = fmt.Fprintln(progress, "Docker is not installed, so no container can be left")
		return nil
	}
	if err := docker.Ping(ctx); err != nil {
		return err
	}
	return docker.Clean(ctx, progress)
}

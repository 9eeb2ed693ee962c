package kind

import (
	"context"
	"fmt"
	"io"

	"github.com/righting-harness/righting/clusters/kind/internal/docker"
	"github.com/righting-harness/righting/clusters/kind/internal/images"
	"github.com/righting-harness/righting/clusters/kind/internal/nodeimage"
)

// recipes lists the images that scenarios may need, besides the node's and the workload's.
func recipes() []images.Recipe {
	return nil
}

// Setup does all that needs a network. From source it needs no daemon: runs load the images from the cache.
func (b *backend) Setup(ctx context.Context, progress io.Writer, fromSource bool) error {
	node := nodeimage.Recipe()
	if b.options.NodeImage != "" {
		node.Stock = b.options.NodeImage
	}
	for _, recipe := range append([]images.Recipe{node}, recipes()...) {
		if err := recipe.Prepare(ctx, progress, fromSource); err != nil {
			return err
		}
	}
	_, err := workloadLayer(ctx, progress)
	return err
}

// Clean removes what runs on this machine have left: after a kill, or by --keep. It spares those still going.
func (*backend) Clean(ctx context.Context, progress io.Writer) error {
	if !docker.Installed() {
		_, _ = fmt.Fprintln(progress, "Docker is not installed, so no container can be left")
		return nil
	}
	if err := docker.Ping(ctx); err != nil {
		return err
	}
	return docker.Clean(ctx, progress)
}

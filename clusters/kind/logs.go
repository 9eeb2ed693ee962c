package kind

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/righting-harness/righting/clusters"
	"github.com/righting-harness/righting/clusters/kind/internal/docker"
)

// saveLogs copies the logs of each node and its containers, and returns a note for the user. kind's own collector
// needs systemd and a running node; this also works on one that is paused or stopped.
func (c *cluster) saveLogs(ctx context.Context, dir string) string {
	err := c.site.eachNode(func(node int) error {
		container, to := c.site.containers[node], filepath.Join(dir, clusters.NodeName(node))
		if err := os.MkdirAll(to, 0o755); err != nil {
			return err
		}
		var console bytes.Buffer
		consoleErr := docker.Stream(ctx, &console, "logs", container)
		// Where there is no journal, the kubelet and containerd log to files.
		if journal, err := c.site.exec(ctx, node, "journalctl", "--no-pager"); err == nil {
			console.WriteString(journal)
		}
		_, copyErr := docker.Do(ctx, "cp", container+":/var/log/.", to)
		// That folder holds only links to pods/, by paths on the node.
		linksErr := os.RemoveAll(filepath.Join(to, "containers"))
		return errors.Join(consoleErr, copyErr, linksErr, os.WriteFile(filepath.Join(to, "console.log"), console.Bytes(), 0o644))
	})
	if err != nil {
		return fmt.Sprintf("not all logs of cluster %q were saved in %s: %v", c.name, dir, err)
	}
	return fmt.Sprintf("the logs of cluster %q are in %s", c.name, dir)
}

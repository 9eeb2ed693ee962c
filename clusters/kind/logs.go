package kind

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"

	"github.com/righting-harness/righting/clusters/kind/internal/docker"
	"github.com/righting-harness/righting/sim/backend"
)

// saveLogs copies the logs of each node and its containers, and returns a note for the user. kind's own collector
// needs systemd and a running node; this also works on one that is paused or stopped.
func (c *cluster) saveLogs(ctx context.Context, logs backend.Logs) string {
	err := c.kindCluster.eachNode(func(node int) error {
		container, name := c.kindCluster.containers[node], backend.NodeName(node)
		var console bytes.Buffer
		consoleErr := docker.Stream(ctx, &console, "logs", container)
		// Where there is no journal, the kubelet and containerd log to files.
		if journal, err := c.kindCluster.exec(ctx, node, "journalctl", "--no-pager"); err == nil {
			console.WriteString(journal)
		}
		// Until they are redacted, the files stay out of the results.
		raw, err := os.MkdirTemp(c.kindCluster.dir, "logs")
		if err != nil {
			return err
		}
		_, copyErr := docker.Do(ctx, "cp", container+":/var/log/.", raw)
		return errors.Join(consoleErr, copyErr, saveTextFiles(os.DirFS(raw), logs, name), os.RemoveAll(raw),
			logs.Save(path.Join(name, "console.log"), console.Bytes()))
	})
	if err != nil {
		return fmt.Sprintf("not all logs of cluster %q were saved in %s: %v", c.name, logs.Dir, err)
	}
	return fmt.Sprintf("the logs of cluster %q are in %s", c.name, logs.Dir)
}

// saveTextFiles leaves out links, which hold paths on the node, and the formats in which a secret cannot be found.
func saveTextFiles(from fs.FS, logs backend.Logs, folder string) error {
	return fs.WalkDir(from, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case name == "journal" && entry.IsDir():
			return fs.SkipDir
		case !entry.Type().IsRegular() || path.Ext(name) == ".gz":
			return nil
		}
		log, err := fs.ReadFile(from, name)
		if err != nil {
			return err
		}
		return logs.Save(path.Join(folder, name), log)
	})
}

package docker

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/righting-harness/righting/clusters/internal/cache"
)

const (
	// RunLabel holds the ID of the run that made a container, a volume or a network.
	RunLabel = "righting.run"
	// ClusterLabel is kind's own. kind takes no other for its nodes, so a cluster's name holds the run's ID.
	ClusterLabel = "io.x-k8s.kind.cluster"
)

var clusterName = regexp.MustCompile(`^righting-([0-9a-f]{14})-[0-9]+$`)

// Run is one process's use of Docker. It is alive while that process holds the lock in its folder.
type Run struct {
	// ID starts with a digest of this machine and cache, since only here can the lock be seen. A daemon may serve others.
	ID string
	// Dir holds the run's files.
	Dir    string
	unlock func()
}

func home() (dir, idPrefix string, err error) {
	if dir, err = cache.Path("runs"); err != nil {
		return "", "", err
	}
	machine, err := os.Hostname()
	return dir, cache.Key(machine, dir)[:6], err
}

// Begin starts a run.
func Begin(ctx context.Context) (*Run, error) {
	dir, prefix, err := home()
	if err != nil {
		return nil, err
	}
	// Clean must not see the folder before it is locked.
	leave, err := cache.Lock(ctx, dir+".lock")
	if err != nil {
		return nil, err
	}
	defer leave()
	run := &Run{ID: prefix + cache.Key(rand.Text())[:8]}
	run.Dir = filepath.Join(dir, run.ID)
	if run.unlock, err = cache.Lock(ctx, filepath.Join(run.Dir, "alive")); err != nil {
		return nil, err
	}
	return run, nil
}

// Labels returns what every container, volume and network of the run must carry.
func (r *Run) Labels() map[string]string { return map[string]string{RunLabel: r.ID} }

// ClusterName names the run's nth kind cluster.
func (r *Run) ClusterName(n int) string { return fmt.Sprintf("righting-%s-%d", r.ID, n) }

// End removes all that the run made. If keep is set it removes nothing, and leaves that to Clean.
func (r *Run) End(ctx context.Context, keep bool) error {
	defer r.unlock()
	if keep {
		return nil
	}
	if _, err := remove(ctx, func(id string) bool { return id == r.ID }, io.Discard); err != nil {
		return fmt.Errorf("%w; `righting clean` removes what is left", err)
	}
	return os.RemoveAll(r.Dir)
}

// Clean removes what this machine's ended runs have left, and nothing else.
func Clean(ctx context.Context, progress io.Writer) error {
	dir, prefix, err := home()
	if err != nil {
		return err
	}
	leave, err := cache.Lock(ctx, dir+".lock")
	if err != nil {
		return err
	}
	defer leave()
	alive := map[string]bool{}
	folders, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	for _, folder := range folders {
		unlock, err := cache.TryLock(filepath.Join(dir, folder.Name(), "alive"))
		if err != nil {
			return err
		}
		if alive[folder.Name()] = unlock == nil; unlock != nil {
			unlock()
		}
	}
	removed, err := remove(ctx, func(id string) bool { return strings.HasPrefix(id, prefix) && !alive[id] }, progress)
	for id, spared := range alive {
		if spared {
			_, _ = fmt.Fprintf(progress, "Spared run %s, which is still going\n", id)
		} else if err == nil {
			err = os.RemoveAll(filepath.Join(dir, id))
		}
	}
	if removed == 0 && err == nil {
		_, _ = fmt.Fprintln(progress, "No ended run has left anything in Docker")
	}
	return err
}

// remove deletes the containers, volumes and networks of the runs that are selected, and counts them.
func remove(ctx context.Context, selected func(id string) bool, progress io.Writer) (int, error) {
	removed := 0
	for _, resourceType := range []struct {
		noun, nameField  string
		listing, removal []string
	}{
		{"container", "Names", []string{"--all"}, []string{"--force", "--volumes"}},
		{"volume", "Name", nil, nil},
		{"network", "Name", nil, nil},
	} {
		format := fmt.Sprintf("--format={{.%s}}\t{{.Label %q}}\t{{.Label %q}}", resourceType.nameField, RunLabel, ClusterLabel)
		listing, err := Do(ctx, append([]string{resourceType.noun, "ls", format}, resourceType.listing...)...)
		if err != nil {
			return removed, err
		}
		var names []string
		for line := range strings.SplitSeq(listing, "\n") {
			name, labels, _ := strings.Cut(line, "\t")
			id, cluster, _ := strings.Cut(labels, "\t")
			if match := clusterName.FindStringSubmatch(cluster); match != nil {
				id = match[1]
			}
			if selected(id) {
				names = append(names, name)
			}
		}
		if len(names) == 0 {
			continue
		}
		if _, err := Do(ctx, append(append([]string{resourceType.noun, "rm"}, resourceType.removal...), names...)...); err != nil {
			return removed, err
		}
		for _, name := range names {
			removed++
			_, _ = fmt.Fprintf(progress, "Removed %s %s\n", resourceType.noun, name)
		}
	}
	return removed, nil
}

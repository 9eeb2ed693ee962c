package kind

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/righting-harness/righting/clusters/kind/internal/docker"
)

//go:embed narrow.sh
var narrowingScript []byte

// allowNodes makes sure that kind can start a container of image. kind always asks for --privileged, and runs docker
// from PATH, so where the plain form fails a wrapper goes first on this process's PATH. restore may be nil.
func allowNodes(ctx context.Context, run *docker.Run, image string) (restore func(), err error) {
	try := func() error {
		_, err := docker.Do(ctx, "run", "--privileged", "--rm", "--pull=never", "--network=none",
			"--label="+docker.RunLabel+"="+run.ID, "--entrypoint=true", image)
		return err
	}
	if err := try(); err == nil || !strings.Contains(err.Error(), "unable to apply caps") {
		return nil, err
	}
	dir := filepath.Join(run.Dir, "bin")
	// A child forked while the script is open for writing would keep it busy, and so unfit to run.
	syscall.ForkLock.RLock()
	err = errors.Join(os.MkdirAll(dir, 0o700), os.WriteFile(filepath.Join(dir, "docker"), narrowingScript, 0o700))
	syscall.ForkLock.RUnlock()
	path := os.Getenv("PATH")
	restore = func() { _ = os.Setenv("PATH", path) }
	if err = errors.Join(err, os.Setenv("PATH", dir+":"+path)); err == nil {
		err = try()
	}
	if err != nil {
		restore()
		return nil, fmt.Errorf("this Docker daemon cannot start the privileged containers that kind needs: %w", err)
	}
	return restore, nil
}

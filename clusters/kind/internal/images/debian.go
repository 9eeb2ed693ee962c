package images

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"time"

	"github.com/righting-harness/righting/clusters/internal/cache"
)

const debianSuite = "trixie"

func (r Recipe) baseOptions() []string {
	variant := "essential"
	if r.UnpackOnly {
		variant = "extract"
	}
	return []string{
		"--format=tar", "--variant=" + variant, "--include=" + strings.Join(r.Packages, ","),
		"--dpkgopt=path-exclude=/usr/share/doc/*", "--dpkgopt=path-include=/usr/share/doc/*/copyright",
		"--dpkgopt=path-exclude=/usr/share/man/*", "--dpkgopt=path-exclude=/usr/share/locale/*",
		debianSuite,
	}
}

func (r Recipe) baseKey() string { return cache.Key(append(r.baseOptions(), runtime.GOARCH)...) }

// base returns the path of a layer that holds the recipe's packages.
func (r Recipe) base(ctx context.Context, progress io.Writer) (string, error) {
	layer, err := cache.Path("images", "debian-"+r.baseKey()+".tar")
	if err != nil {
		return "", err
	}
	return layer, cache.Fill(ctx, layer, func(draft string) error {
		_, _ = fmt.Fprintf(progress, "Installing Debian's %s\n", strings.Join(r.Packages, ", "))
		command := exec.CommandContext(ctx, "mmdebstrap", append(r.baseOptions(), draft)...)
		// On an interrupt mmdebstrap unmounts and removes its scratch root.
		command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGINT) }
		command.WaitDelay = time.Minute
		output, err := command.CombinedOutput()
		switch {
		case errors.Is(err, exec.ErrNotFound):
			return errors.New("mmdebstrap is not on PATH: on Debian or Ubuntu, run `apt-get install mmdebstrap debian-archive-keyring`")
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case err != nil:
			return fmt.Errorf("%s: %w\n%s", command, err, output[max(0, len(output)-2000):])
		}
		return nil
	})
}

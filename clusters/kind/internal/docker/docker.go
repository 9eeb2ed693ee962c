// Package docker runs the docker command, as kind does, and knows which containers belong to which run.
//
// It is internal to Righting: its exports are no promise.
package docker

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"k8s.io/apimachinery/pkg/util/version"
)

const pingTimeout = 10 * time.Second

// Do runs docker and returns its output, trimmed.
func Do(ctx context.Context, args ...string) (string, error) { return Feed(ctx, nil, args...) }

// Feed is Do with an input.
func Feed(ctx context.Context, input io.Reader, args ...string) (string, error) {
	var output, complaints bytes.Buffer
	command := Command(ctx, args...)
	command.Stdin, command.Stdout, command.Stderr = input, &output, &complaints
	if err := command.Run(); err != nil {
		return "", failure(ctx, args, err, complaints.String())
	}
	return strings.TrimSpace(output.String()), nil
}

// Stream runs docker and copies all that it prints.
func Stream(ctx context.Context, to io.Writer, args ...string) error {
	command := Command(ctx, args...)
	command.Stdout, command.Stderr = to, to
	if err := command.Run(); err != nil {
		return failure(ctx, args, err, "")
	}
	return nil
}

// Save writes an image as an archive.
func Save(ctx context.Context, to io.Writer, image string) error {
	var complaints bytes.Buffer
	platform, err := platformFlag(ctx, image)
	if err != nil {
		return err
	}
	args := slices.Concat([]string{"save"}, platform, []string{"--", image})
	command := Command(ctx, args...)
	command.Stdout, command.Stderr = to, &complaints
	if err := command.Run(); err != nil {
		return failure(ctx, args, err, complaints.String())
	}
	return nil
}

// platformFlag narrows an image to the platform that is here. Docker's containerd store would also name the others,
// without their layers, and a node refuses such an archive. The flag came with API 1.48.
func platformFlag(ctx context.Context, image string) ([]string, error) {
	store, err := Do(ctx, "info", "--format={{.DriverStatus}}")
	if err != nil || !strings.Contains(store, "io.containerd.snapshotter") {
		return nil, err
	}
	api, err := Do(ctx, "version", "--format={{.Client.APIVersion}}")
	if err != nil {
		return nil, err
	}
	if parsed, err := version.ParseGeneric(api); err != nil || parsed.LessThan(version.MajorMinor(1, 48)) {
		return nil, nil // which still suits an image that was built here
	}
	platform, err := Do(ctx, "image", "inspect", "--format={{.Os}}/{{.Architecture}}", "--", image)
	return []string{"--platform=" + platform}, err
}

// Command is for a caller that wants the streams.
func Command(ctx context.Context, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, "docker", args...)
	// In a group of its own, a clean-up is not cut short by a second Ctrl-C.
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	command.WaitDelay = time.Second
	return command
}

func failure(ctx context.Context, args []string, err error, complaints string) error {
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	if complaints = strings.TrimSpace(complaints); complaints != "" {
		err = fmt.Errorf("%w: %s", err, complaints)
	}
	return fmt.Errorf("docker %s: %w", strings.Join(args, " "), err)
}

// Installed says whether there is a docker command.
func Installed() bool {
	_, err := exec.LookPath("docker")
	return err == nil
}

// Ping says why the daemon cannot be used, and what mends that.
func Ping(ctx context.Context) error {
	if !Installed() {
		return errors.New("docker is not on PATH: install Docker (on Debian, `apt-get install docker.io`)")
	}
	ctx, cancel := context.WithTimeoutCause(ctx, pingTimeout, fmt.Errorf("no answer in %s", pingTimeout))
	defer cancel()
	_, err := Do(ctx, "ps", "--quiet", "--last=1")
	switch {
	case err == nil:
		return nil
	case strings.Contains(err.Error(), "permission denied"):
		return fmt.Errorf("this user may not use Docker: run `sudo usermod -aG docker $USER` and log in again (%w)", err)
	}
	return fmt.Errorf("the Docker daemon does not answer: start it (`sudo systemctl start docker`), or correct DOCKER_HOST (%w)", err)
}

// HasImage says whether the daemon holds an image. It never pulls.
func HasImage(ctx context.Context, name string) (bool, error) {
	_, err := Do(ctx, "image", "inspect", "--format={{.Id}}", "--", name)
	if err != nil && strings.Contains(strings.ToLower(err.Error()), "no such image") {
		return false, nil
	}
	return err == nil, err
}

// Package gobuild builds static programs from Go modules into the cache, for machines that can download nothing else.
//
// It is internal to Righting: its exports are no promise.
package gobuild

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/righting-harness/righting/clusters/internal/cache"
)

// Module is a Go module that is generated in the cache.
type Module struct {
	// Name shows in paths and messages.
	Name string
	// Require lists "PATH VERSION" of the modules that hold the programs, and of any that is to be raised.
	Require []string
	// Files holds source files of the module's own, by path.
	Files map[string]string
	// Programs maps the name of each binary to its package.
	Programs map[string]string
	// LinkFlags is added to -ldflags.
	LinkFlags string

	// replacements returns more lines for go.mod.
	replacements func(ctx context.Context, dir string) (string, error)
}

// Key changes whenever the module's programs would.
func (m Module) Key() string {
	return cache.Key(fmt.Sprintf("%q %q %q", m.Require, m.Files, m.Programs), m.LinkFlags)
}

// Build returns the path of a program for an operating system and this machine's processor, and builds it if need be.
func (m Module) Build(ctx context.Context, progress io.Writer, program, goos string) (string, error) {
	pkg, found := m.Programs[program]
	if !found {
		return "", fmt.Errorf("%s has no program %q", m.Name, program)
	}
	home, err := cache.Path("go", m.Name+"-"+m.Key())
	if err != nil {
		return "", err
	}
	source, binary := filepath.Join(home, "module"), filepath.Join(home, goos+"-"+runtime.GOARCH, program)
	err = cache.Fill(ctx, binary, func(draft string) error {
		_, _ = fmt.Fprintf(progress, "Building %s from Go source\n", program)
		if err := cache.Fill(ctx, source, func(dir string) error { return m.generate(ctx, dir) }); err != nil {
			return err
		}
		_, err := runGo(ctx, source, goos, "build", "-buildvcs=false", "-ldflags", "-s -w "+m.LinkFlags, "-o", draft, pkg)
		return err
	})
	if err != nil {
		return "", fmt.Errorf("building %s: %w", program, err)
	}
	return binary, nil
}

func (m Module) generate(ctx context.Context, dir string) error {
	goMod := "module righting.build/" + m.Name + "\n\ngo 1.26.0\n\n"
	files := map[string]string{"go.mod": goMod}
	maps.Copy(files, m.Files)
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
			return err
		}
	}
	if len(m.Require) == 0 {
		return nil
	}
	for _, module := range m.Require {
		goMod += "require " + module + "\n"
	}
	for _, pkg := range slices.Sorted(maps.Values(m.Programs)) {
		if !strings.HasPrefix(pkg, ".") {
			goMod += "tool " + pkg + "\n"
		}
	}
	if m.replacements != nil {
		lines, err := m.replacements(ctx, dir)
		if err != nil {
			return err
		}
		goMod += lines
	}
	if err := os.WriteFile(filepath.Join(dir, "go.mod"), []byte(goMod), 0o644); err != nil {
		return err
	}
	_, err := runGo(ctx, dir, runtime.GOOS, "mod", "tidy")
	return err
}

func runGo(ctx context.Context, dir, goos string, args ...string) ([]byte, error) {
	command := exec.CommandContext(ctx, "go", args...)
	command.Dir = dir
	command.Env = append(command.Environ(), "CGO_ENABLED=0", "GOWORK=off", "GOFLAGS=-mod=mod", "GOOS="+goos, "GOARCH="+runtime.GOARCH,
		"GOGC="+cmp.Or(os.Getenv("GOGC"), "400")) // the compiler spends less on its garbage
	// On an interrupt the go command stops its compilers and removes its files.
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGINT) }
	command.WaitDelay = 10 * time.Second
	var complaints bytes.Buffer
	command.Stderr = &complaints
	output, err := command.Output()
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return nil, errors.New("go is not on PATH: install Go 1.26 or later")
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case err != nil:
		return nil, fmt.Errorf("go %s, in %s: %w\n%s%s", strings.Join(args, " "), dir, err, &complaints, output)
	}
	return output, nil
}

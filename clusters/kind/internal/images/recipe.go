// Package images provides container images: the stock ones where a registry can be reached, and elsewhere ones that it
// builds from Debian packages and Go modules. Building needs no daemon, and loading needs no network.
//
// It is internal to Righting: its exports are no promise.
package images

import (
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"runtime"
	"slices"

	"github.com/righting-harness/righting/clusters/internal/cache"
	"github.com/righting-harness/righting/clusters/internal/gobuild"
	"github.com/righting-harness/righting/clusters/kind/internal/docker"
)

// Repository prefixes the names of built images. Its domain is reserved, so nothing can be pulled in their place.
const Repository = "righting.invalid"

// Recipe says how to build an image. Its maps are keyed by absolute path in the image.
type Recipe struct {
	Name string
	// Version is the image's tag. By default that is a digest of the recipe.
	Version string
	// Stock is the published image that this one stands in for, if there is one.
	Stock string

	// Packages are installed on a minimal Debian. With none, the image starts empty.
	Packages []string
	// UnpackOnly leaves out the minimal Debian, and runs no package's scripts.
	UnpackOnly bool
	Programs   map[string]Program
	// Files are executable if they start with "#!".
	Files map[string]string
	// Links maps symbolic links to their targets.
	Links map[string]string
	// Archives are other images, as files.
	Archives map[string]Recipe

	Config Config
}

// Program is one of a module's programs.
type Program struct {
	Module gobuild.Module
	Name   string
}

// Config is how a container of the image runs, under the names that the image format uses. Env gets a PATH if it has none.
type Config struct {
	Entrypoint []string `json:",omitempty"`
	Cmd        []string `json:",omitempty"`
	Env        []string `json:",omitempty"`
	StopSignal string   `json:",omitempty"`
}

func (r Recipe) key() string {
	parts := []string{r.Name, r.Version, runtime.GOARCH, r.baseKey(), fmt.Sprintf("%q %q %q", r.Files, r.Links, r.Config)}
	for _, path := range slices.Sorted(maps.Keys(r.Programs)) {
		parts = append(parts, path, r.Programs[path].Name, r.Programs[path].Module.Key())
	}
	for _, path := range slices.Sorted(maps.Keys(r.Archives)) {
		parts = append(parts, path, r.Archives[path].key())
	}
	return cache.Key(parts...)
}

// Tag returns the full name of the built image.
func (r Recipe) Tag() string {
	if r.Version != "" {
		return Repository + "/" + r.Name + ":" + r.Version
	}
	return Repository + "/" + r.Name + ":" + r.key()
}

func (r Recipe) archivePath() (string, error) { return cache.Path("images", r.Name+"-"+r.key()+".tar") }

// Prepare is the part of setting up that needs a network. It pulls the stock image, or builds an archive in the cache.
func (r Recipe) Prepare(ctx context.Context, progress io.Writer, fromSource bool) error {
	if fromSource || r.Stock == "" {
		archive, err := r.Build(ctx, progress)
		if err == nil {
			_, _ = fmt.Fprintf(progress, "The %s image is in %s\n", r.Name, archive)
		}
		return err
	}
	if err := docker.Ping(ctx); err != nil {
		return err
	}
	if present, err := docker.HasImage(ctx, r.Stock); err != nil {
		return err
	} else if !present {
		if err := docker.Stream(ctx, progress, "pull", "--", r.Stock); err != nil {
			return fmt.Errorf("%w\nIf no image registry can be reached here, run `righting setup kind --from-source`", err)
		}
	}
	_, _ = fmt.Fprintf(progress, "The %s image is %s\n", r.Name, r.Stock)
	return nil
}

// Check says whether Provide has an image to give, and if not, what mends that.
func (r Recipe) Check(ctx context.Context) error {
	_, _, err := r.find(ctx)
	return err
}

// Provide returns the name of an image that the daemon holds: the stock one if it is there, and else the built one,
// which it loads from the cache if need be. It downloads nothing.
func (r Recipe) Provide(ctx context.Context) (string, error) {
	name, archive, err := r.find(ctx)
	if err != nil || archive == "" {
		return name, err
	}
	unlock, err := cache.Lock(ctx, archive+".lock")
	if err != nil {
		return "", err
	}
	defer unlock()
	if loaded, err := docker.HasImage(ctx, name); loaded || err != nil {
		return name, err
	}
	_, err = docker.Do(ctx, "load", "--quiet", "--input", archive)
	return name, err
}

// find returns an archive too if the daemon lacks the image.
func (r Recipe) find(ctx context.Context) (name, archive string, err error) {
	for _, name := range []string{r.Stock, r.Tag()} {
		if name == "" {
			continue
		}
		if present, err := docker.HasImage(ctx, name); present || err != nil {
			return name, "", err
		}
	}
	if archive, err = r.archivePath(); err != nil {
		return "", "", err
	}
	if _, err := os.Stat(archive); err != nil {
		return "", "", fmt.Errorf("there is no %s image: run `righting setup kind`, with --from-source if no image registry can be reached here", r.Name)
	}
	return r.Tag(), archive, nil
}

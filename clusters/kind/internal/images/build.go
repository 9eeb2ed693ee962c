package images

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/righting-harness/righting/clusters/internal/cache"
)

// Build returns the path of the image's archive, and builds it if the cache lacks it.
func (r Recipe) Build(ctx context.Context, progress io.Writer) (string, error) {
	archive, err := r.archivePath()
	if err != nil {
		return "", err
	}
	err = cache.Fill(ctx, archive, func(draft string) error {
		var layers []string
		if len(r.Packages) > 0 {
			base, err := r.base(ctx, progress)
			if err != nil {
				return err
			}
			layers = append(layers, base)
		}
		top := draft + ".layer"
		defer func() { _ = os.Remove(top) }()
		if err := r.WriteLayer(ctx, progress, top); err != nil {
			return err
		}
		return create(draft, func(to io.Writer) error {
			return WriteArchive(to, append(layers, top), map[string]Config{r.Tag(): r.Config})
		})
	})
	if err != nil {
		return "", fmt.Errorf("building the %s image: %w", r.Name, err)
	}
	return archive, nil
}

// WriteLayer writes all that the recipe adds to its packages to a file.
func (r Recipe) WriteLayer(ctx context.Context, progress io.Writer, file string) error {
	sources := map[string]string{}
	for _, path := range slices.Sorted(maps.Keys(r.Programs)) {
		binary, err := r.Programs[path].Module.Build(ctx, progress, r.Programs[path].Name, "linux")
		if err != nil {
			return err
		}
		sources[path] = binary
	}
	for _, path := range slices.Sorted(maps.Keys(r.Archives)) {
		archive, err := r.Archives[path].Build(ctx, progress)
		if err != nil {
			return err
		}
		sources[path] = archive
	}
	return create(file, func(to io.Writer) (err error) {
		layer := tar.NewWriter(to)
		for _, path := range slices.Sorted(maps.Keys(sources)) {
			err = errors.Join(err, addFile(layer, path, sources[path]))
		}
		for _, path := range slices.Sorted(maps.Keys(r.Files)) {
			err = errors.Join(err, addText(layer, path, r.Files[path]))
		}
		for _, path := range slices.Sorted(maps.Keys(r.Links)) {
			link := tar.Header{Typeflag: tar.TypeSymlink, Name: strings.TrimPrefix(path, "/"), Linkname: r.Links[path], Mode: 0o777}
			err = errors.Join(err, layer.WriteHeader(&link))
		}
		return errors.Join(err, layer.Close())
	})
}

func create(path string, write func(io.Writer) error) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(write(file), file.Close())
}

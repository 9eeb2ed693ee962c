package images

import (
	"archive/tar"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"
)

const defaultPath = "PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

type manifest struct {
	Config   string
	RepoTags []string
	Layers   []string
}

type description struct {
	Architecture string `json:"architecture"`
	OS           string `json:"os"`
	Config       Config `json:"config"`
	RootFS       struct {
		Type    string   `json:"type"`
		DiffIDs []string `json:"diff_ids"`
	} `json:"rootfs"`
}

// WriteArchive writes, in the format of `docker save`, one image for each name. All share the layers in these files.
func WriteArchive(to io.Writer, layers []string, images map[string]Config) error {
	archive := tar.NewWriter(to)
	image := description{Architecture: runtime.GOARCH, OS: "linux"}
	image.RootFS.Type = "layers"
	var layerNames []string
	for _, layer := range layers {
		sum, err := digest(layer)
		if err != nil {
			return err
		}
		if err := addFile(archive, sum+"/layer.tar", layer); err != nil {
			return err
		}
		layerNames = append(layerNames, sum+"/layer.tar")
		image.RootFS.DiffIDs = append(image.RootFS.DiffIDs, "sha256:"+sum)
	}
	var manifests []manifest
	for i, name := range slices.Sorted(maps.Keys(images)) {
		image.Config = images[name]
		if !slices.ContainsFunc(image.Config.Env, func(entry string) bool { return strings.HasPrefix(entry, "PATH=") }) {
			image.Config.Env = append([]string{defaultPath}, image.Config.Env...)
		}
		manifests = append(manifests, manifest{Config: fmt.Sprintf("%d.json", i), RepoTags: []string{name}, Layers: layerNames})
		if err := addJSON(archive, manifests[i].Config, image); err != nil {
			return err
		}
	}
	return errors.Join(addJSON(archive, "manifest.json", manifests), archive.Close())
}

func digest(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return fmt.Sprintf("%x", hash.Sum(nil)), err
}

func addJSON[T any](to *tar.Writer, name string, value T) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return addText(to, name, string(text))
}

func addText(to *tar.Writer, name, text string) error {
	return add(to, name, strings.HasPrefix(text, "#!"), int64(len(text)), strings.NewReader(text))
}

func addFile(to *tar.Writer, name, source string) error {
	file, err := os.Open(source)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	return add(to, name, info.Mode()&0o100 != 0, info.Size(), file)
}

func add(to *tar.Writer, name string, executable bool, size int64, content io.Reader) error {
	header := tar.Header{Name: strings.TrimPrefix(name, "/"), Size: size, Mode: 0o644}
	if executable {
		header.Mode = 0o755
	}
	if err := to.WriteHeader(&header); err != nil {
		return err
	}
	_, err := io.Copy(to, content)
	return err
}

// Package overlay computes, from a toolchain's own sources, the "go build -overlay" that lets a program run in
// lock-step. A program built with it behaves as usual unless RIGHTING_LOCKSTEP is set.
//
// It is internal to Righting: its exports are no promise.
package overlay

import (
	"crypto/sha256"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"go/build"
	"go/version"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// additions are whole files. "net-http.lockstep.go.txt" becomes lockstep.go in package net/http. Nearly any change
// to one makes the next build of every program a full one.
//
//go:embed add
var additions embed.FS

// The releases of Go that the patches have been run on. They reach into the runtime, so no other is trusted.
const oldest, newest = "go1.24", "go1.27"

// Supports says why a toolchain cannot be patched, without looking at its sources.
func Supports(goVersion, goos string) error {
	if goos != "linux" {
		return errors.New("that needs Linux")
	}
	if release := version.Lang(goVersion); version.Compare(release, oldest) < 0 || version.Compare(release, newest) > 0 {
		return fmt.Errorf("that needs a release from %s to %s, and this is %s", oldest, newest, goVersion)
	}
	return nil
}

// Write puts the patched files in a folder under cache, and returns the path of the overlay's JSON.
func Write(cache, goroot, goarch string) (string, error) {
	files, err := compute(goroot, goarch)
	if err != nil {
		return "", err
	}
	encoded, _ := json.Marshal(files) // it is text
	dir := filepath.Join(cache, fmt.Sprintf("overlay-%.8x", sha256.Sum256(encoded)))
	index := filepath.Join(dir, "overlay.json")
	if _, err := os.Stat(index); err == nil {
		return index, nil
	}
	// Another run may be making the same, so it appears whole or not at all.
	draft, err := os.MkdirTemp(cache, "draft-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(draft) }()
	replace := map[string]string{}
	for path, text := range files {
		name := strings.ReplaceAll(strings.TrimPrefix(path, goroot+"/src/"), "/", "-")
		replace[path], err = filepath.Join(dir, name), errors.Join(err, os.WriteFile(filepath.Join(draft, name), []byte(text), 0o644))
	}
	encoded, _ = json.Marshal(struct{ Replace map[string]string }{replace})
	if err = errors.Join(err, os.WriteFile(filepath.Join(draft, "overlay.json"), encoded, 0o644)); err == nil {
		if err = os.Rename(draft, dir); errors.Is(err, fs.ErrExist) {
			err = nil
		}
	}
	return index, err
}

// compute returns the text of each changed or added file, by its path.
func compute(goroot, goarch string) (map[string]string, error) {
	target := build.Default
	target.GOROOT, target.GOOS, target.GOARCH, target.CgoEnabled = goroot, "linux", goarch, false
	files := map[string]string{}
	for _, p := range patches {
		if err := p.apply(target, files); err != nil {
			return nil, fmt.Errorf("patching %s.%s of this Go: %w", p.pkg, p.function, err)
		}
	}
	entries, _ := additions.ReadDir("add") // they are embedded
	for _, entry := range entries {
		text, _ := additions.ReadFile("add/" + entry.Name())
		pkg, name, _ := strings.Cut(strings.TrimSuffix(entry.Name(), ".txt"), ".")
		files[filepath.Join(goroot, "src", strings.ReplaceAll(pkg, "-", "/"), name)] = string(text)
	}
	return files, nil
}

// Package gomodule finds published Go modules, through the user's own go command and its cache.
//
// It is internal to Righting: its exports are no promise.
package gomodule

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"golang.org/x/mod/module"
)

// Module is one version of a module, and its folder in Go's cache.
type Module struct{ Path, Version, Dir string }

func (m Module) String() string { return m.Path + "@" + m.Version }

// Names reports whether text is PATH@VERSION, with or without a path beneath that.
func Names(text string) bool {
	name, version, found := strings.Cut(text, "@")
	return found && version != "" && module.CheckImportPath(name) == nil && strings.Contains(strings.Split(name, "/")[0], ".") && !strings.HasPrefix(name, ".")
}

// Find takes MODULE@VERSION/PATH or PACKAGE@VERSION, and returns the module and the path within it, which may be ".".
func Find(ctx context.Context, text string) (m Module, within string, err error) {
	name, rest, _ := strings.Cut(text, "@")
	version, beneath, _ := strings.Cut(rest, "/")
	for _, look := range []func(context.Context, string, string) (Module, error){cached, download} {
		var first error
		for prefix := name; prefix != "."; prefix = path.Dir(prefix) {
			if m, err = look(ctx, prefix, version); err == nil {
				return m, path.Join(".", strings.TrimPrefix(name, prefix), beneath), nil
			}
			first = cmp.Or(first, err)
		}
		err = first
	}
	return Module{}, "", fmt.Errorf("Go cannot fetch %s@%s (%w); check its path and version", name, version, err) //nolint:staticcheck // Go is a name
}

var cacheDir = sync.OnceValue(func() string {
	ask := exec.Command("go", "env", "GOMODCACHE")
	ask.Env = append(os.Environ(), "GOTOOLCHAIN=local")
	answer, _ := ask.Output() // without Go, the download says so
	return strings.TrimSpace(string(answer))
})

// cached needs no network.
func cached(_ context.Context, name, version string) (Module, error) {
	escapedName, nameErr := module.EscapePath(name)
	escapedVersion, versionErr := module.EscapeVersion(version)
	// Go keeps this file while it unpacks the folder.
	_, partial := os.Stat(filepath.Join(cacheDir(), "cache", "download", escapedName, "@v", escapedVersion+".partial"))
	dir := filepath.Join(cacheDir(), escapedName+"@"+escapedVersion)
	_, absent := os.Stat(dir)
	if partial == nil {
		absent = os.ErrNotExist
	}
	return Module{name, version, dir}, errors.Join(nameErr, versionErr, absent)
}

func download(ctx context.Context, name, version string) (Module, error) {
	ask := exec.CommandContext(ctx, "go", "mod", "download", "-json", "--", name+"@"+version)
	ask.Dir, ask.Env = string(filepath.Separator), append(os.Environ(), "GOWORK=off", "GOFLAGS=") // no go.sum of the user's is to change
	printed, err := ask.Output()
	var answer struct {
		Module
		Error string
	}
	switch _ = json.Unmarshal(printed, &answer); { // if it printed nothing, err says why
	case answer.Error != "":
		return Module{}, errors.New(strings.Join(strings.Fields(answer.Error), " "))
	case answer.Dir == "":
		return Module{}, cmp.Or(err, errors.New("it named no folder"))
	}
	return answer.Module, nil
}

// Holds reports whether a file is one of a published module's, and so the same on every machine.
func Holds(file string) bool {
	return strings.Contains(file, "@v") && strings.HasPrefix(file, cacheDir()+string(filepath.Separator))
}

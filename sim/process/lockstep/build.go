package lockstep

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/righting-harness/righting/sim/process/command"
	"github.com/righting-harness/righting/sim/process/lockstep/overlay"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/trace"
)

// Main is a Go main package, or PACKAGE@VERSION, and the folder in which Go finds it.
type Main struct{ Dir, Package string }

// Binary is a Main that has been built. Keys made in lock-step are predictable, so it must never be shipped.
type Binary struct {
	Path string `json:"path"`
	// NoVirtualTime, if set, is why it can run only on the real clock.
	NoVirtualTime string `json:"noVirtualTime,omitempty"`
}

// toolchain is the Go that a module selects.
type toolchain struct{ GOROOT, GOMODCACHE, GOVERSION string }

// Build builds the package with the user's own toolchain and dependencies, into a folder of Righting's. compiled is
// told of each package that was not in Go's cache. A build that fails is bad input.
func (m Main) Build(ctx context.Context, compiled func(pkg string)) (Binary, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return Binary{}, err
	}
	cache = filepath.Join(cache, "righting", "main")
	dir := filepath.Join(cache, fmt.Sprintf("%.8x", sha256.Sum256([]byte(m.Dir+"\x00"+m.Package))))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return Binary{}, err
	}
	g := goCommand{path: "go", dir: m.Dir, compiled: compiled, env: []string{
		"GOOS=" + runtime.GOOS, "GOARCH=" + runtime.GOARCH, "CGO_ENABLED=" + cmp.Or(os.Getenv("CGO_ENABLED"), "0"),
	}}
	var tools toolchain
	described, err := g.run(ctx, "env", "-json", "GOROOT", "GOMODCACHE", "GOVERSION")
	if err != nil || json.Unmarshal(described, &tools) != nil {
		return Binary{}, cmp.Or(err, errors.New(`the answer of "go env" cannot be read`))
	}
	var binary Binary
	if patched, err := g.patched(ctx, tools, cache); err != nil {
		binary.NoVirtualTime = err.Error()
	} else {
		g = patched
	}
	binary.Path, err = g.install(ctx, m.Package, dir)
	return binary, err
}

// goCommand runs the go command.
type goCommand struct {
	path, dir  string
	env, flags []string
	compiled   func(pkg string)
}

// patched returns a command that builds with the overlay, having seen that the standard library then compiles.
func (g goCommand) patched(ctx context.Context, tools toolchain, cache string) (goCommand, error) {
	if err := overlay.Supports(strings.Fields(tools.GOVERSION + " ?")[0], runtime.GOOS); err != nil {
		return g, err
	}
	root := tools.GOROOT
	// Go overlays nothing beneath the module cache, where it keeps the toolchains that it has downloaded.
	if strings.HasPrefix(root, tools.GOMODCACHE+"/") {
		root = filepath.Join(cache, fmt.Sprintf("go-%.8x", sha256.Sum256([]byte(root))))
		if err := os.Symlink(tools.GOROOT, root); err != nil && !errors.Is(err, fs.ErrExist) {
			return g, err
		}
	}
	index, err := overlay.Write(cache, root, runtime.GOARCH)
	if err != nil {
		return g, err
	}
	g.path, g.flags = filepath.Join(root, "bin", "go"), []string{"-overlay", index, "-trimpath=false"} // paths tell whose code a frame is
	g.env = append(slices.Clone(g.env), "GOROOT="+root, "GOTOOLCHAIN=local")
	if _, err := g.run(ctx, slices.Concat([]string{"build", "-v"}, g.flags, []string{"net/http"})...); err != nil {
		return g, fmt.Errorf("the patches do not compile with %s: %w", tools.GOVERSION, err)
	}
	return g, nil
}

// install leaves a binary alone if it is up to date, and returns its path.
func (g goCommand) install(ctx context.Context, pkg, dir string) (string, error) {
	g.env = append(slices.Clone(g.env), "GOBIN="+dir)
	if _, err := g.run(ctx, slices.Concat([]string{"install", "-v", "-buildvcs=false"}, g.flags, []string{"--", pkg})...); err != nil {
		return "", err
	}
	made, err := os.ReadDir(dir)
	if err == nil && len(made) != 1 {
		err = result.BadInput("%s is not one main package; name the folder that holds func main, such as ./cmd", pkg)
	}
	if err != nil {
		return "", err
	}
	return filepath.Join(dir, made[0].Name()), nil
}

// importPath is a line of "go build -v".
var importPath = regexp.MustCompile(`^[\w.~/+-]+$`)

func (g goCommand) run(ctx context.Context, args ...string) ([]byte, error) {
	var answer bytes.Buffer
	cmd := exec.Command(g.path, args...)
	cmd.Dir, cmd.Env, cmd.Stdout = g.dir, append(os.Environ(), g.env...), &answer
	var said []string
	err := command.RunToEnd(ctx, cmd, func(line string) {
		if importPath.MatchString(line) {
			g.compiled(line)
		} else if !strings.HasPrefix(line, "go: downloading ") {
			said = append(said, line)
		}
	})
	if err == nil || ctx.Err() != nil {
		return answer.Bytes(), context.Cause(ctx)
	}
	var secrets trace.Secrets
	secrets.AddEnviron(os.Environ())
	return nil, result.BadInput("%s", secrets.Redact(strings.Join(append([]string{"go " + args[0] + ": " + err.Error()}, said...), "\n")))
}

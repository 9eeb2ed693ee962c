package lockstep

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"go/build"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/righting-harness/righting/internal/gomodule"
	"github.com/righting-harness/righting/sim/process/command"
	"github.com/righting-harness/righting/sim/process/lockstep/overlay"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/trace"
)

// Main is a Go main package, or PACKAGE@VERSION, and the folder in which Go finds it.
type Main struct {
	Dir, Package string
	// Debuggable keeps what a debugger needs, which makes the build slower.
	Debuggable bool
}

// Binary is a Main that has been built. Keys made in lock-step are predictable, so it must never be shipped.
type Binary struct {
	Path string `json:"path"`
	// Module is the path of its own module, and Source the folder of that.
	Module string `json:"module,omitempty"`
	Source string `json:"source,omitempty"`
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
	if err := os.MkdirAll(cache, 0o700); err != nil {
		return Binary{}, err
	}
	g := goCommand{path: "go", dir: m.Dir, compiled: compiled, env: []string{
		"GOOS=" + runtime.GOOS, "GOARCH=" + runtime.GOARCH, "CGO_ENABLED=" + cmp.Or(os.Getenv("CGO_ENABLED"), "0"),
		"GOGC=" + cmp.Or(os.Getenv("GOGC"), "400"), // the compiler is a fifth faster for it
	}}
	if !m.Debuggable {
		g.flags = []string{"-gcflags=all=-dwarf=false", "-ldflags=-w"}
	}
	if gomodule.Names(m.Package) {
		return buildPublished(ctx, g, m.Package, cache)
	}
	// A folder is built where it lies, since that may be in another module than Dir is.
	if folder := m.Package; build.IsLocalImport(folder) || filepath.IsAbs(folder) {
		if !filepath.IsAbs(folder) {
			folder = filepath.Join(m.Dir, folder)
		}
		if info, err := os.Stat(folder); err == nil && info.IsDir() {
			g.dir, m.Dir, m.Package = folder, folder, "."
		}
	}
	g, binary, err := g.forVirtualTime(ctx, cache)
	if err != nil {
		return Binary{}, err
	}
	if binary.Path, err = g.install(ctx, m.Package, folderFor(cache, m.Dir, m.Package, fmt.Sprint(m.Debuggable))); err != nil {
		return Binary{}, err
	}
	found, err := g.run(ctx, "list", "-find", "-f", "{{with .Module}}{{.Path}} {{.Dir}}{{end}}", "--", m.Package)
	binary.Module, binary.Source, _ = strings.Cut(strings.TrimSpace(string(found)), " ")
	return binary, err
}

// buildPublished builds a version once, since it cannot change.
func buildPublished(ctx context.Context, g goCommand, pkg, cache string) (Binary, error) {
	module, within, err := gomodule.Find(ctx, pkg)
	if err != nil {
		return Binary{}, result.BadInput("%v", err)
	}
	if g.dir, err = os.MkdirTemp(cache, "draft-"); err != nil {
		return Binary{}, err
	}
	defer func(draft string) { _ = os.RemoveAll(draft) }(g.dir)
	modFile, err := module.WriteModFile(g.dir)
	if err != nil {
		return Binary{}, result.BadInput("%s cannot be built: %v", module, err)
	}
	g.env = append(g.env, "GOWORK=off")
	g, binary, err := g.forVirtualTime(ctx, cache)
	if err != nil {
		return Binary{}, err
	}
	binary.Module, binary.Source = module.Path, module.Dir
	dir := folderFor(cache, slices.Concat([]string{module.String(), within, g.path}, g.flags)...)
	if binary.Path, err = onlyFileIn(dir, pkg); err == nil {
		return binary, nil
	}
	g.dir, g.flags = module.Dir, append(g.flags, "-mod=mod", "-modfile", modFile)
	binary.Path, err = g.install(ctx, "./"+within, dir)
	return binary, err
}

func folderFor(cache string, key ...string) string {
	return filepath.Join(cache, fmt.Sprintf("%.8x", sha256.Sum256([]byte(strings.Join(key, "\x00")))))
}

// forVirtualTime returns the command that builds for it, or else a Binary that says why there is none.
func (g goCommand) forVirtualTime(ctx context.Context, cache string) (goCommand, Binary, error) {
	var tools toolchain
	described, err := g.run(ctx, "env", "-json", "GOROOT", "GOMODCACHE", "GOVERSION")
	if err != nil || json.Unmarshal(described, &tools) != nil {
		return g, Binary{}, cmp.Or(err, errors.New(`the answer of "go env" cannot be read`))
	}
	g.path, g.env = filepath.Join(tools.GOROOT, "bin", "go"), append(slices.Clone(g.env), "GOTOOLCHAIN=local")
	patched, err := g.patched(ctx, tools, cache)
	if err != nil {
		return g, Binary{NoVirtualTime: err.Error()}, context.Cause(ctx)
	}
	return patched, Binary{}, nil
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
	g.path, g.env = filepath.Join(root, "bin", "go"), append(slices.Clone(g.env), "GOROOT="+root)
	g.flags = append(slices.Clone(g.flags), "-overlay", index, "-trimpath=false") // paths tell whose code a frame is
	if _, err := g.run(ctx, slices.Concat([]string{"build", "-v"}, g.flags, []string{"net/http", "runtime/coverage"})...); err != nil {
		return g, fmt.Errorf("the patches do not compile with %s: %w", tools.GOVERSION, err)
	}
	g.flags = append(g.flags, "-cover")
	return g, nil
}

// install leaves a binary alone if it is up to date, and returns its path.
func (g goCommand) install(ctx context.Context, pkg, dir string) (string, error) {
	g.env = append(slices.Clone(g.env), "GOBIN="+dir)
	install := func(flags []string) error {
		_, err := g.run(ctx, slices.Concat([]string{"install", "-v", "-buildvcs=false"}, flags, []string{"--", pkg})...)
		return err
	}
	err := install(g.flags)
	// Counters move the columns of a line, so an error is told without them.
	if at := slices.Index(g.flags, "-cover"); err != nil && at >= 0 && ctx.Err() == nil {
		err = install(slices.Delete(slices.Clone(g.flags), at, at+1))
	}
	if err != nil {
		return "", err
	}
	return onlyFileIn(dir, pkg)
}

func onlyFileIn(dir, pkg string) (string, error) {
	made, _ := os.ReadDir(dir) // Go makes the folder only for a program
	if len(made) != 1 {
		return "", result.BadInput("%s is not one main package; name the folder that holds func main, such as ./cmd", pkg)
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

package overlay

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// patch changes one function, on one line. It puts first at the top of the body, with $1, $2 for the parameters, or
// else replaces old, which must occur once. No line moves, so stack traces still match the real sources.
type patch struct {
	pkg, function string
	first         string
	old, new      string
}

var patches = []patch{
	{pkg: "runtime", function: "randinit", first: "lockstepBoot()"},

	// The clock is the harness's, and moves when all is idle.
	{pkg: "runtime", function: "nanotime", first: "if lockstep.on { return lockstep.now }"},
	{pkg: "runtime", function: "time_runtimeNow", first: "if lockstep.on { lockstepNoteReconcile(); return lockstep.now / 1e9, int32(lockstep.now % 1e9), lockstep.now }"},
	{pkg: "runtime", function: "beforeIdle", first: "if lockstep.on { return lockstepBeforeIdle() }"},

	// With one thread and no preemption, the scheduler, the allocator and the collector are a function of the input.
	{pkg: "runtime", function: "procresize", first: "if lockstep.on { $1 = 1 }"},
	{pkg: "runtime", function: "main", old: "if haveSysmon {", new: "if haveSysmon && !lockstep.on {"},
	{pkg: "runtime", function: "NumCPU", first: "if lockstep.on { return 4 }"},
	{pkg: "runtime", function: "dolockOSThread", first: "if lockstep.on { return }"},
	{pkg: "runtime", function: "LockOSThread", first: "if lockstep.on { return }"},
	{pkg: "runtime", function: "scavengerState.wake", first: "if lockstep.on { return }"},

	// Chance comes from the seed: maps, math/rand, select, the next goroutine, and keys.
	{pkg: "runtime", function: "rand", first: "if lockstep.on && getg() == getg().m.curg { return lockstepDraw(&lockstep.random) }"},
	{pkg: "runtime", function: "selectgo", old: "cheaprandn(", new: "lockstepSelect("},
	{pkg: "runtime", function: "runqget", first: "if lockstep.on { lockstepShuffle($1) }"},
	{pkg: "crypto/internal/sysrand", function: "Read", first: "if lockstepFill($1) { return }"},

	// Work that would take much of a run, and decides nothing in it.
	{pkg: "runtime", function: "sysMapOS", old: "if debug.disablethp", new: "if lockstep.on { sysHugePageOS(v, n) }; if debug.disablethp"},
	{pkg: "runtime", function: "newproc1", old: "malg(stackMin)", new: "malg(lockstepNewStack())"},
	{pkg: "runtime", function: "gcComputeStartingStackSize", first: "if lockstep.on { return }"},
	{pkg: "crypto/internal/fips140/rsa", function: "randomPrime", first: "if prime := lockstepPrime($2); prime != nil { return prime, nil }"},
	{pkg: "time", function: "NewTicker", first: "$1 = lockstepPeriod($1)"},
	{pkg: "time", function: "NewTimer", first: "if lockstepHolds($1) { t := NewTimer(lockstepNever); lockstepHold(t, $1); return t }"},
	{pkg: "time", function: "Timer.Reset", first: "if lockstepHolds($1) { $1 = lockstepHold(t, $1) }"},

	{pkg: "internal/coverage/cfile", function: "InitHook", first: "if lockstepCover() { return }"},

	// Signals come as frames.
	{pkg: "runtime", function: "signal_recv", first: "if lockstep.on { return <-lockstepSignals() }"},
	{pkg: "runtime", function: "signalWaitUntilIdle", first: "if lockstep.on { return }"},
	{pkg: "runtime", function: "sigenable", first: "if lockstep.on { return }"},
	{pkg: "runtime", function: "sigdisable", first: "if lockstep.on { return }"},

	{pkg: "runtime", function: "gorecover", first: "if lockstep.on { lockstepRecovering() }"},

	// The network is the harness, and no other socket can be made.
	{pkg: "net", function: "Dialer.DialContext", first: "if lockstepOn() { return lockstepDial($1, $2, $3) } else if lockstepRelays($2) { return lockstepRelayDial($1, $2, $3) }"},
	{pkg: "net", function: "ListenConfig.Listen", first: "if lockstepOn() { return lockstepListen($2, $3) } else if lockstepRelays($2) { return lockstepRelayListen($2, $3) }"},
	{pkg: "net", function: "Resolver.lookupHost", first: "if lockstepPrivate() { return []string{lockstepResolve($2).String()}, nil }"},
	{pkg: "net", function: "Resolver.lookupIP", first: "if lockstepPrivate() { return []IPAddr{{IP: lockstepResolve($3)}}, nil }"},
	{pkg: "net", function: "conf.mustUseGoResolver", first: "if lockstepPrivate() { return true }"},
	{pkg: "net", function: "sysSocket", first: "if lockstepOn() { return -1, syscall.ENETUNREACH }"},
	{pkg: "net/http", function: "Transport.roundTrip", first: "$1 = lockstepTag($1)"},

	// fsnotify converts its paths itself, and so would not find those that are redirected.
	{pkg: "syscall", function: "ByteSliceFromString", first: "$1 = lockstepPath($1)"},
	{pkg: "syscall", function: "Syscall", first: "if $1 == SYS_INOTIFY_ADD_WATCH { return lockstepWatch($2, lockstepBytes($3), $4) }"},
	{pkg: "os", function: "hostname", first: `if Getenv("RIGHTING_ROOT") != "" { return Getenv("HOSTNAME"), nil }`},
	{pkg: "os", function: "startProcess", first: "if lockstepOn() { return nil, lockstepRefuse($1) }"},
}

// apply finds the function in whichever file the target builds, since functions move between files. files has the
// text of those that have been changed, by path.
func (p patch) apply(target build.Context, files map[string]string) error {
	dir := filepath.Join(target.GOROOT, "src", p.pkg)
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	heading := `func ` + p.function + `\(`
	receiver, name, isMethod := strings.Cut(p.function, ".")
	if isMethod {
		heading = `func \(\w+ \*?` + receiver + `\) ` + name + `\(`
	}
	pattern := regexp.MustCompile(`(?m)^` + heading)
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			continue
		}
		text, changed := files[path]
		if !changed {
			data, err := os.ReadFile(path)
			if err != nil {
				return err
			}
			text = string(data)
		}
		if !strings.Contains(text, " "+cmp.Or(name, receiver)+"(") {
			continue
		}
		if at := pattern.FindStringIndex(text); at != nil {
			if built, _ := target.MatchFile(dir, entry.Name()); built { // one that cannot be read is not built
				if f := functionAt(text, at[0]); f != nil {
					files[path], err = p.edit(text, f)
					return err
				}
			}
		}
	}
	return errors.New("it has no such function")
}

func functionAt(text string, offset int) *ast.FuncDecl {
	file, err := parser.ParseFile(token.NewFileSet(), "", text, parser.SkipObjectResolution)
	if err != nil {
		return nil
	}
	for _, decl := range file.Decls {
		if f, isFunc := decl.(*ast.FuncDecl); isFunc && f.Body != nil && int(f.Pos())-1 == offset {
			return f
		}
	}
	return nil
}

func (p patch) edit(text string, f *ast.FuncDecl) (string, error) {
	from, to := int(f.Body.Lbrace), int(f.Body.Rbrace)-1
	if body := text[from:to]; p.first == "" {
		if n := strings.Count(body, p.old); n != 1 {
			return "", fmt.Errorf("%q occurs %d times", p.old, n)
		}
		return text[:from] + strings.Replace(body, p.old, p.new, 1) + text[to:], nil
	}
	first, n := p.first, 0
	for _, field := range f.Type.Params.List {
		for _, name := range field.Names {
			n++
			first = strings.ReplaceAll(first, fmt.Sprint("$", n), name.Name)
		}
	}
	return text[:from] + first + ";" + text[from:], nil
}

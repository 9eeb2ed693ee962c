package lockstep

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/righting-harness/righting/sim/process"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/sched"
)

// ownCode is the folder of a program's own module, which may lie among its dependencies in Go's cache.
type ownCode string

// placeIn returns the file and line of the first frame of a stack that is the controller's own, or "". It cannot use
// sched.PlaceOf, which knows only this process's main module.
func (own ownCode) placeIn(stack string) string {
	lines := strings.Split(stack, "\n")
	for i := 1; i < len(lines); i++ {
		if !strings.HasPrefix(lines[i], "\t") {
			continue
		}
		function := strings.TrimPrefix(lines[i-1], "created by ")
		place, _, _ := strings.Cut(strings.TrimSpace(lines[i]), " +0x")
		place, _, _ = strings.Cut(place, " fp=0x")
		beneath := strings.TrimPrefix(place, string(own))
		isDependency := strings.Contains(beneath, "@v") || strings.Contains(beneath, "/vendor/")
		if !isStandard(function) && (!isDependency || sched.IsUserCode(function)) {
			return place
		}
	}
	return ""
}

// standard has the first element of each path in Go's own library, and "panic", which a traceback prints bare. Files
// cannot tell: the runtime lends its functions to other packages, and a user's module may lie under a folder "src".
var standard = strings.Fields(`archive arena bufio bytes cmp compress container context crypto database debug embed encoding errors
	expvar flag fmt go hash html image index internal io iter log maps math mime net os panic path plugin reflect regexp runtime
	simd slices sort strconv strings structs sync syscall testing text time unicode unique unsafe vendor weak`)

// isStandard tells Go's own functions from those of a module, whose path need not have a dot.
func isStandard(function string) bool {
	name, _, _ := strings.Cut(function, "(")
	top, _, nested := strings.Cut(name, "/")
	if !nested {
		top, _, _ = strings.Cut(name, ".")
	}
	return slices.Contains(standard, top)
}

// sourceAt is a place without its folders, which differ between machines.
func sourceAt(place string) string { return place[strings.LastIndex(place, "/")+1:] }

func (own ownCode) panicFailure(actor, value, stack string) *result.Failure {
	return &result.Failure{
		Check: result.CheckPanic, Stack: stack, Actor: actor, Source: sourceAt(own.placeIn(stack)),
		Message: fmt.Sprintf("a controller must not panic, but %q did at %s: %s", actor, cmp.Or(own.placeIn(stack), "a library's code"), value),
	}
}

func needsRealClock(life *process.Life, does string) error {
	return result.Errorf(result.CheckUnmodelled, "%q %s, which virtual time cannot run; use --backend envtest, or give it as a command in righting.yaml",
		life.Actor.Name, does)
}

// busyGoroutine is one that was not waiting when the program was made to print its stacks.
var busyGoroutine = regexp.MustCompile(`(?ms)^goroutine [1-9]\d* [^\n]*\[(running|runnable|syscall)[^\n]*\n.*?(\n\n|\z)`)

func (own ownCode) stallFailure(life *process.Life, dump string) error {
	does, stack := "spins without waiting", busyGoroutine.FindStringSubmatch(dump)
	if stack == nil {
		return needsRealClock(life, "never waits")
	}
	if stack[1] == "syscall" {
		does = "blocks in a system call"
	}
	failure := result.FailureOf(needsRealClock(life, does+" at "+cmp.Or(own.placeIn(stack[0]), "a library's code")))
	failure.Stack = stack[0]
	return failure
}

// crashFailure reads what the runtime printed as the program died. It returns nil if that was no crash.
func (own ownCode) crashFailure(life *process.Life, crash string) error {
	first, stack, _ := strings.Cut(crash, "\n")
	if strings.Contains(first, "out of memory") || strings.Contains(first, "all goroutines are asleep") {
		return result.Errorf(result.CheckHarness, "%q could not run in lock-step: %s", life.Actor.Name, first)
	}
	if !strings.Contains(stack, "goroutine ") {
		return nil
	}
	_, value, _ := strings.Cut(first, ": ")
	return own.panicFailure(life.Actor.Name, value, stack)
}

package sched

import (
	"regexp"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"sync"
)

// Goroutine is one entry of a stack dump.
type Goroutine struct {
	// State is the runtime's word for what it is doing, such as "IO wait".
	State string
	// Place is the file and line of its innermost frame that is neither Go's, Kubernetes' nor the engine's.
	Place string
	Stack string
}

func (g Goroutine) String() string { return g.Place + " [" + g.State + "]" }

var goroutineHeader = regexp.MustCompile(`^goroutine \d+ \[([^\]]*)\]`)

// Goroutines lists every goroutine of the process.
func Goroutines() []Goroutine {
	dump := make([]byte, 1<<20)
	for {
		if n := runtime.Stack(dump, true); n < len(dump) {
			dump = dump[:n]
			break
		}
		dump = make([]byte, 4*len(dump))
	}
	var all []Goroutine
	for stack := range strings.SplitSeq(string(dump), "\n\n") {
		if header := goroutineHeader.FindStringSubmatch(stack); header != nil {
			all = append(all, Goroutine{State: header[1], Place: PlaceOf(stack), Stack: stack})
		}
	}
	return all
}

var bubbleID = regexp.MustCompile(`synctest bubble (\d+)`)

// goroutinesInBubble lists those of the latest bubble. What earlier bubbles leaked is still in the process.
func goroutinesInBubble() []Goroutine {
	byBubble, latest := map[int][]Goroutine{}, 0
	for _, g := range Goroutines() {
		if match := bubbleID.FindStringSubmatch(g.State); match != nil {
			id, _ := strconv.Atoi(match[1]) // it matched as digits
			byBubble[id], latest = append(byBubble[id], g), max(latest, id)
		}
	}
	return byBubble[latest]
}

// PlaceOf returns the file and line in a printed stack that a controller's author can act on, or "".
func PlaceOf(stack string) string {
	lines := strings.Split(stack, "\n")
	for i := 1; i < len(lines); i++ {
		if strings.HasPrefix(lines[i], "\t") && IsUserCode(strings.TrimPrefix(lines[i-1], "created by ")) {
			place, _, _ := strings.Cut(strings.TrimSpace(lines[i]), " +0x")
			return place
		}
	}
	return ""
}

// SourceOf is PlaceOf without the folders, which differ between machines.
func SourceOf(stack string) string {
	place := PlaceOf(stack)
	return place[strings.LastIndex(place, "/")+1:]
}

var libraries = []string{
	"k8s.io/", "sigs.k8s.io/controller-runtime", "golang.org/x/", "github.com/go-logr/", "github.com/cucumber/",
	"github.com/righting-harness/righting/sim/",
	"github.com/righting-harness/righting/steps/vocab", "github.com/righting-harness/righting/steps/core", "github.com/righting-harness/righting/steps/runner",
	"github.com/righting-harness/righting/internal/", "github.com/righting-harness/righting/clusters",
}

// mainHost is the first element of the main module's path, which need not have a dot.
var mainHost = sync.OnceValue(func() (host string) {
	if info, known := debug.ReadBuildInfo(); known {
		host, _, _ = strings.Cut(info.Main.Path, "/")
	}
	return host
})

// IsUserCode reports whether a qualified function name is neither Go's, Kubernetes' nor the engine's.
func IsUserCode(function string) bool {
	function, _, _ = strings.Cut(function, "(")
	host, _, nested := strings.Cut(function, "/")
	if !nested {
		return strings.HasPrefix(function, "main.") || strings.HasPrefix(function, mainHost()+".")
	}
	if !strings.Contains(host, ".") {
		return host == mainHost() // else it is the standard library
	}
	for _, library := range libraries {
		if strings.HasPrefix(function, library) {
			return strings.Contains(function, "_test.")
		}
	}
	return true
}

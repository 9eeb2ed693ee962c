// Package coverage adds up which of a Go operator's code the runs of a search have reached.
//
// It is internal to Righting: its exports are no promise.
package coverage

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/righting-harness/righting/sim/process"
	"github.com/righting-harness/righting/sim/process/lockstep"
)

// Tally is safe for concurrent use.
type Tally struct {
	mu       sync.Mutex
	programs map[string]map[uint64]*block
	// blocks are by their places, which the programs of one module share.
	blocks map[place]*block
}

type place struct {
	// file is within the module, whose folder is source.
	source, file string
	line, column int
}

type block struct {
	place
	function             string
	statements           int
	reached, inACleanRun bool
}

var generated = regexp.MustCompile(`zz_generated|\.pb\.|\.gen\.go|_gen\.go|/(generated|clientset|informers|listers|applyconfigurations?)/`)

// Describe takes the list of a program's blocks.
func (t *Tally) Describe(program lockstep.Binary, list []byte) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.programs == nil {
		t.programs, t.blocks = map[string]map[uint64]*block{}, map[place]*block{}
	}
	numbered := map[uint64]*block{}
	for line := range strings.Lines(string(list)) {
		var number uint64
		b := &block{place: place{source: program.Source}}
		if _, err := fmt.Sscanf(line, "%d %d %d %d %q %q", &number, &b.line, &b.column, &b.statements, &b.function, &b.file); err != nil || generated.MatchString(b.file) {
			continue
		}
		b.file = strings.TrimPrefix(b.file, program.Module+"/")
		numbered[number] = cmp.Or(t.blocks[b.place], b)
		t.blocks[b.place] = numbered[number]
	}
	t.programs[program.Path] = numbered
}

// Knows reports whether a program has been described.
func (t *Tally) Knows(program lockstep.Binary) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.programs[program.Path] != nil
}

// Add takes what one run has reached.
func (t *Tally) Add(programs map[string]*process.Reached, clean bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for program, reached := range programs {
		for number := range slices.Chunk(reached.Run, process.BlockSize) {
			if b := t.programs[program][binary.LittleEndian.Uint64(number)]; b != nil {
				b.reached, b.inACleanRun = true, b.inACleanRun || clean
			}
		}
	}
}

// share counts statements.
type share struct{ all, reached, clean int }

func (s *share) add(b *block) {
	if s.all += b.statements; b.reached {
		s.reached += b.statements
	}
	if b.inACleanRun {
		s.clean += b.statements
	}
}

func (s share) of(what string) string {
	return fmt.Sprintf("%d%% of %s reached, %d%% without faults", 100*s.reached/max(1, s.all), what, 100*s.clean/max(1, s.all))
}

// Report returns a line about the package in which most code ran, and a text about each package and about the error
// paths that no run took. Both are empty if no code was reached.
func (t *Tally) Report() (line, text string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	blocks := slices.SortedFunc(maps.Values(t.blocks), func(a, b *block) int {
		return cmp.Or(cmp.Compare(a.source, b.source), cmp.Compare(a.file, b.file), a.line-b.line, a.column-b.column)
	})
	packages, entered := map[string]share{}, map[[2]string]bool{}
	for _, b := range blocks {
		s := packages[path.Dir(b.file)]
		s.add(b)
		packages[path.Dir(b.file)] = s
		entered[[2]string{b.file, b.function}] = entered[[2]string{b.file, b.function}] || b.reached
	}
	maps.DeleteFunc(packages, func(_ string, s share) bool { return s.reached == 0 })
	names := slices.Sorted(maps.Keys(packages))
	if len(names) == 0 {
		return "", ""
	}
	var report strings.Builder
	report.WriteString("Statements, by package:\n")
	for _, name := range names {
		fmt.Fprintf(&report, "  %s\n", packages[name].of(name))
	}
	report.WriteString("\nError paths that no run took, in functions that ran:\n")
	sources := map[string][]string{}
	for _, b := range blocks {
		if !b.reached && entered[[2]string{b.file, b.function}] && b.handlesError(sources) {
			fmt.Fprintf(&report, "  %s:%d %s\n", b.file, b.line, b.function)
		}
	}
	busiest := slices.MaxFunc(names, func(a, b string) int { return packages[a].reached - packages[b].reached })
	return packages[busiest].of(busiest), report.String()
}

var errorCheck = regexp.MustCompile(`(?i)\bif\b.*err\w* != nil.*\{$`)

// handlesError reports whether the block is the body of a check for an error. By the release of Go, a block begins at
// its brace or at its first statement. sources keeps the lines of the files that have been read.
func (b *block) handlesError(sources map[string][]string) bool {
	file := filepath.Join(b.source, b.file)
	if sources[file] == nil {
		text, _ := os.ReadFile(file) // one that has gone has no lines
		sources[file] = strings.Split(string(text), "\n")
	}
	lines := sources[file]
	if b.line < 2 || b.line > len(lines) {
		return false
	}
	own := strings.TrimSpace(lines[b.line-1])
	if b.column >= len(strings.TrimRight(lines[b.line-1], " \r")) {
		return errorCheck.MatchString(own)
	}
	return errorCheck.MatchString(strings.TrimSpace(lines[b.line-2]))
}

package reports

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/righting-harness/righting/reports/internal/text"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/trace"
)

// plainProgressEvery spaces the progress lines of a log, where they cannot be overwritten.
const plainProgressEvery = 10 * time.Second

// Console prints results as they come. It is safe for concurrent use.
type Console struct {
	w     io.Writer
	style style
	// columns gives the terminal's present width. It is nil elsewhere.
	columns func() int

	mu sync.Mutex
	// transient is set while a progress line is on the terminal.
	transient    bool
	lastProgress time.Time
}

// NewConsole returns a Console that uses colour and live progress if w is a terminal, and plain lines if not.
func NewConsole(w io.Writer) *Console {
	c := &Console{w: w, style: plain, lastProgress: time.Now()}
	if file, ok := w.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		c.useTerminal(func() int {
			if columns, _, err := term.GetSize(int(file.Fd())); err == nil && columns > 0 {
				return columns
			}
			return plain.width
		})
	}
	return c
}

func (c *Console) useTerminal(columns func() int) {
	if os.Getenv("TERM") != "dumb" {
		c.columns = columns
		c.style = style{colour: os.Getenv("NO_COLOR") == "", width: min(max(columns(), 80), 180)}
	}
}

// Scenario prints one line for a pass or a skip, and one screen for anything else.
func (c *Console) Scenario(s result.Scenario, events []trace.Event) {
	c.print(c.style.explain(entry{Scenario: s}, events))
}

// Finding prints one screen about a finding of chaos.
func (c *Console) Finding(f result.Finding, events []trace.Event) {
	c.print(c.style.explain(findingEntry(f), events))
}

// Summary prints the totals, and where the report is.
func (c *Console) Summary(r *result.Report, outDir string) {
	c.print(c.style.summary(r, outDir))
}

// Line prints one line of text.
func (c *Console) Line(line string) { c.print([]string{text.Line(line)}) }

// Error prints an error, whose text may come from the user's files.
func (c *Console) Error(err error) {
	lines := text.Lines(err.Error())
	if len(lines) > 0 {
		lines[0] = c.style.paint(red, "error: ") + lines[0]
	}
	c.print(lines)
}

// Progress shows a line that the next output replaces. Off a terminal it prints one now and then.
// An empty line only clears the last.
func (c *Console) Progress(line string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.columns != nil:
		// A line that wrapped could not be erased.
		c.write(c.style.paint(faint, text.Clip(text.Line(line), c.columns()-1)))
		c.transient = line != ""
	case line != "" && time.Since(c.lastProgress) >= plainProgressEvery:
		c.lastProgress = time.Now()
		c.write(escapeCICommands(text.Line(line)) + "\n")
	}
}

func (c *Console) print(lines []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	var b strings.Builder
	for _, line := range lines {
		b.WriteString(escapeCICommands(line) + "\n")
	}
	c.write(b.String())
}

func (c *Console) write(s string) {
	if c.transient {
		s, c.transient = "\r\x1b[K"+s, false
	}
	// A closed console must not stop the run: the results folder still gets everything.
	_, _ = fmt.Fprint(c.w, s)
}

// escapeCICommands keeps a CI runner, which reads commands out of a job's output, from obeying a line.
func escapeCICommands(line string) string {
	if strings.HasPrefix(strings.TrimSpace(line), "::") {
		line = strings.Replace(line, "::", `\::`, 1)
	}
	return bracketCommands.Replace(line)
}

var bracketCommands = strings.NewReplacer("##[", `##\[`, "##vso[", `##vso\[`)

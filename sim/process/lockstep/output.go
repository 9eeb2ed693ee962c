package lockstep

import (
	"bytes"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/righting-harness/righting/sim/process/command"
)

// maxCrash is how much is kept of what the runtime prints as a program dies.
const maxCrash = 64 << 10

// output follows what a program prints. It is read after each turn, so each line has its exact place in the trace.
type output struct {
	log func(line string)
	pid int

	partial []byte
	tail    command.Tail
	// crash is all from the last line that may have begun one.
	crash strings.Builder
}

var crashLine = regexp.MustCompile(`^(panic|fatal error|SIGQUIT): `)

func (o *output) read(from io.Reader, last bool) {
	for full := true; full; {
		o.partial = slices.Grow(o.partial, 4<<10)
		room := o.partial[len(o.partial):cap(o.partial)]
		n, _ := from.Read(room) // there is no more for now
		o.partial, full = o.partial[:len(o.partial)+n], n == len(room)
	}
	whole := bytes.LastIndexByte(o.partial, '\n') + 1
	if last {
		whole = len(o.partial)
	}
	for line := range bytes.Lines(o.partial[:whole]) {
		o.add(strings.ToValidUTF8(strings.TrimRight(string(line), " \t\r\n"), "\ufffd"))
	}
	if o.partial = o.partial[:copy(o.partial, o.partial[whole:])]; !last {
		o.crash.Reset() // it lives, so that was only talk of one
	}
}

func (o *output) add(line string) {
	if (o.crash.Len() > 0 || crashLine.MatchString(line)) && o.crash.Len() < maxCrash {
		o.crash.WriteString(line + "\n")
	}
	if line != "" {
		// klog prints the process's id, which is the one thing that differs between two runs.
		line = strings.Replace(line, fmt.Sprintf(" %7d ", o.pid), fmt.Sprintf(" %7d ", 1), 1)
		o.tail.Add(line)
		o.log(line)
	}
}

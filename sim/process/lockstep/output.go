package lockstep

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/righting-harness/righting/sim/process/command"
)

// maxCrash is how much is kept of what the runtime prints as a program dies.
const maxCrash = 64 << 10

// output follows what a program prints. It is read after each turn, so each line has its exact place in the trace.
type output struct {
	log func(line string)

	partial []byte
	tail    command.Tail
	// crash is all from the last line that may have begun one.
	crash strings.Builder
}

var crashLine = regexp.MustCompile(`^(panic|fatal error|SIGQUIT): `)

func (o *output) take(printed []byte, last bool) {
	o.partial = append(o.partial, printed...)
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
		o.tail.Add(line)
		o.log(line)
	}
}

package command

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/righting-harness/righting/sim/trace"
)

// guardScript leads the process group. Its input ends when the harness closes it or dies, however it dies, and it
// then takes the whole group with it. While it lives, the group's number cannot pass to a stranger.
const guardScript = `trap '' TERM INT HUP; echo; read -r _; [ ! -e "$1" ] || rm -rf -- "$1"; kill -KILL 0`

// group is a program and all that it starts.
type group struct {
	cmd *exec.Cmd
	// scratch, if set, is a folder that is removed should the harness die. It also marks the daemons that are killed
	// when the program ends. A build has no scratch folder, and so keeps its compile servers.
	scratch string
	log     func(line string)
}

// RunToEnd runs a tool, and all that it starts, until it ends or ctx does. log is told each line that it prints, but for
// those that go to a Stdout of its own.
func RunToEnd(ctx context.Context, cmd *exec.Cmd, log func(line string)) error {
	return group{cmd: cmd, log: log}.run(ctx, ctx)
}

// run returns when the program and its group are gone. When stop ends they are asked to exit, and when kill ends
// they are made to.
func (g group) run(stop, kill context.Context) error {
	id, release, err := StartGuard(g.scratch)
	if err != nil {
		return fmt.Errorf("starting /bin/sh to watch over it: %w", err)
	}
	defer release()
	output, input, err := os.Pipe()
	if err != nil {
		return err
	}
	defer func() { _ = output.Close() }()
	g.cmd.Stdout, g.cmd.Stderr = cmp.Or[io.Writer](g.cmd.Stdout, input), input
	g.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: id}
	err = g.cmd.Start()
	_ = input.Close()
	if err != nil {
		return &startError{err}
	}
	exited, logged := make(chan error, 1), make(chan struct{})
	go func() { exited <- g.cmd.Wait() }()
	go func() {
		defer close(logged)
		copyLines(output, g.log)
	}()
	for stopping, killing := stop.Done(), kill.Done(); ; {
		select {
		case <-stopping:
			if stopping = nil; kill.Err() == nil {
				_ = syscall.Kill(-id, syscall.SIGTERM)
			}
		case <-killing:
			killing = nil
			_ = syscall.Kill(-id, syscall.SIGKILL)
			_ = g.cmd.Process.Kill() // it may have left the group
		case err := <-exited:
			_ = syscall.Kill(-id, syscall.SIGKILL)
			if g.scratch != "" {
				killMarked(g.scratch)
			}
			// A daemon that is left could hold the pipe open for ever.
			_ = output.SetReadDeadline(time.Now().Add(time.Second))
			<-logged
			return err
		}
	}
}

// StartGuard makes a process group that is killed, and a scratch folder that is removed, at release or when the harness dies.
func StartGuard(scratch string) (id int, release func(), err error) {
	guard := exec.Command("/bin/sh", "-c", guardScript, "righting-guard", scratch)
	guard.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	lifeline, inErr := guard.StdinPipe()
	armed, outErr := guard.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return 0, nil, err
	}
	if err := guard.Start(); err != nil {
		return 0, nil, err
	}
	release = func() {
		_ = lifeline.Close()
		_ = guard.Wait() // it always ends by a kill
	}
	if _, err := armed.Read(make([]byte, 1)); err != nil {
		release()
		return 0, nil, err
	}
	return guard.Process.Pid, release, nil
}

// copyLines reads enough of a long line for the trace to see that it is too long, and skips the rest.
func copyLines(from io.Reader, log func(string)) {
	for lines, skipping := bufio.NewReaderSize(from, 2*trace.MaxLogLine), false; ; {
		line, goesOn, err := lines.ReadLine()
		if err != nil {
			return
		}
		if text := bytes.TrimRight(line, " \t\r"); len(text) > 0 && !skipping {
			log(strings.ToValidUTF8(string(text), "\ufffd"))
		}
		skipping = goesOn
	}
}

// startError says that a program could not be started at all.
type startError struct{ error }

// Tail keeps the last lines of a program's output.
type Tail []string

// Add takes a line.
func (t *Tail) Add(line string) {
	const kept, width = 12, 2 << 10
	*t = append((*t)[max(0, len(*t)-kept+1):], trace.Shorten(line, width))
}

// Explain adds the output to how the program ended.
func (t Tail) Explain(err error) error {
	if len(t) == 0 {
		return fmt.Errorf("%w, with no output", err)
	}
	return fmt.Errorf("%w; its last output was:\n  %s", err, strings.Join(t, "\n  "))
}

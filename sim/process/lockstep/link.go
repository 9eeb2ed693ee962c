package lockstep

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"
	"unsafe"
)

// Patience is the real time that one turn may take. It is below that of the watchdog of virtual time, which could not say why.
var Patience = 20 * time.Second

var errStalled = errors.New("the program never became idle")

const messageHeader, frameHeader = 12, 9

var le = binary.LittleEndian

// reply is all that a program does in a turn.
type reply struct {
	// next is when a timer is due, in Unix nanoseconds, or 0.
	next            int64
	frames, printed []byte
}

// link is a running program, and the socket to it. Its methods block in system calls, for which a bubble's clock waits.
type link struct {
	process *os.Process
	// firstID is that of the process in which the program began.
	firstID int
	// copyOf is the checkpoint, if any, from which it came.
	copyOf *checkpoint
	socket int
	// output is a file, since a pipe could fill up while the harness waits for a turn to end. So much of it has been read.
	output *os.File
	read   int64
	// frames and printed are good until the next turn.
	frames, printed []byte
	// timesOut says that a turn has a limit, and so that a signal ends a read.
	timesOut bool
}

// newLink returns one that has no process yet, and the process's end of its socket. With no patience, a turn may take for ever.
func newLink(scratch string, patience time.Duration) (_ *link, theirs *os.File, err error) {
	l := &link{timesOut: patience > 0}
	if l.output, err = os.CreateTemp(scratch, "output-"); err != nil {
		return nil, nil, err
	}
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, errors.Join(err, l.output.Close())
	}
	syscall.CloseOnExec(pair[0])
	syscall.CloseOnExec(pair[1])
	l.socket, theirs = pair[0], os.NewFile(uintptr(pair[1]), "harness")
	limit := syscall.NsecToTimeval(int64(patience)) // the kernel's clock is the only real one in a bubble
	if err := syscall.SetsockoptTimeval(l.socket, syscall.SOL_SOCKET, syscall.SO_RCVTIMEO, &limit); err != nil {
		return nil, nil, errors.Join(err, theirs.Close(), l.end())
	}
	return l, theirs, nil
}

// start starts a program in a process group.
func start(cmd *exec.Cmd, group int, scratch string, patience time.Duration) (*link, error) {
	l, theirs, err := newLink(scratch, patience)
	if err != nil {
		return nil, err
	}
	defer func() { _ = theirs.Close() }()
	cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = l.output, l.output, []*os.File{theirs}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: group}
	if err := cmd.Start(); err != nil {
		return nil, errors.Join(err, l.end())
	}
	l.process, l.firstID = cmd.Process, cmd.Process.Pid
	return l, nil
}

// end kills the program, unless it has exited, and returns how it ended.
func (l *link) end() (err error) {
	if l.process != nil {
		_ = l.process.Kill() // its socket closes only after its exit status is set
		var state *os.ProcessState
		if state, err = l.process.Wait(); err == nil && !state.Success() {
			err = &exec.ExitError{ProcessState: state}
		}
	}
	_, _ = syscall.Close(l.socket), l.output.Close()
	return err
}

// turn sends a message, unless this is the first turn, and waits for the end of the turn. Even one that fails may have printed.
func (l *link) turn(message []byte) (r reply, err error) {
	l.send(message)
	if r.next, err = l.receive(); errors.Is(err, errStalled) {
		l.dumpGoroutines()
	}
	r.frames, r.printed = l.frames, l.readOutput()
	return r, err
}

// send leaves it to receive to say that the program has gone.
func (l *link) send(message []byte) {
	for len(message) > 0 {
		n, err := syscall.Write(l.socket, message)
		if err != nil && !errors.Is(err, syscall.EINTR) {
			return
		}
		message = message[max(n, 0):]
	}
}

func (l *link) receive() (next int64, err error) {
	var header [messageHeader]byte
	if err := l.fill(header[:]); err != nil {
		return 0, err
	}
	size := int(le.Uint32(header[:]))
	l.frames = slices.Grow(l.frames[:0], size)[:size]
	return int64(le.Uint64(header[4:])), l.fill(l.frames)
}

func (l *link) fill(b []byte) error {
	read := syscall.Read
	if l.timesOut {
		read = readBriefly
	}
	for len(b) > 0 {
		switch n, err := read(l.socket, b); {
		case errors.Is(err, syscall.EINTR):
			read = syscall.Read
		case errors.Is(err, syscall.EAGAIN):
			return errStalled
		case n <= 0:
			return io.EOF
		default:
			b = b[n:]
		}
	}
	return nil
}

// readBriefly keeps its processor, which the runtime would otherwise take away and hand back in every turn. If the wait
// is long, the runtime's signal to yield interrupts it.
func readBriefly(socket int, b []byte) (int, error) {
	n, _, errno := syscall.RawSyscall(syscall.SYS_READ, uintptr(socket), uintptr(unsafe.Pointer(&b[0])), uintptr(len(b)))
	if errno != 0 {
		return -1, errno
	}
	return int(n), nil
}

func (l *link) readOutput() []byte {
	l.printed = l.printed[:0]
	for full := true; full; {
		l.printed = slices.Grow(l.printed, 4<<10)
		room := l.printed[len(l.printed):cap(l.printed)]
		n, _ := syscall.Pread(int(l.output.Fd()), room, l.read) // there is no more for now
		n = max(n, 0)
		l.printed, l.read, full = l.printed[:len(l.printed)+n], l.read+int64(n), n == len(room)
	}
	if len(l.printed) == 0 {
		return nil
	}
	// klog prints the process's id, which is the one thing that differs between two runs.
	return bytes.ReplaceAll(l.printed, fmt.Appendf(nil, " %7d ", l.firstID), fmt.Appendf(nil, " %7d ", 1))
}

// dumpGoroutines has a program that has stalled print its stacks, and exit.
func (l *link) dumpGoroutines() {
	if l.process.Signal(syscall.SIGQUIT) == nil {
		_, _ = l.receive() // returns when it has gone
	}
}

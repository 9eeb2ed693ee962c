package lockstep

import (
	"encoding/binary"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"
	"unsafe"

	"github.com/righting-harness/righting/sim/process/command"
)

// Patience is the real time that one turn may take. It is below that of the watchdog of virtual time, which could not say why.
var Patience = 20 * time.Second

var errStalled = errors.New("the program never became idle")

const messageHeader, frameHeader = 12, 9

var le = binary.LittleEndian

// link is a running program, and the socket to it. Its methods block in system calls, for which a bubble's clock waits.
type link struct {
	cmd     *exec.Cmd
	socket  int
	release func()
	// output is a file, since a pipe could fill up while the harness waits for a turn to end.
	output *os.File
	buffer []byte
	// timesOut says that a turn has a limit, and so that a signal ends a read.
	timesOut bool
}

// start starts a program in a process group that dies with the harness, and takes scratch with it.
// With no patience, a turn may take for ever.
func start(cmd *exec.Cmd, scratch string, patience time.Duration) (_ *link, err error) {
	l := &link{cmd: cmd, socket: -1, timesOut: patience > 0, release: func() {}}
	defer func() {
		if err != nil {
			_ = l.end()
		}
	}()
	group, release, err := command.StartGuard(scratch)
	if err != nil {
		return nil, err
	}
	l.release = func() {
		_ = os.RemoveAll(scratch) // or the guard starts a program for that
		release()
	}
	printed, err := os.Create(filepath.Join(scratch, "output"))
	if err != nil {
		return nil, err
	}
	defer func() { _ = printed.Close() }()
	if l.output, err = os.Open(printed.Name()); err != nil {
		return nil, err
	}
	theirs, err := l.connect(patience)
	if err != nil {
		return nil, err
	}
	defer func() { _ = theirs.Close() }()
	cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = printed, printed, []*os.File{theirs}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: group}
	return l, cmd.Start()
}

func (l *link) connect(patience time.Duration) (theirs *os.File, err error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, err
	}
	syscall.CloseOnExec(pair[0])
	syscall.CloseOnExec(pair[1])
	l.socket = pair[0]
	limit := syscall.NsecToTimeval(int64(patience)) // the kernel's clock is the only real one in a bubble
	if err := syscall.SetsockoptTimeval(l.socket, syscall.SOL_SOCKET, syscall.SO_RCVTIMEO, &limit); err != nil {
		return nil, errors.Join(err, syscall.Close(pair[1]))
	}
	return os.NewFile(uintptr(pair[1]), "harness"), nil
}

// end kills the program, unless it has exited, and returns how it ended.
func (l *link) end() (err error) {
	if l.cmd.Process != nil {
		_ = l.cmd.Process.Kill() // its socket closes only after its exit status is set
		err = l.cmd.Wait()
	}
	_, _ = syscall.Close(l.socket), l.output.Close()
	l.release()
	return err
}

// send begins a turn. The message has room for its header. If the program has gone, receive says so.
func (l *link) send(message []byte, now time.Time) {
	le.PutUint32(message, uint32(len(message)-messageHeader))
	le.PutUint64(message[4:], uint64(now.UnixNano()))
	for len(message) > 0 {
		n, err := syscall.Write(l.socket, message)
		if err != nil && !errors.Is(err, syscall.EINTR) {
			return
		}
		message = message[max(n, 0):]
	}
}

// receive waits for the end of a turn. next is when a timer is due, or zero. The frames are good until the next call.
func (l *link) receive() (next time.Time, frames []byte, err error) {
	var header [messageHeader]byte
	if err := l.fill(header[:]); err != nil {
		return next, nil, err
	}
	if due := int64(le.Uint64(header[4:])); due > 0 {
		next = time.Unix(0, due)
	}
	size := int(le.Uint32(header[:]))
	l.buffer = slices.Grow(l.buffer[:0], size)[:size]
	return next, l.buffer, l.fill(l.buffer)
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

// dumpGoroutines has a program that has stalled print its stacks, and exit.
func (l *link) dumpGoroutines() {
	if l.cmd.Process.Signal(syscall.SIGQUIT) == nil {
		_, _, _ = l.receive() // returns when it has gone
	}
}

// coverage ends a program that is between turns, and returns what it has reached, or the list of its blocks.
func (l *link) coverage(list bool) []byte {
	message := append(make([]byte, messageHeader), frameCoverage, 0, 0, 0, 0, 0, 0, 0, 0)
	if list {
		message[messageHeader+1] = 1
	}
	l.send(message, time.Unix(0, 0))
	_, answer, err := l.receive()
	if err != nil {
		return nil
	}
	return answer
}

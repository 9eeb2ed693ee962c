package lockstep

import (
	"bytes"
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// awaitDebugger returns once a debugger has attached to the program, or it has gone. The wait is in system calls, so
// virtual time stands still for it.
func (l *link) awaitDebugger(say func(pid int)) {
	say(l.process.Pid)
	for {
		status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", l.process.Pid))
		if err != nil || !bytes.Contains(status, []byte("TracerPid:\t0\n")) || bytes.Contains(status, []byte("(zombie)")) {
			return
		}
		_, _ = unix.Poll(nil, 50) // a sleep that is real inside a bubble
	}
}

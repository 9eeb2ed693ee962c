package lockstep

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"

	"golang.org/x/sys/unix"
)

// These are as in the overlay.
const (
	mostDescriptors = 32
	workingFolder   = 255
	copyWanted      = 1<<32 - 1
)

// checkpoint is a program that has stopped between two turns for good, and makes copies of itself. A copy shares nothing
// with it, so its files and its descriptors are made anew for each.
type checkpoint struct {
	*link
	files       files
	descriptors []descriptor
}

// freeze makes a life's process a checkpoint. It returns nil, and leaves it alone, if a copy would lack anything.
func freeze(p *player) *checkpoint {
	proc := fmt.Sprint("/proc/", p.live.process.Pid)
	threads, threadsErr := os.ReadDir(proc + "/task")
	folder, folderErr := os.Stat(proc + "/cwd")
	began, beganErr := os.Stat(cmp.Or(p.cmd.Dir, "."))
	mapped, mapsErr := os.ReadFile(proc + "/maps")
	if cmp.Or(threadsErr, folderErr, beganErr, mapsErr) != nil || len(threads) != 1 || !os.SameFile(folder, began) || strings.Contains(string(mapped), "-s ") ||
		runtime.GOARCH != "amd64" && runtime.GOARCH != "arm64" {
		return nil
	}
	files, err := readFiles(p.root())
	if err != nil || strings.Contains(files.String(), p.scratch) { // a link that the program has made leads into this life's root
		return nil
	}
	descriptors, err := descriptorsOf(proc, p.root(), files)
	if err != nil {
		return nil
	}
	if original := p.live.copyOf; original != nil {
		renumber(descriptors, original.descriptors)
	}
	p.live.copyOf = nil
	return &checkpoint{p.live, files, descriptors}
}

// resume makes a copy for a life whose root has the checkpoint's files.
func (c *checkpoint) resume(p *player) (_ *link, err error) {
	l, theirs, err := newLink(p.scratch, p.patience)
	if err != nil {
		return nil, err
	}
	made, err := openAnew(c.descriptors, p.root())
	defer func() {
		for _, fd := range made {
			_ = unix.Close(fd)
		}
		if _ = theirs.Close(); err != nil {
			_ = l.end()
		}
	}()
	if err != nil {
		return nil, err
	}
	if made[workingFolder], err = unix.Open(cmp.Or(p.cmd.Dir, "."), unix.O_DIRECTORY|unix.O_CLOEXEC, 0); err != nil {
		return nil, err
	}
	numbers, passed := []byte{1, 2, 3}, []int{int(l.output.Fd()), int(l.output.Fd()), int(theirs.Fd())}
	for number, fd := range made {
		numbers, passed = append(numbers, byte(number)), append(passed, fd)
	}
	request := append(append(numbers, make([]byte, mostDescriptors-len(numbers))...), p.root()...)
	c.send(le.AppendUint64(le.AppendUint32(nil, copyWanted), 0))
	if err = unix.Sendmsg(c.socket, request, unix.UnixRights(passed...), nil, unix.MSG_NOSIGNAL); err != nil {
		return nil, err
	}
	var answer [4]byte
	if err = c.fill(answer[:]); err != nil {
		return nil, err
	}
	id := int(le.Uint32(answer[:]))
	if id == 0 {
		return nil, errors.New("the system refused another process")
	}
	l.firstID, l.copyOf = c.firstID, c
	l.process, _ = os.FindProcess(id) // on Linux it always succeeds
	return l, nil
}

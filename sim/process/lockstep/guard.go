package lockstep

import (
	"os"

	"golang.org/x/sys/unix"

	"github.com/righting-harness/righting/sim/process/command"
)

// guard is a process group and a folder, which go at release or when the harness dies.
type guard struct {
	group   int
	folder  string
	release func()
}

func newGuard() (*guard, error) {
	folder, err := os.MkdirTemp(scratchPlace(), "righting-main-")
	if err != nil {
		return nil, err
	}
	group, release, err := command.StartGuard(folder)
	if err != nil {
		_ = os.Remove(folder)
		return nil, err
	}
	return &guard{group, folder, func() {
		_ = os.RemoveAll(folder) // or the guard starts a program for that
		release()
	}}, nil
}

// scratchPlace is in memory, where a life's many small files cost a fraction, unless that is short or the user has chosen a place.
func scratchPlace() string {
	const shared, ample = "/dev/shm", 2 << 30
	var room unix.Statfs_t
	if os.Getenv("TMPDIR") != "" || unix.Access(shared, unix.W_OK) != nil || unix.Statfs(shared, &room) != nil || int64(room.Bavail) < ample/int64(os.Getpagesize()) {
		return ""
	}
	return shared
}

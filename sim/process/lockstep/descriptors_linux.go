package lockstep

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// The descriptors that can be made anew, as /proc names them: those of Go's poller, and a watcher of files.
const (
	poller  = "anon_inode:[eventpoll]"
	waker   = "anon_inode:[eventfd]"
	watcher = "anon_inode:inotify"
)

// descriptor is one that a program has open.
type descriptor struct {
	number int
	kind   string
	// flags says whether it blocks.
	flags int
	// polled has the number of each descriptor that a poller polls.
	polled map[unix.EpollEvent]int
	// watches are a watcher's, in the order of their numbers.
	watches []watch
}

type watch struct {
	number int
	path   string
	mask   uint32
}

// descriptorsOf lists all but those that the harness gave the program. It fails if one cannot be made anew.
func descriptorsOf(proc, root string, beneath files) (all []descriptor, err error) {
	const given = 4
	entries, err := os.ReadDir(proc + "/fd")
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		d := descriptor{polled: map[unix.EpollEvent]int{}}
		if d.number, _ = strconv.Atoi(entry.Name()); d.number < given {
			continue
		}
		info, infoErr := os.ReadFile(proc + "/fdinfo/" + entry.Name())
		if d.kind, err = os.Readlink(proc + "/fd/" + entry.Name()); cmp.Or(err, infoErr) != nil {
			return nil, cmp.Or(err, infoErr)
		}
		known := slices.Contains([]string{poller, waker, watcher}, d.kind)
		if own, _ := os.Readlink("/proc/self/fd/" + entry.Name()); own == d.kind && !known {
			continue // whatever started the harness left it open
		}
		if !known || d.number >= mostDescriptors-given {
			return nil, fmt.Errorf("it has %s open", d.kind)
		}
		for line := range strings.Lines(string(info)) {
			if err := d.note(line, root, beneath); err != nil {
				return nil, err
			}
		}
		slices.SortFunc(d.watches, func(a, b watch) int { return a.number - b.number })
		if last := len(d.watches) - 1; last >= 0 && d.watches[last].number != last+1 {
			return nil, errors.New("its watches would get other numbers")
		}
		all = append(all, d)
	}
	return all, nil
}

// note reads a line of a descriptor's entry in /proc/PID/fdinfo.
func (d *descriptor) note(line, root string, beneath files) (err error) {
	switch name, _, _ := strings.Cut(line, ":"); name {
	case "flags":
		_, err = fmt.Sscanf(line, "flags: %o", &d.flags)
		d.flags &= unix.O_NONBLOCK
	case "tfd":
		var number int
		var events uint32
		var data uint64
		_, err = fmt.Sscanf(line, "tfd: %d events: %x data: %x", &number, &events, &data)
		d.polled[unix.EpollEvent{Events: events, Fd: int32(data), Pad: int32(data >> 32)}] = number
	case "inotify wd":
		var w watch
		var inode, device uint64
		if _, err = fmt.Sscanf(line, "inotify wd:%x ino:%x sdev:%x mask:%x", &w.number, &inode, &device, &w.mask); err != nil {
			return err
		}
		at := slices.IndexFunc(beneath, func(f file) bool {
			var s unix.Stat_t
			return unix.Lstat(root+f.path, &s) == nil && s.Ino == inode && uint64(unix.Major(s.Dev))<<20|uint64(unix.Minor(s.Dev)) == device
		})
		if at < 0 {
			return errors.New("it watches a file that is not its own")
		}
		w.path = beneath[at].path
		d.watches = append(d.watches, w)
	}
	return err
}

// renumber corrects a copy's pollers, which list what the harness added under the harness's numbers.
func renumber(all, ofOriginal []descriptor) {
	for _, original := range ofOriginal {
		for event, number := range original.polled {
			for _, d := range all {
				if _, polled := d.polled[event]; polled {
					d.polled[event] = number
				}
			}
		}
	}
}

// openAnew returns the harness's descriptors by the program's numbers. The caller closes them, even after an error.
func openAnew(all []descriptor, root string) (made map[int]int, err error) {
	made = map[int]int{}
	for _, d := range all {
		var fd int
		switch d.kind {
		case poller:
			fd, err = unix.EpollCreate1(unix.O_CLOEXEC)
		case waker:
			fd, err = unix.Eventfd(0, unix.O_CLOEXEC|d.flags)
		case watcher:
			fd, err = unix.InotifyInit1(unix.O_CLOEXEC | d.flags)
		}
		if err != nil {
			return made, err
		}
		made[d.number] = fd
	}
	for _, d := range all {
		for _, w := range d.watches {
			_, watchErr := unix.InotifyAddWatch(made[d.number], root+w.path, w.mask|unix.IN_DONT_FOLLOW)
			err = errors.Join(err, watchErr)
		}
		for event, number := range d.polled {
			fd, known := made[number]
			if !known {
				return made, errors.New("it polls a descriptor that the harness gave it")
			}
			err = errors.Join(err, unix.EpollCtl(made[d.number], unix.EPOLL_CTL_ADD, fd, &event))
		}
	}
	return made, err
}

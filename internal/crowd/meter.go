package crowd

import (
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/procfs"
)

// meter measures the processes that this one has started.
type meter interface{ read() reading }

// reading is empty where nothing can be measured.
type reading struct {
	// uses has an entry for each child process, which includes all that the child has started.
	uses map[int]use
	// freeMemory is the machine's, and memoryLimit that of the container.
	freeMemory, memoryLimit uint64
}

// use gives the time on a processor and the time spent waiting for one since the last reading, and the memory held now.
type use struct {
	ran, waited time.Duration
	memory      uint64
}

// procMeter reads Linux's /proc.
type procMeter struct {
	known map[int]*process
	// ran is the processor time of each child's family so far.
	ran   map[int]time.Duration
	limit uint64
}

// process is one of the machine's.
type process struct {
	// root is the child of this process from which it descends, or 0.
	root int
	// ticks and waited are its totals when its threads were last read.
	ticks  uint
	waited time.Duration
}

// clockTick is the unit of the times in /proc/PID/stat.
const clockTick = 10 * time.Millisecond

func (m *procMeter) read() reading {
	all, err := procfs.AllProcs()
	if err != nil {
		return reading{}
	}
	if m.known == nil {
		m.known, m.limit = map[int]*process{}, memoryLimit("/sys/fs/cgroup", ownGroups())
	}
	r := reading{uses: map[int]use{}, freeMemory: freeMemory(), memoryLimit: m.limit}
	alive, ran := make(map[int]*process, len(all)), map[int]time.Duration{}
	for _, proc := range all {
		p := m.place(proc.PID)
		if alive[proc.PID] = p; p.root == 0 {
			continue
		}
		stat, err := proc.Stat()
		if err != nil { // it has just ended
			continue
		}
		u, ticks := r.uses[p.root], stat.UTime+stat.STime
		ran[p.root] += time.Duration(int(ticks)+stat.CUTime+stat.CSTime) * clockTick
		u.memory += uint64(stat.ResidentMemory())
		// Threads are many, and those of a process that has not run have nothing new to tell.
		if ticks != p.ticks {
			waited := waitedSoFar(proc.PID)
			u.waited, p.ticks, p.waited = u.waited+max(waited-p.waited, 0), ticks, waited
		}
		r.uses[p.root] = u
	}
	for root, u := range r.uses {
		u.ran = max(ran[root]-m.ran[root], 0)
		r.uses[root] = u
	}
	m.known, m.ran = alive, ran
	return r
}

// place finds out, once for each process, whether it descends from this one.
func (m *procMeter) place(pid int) *process {
	if p := m.known[pid]; p != nil {
		return p
	}
	p := &process{}
	m.known[pid] = p
	if proc, err := procfs.NewProc(pid); err == nil {
		if stat, err := proc.Stat(); err == nil && stat.PPID == os.Getpid() {
			p.root = pid
		} else if err == nil {
			p.root = m.place(stat.PPID).root
		}
	}
	return p
}

func waitedSoFar(pid int) (waited time.Duration) {
	threads, _ := procfs.AllThreads(pid) // one that has ended has none
	for _, thread := range threads {
		if stat, err := thread.Schedstat(); err == nil {
			waited += time.Duration(stat.WaitingNanoseconds)
		}
	}
	return waited
}

func freeMemory() uint64 {
	if fs, err := procfs.NewDefaultFS(); err == nil {
		if info, err := fs.Meminfo(); err == nil && info.MemAvailableBytes != nil {
			return *info.MemAvailableBytes
		}
	}
	return 0
}

func ownGroups() (paths []string) {
	if self, err := procfs.Self(); err == nil {
		groups, _ := self.Cgroups() // without them, the limit at the root still counts
		for _, group := range groups {
			paths = append(paths, group.Path)
		}
	}
	return paths
}

// memoryLimit is the lowest of some control groups and those above them, in either version's layout.
func memoryLimit(mount string, groups []string) uint64 {
	limit := uint64(math.MaxUint64)
	for _, group := range append(groups, "/") {
		for dir, last := filepath.Join("/", group), ""; dir != last; dir, last = filepath.Dir(dir), dir {
			for _, file := range []string{filepath.Join(mount, dir, "memory.max"), filepath.Join(mount, "memory", dir, "memory.limit_in_bytes")} {
				text, _ := os.ReadFile(file) // no file and "max" both mean no limit
				if bytes, err := strconv.ParseUint(strings.TrimSpace(string(text)), 10, 64); err == nil {
					limit = min(limit, bytes)
				}
			}
		}
	}
	return limit
}

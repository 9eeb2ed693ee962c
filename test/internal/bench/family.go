package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/procfs"
)

// Member is a process of the harness at one moment.
type Member struct {
	// Own is its CPU time, and Reaped that of its children that have ended.
	Own, Reaped time.Duration
	MiB         float64
}

// Family measures a running command line and its workers, by their process IDs. It needs Linux.
func Family(pid int) map[int]Member {
	ids := []string{strconv.Itoa(pid)}
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid)) // the pattern is sound
	for _, list := range lists {
		children, _ := os.ReadFile(list) // whatever ends meanwhile is left out
		ids = append(ids, strings.Fields(string(children))...)
	}
	family := map[int]Member{}
	for _, id := range ids {
		n, _ := strconv.Atoi(id)
		if proc, err := procfs.NewProc(n); err == nil {
			if s, err := proc.Stat(); err == nil {
				const tick = 10 * time.Millisecond
				family[n] = Member{time.Duration(s.UTime+s.STime) * tick, time.Duration(s.CUTime+s.CSTime) * tick, float64(s.ResidentMemory()) / (1 << 20)}
			}
		}
	}
	return family
}

// Follow gives Family to note five times a second, until the function that it returns is called.
func Follow(pid int, note func(map[int]Member)) (stop func()) {
	stopped := make(chan struct{})
	go func() {
		for tick := time.Tick(200 * time.Millisecond); ; {
			select {
			case <-tick:
				note(Family(pid))
			case <-stopped:
				return
			}
		}
	}()
	return func() { stopped <- struct{}{} }
}

package worker

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// tuneForSimulation suits the runtime to many short runs in which one goroutine works at a time.
func tuneForSimulation() {
	if os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(1)
	}
	if os.Getenv("GOGC") == "" {
		go paceCollector()
	}
	runtime.MemProfileRate = 0 // the runtime would keep each stack that it samples for ever, and nobody reads them
	go deepenStacks()
}

// paceCollector lets the heap grow by a fixed amount between collections, where a fixed ratio would either waste time
// on a small run or memory on a large one. The headroom is what a worker of 400 MB has to spare, beside its caches and
// the mapped binary.
func paceCollector() {
	const headroom, least, most = 160 << 20, 100, 800
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	for ; ; time.Sleep(100 * time.Millisecond) {
		metrics.Read(live)
		debug.SetGCPercent(int(min(max(100*headroom/(live[0].Value.Uint64()+1), least), most)))
	}
}

// deepenStacks spares each of a run's many goroutines the copying of its stack as that grows. The runtime starts one with
// the mean size of those that it last scanned, and this one is large and has no pointers to scan.
func deepenStacks() {
	descend(24)
}

func descend(frames int) byte {
	var ballast [64 << 10]byte // a larger one would be put on the heap
	if frames == 0 {
		select {}
	}
	ballast[frames] = descend(frames - 1)
	return ballast[frames/2]
}

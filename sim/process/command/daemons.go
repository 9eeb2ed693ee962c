package command

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"time"

	"github.com/prometheus/procfs"
)

// markVariable tells one start of a program from all others. What it starts inherits the mark, also a daemon that
// leaves the process group.
const markVariable = "RIGHTING_START"

// killMarked kills the processes that have a mark, and waits until they are gone. It does nothing without /proc.
func killMarked(mark string) {
	entry := markVariable + "=" + mark
	// A process that is stuck in the kernel must not hold up the run.
	for limit := time.Now().Add(5 * time.Second); time.Now().Before(limit); time.Sleep(time.Millisecond) {
		all, _ := procfs.AllProcs()
		found := false
		for _, p := range all {
			if env, _ := p.Environ(); slices.Contains(env, entry) && syscall.Kill(p.PID, syscall.SIGKILL) == nil {
				found = true
			}
		}
		if !found {
			return
		}
	}
}

// turnOffGoTelemetry spares a new home the daemon that the first "go" command in it would start, and that would make
// the home again after its removal. No variable does this.
func turnOffGoTelemetry(home string) error {
	settings := ".config"
	if runtime.GOOS == "darwin" {
		settings = "Library/Application Support"
	}
	dir := filepath.Join(home, settings, "go", "telemetry")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "mode"), []byte("off"), 0o600)
}

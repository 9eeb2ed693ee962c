package cmd

import (
	"os"
	"syscall"
	"testing"
	"testing/synctest"
	"time"
)

func TestOnlyALaterCtrlCGivesUpTheReport(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		signals, stopped, gaveUp := make(chan os.Signal, 1), false, false
		go func() {
			awaitImpatience(signals, func() { stopped = true })
			gaveUp = true
		}()
		for i, step := range []struct {
			after  time.Duration
			signal os.Signal
			want   bool
		}{{0, os.Interrupt, false}, {time.Millisecond, os.Interrupt, false}, {time.Minute, syscall.SIGTERM, false}, {0, syscall.SIGHUP, false}, {0, os.Interrupt, true}} {
			time.Sleep(step.after)
			signals <- step.signal
			if synctest.Wait(); !stopped || gaveUp != step.want {
				t.Errorf("after signal %d, stopped is %t and gaveUp %t", i, stopped, gaveUp)
			}
		}
	})
}

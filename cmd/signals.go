package cmd

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/righting-harness/righting/sim/result"
)

// echoWindow is how long after a signal another is taken for the same one: timeout signals its child and then the
// whole group, and a wrapper such as "go run" or sudo may pass on a Ctrl-C that has arrived already.
const echoWindow = time.Second

// untilSignalled returns a context that ends at the first signal to stop.
func untilSignalled() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	go func() {
		awaitImpatience(signals, cancel)
		os.Exit(result.ExitInterrupted) // the workers still clean up
	}()
	return ctx
}

// awaitImpatience calls stop at the first signal, and returns at a later Ctrl-C. Nothing else is worth the report.
func awaitImpatience(signals <-chan os.Signal, stop func()) {
	<-signals
	first := time.Now()
	stop()
	for s := range signals {
		if s == os.Interrupt && time.Since(first) >= echoWindow {
			return
		}
	}
}

// outliveReader keeps a closed pipe, as after "| head", from ending the process. To ignore the signal would do the
// same, but controllers would inherit that.
func outliveReader() { signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) }

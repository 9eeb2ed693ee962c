package sched

import (
	"fmt"
	"strings"
	"sync/atomic"
	"time"
)

// progress counts scheduler iterations for the watchdog, which lives outside the bubble.
var progress atomic.Int64

const watchdogTick = 100 * time.Millisecond

// Watch calls stalled, once, if the virtual scheduler makes no progress for timeout of real time. The bubble cannot
// be ended then, so the process must exit. It counts its own ticks, so a pause in a debugger is no stall.
func Watch(timeout time.Duration, stalled func(diagnosis string)) (stop func()) {
	stopped := make(chan struct{})
	go func() {
		ticker := time.NewTicker(watchdogTick)
		defer ticker.Stop()
		for last, still := progress.Load(), time.Duration(0); still < timeout; still += watchdogTick {
			select {
			case <-stopped:
				return
			case <-ticker.C:
			}
			if now := progress.Load(); now != last {
				last, still = now, 0
			}
		}
		stalled(diagnose(goroutinesInBubble()))
	}()
	return func() { close(stopped) }
}

// diagnose names the goroutine that keeps virtual time from moving.
func diagnose(goroutines []Goroutine) string {
	var blocker Goroutine
	for _, g := range goroutines {
		if !strings.Contains(g.State, "(durable)") && blocker.Place == "" {
			blocker = g
		}
	}
	problem, cure := "spins without blocking", "make the loop wait for something"
	switch state := blocker.State; {
	case strings.Contains(state, "Mutex"):
		problem = "waits for a mutex that is held across an API call"
		cure = `release it before the call, or add the step: "NAME" reconciles one object at a time`
	case strings.Contains(state, "IO wait"), strings.Contains(state, "syscall"):
		problem, cure = "does real I/O", "use the HTTP client or the dialer of righting.ProcessOf(mgr)"
	case strings.Contains(state, "chan "), strings.Contains(state, "select"):
		problem, cure = "waits on a channel that was made outside the scenario", "make it in the controller's Setup"
	}
	place := blocker.Place
	if place == "" {
		place = "a goroutine in a library"
	}
	return fmt.Sprintf("virtual time cannot move: %s %s; %s, or run on a real clock with the envtest backend", place, problem, cure)
}

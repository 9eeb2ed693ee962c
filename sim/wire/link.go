package wire

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"syscall"
	"time"

	"github.com/righting-harness/righting/sim/sched"
	"github.com/righting-harness/righting/sim/trace"
)

// LinkState is a way for a link to be broken.
type LinkState int

// The states of a broken link.
const (
	// Cut refuses new connections and resets open ones.
	Cut LinkState = iota + 1
	// Silent drops all traffic.
	Silent
	// Slow delays each request by Link.Delay.
	Slow
)

// healthCheckTimeout is how long client-go's HTTP/2 health check lets a silent connection live.
const healthCheckTimeout = 45 * time.Second

// Link is a fault between an actor and a target. With no Actor, the target itself is away: no controller reaches
// it, and none that lives in it reaches anything.
type Link struct {
	Actor, Target string
	State         LinkState
	Delay         time.Duration
	Fault         *Fault
	since         time.Time
}

func (k *Link) covers(a *Actor, target string) bool {
	if k.Actor != "" {
		return k.Actor == a.Name && k.Target == target
	}
	return a.Role == trace.Controller && (k.Target == target || (k.Target == a.Home && k.State != Slow))
}

// Break breaks a link for as long as its Fault lasts.
func (l *Layer) Break(k Link) {
	k.since = time.Now()
	l.mu.Lock()
	l.links = append(l.links, &k)
	l.mu.Unlock()
	if k.State != Cut {
		return
	}
	// Open streams are ordered by their opening, which the scheduler decided.
	for _, s := range l.streamsWhere(func(s *stream) bool { return k.covers(s.actor, s.call.Target) }) {
		k.Fault.fireAt(s.actor, s.call, "")
		s.end(connectionError("read", syscall.ECONNRESET))
	}
}

// AwayFor says how long a target has been away, or 0 if it is not.
func (l *Layer) AwayFor(target string) time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, k := range l.links {
		if k.Actor == "" && k.Target == target && k.State != Slow && k.Fault.active {
			return max(time.Since(k.since), 1)
		}
	}
	return 0
}

// brokenLink returns the worst fault between an actor and a target, if any, and a channel that closes when that may
// have changed.
func (l *Layer) brokenLink(a *Actor, target string) (*Link, <-chan struct{}) {
	l.mu.Lock()
	defer l.mu.Unlock()
	var worst *Link
	for _, k := range l.links {
		if k.Fault.active && k.covers(a, target) && (worst == nil || k.State < worst.State) {
			worst = k
		}
	}
	return worst, l.changed
}

// applyLinkFaults takes a call over its link. It returns the fault that it met, and an error if the call did not get through.
// On a silent link it waits for the link, its caller or, if not zero, the timeout.
func (l *Layer) applyLinkFaults(ctx context.Context, a *Actor, call trace.Call, key string, timeout time.Duration) (*Fault, error) {
	var met *Fault
	var expired <-chan time.Time
	for {
		link, changed := l.brokenLink(a, call.Target)
		if link == nil {
			return met, nil
		}
		if met != link.Fault {
			met = link.Fault
			met.fireAt(a, call, "")
		}
		switch link.State {
		case Cut:
			return met, connectionError("dial", syscall.ECONNREFUSED)
		case Slow:
			return met, sched.Sleep(ctx, l.sched, link.Delay, key)
		}
		if timeout > 0 && expired == nil {
			expired = time.After(timeout)
		}
		var err error
		select {
		case <-changed:
		case <-expired:
			err = connectionError("dial", os.ErrDeadlineExceeded)
		case <-ctx.Done():
			return met, context.Cause(ctx)
		}
		if parked := l.sched.ParkSeeded(ctx, key); parked != nil || err != nil {
			return met, cmp.Or(parked, err)
		}
	}
}

// connectionError has the shape that client-go and database drivers test for.
func connectionError(op string, cause error) error {
	if errno, isErrno := errors.AsType[syscall.Errno](cause); isErrno {
		cause = os.NewSyscallError(map[string]string{"dial": "connect", "read": "read"}[op], errno)
	}
	return &net.OpError{Op: op, Net: "tcp", Err: cause}
}

func unknownHost(name string) error {
	return &net.DNSError{Name: name, IsNotFound: true, Err: fmt.Sprintf("the scenario has no cluster, service or datastore named %q", name)}
}

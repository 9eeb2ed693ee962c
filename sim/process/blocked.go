package process

import (
	"fmt"
	"path"
	"time"

	"github.com/righting-harness/righting/sim/result"
)

// Blocked is a worker that is in the midst of its work, and waits for something. It stands in for a Reconcile where a
// launcher cannot see those begin and end.
type Blocked struct {
	Since time.Time
	// Place is the file and line of the controller's own code.
	Place, Stack string
}

// SetBlocked says which worker has waited for longest now, or with nil that none does. One that waits for longer than
// a reconcile may take has hung.
func (l *Life) SetBlocked(b *Blocked) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.hang != nil {
		l.hang.Stop()
	}
	if l.blocked != nil {
		l.workedAt = time.Now()
	}
	if l.blocked, l.seesWorkers = b, true; b == nil {
		return
	}
	limit := l.host.HangLimit()
	l.hang = time.AfterFunc(time.Until(b.Since.Add(limit)), func() {
		l.Fail(&result.Failure{
			Check: result.CheckHang, Stack: b.Stack, Actor: l.Actor.Name, Source: path.Base(b.Place),
			Message: fmt.Sprintf("a reconcile must end within %v, but a worker of %q is still blocked at %s; give that call a deadline", limit, l.Actor.Name, b.Place),
		})
	})
}

// workerState needs l.mu.
func (l *Life) workerState() (word, detail string) {
	if b := l.blocked; b != nil && time.Since(b.Since) > time.Second {
		return "blocked", fmt.Sprintf("a worker has waited for %v, at %s", time.Since(b.Since).Round(time.Second), b.Place)
	}
	return "running", "no worker is blocked; whether a retry is scheduled cannot be seen, so look at its log"
}

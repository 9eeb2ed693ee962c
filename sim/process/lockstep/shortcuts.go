package lockstep

import (
	"time"

	"github.com/righting-harness/righting/sim/sched"
)

// shortcuts are the variables by which the overlay spares a long wait most of its turns.
func shortcuts() map[string]string {
	if !sched.Shortcuts() {
		return nil
	}
	return map[string]string{
		// These keep a work queue's metrics and log, or guard against a timer that was lost, which in virtual time none is.
		// The last reads a webhook's certificate again, which the harness never checks.
		"RIGHTING_IDLE_TICKERS": ").updateUnfinishedWorkLoop,workqueue.newDelayingQueue,priorityqueue[...]).logState,certwatcher.(*CertWatcher).Start,",
		"RIGHTING_HELD_LOOP":    "/leaderelection.(*LeaderElector).renew",
	}
}

// holdRenewal lets a leader renew its lease at the first of its usual times at which anything could come of that. A
// candidate counts a lease's time from when it first sees it, so one that was not renewed lately is no different to it.
func (p *program) holdRenewal(timer uint32, pause time.Duration) {
	tick := time.NewTicker(pause)
	defer tick.Stop()
	for {
		select {
		case <-p.life.Actor.Alive().Done():
			return
		case <-tick.C:
		}
		if p.life.LeadsUndisturbed() {
			continue
		}
		p.tell(frameHeld, timer)
		return
	}
}

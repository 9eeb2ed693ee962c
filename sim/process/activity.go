package process

import "time"

// Activity is what a process is in the midst of.
type Activity struct {
	// Starting says that it is about to start, or has started and is not ready.
	Starting bool
	// ReadyAt is when it last became ready, in any life.
	ReadyAt time.Time
	// WorkingSince is when its oldest reconcile that has not ended began, or the run of a one-shot program that has not.
	WorkingSince time.Time
	// WorkedAt is when a reconcile last ended.
	WorkedAt time.Time
}

// Activity says what the process is in the midst of. A time is zero if there is none.
func (p *Process) Activity() Activity {
	p.mu.Lock()
	a, life := Activity{Starting: p.restarting, ReadyAt: p.readyAt}, p.life
	p.mu.Unlock()
	switch {
	case life == nil || life.Dead():
	case p.OneShot:
		a.WorkingSince = life.began
	default:
		a.Starting = a.Starting || life.Starting()
		life.mu.Lock()
		defer life.mu.Unlock()
		if a.WorkedAt = life.workedAt; len(life.underWay) > 0 {
			a.WorkingSince = life.underWay[0].began
		} else if life.blocked != nil {
			a.WorkingSince = life.blocked.Since
		}
	}
	return a
}

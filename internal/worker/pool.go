package worker

import (
	"context"
	"errors"
	"sync"

	"github.com/righting-harness/righting/internal/crowd"
	"github.com/righting-harness/righting/internal/input/manifest"
	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/steps/runner"
)

// Pool is a fixed number of places for workers, each started when it is first needed and replaced if it dies. It is
// safe for concurrent use.
type Pool struct {
	// Say is given lines for the user.
	Say func(line string)

	settings Settings
	env      []string
	places   chan struct{}
	gate     *crowd.Gate
	virtual  bool
	// removeLessons is set while the workers share a folder.
	removeLessons func()

	mu sync.Mutex
	// idle is a stack, so that one job at a time needs only one process.
	idle     []*child
	problems []error
}

// NewPool returns a pool whose workers get env on top of this process's environment.
func NewPool(size int, settings Settings, env ...string) *Pool {
	settings.Manifests = manifest.Large()
	return &Pool{Say: func(string) {}, settings: settings, env: env, places: make(chan struct{}, size)}
}

// Size is how many jobs can run at once.
func (p *Pool) Size() int {
	if p.gate != nil {
		return max(cap(p.places), p.gate.Most())
	}
	return cap(p.places)
}

// Run waits for a worker, and for it to run the job. If ctx ends, it returns once the worker has cleaned up.
func (p *Pool) Run(ctx context.Context, job runner.Job) plan.Outcome {
	var outcome plan.Outcome
	var err error
	if p.isCrowded(job) {
		outcome, err = judgeFairly(ctx, p.gate, p.Say, func(turn *crowd.Turn) (plan.Outcome, error) { return p.run(ctx, job, turn.Follow) })
	} else {
		p.places <- struct{}{}
		defer func() { <-p.places }()
		outcome, err = p.run(ctx, job, func(int) {})
	}
	if err != nil {
		return job.Ended(p.settings.Backend, 0, err)
	}
	return outcome
}

// runsOfAWorker is how many one makes before another takes its place. Go's runtime loses some bytes for each use of a
// WaitGroup in virtual time, and a controller that is linked in may lose more.
var runsOfAWorker = 5000

func (p *Pool) run(ctx context.Context, job runner.Job, taken func(pid int)) (plan.Outcome, error) {
	if ctx.Err() != nil {
		return plan.Outcome{}, context.Cause(ctx)
	}
	c, err := p.take()
	if err != nil {
		return plan.Outcome{}, err
	}
	taken(c.process.Process.Pid)
	undo := context.AfterFunc(ctx, c.dismiss)
	outcome, err := c.run(job, p.Say)
	c.runs++
	usable := undo() && err == nil && !outcome.Leaked && c.runs < runsOfAWorker
	if !usable && err == nil {
		p.retire(c)
	}
	if usable {
		p.mu.Lock()
		p.idle = append(p.idle, c)
		p.mu.Unlock()
	}
	return outcome, err
}

func (p *Pool) take() (*child, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if last := len(p.idle) - 1; last >= 0 {
		c := p.idle[last]
		p.idle = p.idle[:last]
		return c, nil
	}
	return start(p.settings, p.env)
}

func (p *Pool) retire(c *child) {
	if err := c.stop(); err != nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.problems = append(p.problems, err)
	}
}

// Close waits for the workers to clean up, and reports what they could not. No Run may be under way.
func (p *Pool) Close() error {
	var stopping sync.WaitGroup
	for _, c := range p.idle {
		stopping.Go(func() { p.retire(c) })
	}
	stopping.Wait()
	if p.idle = nil; p.removeLessons != nil {
		p.removeLessons()
		p.removeLessons = nil
	}
	return errors.Join(p.problems...)
}

// Each runs jobs on all the workers, and gives their outcomes to report in order, on the caller's goroutine. If ctx
// ends, it leaves out those that were cut short.
func (p *Pool) Each(ctx context.Context, jobs []runner.Job, report func(int, plan.Outcome)) {
	outcomes, next := make([]chan plan.Outcome, len(jobs)), make(chan int, len(jobs))
	for i := range jobs {
		outcomes[i] = make(chan plan.Outcome, 1)
		next <- i
	}
	close(next)
	for range p.Size() {
		go func() {
			for i := range next {
				if outcome := p.Run(ctx, jobs[i]); ctx.Err() == nil {
					outcomes[i] <- outcome
				}
				close(outcomes[i])
			}
		}()
	}
	for i := range jobs {
		if outcome, whole := <-outcomes[i]; whole {
			report(i, outcome)
		}
	}
}

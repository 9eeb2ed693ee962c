package bootstrap

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"
)

// run is one apply or reset in progress.
type run struct {
	Tool
	config Config
	source dataSource
	hosts  []*host
	// chores are what the run must still do before it ends, oldest first.
	chores []*chore
	// abort fails the run from another goroutine.
	abort context.CancelCauseFunc
	// lifetime outlasts an interrupt: it bounds the clean-up, and the renewal of the locks that guard it.
	lifetime context.Context
	renewers sync.WaitGroup
}

type phase struct {
	name string
	run  func(*run, context.Context) error
	// preflight says that nothing has been changed up to the end of this phase.
	preflight bool
}

// ErrInterrupted is in the error of a run whose context ended.
var ErrInterrupted = errors.New("interrupted")

// PreflightError is a failure from before the run changed anything.
type PreflightError struct{ Err error }

func (e *PreflightError) Error() string { return e.Err.Error() + "\nNo host was changed." }
func (e *PreflightError) Unwrap() error { return e.Err }

func (t Tool) execute(outer context.Context, config Config, phases []phase) error {
	if err := config.Validate(); err != nil {
		return &PreflightError{err}
	}
	r := &run{Tool: t, config: config}
	r.source, _ = parseDataSource(config.DataSource) // Validate has parsed it
	for _, h := range config.Hosts {
		r.hosts = append(r.hosts, &host{Host: h, run: r})
	}
	ctx, abort := context.WithCancelCause(outer)
	defer abort(nil)
	lifetime, end := context.WithCancel(context.WithoutCancel(outer))
	defer r.renewers.Wait()
	defer end()
	if t.Abandon != nil {
		defer context.AfterFunc(t.Abandon, end)()
	}
	r.abort, r.lifetime = abort, lifetime

	err := r.runPhases(outer, ctx, phases)
	if t.Defects.NoCleanupOnInterrupt && errors.Is(err, ErrInterrupted) {
		return err
	}
	return r.cleanUp(err)
}

func (r *run) runPhases(outer, ctx context.Context, phases []phase) error {
	for _, p := range phases {
		r.Log.Info(p.name)
		err := p.run(r, ctx)
		switch {
		case err == nil:
			continue
		case outer.Err() != nil:
			err = ErrInterrupted
		case ctx.Err() != nil:
			err = context.Cause(ctx)
		}
		err = fmt.Errorf("%s: %w", p.name, err)
		if p.preflight {
			return &PreflightError{err}
		}
		return err
	}
	return nil
}

// limit bounds whatever is done under the returned context, even a command that never returns.
func (r *run) limit(ctx context.Context, d time.Duration) (context.Context, context.CancelFunc) {
	if r.Defects.UnboundedWait {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, d)
}

// final is an error that another try would not cure.
type final struct{ error }

func (f final) Unwrap() error { return f.error }

// retry returns the outcome of the last of at most so many tries.
func (r *run) retry(ctx context.Context, tries int, try func(context.Context) error) error {
	for n := 1; ; n++ {
		err := try(ctx)
		if _, isFinal := errors.AsType[final](err); err == nil || isFinal || n >= tries || !pause(ctx, r.Timings.Poll) {
			return err
		}
	}
}

// pause reports whether d passed before ctx ended.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

// inOrder runs steps until one fails.
func inOrder(ctx context.Context, steps ...func(context.Context) error) error {
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

package bootstrap

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-logr/logr/funcr"

	"github.com/righting-harness/righting"
	"github.com/righting-harness/righting/controllers/bootstrap"
)

const (
	apply = "apply"
	reset = "reset"
	// timeout is how long the user waits for an earlier run of the same name to end.
	timeout = 15 * time.Minute
)

// run is one invocation of the program.
type run struct {
	// name is the process's, which a later run may take over; id is the run's alone.
	name, id, command string
	password          string
	program           *righting.Program

	mu sync.Mutex
	// logged is as the program wrote it, before the harness redacts anything.
	logged strings.Builder
}

func registerRuns(s *righting.Suite) {
	for _, command := range []string{apply, reset} {
		s.Step(`I run `+command+`( again)`, `I run `+command, withUser(func(w *righting.World, u *user, _ righting.Args) error {
			return u.start(w, command, command)
		}))
		registerOutcomes(s, command, command, func(righting.Args) string { return command }, 0)
	}
	s.Step(`I run apply as {string}`, `I run apply as "second"`, withUser(func(w *righting.World, u *user, a righting.Args) error {
		return u.start(w, a.String(0), apply)
	}))
	registerOutcomes(s, `apply {string}`, `apply "second"`, func(a righting.Args) string { return a.String(0) }, 1)
}

// registerOutcomes adds the statements about the latest run that a subject names. The subject has so many placeholders.
func registerOutcomes(s *righting.Suite, subject, example string, name func(righting.Args) string, placeholders int) {
	check := func(pattern, sample string, holds func(*run, righting.Args) error) {
		s.Check(subject+" "+pattern, example+" "+sample, withUser(func(_ *righting.World, u *user, a righting.Args) error {
			r := u.latest(name(a))
			if r == nil {
				return fmt.Errorf("%s has not been run", name(a))
			}
			return holds(r, a)
		}))
	}
	plain := func(words string, holds func(ended bool, err error) bool) {
		check(words, words, func(r *run, _ righting.Args) error { return r.expect(holds) })
	}
	plain("has succeeded", func(ended bool, err error) bool { return ended && err == nil })
	plain("is still running", func(ended bool, _ error) bool { return !ended })
	plain("has been killed", func(_ bool, err error) bool { return errors.Is(err, righting.ErrKilled) })
	check("has failed, saying {string}", `has failed, saying "interrupted"`, func(r *run, a righting.Args) error {
		return r.expect(func(_ bool, err error) bool {
			return err != nil && !errors.Is(err, righting.ErrKilled) && strings.Contains(err.Error(), a.String(placeholders))
		})
	})
	check("has logged {string}", `has logged "waiting for the lock"`, func(r *run, a righting.Args) error {
		if output := r.output(); !strings.Contains(output, a.String(placeholders)) {
			return fmt.Errorf("%s has logged:\n%s", r.name, output)
		}
		return nil
	})
	check("has not shown the password", "has not shown the password", func(r *run, _ righting.Args) error {
		if output := r.output(); strings.Contains(output, r.password) {
			return fmt.Errorf("the password is in the output of %s:\n%s", r.name, output)
		}
		return nil
	})
}

func (u *user) latest(name string) *run {
	for _, r := range slices.Backward(u.runs) {
		if r.name == name {
			return r
		}
	}
	return nil
}

// start runs a command with the configuration as it is now, once the prompt is back.
func (u *user) start(w *righting.World, name, command string) error {
	if earlier := u.latest(name); earlier != nil {
		ended, err := w.Wait(timeout, func() bool { ended, _ := earlier.program.Result(); return ended })
		if err != nil {
			return err
		}
		if !ended {
			return fmt.Errorf("%s cannot be run again: the last one is still running after %v", name, timeout)
		}
	}
	datastore, err := w.Datastore(u.datastore)
	if err != nil {
		return err
	}
	config := u.config
	config.DataSource = datastore.URL
	r := &run{name: name, id: fmt.Sprintf("%s-%d", name, len(u.runs)+1), command: command, password: datastore.Password}
	tool := bootstrap.Tool{ID: r.id, Timings: u.timings, Defects: defectsOf(w)}
	r.program, err = w.Run(name, func(ctx context.Context, p *righting.Process) error {
		tool.HTTP, tool.Dial, tool.Abandon = p.HTTPClient(), p.Dial, p.Alive()
		tool.Log = funcr.New(func(_, line string) { r.log(p, line) }, funcr.Options{LogInfoLevel: new("")})
		if command == reset {
			return tool.Reset(ctx, config)
		}
		return tool.Apply(ctx, config)
	})
	if err == nil {
		u.runs = append(u.runs, r)
	}
	return err
}

// logfmt turns funcr's `"msg"="up" "host"="a"` into `up host=a`.
var logfmt = strings.NewReplacer(`"msg"=`, "", `"`, "")

func (r *run) log(p *righting.Process, line string) {
	line = logfmt.Replace(line)
	r.mu.Lock()
	r.logged.WriteString(line + "\n")
	r.mu.Unlock()
	p.Logger().Info(line)
}

// output is all that the user has seen of the run.
func (r *run) output() string {
	_, err := r.program.Result()
	r.mu.Lock()
	defer r.mu.Unlock()
	if err != nil {
		return r.logged.String() + err.Error()
	}
	return r.logged.String()
}

// expect says how the run stands, unless that is as wanted.
func (r *run) expect(wanted func(ended bool, err error) bool) error {
	switch ended, err := r.program.Result(); {
	case wanted(ended, err):
		return nil
	case !ended:
		lines := strings.Split(strings.TrimSpace(r.output()), "\n")
		return fmt.Errorf("%s is still running; it last logged: %s", r.name, lines[len(lines)-1])
	case err == nil:
		return fmt.Errorf("%s succeeded", r.name)
	case errors.Is(err, righting.ErrKilled):
		return fmt.Errorf("%s was killed", r.name)
	default:
		return fmt.Errorf("%s failed: %v", r.name, err)
	}
}

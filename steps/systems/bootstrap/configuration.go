package bootstrap

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/righting-harness/righting"
	"github.com/righting-harness/righting/controllers/bootstrap"
)

const firstVersion = "v1.28.2"

// user is the person at the keyboard: their configuration file, and the commands that they have run.
type user struct {
	datastore string
	config    bootstrap.Config
	timings   bootstrap.Timings
	runs      []*run
}

var errNotConfigured = errors.New(`bootstrap has no configuration; first give it one, with the step 'bootstrap is configured with datastore "db" and these hosts:'`)

func userOf(w *righting.World) (*user, error) {
	u := righting.State[user](w)
	if u.datastore == "" {
		return nil, righting.BadInput(errNotConfigured)
	}
	return u, nil
}

// withUser adapts a step that needs the configuration.
func withUser(step func(*righting.World, *user, righting.Args) error) func(*righting.World, righting.Args) error {
	return func(w *righting.World, a righting.Args) error {
		u, err := userOf(w)
		if err != nil {
			return err
		}
		return step(w, u, a)
	}
}

func registerConfiguration(s *righting.Suite) {
	s.Step(`bootstrap is configured with datastore {string} and these hosts:`,
		"bootstrap is configured with datastore \"db\" and these hosts:\n  | host-1 | controller |\n  | host-2 | worker     |", configure)
	s.Step(`bootstrap has these timings:`, "bootstrap has these timings:\n  | poll | 1s |", withUser(setTimings))
	s.Step(`I set the version in bootstrap's configuration to {string}`, `I set the version in bootstrap's configuration to "v1.28.3"`,
		withUser(func(_ *righting.World, u *user, a righting.Args) error {
			u.config.Version = a.String(0)
			return nil
		}))
}

func configure(w *righting.World, a righting.Args) error {
	if _, err := w.Datastore(a.String(0)); err != nil {
		return err
	}
	u := righting.State[user](w)
	if u.datastore == "" {
		u.timings, u.config.Version = bootstrap.DefaultTimings(), firstVersion
		keepSafetyRules(w, u)
	}
	u.datastore, u.config.APIAddress, u.config.Hosts = a.String(0), hostsOf(w).Balancer, nil
	for _, row := range a.Table() {
		if len(row) != 2 {
			return righting.BadInput(errors.New("each row needs a host and its role, such as | host-1 | controller |"))
		}
		if _, err := hostOf(w, row[0]); err != nil {
			return err
		}
		u.config.Hosts = append(u.config.Hosts, bootstrap.Host{Name: row[0], Role: bootstrap.Role(row[1])})
	}
	return nil
}

func setTimings(_ *righting.World, u *user, a righting.Args) error {
	t := &u.timings
	byName := map[string]*time.Duration{
		"poll": &t.Poll, "command": &t.Command, "wait": &t.Wait,
		"lock renewal": &t.LockRenewal, "lock expiry": &t.LockExpiry, "token": &t.Token,
	}
	for _, row := range a.Table() {
		if len(row) != 2 || byName[row[0]] == nil {
			names := strings.Join(slices.Sorted(maps.Keys(byName)), ", ")
			return righting.BadInput(fmt.Errorf("the row %q should be a timing and a duration; the timings are %s", row, names))
		}
		d, err := time.ParseDuration(row[1])
		if err != nil || d <= 0 {
			return righting.BadInput(fmt.Errorf("%s is %q; give a duration such as 2s", row[0], row[1]))
		}
		*byName[row[0]] = d
	}
	return nil
}

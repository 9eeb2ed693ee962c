package steps

import (
	"context"
	"fmt"
	"maps"
	"net"
	"slices"
	"sync/atomic"
	"time"

	"github.com/righting-harness/righting/clusters/datastore"
	"github.com/righting-harness/righting/sim/wire"
)

const cureForDatastore = `add it in an earlier step, with: a PostgreSQL datastore "NAME"`

func datastoreSteps() []definition {
	start := func(engine datastore.Engine, doc string) definition {
		return definition{
			pattern: `a ` + string(engine) + ` datastore {string}`, example: `a ` + string(engine) + ` datastore "db"`, doc: doc,
			check: func(s *scope, a Args) error { return s.declareDatastore(a.Text(0)) },
			act:   func(w *World, a Args) error { return w.addDatastore(engine, a.Text(0)) },
		}
	}
	away := func(words string, state wire.LinkState, takeAway func(datastore.Datastore, context.Context) error, doc string) definition {
		return definition{
			pattern: `datastore {target} ` + words + `( for {duration})`, example: `datastore "db" ` + words + ` for 1m`, doc: doc,
			act: onDatastore(func(w *World, s *store, a Args) error { return w.takeDatastoreAway(s, state, takeAway, a.Duration(1)) }),
		}
	}
	return slices.Concat([]definition{
		start(datastore.PostgreSQL, "Starts a database server with one user and one database. On kind it is real; elsewhere it answers logins, pings and SELECT 1."),
		start(datastore.MariaDB, "The same, in the MySQL protocol."),
	}, loginSteps(), asFaults([]definition{
		away("goes offline", wire.Cut, datastore.Datastore.Stop, "Its sessions end, and connections are refused. On kind its container is stopped."),
		away("goes silent", wire.Silent, datastore.Datastore.Pause, "Nothing is answered. On kind its container is paused."),
		{
			pattern: `datastore {target} is slow by {duration}( for {duration})`, example: `datastore "db" is slow by 2s`,
			doc: "Each connection, and each message on one, arrives that much later.",
			act: onDatastore(func(w *World, s *store, a Args) error {
				return w.beginOutage(wire.Link{Target: s.login.Name, State: wire.Slow, Delay: a.Duration(1)}, a.Duration(2), nil, nil)
			}),
		}, {
			pattern: `datastore {target} comes back`, example: `datastore "db" comes back`, doc: "Ends any of those.",
			act: onDatastore(func(w *World, s *store, _ Args) error { return w.endOutage("", s.login.Name) }),
		},
	}))
}

func (s *scope) declareDatastore(name string) error {
	if !isHostName(name) {
		return fmt.Errorf("%q is no name for a datastore; use lower-case letters, digits and hyphens", name)
	}
	return s.declareTarget(name)
}

// store is a running datastore, and what the scenario's user knows of it.
type store struct {
	datastore.Datastore
	// login is the user's copy, whose password may be wrong.
	login datastore.Login
	// password is the server's. A server that is away learns of it on its return.
	password string
	away     bool
	// passwords counts those made so far.
	passwords int
	real      bool
	// secrets hold the user's copy.
	secrets []objectRef
	// mismatches are the faults that keep the user's password from being the server's. Any goroutine may read them.
	mismatches atomic.Pointer[[]*wire.Fault]
}

// stores are a scenario's datastores, by name.
type stores map[string]*store

// onDatastore adapts a step whose first placeholder names a datastore.
func onDatastore(act func(*World, *store, Args) error) func(*World, Args) error {
	return func(w *World, a Args) error {
		s, err := w.store(a.Text(0))
		if err != nil {
			return err
		}
		return act(w, s, a)
	}
}

// store finds a datastore by name; "" is the only one.
func (w *World) store(name string) (*store, error) {
	all := *State[stores](w)
	names := slices.Sorted(maps.Keys(all))
	switch {
	case all[name] != nil:
		return all[name], nil
	case name != "":
		return nil, unknown("datastore", name, names, cureForDatastore)
	case len(names) == 0:
		return nil, badInput("there is no datastore yet; %s", cureForDatastore)
	case len(names) > 1:
		return nil, badInput(`the datastores are %q; say which, as in: the password for datastore %q`, names, names[0])
	}
	return all[names[0]], nil
}

// Datastore returns the user's login for a datastore, with the wrong password if a step has said so.
func (w *World) Datastore(name string) (datastore.Login, error) {
	s, err := w.store(name)
	if err != nil {
		return datastore.Login{}, err
	}
	return s.login, nil
}

func (w *World) addDatastore(engine datastore.Engine, name string) error {
	provider, real := w.runner.Backend.(datastore.Provider)
	s := &store{login: datastore.Login{Engine: engine, Name: name, User: "app", Database: "app"}, real: real}
	s.mismatches.Store(new([]*wire.Fault))
	s.password = w.newPassword(s)
	s.login.Password = s.password
	spec := datastore.Spec{Login: s.login, Unmodelled: w.unmodelled}
	if real {
		var err error
		if s.Datastore, err = provider.NewDatastore(w.ctx, spec); err != nil {
			return fmt.Errorf("starting datastore %q: %w", name, err)
		}
	} else {
		s.Datastore = datastore.NewMemory(spec)
	}
	w.closeAtEnd(name, s.Datastore)
	if err := w.addTarget(Target{Sort: "datastore", Name: name}, wire.Endpoint{Dial: s.dial}); err != nil {
		return err
	}
	all := State[stores](w)
	if *all == nil {
		*all = stores{}
	}
	(*all)[name] = s
	return nil
}

func (s *store) dial(ctx context.Context) (net.Conn, error) {
	conn, err := s.Dial(ctx)
	if err == nil {
		for _, fault := range *s.mismatches.Load() {
			fault.Fire("a client connected to the datastore")
		}
	}
	return conn, err
}

func (w *World) takeDatastoreAway(s *store, state wire.LinkState, takeAway func(datastore.Datastore, context.Context) error, d time.Duration) error {
	var password string
	return w.beginOutage(wire.Link{Target: s.login.Name, State: state}, d, func() error {
		s.away, password = true, s.password
		return takeAway(s.Datastore, w.ctx)
	}, func() error {
		s.away = false
		if err := s.Resume(w.ctx); err != nil || password == s.password {
			return err
		}
		return s.SetPassword(w.ctx, s.password)
	})
}

package core

import (
	"fmt"

	"github.com/righting-harness/righting/sim/backend"
	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/world"
	"github.com/righting-harness/righting/steps/vocab"
)

var datastoreKinds = []plan.Kind{{
	Topic: "Datastores", Action: datastore{Engine: backend.PostgreSQL},
	Sentence: `a PostgreSQL datastore {name:string}`, Example: `a PostgreSQL datastore "db"`,
	Doc: "Starts a database server with one user and one database. On kind it is real; elsewhere it answers logins, pings and SELECT 1.",
}, {
	Topic: "Datastores", Action: datastore{Engine: backend.MariaDB},
	Sentence: `a MariaDB datastore {name:string}`, Example: `a MariaDB datastore "db"`, Doc: "Starts a database server that speaks the MySQL protocol.",
}, {
	Topic: "Datastores", Action: login{},
	Sentence: `the login for datastore {target} is kept in {object}`, Example: `the login for datastore "db" is kept in Secret "db-login"`,
	Doc: "Writes the user's copy under the keys username, password, database and url, and again whenever it changes.",
}}

type datastore struct {
	Engine backend.Engine
	Name   string
}

func (a datastore) Check(s *vocab.Scope) error {
	if !world.IsHostName(a.Name) {
		return fmt.Errorf("%q is no name for a datastore; use lower-case letters, digits and hyphens", a.Name)
	}
	return s.DeclareTarget(a.Name)
}

func (a datastore) Do(w *world.World) error { return w.Datastores.Add(a.Engine, a.Name) }

type login struct {
	Target string
	Object ref.Object
}

func (a login) Check(s *vocab.Scope) error {
	if kind, _ := s.Resolve(a.Object.Kind); kind.Kind != "Secret" {
		return fmt.Errorf(`a login cannot be kept in %s; name a Secret`, a.Object)
	}
	return nil
}

func (a login) Do(w *world.World) error {
	d, err := w.Datastores.Get(a.Target)
	if err != nil {
		return err
	}
	return d.KeepLoginIn(a.Object)
}

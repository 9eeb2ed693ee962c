// Package datastoretest holds the test that in-memory and real datastores must both pass.
//
// It is internal to Righting: its exports are no promise.
package datastoretest

import (
	"context"
	"database/sql"
	"errors"
	"net"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/righting-harness/righting/clusters/internal/datastore"
	"github.com/righting-harness/righting/sim/backend"
)

// Login returns the login that a datastore under test should be started with.
func Login(engine backend.Engine) backend.Login {
	return backend.Login{Engine: engine, Name: "db", User: "app", Password: "first-password", Database: "app"}
}

// Conformance drives a datastore through every fault, with the engine's real driver.
func Conformance(t *testing.T, store backend.Datastore, login backend.Login) {
	ctx := t.Context()
	ping := func(ctx context.Context, l backend.Login) error { return datastore.Ping(ctx, l.URL(), dialer(store)) }
	must := func(what string, err error) {
		t.Helper()
		if err != nil {
			t.Fatalf("%s: %v", what, err)
		}
	}
	refused := func(what string, l backend.Login, postgres, mariadb string) {
		t.Helper()
		want := map[backend.Engine]string{backend.PostgreSQL: postgres, backend.MariaDB: mariadb}[l.Engine]
		if err := ping(ctx, l); Code(err) != want {
			t.Fatalf("%s: got %v, want error %s", what, err, want)
		}
	}

	session := Connect(t, store, login)
	must("ping", session.PingContext(ctx))
	must("query", selectOne(ctx, session))

	wrong := login
	wrong.Password = "wrong"
	refused("wrong password", wrong, "28P01", "1045")
	wrong = login
	wrong.User = "nobody"
	refused("wrong user", wrong, "28P01", "1045")
	wrong = login
	wrong.Database = "absent"
	refused("wrong database", wrong, "3D000", "1044")

	old := login
	login.Password = `it's a \new; "password"`
	must("rotate", store.SetPassword(ctx, login.Password))
	refused("old password", old, "28P01", "1045")
	must("new password", ping(ctx, login))
	must("a session from before the rotation", selectOne(ctx, session))

	must("pause", store.Pause(ctx))
	answered := make(chan error, 1)
	go func() { answered <- selectOne(ctx, session) }()
	brief, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	if err := ping(brief, login); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("login while paused: got %v, want a time-out", err)
	}
	if len(answered) > 0 {
		t.Fatalf("a query returned while paused: %v", <-answered)
	}
	must("resume", store.Resume(ctx))
	must("the query sent while paused", <-answered)

	must("stop", store.Stop(ctx))
	if selectOne(ctx, session) == nil {
		t.Fatal("a session outlived the server")
	}
	if ping(ctx, login) == nil {
		t.Fatal("a stopped server accepted a login")
	}
	must("start", store.Resume(ctx))
	must("login after a restart", ping(ctx, login))
	refused("old password after a restart", old, "28P01", "1045")

	must("pause again", store.Pause(ctx))
	must("stop while paused", store.Stop(ctx))
	must("start again", store.Resume(ctx))
	must("login after both", ping(ctx, login))
}

// Connect opens one session that lasts until the test ends.
func Connect(t *testing.T, store backend.Datastore, login backend.Login) *sql.Conn {
	t.Helper()
	db, err := open(login, dialer(store))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	session, err := db.Conn(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return session
}

// Code returns the SQLSTATE of a PostgreSQL error, the number of a MySQL one, or "".
func Code(err error) string {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return refusal.Code
	}
	if refusal, ok := errors.AsType[*mysql.MySQLError](err); ok {
		return strconv.Itoa(int(refusal.Number))
	}
	return ""
}

func dialer(store backend.Datastore) datastore.DialFunc {
	return func(ctx context.Context, _, _ string) (net.Conn, error) { return store.Dial(ctx) }
}

func open(login backend.Login, dial datastore.DialFunc) (*sql.DB, error) {
	if dsn, ok := strings.CutPrefix(login.URL(), "mysql://"); ok {
		config, err := mysql.ParseDSN(dsn)
		if err != nil {
			return nil, err
		}
		config.DialFunc, config.Logger = dial, &mysql.NopLogger{}
		connector, err := mysql.NewConnector(config)
		if err != nil {
			return nil, err
		}
		return sql.OpenDB(connector), nil
	}
	config, err := pgx.ParseConfig(login.URL())
	if err != nil {
		return nil, err
	}
	config.DialFunc = dial
	config.LookupFunc = func(_ context.Context, host string) ([]string, error) { return []string{host}, nil }
	return stdlib.OpenDB(*config), nil
}

func selectOne(ctx context.Context, session *sql.Conn) error {
	var one int
	if err := session.QueryRowContext(ctx, "SELECT 1").Scan(&one); err != nil {
		return err
	}
	if one != 1 {
		return errors.New("SELECT 1 gave " + strconv.Itoa(one))
	}
	return nil
}

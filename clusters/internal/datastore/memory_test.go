package datastore_test

import (
	"io"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/righting-harness/righting/clusters/internal/datastore"
	"github.com/righting-harness/righting/clusters/internal/datastore/datastoretest"
	"github.com/righting-harness/righting/sim/backend"
)

// onEachEngine runs test in a bubble, which fails if a goroutine of the server outlives Close.
func onEachEngine(t *testing.T, test func(t *testing.T, store backend.Datastore, login backend.Login, unmodelled <-chan string)) {
	for _, engine := range []backend.Engine{backend.PostgreSQL, backend.MariaDB} {
		t.Run(string(engine), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				login, unmodelled := datastoretest.Login(engine), make(chan string, 8)
				store := datastore.NewMemory(backend.DatastoreSpec{Login: login, Unmodelled: func(what string) { unmodelled <- what }})
				t.Cleanup(func() { _ = store.Close() })
				test(t, store, login, unmodelled)
				if len(unmodelled) > 0 {
					t.Error(<-unmodelled)
				}
			})
		})
	}
}

func TestConformance(t *testing.T) {
	onEachEngine(t, func(t *testing.T, store backend.Datastore, login backend.Login, _ <-chan string) {
		datastoretest.Conformance(t, store, login)
	})
}

func TestOtherQueriesAreRefusedAndReported(t *testing.T) {
	onEachEngine(t, func(t *testing.T, store backend.Datastore, login backend.Login, unmodelled <-chan string) {
		session := datastoretest.Connect(t, store, login)
		for _, arguments := range [][]any{nil, {7}} { // plain, and prepared
			_, err := session.ExecContext(t.Context(), "SELECT 1 FROM orders", arguments...)
			if datastoretest.Code(err) == "" || !strings.Contains(err.Error(), "--backend kind") {
				t.Errorf("got %v, want a server error that names the cure", err)
			}
			if what := <-unmodelled; !strings.Contains(what, "FROM orders") {
				t.Errorf("reported %q, want the query", what)
			}
		}
		if err := session.PingContext(t.Context()); err != nil {
			t.Errorf("the session did not survive: %v", err)
		}
	})
}

func TestAMalformedLoginEndsTheConnection(t *testing.T) {
	onEachEngine(t, func(t *testing.T, store backend.Datastore, _ backend.Login, _ <-chan string) {
		conn, err := store.Dial(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		if _, err := conn.Write([]byte{1, 0, 0, 1, 0}); err != nil {
			t.Fatal(err)
		}
		if _, err := io.ReadAll(conn); err != nil {
			t.Errorf("got %v, want the server to hang up", err)
		}
	})
}

//go:build kind

package kind

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/righting-harness/righting/clusters/hosts"
	"github.com/righting-harness/righting/clusters/hosts/machine"
	"github.com/righting-harness/righting/clusters/internal/datastore/datastoretest"
	"github.com/righting-harness/righting/sim/backend"
)

func TestDatastores(t *testing.T) {
	for engine, denial := range map[backend.Engine]string{backend.PostgreSQL: "28P01", backend.MariaDB: "1045"} {
		t.Run(string(engine), func(t *testing.T) {
			b, login := New("").(*provider), datastoretest.Login(engine)
			t.Cleanup(func() { closeOrFail(t, b.Close) })
			store, err := b.NewDatastore(t.Context(), backend.DatastoreSpec{Login: login})
			if err != nil {
				t.Fatal(err)
			}
			t.Cleanup(func() { closeOrFail(t, store.Close) })
			t.Run("Conformance", func(t *testing.T) { datastoretest.Conformance(t, store, login) })
			// The server has been restarted by now, so this also shows that its name still leads to it.
			t.Run("Kine", func(t *testing.T) { testKine(t, b, store, login, denial) })
		})
	}
}

// testKine starts a host's service with a password that is not yet the server's, and then makes it so.
func testKine(t *testing.T, b *provider, store backend.Datastore, login backend.Login, denial string) {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	changed := make(chan struct{}, 1)
	host, err := b.NewHost(ctx, backend.HostSpec{Name: "host-1", Changed: func() {
		select {
		case changed <- struct{}{}:
		default:
		}
	}})
	if err != nil {
		t.Fatal(err)
	}
	defer closeOrFail(t, host.Close)
	await := func(what string, done func(machine.State) bool) {
		t.Helper()
		for !done(host.(hosts.Host).State()) {
			select {
			case <-changed:
			case <-ctx.Done():
				t.Fatalf("waiting for %s: the host is %+v", what, host.(hosts.Host).State().Facts)
			}
		}
	}
	command := func(method, path, field, value string) {
		t.Helper()
		body, _ := json.Marshal(map[string]string{field: value})
		reply := httptest.NewRecorder()
		host.ServeHTTP(reply, httptest.NewRequestWithContext(ctx, method, path, bytes.NewReader(body)))
		if reply.Code != http.StatusOK {
			t.Fatalf("%s %s: %d %s", method, path, reply.Code, reply.Body)
		}
	}

	login.Password = "next-password"
	config, _ := json.Marshal(machine.Config{DataSource: login.URL()})
	command(http.MethodPut, "/files/binary", "content", "v1.28.2")
	command(http.MethodPut, "/files/config", "content", string(config))
	command(http.MethodPut, "/unit", "role", machine.Controller)
	command(http.MethodPost, "/start", "", "")
	await("kine to be refused", func(s machine.State) bool { return strings.Contains(s.Log, denial) })
	if state := host.(hosts.Host).State(); state.Ready || strings.Contains(state.Log, login.Password) {
		t.Fatalf("with a wrong password the host is %+v", state.Facts)
	}
	if err := store.SetPassword(ctx, login.Password); err != nil {
		t.Fatal(err)
	}
	await("kine to serve", func(s machine.State) bool { return s.Ready })
}

func closeOrFail(t *testing.T, closer func() error) {
	t.Helper()
	if err := closer(); err != nil {
		t.Error(err)
	}
}

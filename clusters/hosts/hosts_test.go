package hosts_test

import (
	"context"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/righting-harness/righting/sim/backend"

	"github.com/righting-harness/righting/clusters/hosts"
	"github.com/righting-harness/righting/clusters/hosts/machine"
)

// direct is a network on which every address is one handler.
type direct struct{ http.Handler }

func (d direct) RoundTrip(r *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	d.ServeHTTP(recorder, r)
	return recorder.Result(), nil
}

// cluster returns two hosts that are reached as containers are, over a socket, with a store that is always up.
func cluster(t *testing.T) (first, second hosts.Host) {
	made := make([]backend.Host, 2)
	for i := range made {
		relay := machine.NewRelay()
		m := machine.New(machine.Surroundings{
			Call: relay.Call, Changed: func() {},
			Sleep: func(ctx context.Context, _ time.Duration) error { return ctx.Err() },
			Store: func(ctx context.Context, _ string, up func(), _ func(string)) error {
				up()
				<-ctx.Done()
				return nil
			},
		})
		server := httptest.NewServer(machine.Control(m, relay))
		spec := backend.HostSpec{Name: backend.HostName(i), Network: direct{hosts.Balancers{}.NewBalancer(made)}, Changed: func() {}}
		host, err := hosts.Connect(t.Context(), spec, server.Listener.Addr().String())
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() {
			if err := host.Close(); err != nil {
				t.Error(err)
			}
			_ = m.Close()
			server.Close()
		})
		made[i] = host
	}
	return made[0].(hosts.Host), made[1].(hosts.Host)
}

// expect sends "METHOD PATH [BODY]" for a run, guarded by its lock if the run's name ends in "!".
func expect(t *testing.T, status int, host hosts.Host, run string, commands ...string) {
	t.Helper()
	for _, command := range commands {
		parts := append(strings.SplitN(command, " ", 3), "")
		request, recorder := httptest.NewRequest(parts[0], parts[1], strings.NewReader(parts[2])), httptest.NewRecorder()
		name, guarded := strings.CutSuffix(run, "!")
		request.Header.Set(machine.RunHeader, name)
		if guarded {
			request.Header.Set(machine.GuardHeader, name)
		}
		host.ServeHTTP(recorder, request)
		if recorder.Code != status {
			t.Fatalf("%s: got %d %s, want %d", command, recorder.Code, recorder.Body, status)
		}
	}
}

var install = []string{
	`PUT /files/binary {"content": "v1.28.2"}`, `PUT /files/config {"content": "{\"apiAddress\": \"api\"}"}`, `PUT /unit {"role": "controller"}`,
}

func TestAJoinNeedsAValidToken(t *testing.T) {
	leader, joiner := cluster(t)
	issue := `PUT /tokens/host-2 {"role": "controller", "lifetime": 60000000000}`
	expect(t, http.StatusServiceUnavailable, leader, "a", issue)
	expect(t, http.StatusOK, leader, "a", append(install, "POST /start", "GET /api")...)
	expect(t, http.StatusOK, joiner, "a", append(install, "GET /reach/api")...)
	tryToken := func(status int, meanwhile func()) {
		t.Helper()
		expect(t, http.StatusOK, leader, "a", issue)
		expect(t, http.StatusOK, joiner, "a", `PUT /files/token {"content": "`+leader.State().Tokens[0].Secret+`"}`)
		meanwhile()
		expect(t, http.StatusOK, joiner, "a", "POST /start")
		expect(t, status, joiner, "a", "GET /api")
	}
	tryToken(http.StatusGone, func() { expect(t, http.StatusOK, leader, "a", "DELETE /tokens/host-2") })
	tryToken(http.StatusGone, func() {
		if err := leader.Tamper(t.Context(), machine.Tampering{SkewClock: time.Hour}); err != nil {
			t.Fatal(err)
		}
	})
	if log := joiner.State().Log; !strings.Contains(log, "not valid") {
		t.Errorf("the service logged %q, want the reason", log)
	}
	tryToken(http.StatusOK, func() {})
	if members := leader.State().Members; !slices.Equal(members, []string{"host-2"}) || !joiner.State().Joined {
		t.Errorf("the members are %q, and the joiner is %+v", members, joiner.State())
	}
	expect(t, http.StatusConflict, joiner, "a", "DELETE /data", "DELETE /unit")
}

func TestTheLockStopsOnlyThoseWhoAskAndTheJournalShowsTheRest(t *testing.T) {
	host, _ := cluster(t)
	expect(t, http.StatusOK, host, "a", "PUT /lock {}")
	expect(t, http.StatusConflict, host, "b", "PUT /lock {}", `PUT /lock {"replaces": {"owner": "a"}}`)
	expect(t, http.StatusPreconditionFailed, host, "b!", install[0], "PATCH /lock", "DELETE /lock")
	expect(t, http.StatusOK, host, "b", install[0])
	want := []machine.Change{{Run: "a", Action: machine.TakeLock}, {Run: "b", Action: machine.WriteFile, Holder: "a"}}
	if got := host.State().Journal; !slices.Equal(got, want) {
		t.Errorf("the journal is %+v, want %+v", got, want)
	}
}

func TestSourceHoldsTheWholeProgram(t *testing.T) {
	embedded, _ := fs.Glob(hosts.Source, "*/*.go")
	onDisk, _ := filepath.Glob("*/*.go")
	onDisk = slices.DeleteFunc(onDisk, func(path string) bool { return strings.HasSuffix(path, "_test.go") })
	if !slices.Equal(embedded, onDisk) {
		t.Errorf("Source holds %q, want %q", embedded, onDisk)
	}
}

package world

import (
	"errors"
	"maps"
	"net/http"
	"net/url"
	"os"
	"runtime/debug"
	"sync"

	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/run"
	"github.com/righting-harness/righting/sim/sched"
)

// Environment is the variables that the scenario's steps have set.
type Environment struct {
	run    *run.Run
	hidden bool

	mu     sync.Mutex
	values map[string]string
}

// Set sets one for every controller that starts from now on.
func (e *Environment) Set(name, value string) error {
	if err := e.setenv(name, value); err != nil {
		return result.BadInput("%s cannot be set: %v", name, err)
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.values[name] = value
	return nil
}

func (e *Environment) variables() map[string]string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return maps.Clone(e.values)
}

// setenv changes this process's environment until the scenario ends.
func (e *Environment) setenv(name, value string) error {
	old, wasSet := os.LookupEnv(name)
	if err := os.Setenv(name, value); err != nil {
		return err
	}
	e.run.OnClose(func(bool) {
		if _ = os.Unsetenv(name); wasSet { // the name was just accepted
			_ = os.Setenv(name, old)
		}
	})
	return nil
}

// noCluster is a kubeconfig that loads, so that GetConfigOrDie does not end the process, and whose server says what to do.
const noCluster = `{"apiVersion": "v1", "kind": "Config", "current-context": "none",
"contexts": [{"name": "none", "context": {"cluster": "none"}}],
"clusters": [{"name": "none", "cluster": {"server": "http://use-mgr.GetConfig.invalid"}}]}`

// hideKubeconfig keeps a controller in this process that loads a kubeconfig of its own from the user's real cluster.
func (e *Environment) hideKubeconfig() error {
	if _, chosen := e.variables()["KUBECONFIG"]; chosen || e.hidden {
		return nil
	}
	e.hidden = true
	file, err := os.CreateTemp("", "righting-kubeconfig-")
	if err != nil {
		return err
	}
	e.run.OnClose(func(bool) { _ = os.Remove(file.Name()) })
	_, err = file.WriteString(noCluster)
	return errors.Join(err, file.Close(), e.setenv("KUBECONFIG", file.Name()), e.setenv("KUBERNETES_SERVICE_HOST", ""))
}

// ForbidRealHTTP makes a call through net/http's default transport end the run, and returns the undo. A quick real
// reply would slip past the watchdog, and make the run depend on the world outside.
func (e *Environment) ForbidRealHTTP() (restore func()) {
	previous := http.DefaultTransport
	// Proxy is the one hook that runs on the caller's goroutine.
	http.DefaultTransport = &http.Transport{Proxy: func(request *http.Request) (*url.URL, error) {
		err := result.Errorf(result.CheckUnmodelled, "%s makes a real HTTP call to %s, which cannot be simulated; "+
			"give it the HTTP client of righting.ProcessOf(mgr), and serve a fake with World.Serve", sched.PlaceOf(string(debug.Stack())), request.URL.Host)
		e.run.Fail(err)
		return nil, err
	}}
	return func() { http.DefaultTransport = previous }
}

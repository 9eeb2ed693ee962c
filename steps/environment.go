package steps

import (
	"errors"
	"maps"
	"os"
	"sync"
)

const variablePattern = `the environment variable {word} is {string}`

// variables are those that the scenario's steps have set.
type variables struct {
	mu     sync.Mutex
	values map[string]string
	// fenced is set once the process's own kubeconfig is out of reach.
	fenced bool
}

func (w *World) setVariable(name, value string) error {
	if err := w.setenv(name, value); err != nil {
		return badInput("%s cannot be set: %v", name, err)
	}
	v := State[variables](w)
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.values == nil {
		v.values = map[string]string{}
	}
	v.values[name] = value
	return nil
}

// stepVariables may be called by any goroutine.
func (w *World) stepVariables() map[string]string {
	v := State[variables](w)
	v.mu.Lock()
	defer v.mu.Unlock()
	return maps.Clone(v.values)
}

// setenv changes this process's environment until the scenario ends.
func (w *World) setenv(name, value string) error {
	old, wasSet := os.LookupEnv(name)
	if err := os.Setenv(name, value); err != nil {
		return err
	}
	w.cleanUp(func(bool) {
		if _ = os.Unsetenv(name); wasSet { // the name was just accepted
			_ = os.Setenv(name, old)
		}
	})
	return nil
}

// deadEnd is a kubeconfig that loads, so that GetConfigOrDie does not end the process, and whose server says what to do.
const deadEnd = `{"apiVersion": "v1", "kind": "Config", "current-context": "none",
"contexts": [{"name": "none", "context": {"cluster": "none"}}],
"clusters": [{"name": "none", "cluster": {"server": "http://use-mgr.GetConfig.invalid"}}]}`

// fenceKubeconfig keeps a controller in this process that loads a kubeconfig of its own from the user's real cluster.
func (w *World) fenceKubeconfig() error {
	v := State[variables](w)
	if _, chosen := w.stepVariables()["KUBECONFIG"]; chosen || v.fenced {
		return nil
	}
	v.fenced = true
	file, err := os.CreateTemp("", "righting-kubeconfig-")
	if err != nil {
		return err
	}
	w.cleanUp(func(bool) { _ = os.Remove(file.Name()) })
	_, err = file.WriteString(deadEnd)
	return errors.Join(err, file.Close(), w.setenv("KUBECONFIG", file.Name()), w.setenv("KUBERNETES_SERVICE_HOST", ""))
}

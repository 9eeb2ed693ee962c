package command

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/righting-harness/righting/sim/sched"
)

// inherited are the variables that a program needs to be found, built and run. Go's are spelled out, since GO* would
// take in GOOGLE_APPLICATION_CREDENTIALS.
var inherited = strings.Fields(`PATH USER LOGNAME SHELL LANG LANGUAGE LC_* TZ SSL_CERT_FILE SSL_CERT_DIR LD_LIBRARY_PATH DYLD_*
	GOROOT GOPATH GOCACHE GOMODCACHE GOENV GOFLAGS GOWORK GOTOOLCHAIN GOEXPERIMENT GOAMD64 GOARM64 GOFIPS140
	GOPROXY GONOPROXY GOPRIVATE GOSUMDB GONOSUMDB GOINSECURE GOVCS GODEBUG GOGC GOMEMLIMIT GOMAXPROCS GOTRACEBACK GORACE GOCOVERDIR
	CGO_* CC CXX PKG_CONFIG_PATH JAVA_HOME VIRTUAL_ENV PYTHONPATH PYTHONHOME PYTHONUSERBASE NODE_PATH CARGO_HOME RUSTUP_HOME RUSTUP_TOOLCHAIN`)

// toolFolders says where the toolchains keep what they would otherwise look for in the scratch home.
var toolFolders = sync.OnceValue(func() map[string]string {
	folders := map[string]string{}
	ask := exec.Command("go", "env", "-json", "GOENV", "GOPATH", "GOCACHE", "GOMODCACHE")
	ask.Env = append(os.Environ(), "GOTOOLCHAIN=local")
	if answer, err := ask.Output(); err == nil { // without Go, nothing needs them
		_ = json.Unmarshal(answer, &folders)
	}
	if home, err := os.UserHomeDir(); err == nil {
		for name, folder := range map[string]string{"CARGO_HOME": ".cargo", "RUSTUP_HOME": ".rustup", "PYTHONUSERBASE": ".local"} {
			folders[name] = filepath.Join(home, folder)
		}
	}
	return folders
})

func (s *surroundings) home() string { return filepath.Join(s.scratch, "home") }

// environment holds nothing of the user's that could lead to another cluster or to a cloud, unless the user passes it on.
func (s *surroundings) environment(prepared map[string]string) ([]string, error) {
	kubeconfig, err := s.value(Placeholder{Type: Kubeconfig})
	if err != nil {
		return nil, err
	}
	env := maps.Clone(toolFolders())
	maps.Copy(env, Passed(slices.Concat(inherited, s.PassEnv)))
	maps.Copy(env, prepared)
	env["HOME"], env["TMPDIR"], env["KUBECONFIG"], env["KUBERC"] = s.home(), filepath.Join(s.scratch, "tmp"), kubeconfig, "off"
	if err := errors.Join(os.MkdirAll(env["TMPDIR"], 0o700), turnOffGoTelemetry(s.home())); err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(s.Env)) {
		if env[name], err = Expand(s.Env[name], s.value); err != nil {
			return nil, err
		}
	}
	maps.Copy(env, s.StepEnv)
	env[markVariable] = s.scratch
	// No proxy could reach the scenario's servers.
	direct := strings.Trim(cmp.Or(env["NO_PROXY"], env["no_proxy"])+",127.0.0.1", ",")
	env["NO_PROXY"], env["no_proxy"] = direct, direct
	var entries []string
	for _, name := range slices.Sorted(maps.Keys(env)) {
		entries = append(entries, name+"="+env[name])
	}
	return entries, nil
}

// Passed returns the variables of this process that have some names, or with a * prefixes, and are not withheld.
func Passed(patterns []string) map[string]string {
	env := map[string]string{}
	for _, entry := range os.Environ() {
		if name, value, _ := strings.Cut(entry, "="); listed(patterns, name) && !Withheld(name) {
			env[name] = value
		}
	}
	if settings, passed := env["GODEBUG"]; passed {
		env["GODEBUG"] = strings.Trim(strings.Replace(settings, sched.GoSettings, "", 1), ",") // those are for this process alone
	}
	return env
}

func listed(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		prefix, isPrefix := strings.CutSuffix(pattern, "*")
		return name == pattern || isPrefix && strings.HasPrefix(name, prefix)
	})
}

// ownVariables lead a program to its scratch home and to the scenario's cluster.
var ownVariables = regexp.MustCompile(`^(HOME|TMPDIR|XDG_(\w+_HOME|RUNTIME_DIR)|KUBECONFIG|KUBECACHEDIR|KUBERC|KUBERNETES_(SERVICE_|PORT|MASTER).*|HELM_KUBE.*)$`)

// Withheld says whether a variable is one that no command inherits, whatever PassEnv says.
func Withheld(variable string) bool { return ownVariables.MatchString(variable) }

package lockstep

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/righting-harness/righting/sim/process"
	"github.com/righting-harness/righting/sim/process/command"
	"github.com/righting-harness/righting/sim/process/pod"
)

// These paths are as the program sees them. The overlay finds them beneath a scratch folder.
const (
	ownDir  = "/var/run/righting"
	homeDir = ownDir + "/home"
	tempDir = "/tmp"
	// certDir is where controller-runtime looks for a webhook's certificate.
	certDir = tempDir + "/k8s-webhook-server/serving-certs"
)

// surroundings are the files, ports and variables of one life. In virtual time they are the same in every run, to the byte.
type surroundings struct {
	Launcher
	life  *process.Life
	files map[string]string
	ports []string
}

// prepare writes what the program finds beneath root on either clock, and returns how its pod, if it has one, starts it.
// changing is told when a mounted file is about to change.
func (s *surroundings) prepare(root string, changing func()) (start pod.Command, err error) {
	place := s.life.Placement()
	s.files = map[string]string{
		pod.AccountDir + "/namespace": place.Namespace(), pod.AccountDir + "/token": pod.Token, pod.AccountDir + "/ca.crt": pod.ServingFiles()["ca.crt"],
		tempDir + "/": "",
	}
	start.Env = map[string]string{"HOSTNAME": s.life.Actor.Name}
	if place.Pod != nil {
		if start, err = s.life.StartAsPod(root, changing); err != nil {
			return start, err
		}
	}
	// An operator that mounts a folder there fills it in its own way.
	if !slices.ContainsFunc(s.podMounts(), func(mount string) bool { return strings.HasPrefix(certDir+"/", mount+"/") && mount != tempDir }) {
		for name, text := range pod.ServingFiles() {
			s.files[certDir+"/"+name] = text
		}
	}
	maps.Copy(start.Env, map[string]string{"KUBERNETES_SERVICE_HOST": ownCluster, "KUBERNETES_SERVICE_PORT": "443", "SSL_CERT_FILE": pod.AccountDir + "/ca.crt"})
	return start, writeFiles(root, s.files)
}

func (s *surroundings) podMounts() []string {
	if own := s.life.Placement().Pod; own != nil {
		return own.Mounts()
	}
	return nil
}

var absolutePath = regexp.MustCompile(`(?:^|[=,])(/[^,:=]+)`)

// mounts spells for the overlay which paths lie beneath the root: its own, and then the others, but for the project and
// the files of this machine that the user names.
func (s *surroundings) mounts(others ...string) string {
	paths := slices.Concat(s.podMounts(), []string{"/var/run/secrets", ownDir, path.Dir(certDir)})
	paths = slices.DeleteFunc(paths, func(mount string) bool { return mount == tempDir })
	kept := []string{s.Dir, s.Binary.Source, s.Binary.Path, "/proc", "/sys", "/dev", "/usr/share/zoneinfo"}
	for _, text := range slices.Concat(s.Args, slices.Sorted(maps.Values(s.Env)), slices.Sorted(maps.Values(s.life.Placement().Env()))) {
		for _, match := range absolutePath.FindAllStringSubmatch(text, -1) {
			kept = append(kept, match[1])
		}
	}
	for _, own := range kept {
		if own != "" && own != tempDir {
			paths = append(paths, "!"+own)
		}
	}
	return strings.Join(append(paths, others...), ":") + ":"
}

// inVirtualTime returns the command of a life. A program that starts as a pod has a whole file system of its own.
func (s *surroundings) inVirtualTime(root string, changing func()) (*exec.Cmd, error) {
	start, err := s.prepare(root, changing)
	if err != nil {
		return nil, err
	}
	cmd, env := exec.Command(s.Binary.Path, start.Args...), command.Passed(s.PassEnv)
	maps.Copy(env, start.Env)
	clear(s.files)
	// A pod's limits on the collector would only slow the run.
	maps.Copy(env, map[string]string{
		"HOME": homeDir, "TMPDIR": tempDir, "TZ": "UTC", "GOGC": "400", "GOMEMLIMIT": "off", "KUBECONFIG": s.kubeconfig(""), "SSL_CERT_DIR": homeDir,
	})
	// The runtime would keep its control group's files open, and a program with an open file has no checkpoint. A second
	// key for each handshake would go unused.
	env["GODEBUG"] += ",containermaxprocs=0,tlsmlkem=0"
	maps.Copy(env, shortcuts())
	if cmd.Dir, env["RIGHTING_MOUNTS"] = s.Dir, s.mounts(tempDir); s.life.Placement().Pod != nil {
		env["PWD"], env["RIGHTING_MOUNTS"] = path.Clean("/"+s.life.Placement().Pod.Container.WorkingDir), s.mounts("")
		if cmd.Dir, err = root+env["PWD"], linkProject(root+env["PWD"], cmp.Or(s.Binary.Source, s.Dir)); err != nil {
			return nil, err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Env)) {
		if env[name], err = command.Expand(s.Env[name], s.value); err != nil {
			return nil, err
		}
	}
	maps.Copy(env, s.life.Placement().Env())
	for _, word := range s.Args {
		if word, err = command.Expand(word, s.value); err != nil {
			return nil, err
		}
		cmd.Args = append(cmd.Args, word)
	}
	for _, word := range cmd.Args[1:] {
		s.life.Secrets().AddDSN(word)
	}
	for _, name := range slices.Sorted(maps.Keys(env)) {
		cmd.Env = append(cmd.Env, name+"="+env[name])
	}
	s.life.Secrets().AddEnviron(cmd.Env)
	cmd.Env = append(cmd.Env, "RIGHTING_ROOT="+root, fmt.Sprintf("RIGHTING_LOCKSTEP=%016x%016x", s.life.Seed(), time.Now().UnixNano()))
	return cmd, writeFiles(root, s.files)
}

// linkProject shows the project's files in a container's working folder, where its image would have those that it copies.
func linkProject(dir, project string) error {
	entries, err := os.ReadDir(project)
	if err = errors.Join(err, os.MkdirAll(dir, 0o700)); err != nil {
		return err
	}
	for _, entry := range entries {
		if name := entry.Name(); !strings.HasPrefix(name, ".") && path.Ext(name) != ".go" && path.Ext(name) != ".md" {
			_ = os.Symlink(path.Join(project, name), path.Join(dir, name)) // a volume has that name
		}
	}
	return nil
}

func (s *surroundings) value(p command.Placeholder) (string, error) {
	switch p.Type {
	case command.Port:
		if !slices.Contains(s.ports, p.Name) {
			s.ports = append(s.ports, p.Name)
		}
		return strconv.Itoa(12000 + slices.Index(s.ports, p.Name)), nil
	case command.WebhookPort:
		return strconv.Itoa(webhookPort), nil
	case command.CertDir:
		return certDir, nil
	case command.TempDir:
		s.files[ownDir+"/empty/"] = ""
		return ownDir + "/empty", nil
	case command.Kubeconfig:
		return s.kubeconfig(p.Name), nil
	case command.Service:
		return "http://" + p.Name, nil
	case command.Datastore:
		return p.Name + ":5432", nil // any port reaches it
	}
	return "", fmt.Errorf("nothing fills in {{%s}}", p.Type)
}

// kubeconfig is for a cluster, or with "" for the program's own.
func (s *surroundings) kubeconfig(cluster string) (path string) {
	if path = ownDir + "/kubeconfig-" + url.PathEscape(cluster); cluster == "" {
		path, cluster = homeDir+"/.kube/config", ownCluster
	}
	s.files[path] = fmt.Sprintf("{current-context: c, clusters: [{name: c, cluster: {server: %q}}], contexts: [{name: c, context: {cluster: c, namespace: %q}}]}",
		"http://"+cluster, s.life.Placement().Namespace())
	return path
}

// writeFiles makes only a folder for a path that ends in a slash.
func writeFiles(root string, files map[string]string) (err error) {
	for name, text := range files {
		if err = errors.Join(err, os.MkdirAll(root+path.Dir(name), 0o700)); !strings.HasSuffix(name, "/") {
			err = errors.Join(err, os.WriteFile(root+name, []byte(text), 0o600))
		}
	}
	return err
}

package lockstep

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"os/exec"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/righting-harness/righting/sim/process"
	"github.com/righting-harness/righting/sim/process/command"
)

// These paths are as the program sees them. The overlay finds them beneath a scratch folder.
const (
	accountDir = "/var/run/secrets/kubernetes.io/serviceaccount"
	ownDir     = "/var/run/righting"
	homeDir    = ownDir + "/home"
	tempDir    = ownDir + "/tmp"
	// controller-runtime looks for a webhook's certificate here, beneath the temporary folder, and some operators beneath /tmp.
	certDir = "/k8s-webhook-server/serving-certs"

	accountToken = "righting"
	webhookPort  = 9443
)

// surroundings are the files, ports and variables of one life. They are the same in every run, to the byte.
type surroundings struct {
	life  *process.Life
	files map[string]string
	ports []string
}

func (s *surroundings) command(l Launcher, scratch string) (cmd *exec.Cmd, err error) {
	s.files = map[string]string{
		accountDir + "/namespace": s.life.Placement().Namespace(), accountDir + "/token": accountToken, accountDir + "/ca.crt": servingFiles()["ca.crt"],
	}
	for name, text := range servingFiles() {
		s.files[tempDir+certDir+"/"+name], s.files["/tmp"+certDir+"/"+name] = text, text
	}
	env := command.Passed(l.PassEnv)
	maps.Copy(env, map[string]string{
		"HOME": homeDir, "TMPDIR": tempDir, "HOSTNAME": s.life.Actor.Name, "TZ": "UTC", "GOGC": "400",
		"KUBECONFIG": s.kubeconfig(""), "KUBERNETES_SERVICE_HOST": ownCluster, "KUBERNETES_SERVICE_PORT": "443",
		"SSL_CERT_FILE": accountDir + "/ca.crt", "SSL_CERT_DIR": homeDir,
	})
	for _, name := range slices.Sorted(maps.Keys(l.Env)) {
		if env[name], err = command.Expand(l.Env[name], s.value); err != nil {
			return nil, err
		}
	}
	maps.Copy(env, s.life.Placement().Env())
	cmd = exec.Command(l.Binary.Path)
	for _, word := range l.Args {
		if word, err = command.Expand(word, s.value); err != nil {
			return nil, err
		}
		cmd.Args = append(cmd.Args, word)
		s.life.Secrets().AddDSN(word)
	}
	for _, name := range slices.Sorted(maps.Keys(env)) {
		cmd.Env = append(cmd.Env, name+"="+env[name])
	}
	s.life.Secrets().AddEnviron(cmd.Env)
	// The environment is copied to the program's heap, so the path is always of one length.
	root := scratch + strings.Repeat("/", max(1, 200-len(scratch))) + "root"
	cmd.Dir, cmd.Env = l.Dir, append(cmd.Env, "RIGHTING_ROOT="+root, fmt.Sprintf("RIGHTING_LOCKSTEP=%016x%016x", s.life.Seed(), time.Now().UnixNano()))
	return cmd, writeFiles(root, s.files)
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
		return tempDir + certDir, nil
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

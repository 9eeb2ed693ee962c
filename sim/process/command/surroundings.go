package command

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strconv"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/righting-harness/righting/sim/process/loopback"
)

// surroundings are the files, ports and servers of one start of a program. Each is made when it is first asked for.
type surroundings struct {
	Program
	// alive bounds the servers.
	alive    context.Context
	scratch  string
	activity *Activity
	values   map[Placeholder]string
	identity loopback.Identity
}

func (s *surroundings) value(p Placeholder) (string, error) {
	if p.Type == Kubeconfig {
		p.Name = cmp.Or(p.Name, s.Cluster)
	}
	if value, made := s.values[p]; made {
		return value, nil
	}
	value, err := s.make(p)
	s.values[p] = value
	return value, err
}

func (s *surroundings) make(p Placeholder) (string, error) {
	switch p.Type {
	case Port, WebhookPort:
		port, err := freePort(s.alive)
		return strconv.Itoa(port), err
	case CertDir:
		dir := filepath.Join(s.scratch, "certs")
		return dir, s.identity.Save(dir)
	case TempDir:
		return os.MkdirTemp(s.scratch, "tmp")
	case Kubeconfig:
		return s.kubeconfig(p.Name)
	case Service:
		server, err := s.serve(loopback.Access{InPath: true}, s.Reach.Transport(p.Name))
		return server.URL, err
	case Datastore:
		return loopback.Forward(s.alive, func(ctx context.Context) (net.Conn, error) { return s.Reach.Dial(ctx, p.Name) })
	}
	return "", fmt.Errorf("nothing fills in {{%s}}", p.Type)
}

func (s *surroundings) serve(access loopback.Access, next http.RoundTripper) (loopback.Server, error) {
	server, err := loopback.Serve(s.alive, access, next)
	if err == nil {
		s.Secrets.Add(server.Credential)
	}
	return server, err
}

// kubeconfig serves a cluster over TLS, since client-go sends a token over nothing else.
func (s *surroundings) kubeconfig(cluster string) (string, error) {
	server, err := s.serve(loopback.Access{TLS: true}, s.activity.Watch(s.Reach.Transport(cluster)))
	if err != nil {
		return "", err
	}
	data, err := clientcmd.Write(clientcmdapi.Config{
		CurrentContext: cluster,
		Clusters:       map[string]*clientcmdapi.Cluster{cluster: {Server: server.URL, CertificateAuthorityData: server.CA}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{cluster: {Token: server.Credential}},
		Contexts:       map[string]*clientcmdapi.Context{cluster: {Cluster: cluster, AuthInfo: cluster, Namespace: cmp.Or(s.Namespace, "default")}},
	})
	if err != nil {
		return "", err
	}
	path := filepath.Join(s.scratch, "kubeconfig-"+strconv.Itoa(len(s.values)))
	if cluster == s.Cluster {
		path = filepath.Join(s.home(), clientcmd.RecommendedHomeDir, clientcmd.RecommendedFileName)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	return path, os.WriteFile(path, data, 0o600)
}

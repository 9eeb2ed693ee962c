package kind

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	kindcluster "sigs.k8s.io/kind/pkg/cluster"
	kindexec "sigs.k8s.io/kind/pkg/exec"

	"github.com/righting-harness/righting/clusters/kind/internal/baseline"
	"github.com/righting-harness/righting/clusters/kind/internal/docker"
	"github.com/righting-harness/righting/clusters/kind/internal/images"
)

const (
	createTimeout = 10 * time.Minute
	// errorOutputLines is how much of a failed command's output an error quotes.
	errorOutputLines = 5
)

// kindCluster is a kind cluster, which may serve several scenarios in turn.
type kindCluster struct {
	name, dir, image string
	// containers holds the names of node-1, which is the control plane, node-2 and so on.
	containers []string
	provider   *kindcluster.Provider
	admin      *rest.Config

	// What it was like when new.
	objects    *baseline.Baseline
	nodeStates []string
	ownImages  []string
}

func newKindCluster(name, runDir, image string, size int) *kindCluster {
	s := &kindCluster{
		name: name, dir: filepath.Join(runDir, name), image: image,
		containers: []string{name + "-control-plane"},
		provider:   kindcluster.NewProvider(kindcluster.ProviderWithDocker()),
	}
	for worker := 1; worker < size; worker++ {
		// kind numbers workers from the second on.
		suffix := strconv.Itoa(worker)
		if worker == 1 {
			suffix = ""
		}
		s.containers = append(s.containers, name+"-worker"+suffix)
	}
	return s
}

func (s *kindCluster) kubeconfig() string { return filepath.Join(s.dir, "kubeconfig") }
func (s *kindCluster) fatesDir() string   { return filepath.Join(s.dir, "fates") }

// fromSource says that the nodes run the image that is built for machines with no registry.
func (s *kindCluster) fromSource() bool { return strings.HasPrefix(s.image, images.Repository+"/") }

func (s *kindCluster) create(ctx context.Context) error {
	ctx, cancel := context.WithTimeoutCause(ctx, createTimeout, fmt.Errorf("it was not ready after %s", createTimeout))
	defer cancel()
	if err := os.MkdirAll(s.fatesDir(), 0o755); err != nil {
		return err
	}
	if err := s.runKind(ctx); err != nil {
		return err
	}
	file, err := clientcmd.LoadFromFile(s.kubeconfig())
	if err != nil {
		return err
	}
	if s.admin, err = clientcmd.NewDefaultClientConfig(*file, nil).ClientConfig(); err != nil {
		return err
	}
	s.admin.QPS, s.admin.WarningHandler = -1, rest.NoWarnings{}
	if err := s.eachNode(func(node int) error { return s.mountFates(ctx, node) }); err != nil {
		return err
	}
	if err := waitUntilUsable(ctx, s.admin, len(s.containers)); err != nil {
		return err
	}
	return s.remember(ctx)
}

func (s *kindCluster) runKind(ctx context.Context) error {
	ended := make(chan error, 1)
	go func() {
		ended <- s.provider.Create(s.name, kindcluster.CreateWithV1Alpha4Config(s.config()),
			kindcluster.CreateWithKubeconfigPath(s.kubeconfig()), kindcluster.CreateWithRetain(true))
	}()
	select {
	case err := <-ended:
		return withOutput(err)
	case <-ctx.Done():
	}
	// kind takes no context, but fails soon when its nodes are taken away. It may yet be about to start one.
	cleanup, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTimeout)
	defer cancel()
	for {
		err := s.remove(cleanup)
		select {
		case <-ended:
			return context.Cause(ctx)
		case <-cleanup.Done():
			return errors.Join(context.Cause(ctx), err)
		case <-time.After(200 * time.Millisecond):
		}
	}
}

// kubeadmNoise matches what kubeadm prints around the cause of a failure: lines of its debug log, and frames of its stack.
var kubeadmNoise = regexp.MustCompile(`(?m)^(I\d{4} .*|\S+\n\t.*:\d+)$\n?`)

// withOutput adds to an error of kind's the end of what the failed command printed.
func withOutput(err error) error {
	failed := kindexec.RunErrorForError(err)
	if failed == nil {
		return err
	}
	lines := strings.Split(strings.TrimSpace(kubeadmNoise.ReplaceAllString(string(failed.Output), "")), "\n")
	return fmt.Errorf("%w\n%s", err, strings.Join(lines[max(0, len(lines)-errorOutputLines):], "\n"))
}

func (s *kindCluster) remove(ctx context.Context) error {
	ids, err := docker.Do(ctx, "ps", "--all", "--quiet", "--filter=label="+docker.ClusterLabel+"="+s.name)
	if err == nil && ids != "" {
		_, err = docker.Do(ctx, append([]string{"rm", "--force", "--volumes"}, strings.Fields(ids)...)...)
	}
	if err != nil {
		return err
	}
	return os.RemoveAll(s.dir)
}

// eachNode calls do for all nodes at once.
func (s *kindCluster) eachNode(do func(node int) error) error {
	var group errgroup.Group
	for node := range s.containers {
		group.Go(func() error { return do(node) })
	}
	return group.Wait()
}

// exec runs a command on a node.
func (s *kindCluster) exec(ctx context.Context, node int, command ...string) (string, error) {
	return docker.Do(ctx, append([]string{"exec", s.containers[node]}, command...)...)
}

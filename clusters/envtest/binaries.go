package envtest

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/righting-harness/righting/clusters/internal/cache"
	"github.com/righting-harness/righting/clusters/internal/gobuild"
	"github.com/righting-harness/righting/sim/backend"
)

const (
	etcd      = "etcd"
	apiServer = "kube-apiserver"
	kubectl   = "kubectl"

	release        = "1." + backend.KubernetesMinor
	assetsVariable = "KUBEBUILDER_ASSETS"
)

var servers = []string{etcd, apiServer}

func cachedBinaries() (string, error) {
	return cache.Path("envtest", release+"-"+runtime.GOOS+"-"+runtime.GOARCH)
}

// findBinaries returns the folder that holds the servers.
func findBinaries() (string, error) {
	dir, err := cachedBinaries()
	where, cure := "the cache", "run `righting setup envtest`, with --from-source if only Go modules can be downloaded here"
	if assets := os.Getenv(assetsVariable); assets != "" {
		dir, err = filepath.Abs(assets)
		where, cure = assetsVariable, "correct that variable, or unset it and run `righting setup envtest`"
	}
	if err != nil {
		return "", err
	}
	for _, name := range servers {
		if _, err := exec.LookPath(filepath.Join(dir, name)); err != nil {
			return "", fmt.Errorf("there is no runnable %s in %s (%s): %s", name, where, dir, cure)
		}
	}
	return dir, nil
}

// Kubectl returns the path of the kubectl that comes with the servers.
func Kubectl() (string, error) {
	dir, err := findBinaries()
	if err != nil {
		return "", err
	}
	return exec.LookPath(filepath.Join(dir, kubectl))
}

// Setup puts kube-apiserver, etcd and kubectl in the cache, by envtest's own download or from Go modules.
func (*provider) Setup(ctx context.Context, progress io.Writer, fromSource bool) error {
	if fromSource {
		return fill(ctx, progress, func(dir string) error { return build(ctx, progress, dir) })
	}
	return fill(ctx, progress, func(dir string) error {
		return download(ctx, progress, dir, envtest.DefaultBinaryAssetsIndexURL)
	})
}

func fill(ctx context.Context, progress io.Writer, obtain func(dir string) error) error {
	dir, err := cachedBinaries()
	if err != nil {
		return err
	}
	if err := cache.Fill(ctx, dir, obtain); err != nil {
		return err
	}
	_, _ = fmt.Fprintf(progress, "kube-apiserver, etcd and kubectl are in %s\n", dir)
	if assets := os.Getenv(assetsVariable); assets != "" {
		_, _ = fmt.Fprintf(progress, "While %s is set, runs use those in %s instead\n", assetsVariable, assets)
	}
	return nil
}

func build(ctx context.Context, progress io.Writer, dir string) error {
	if err := os.Mkdir(dir, 0o755); err != nil {
		return err
	}
	for _, name := range []string{apiServer, etcd, kubectl} {
		binary, err := gobuild.Kubernetes().Build(ctx, progress, name, runtime.GOOS)
		if err != nil {
			return err
		}
		if err := os.Link(binary, filepath.Join(dir, name)); err != nil {
			return err
		}
	}
	return nil
}

func download(ctx context.Context, progress io.Writer, dir, index string) error {
	_, _ = fmt.Fprintf(progress, "Downloading the envtest binaries of Kubernetes %s\n", release)
	scratch := dir + ".download"
	if err := os.RemoveAll(scratch); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	environment := envtest.Environment{
		UseExistingCluster:           ptr.To(false),
		DownloadBinaryAssets:         true,
		DownloadBinaryAssetsVersion:  release,
		DownloadBinaryAssetsIndexURL: index,
		BinaryAssetsDirectory:        scratch,
	}
	// envtest downloads only as the first step of a start. An etcd that just prints its version ends the start there.
	environment.ControlPlane.Etcd = &envtest.Etcd{DataDir: scratch}
	environment.ControlPlane.Etcd.Configure().Enable("version")
	ended := make(chan error, 1)
	go func() {
		_, err := environment.Start()
		ended <- err
	}()
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case err := <-ended:
		if environment.ControlPlane.KubectlPath == "" {
			return fmt.Errorf("%w\nIf only Go modules can be downloaded here, run `righting setup envtest --from-source`", err)
		}
	}
	downloaded := filepath.Dir(environment.ControlPlane.KubectlPath)
	for _, name := range []string{apiServer, etcd, kubectl} {
		if _, err := exec.LookPath(filepath.Join(downloaded, name)); err != nil {
			return fmt.Errorf("the archive that %s names holds no runnable %s", index, name)
		}
	}
	return os.Rename(downloaded, dir)
}

package envtest

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha512"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/righting-harness/righting/sim/backend"
)

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got %v, want an error with %q", err, part)
		}
	}
}

// serveRelease serves an index and one archive of scripts, and returns the index's URL.
func serveRelease(t *testing.T, corrupt bool, programs ...string) string {
	t.Helper()
	const script = "#!/bin/sh\n"
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	files := tar.NewWriter(zipped)
	for _, name := range programs {
		_ = files.WriteHeader(&tar.Header{Name: "envtest/" + name, Mode: 0o755, Size: int64(len(script))})
		_, _ = io.WriteString(files, script)
	}
	if err := errors.Join(files.Close(), zipped.Close()); err != nil {
		t.Fatal(err)
	}
	hash := sha512.Sum512(archive.Bytes())
	if corrupt {
		hash[0]++
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/archive" {
			_, _ = w.Write(archive.Bytes())
			return
		}
		_, _ = fmt.Fprintf(w, "releases: {v%[1]s.0: {envtest-v%[1]s.0-%s-%s.tar.gz: {hash: '%x', selfLink: 'http://%s/archive'}}}",
			release, runtime.GOOS, runtime.GOARCH, hash, r.Host)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestOnlyAGoodDownloadFillsTheCache(t *testing.T) {
	t.Setenv("RIGHTING_CACHE", t.TempDir())
	t.Setenv(assetsVariable, "")
	setup := func(index string) error {
		return fill(t.Context(), io.Discard, func(dir string) error { return download(t.Context(), io.Discard, dir, index) })
	}
	wantError(t, setup(serveRelease(t, true, etcd, apiServer, kubectl)), "checksum mismatch", "--from-source")
	wantError(t, setup(serveRelease(t, false, etcd, kubectl)), "no runnable kube-apiserver")
	wantError(t, New().Check(t.Context()), "no runnable etcd in the cache", "righting setup envtest")

	if err := setup(serveRelease(t, false, etcd, apiServer, kubectl)); err != nil {
		t.Fatal(err)
	}
	if err := New().Check(t.Context()); err != nil {
		t.Error(err)
	}
	t.Setenv(assetsVariable, t.TempDir())
	wantError(t, New().Check(t.Context()), "no runnable etcd in KUBEBUILDER_ASSETS")
}

// fakeServers makes both servers one script, and checks that no plane's folder outlives the test.
func fakeServers(t *testing.T, script string) {
	t.Helper()
	assets, planes := t.TempDir(), t.TempDir()
	for _, name := range servers {
		if err := os.WriteFile(filepath.Join(assets, name), []byte("#!/bin/sh\n[ $1 = --help ] && exit\n"+script), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv(assetsVariable, assets)
	t.Setenv("TMPDIR", planes)
	t.Cleanup(func() {
		if left, _ := os.ReadDir(planes); len(left) != 0 {
			t.Errorf("a failed start left %v", left)
		}
	})
}

func TestAFailedStartQuotesTheLog(t *testing.T) {
	fakeServers(t, "echo the disk is full >&2; exit 7")
	_, err := New().NewCluster(t.Context(), backend.Spec{Name: "edge"})
	wantError(t, err, `starting cluster "edge"`, "etcd exited with status 7", "the disk is full")
}

func TestAStartEndsWithItsContext(t *testing.T) {
	started := filepath.Join(t.TempDir(), "started")
	fakeServers(t, ": > '"+started+"'; exec sleep 600")
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		defer cancel()
		for ctx.Err() == nil {
			if _, err := os.Stat(started); err == nil {
				return
			}
			runtime.Gosched()
		}
	}()
	if _, err := New().NewCluster(ctx, backend.Spec{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the cancellation", err)
	}
}

package envtest

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/righting-harness/righting/clusters/internal/remote"
	"github.com/righting-harness/righting/sim/backend"
)

const (
	startTimeout = 3 * time.Minute
	stopTimeout  = 30 * time.Second
	logTailLines = 8
)

// guard stands between envtest and each server. envtest puts servers in process groups of their own, where neither
// Ctrl-C nor the death of the harness would reach them, and does not say when one exits.
//
//go:embed guard.sh
var guard []byte

var errPortTaken = errors.New("a port was taken")

// plane is one running etcd and kube-apiserver.
type plane struct {
	dir        string
	parentPipe *os.File
	control    envtest.ControlPlane
	admin      *rest.Config

	// alive ends when a server exits or the plane is stopped. Its cause says which.
	alive context.Context
	end   context.CancelCauseFunc
}

func startPlane(ctx context.Context, binaries string) (*plane, error) {
	dir, err := os.MkdirTemp("", "righting-envtest-")
	if err != nil {
		return nil, err
	}
	p := &plane{dir: dir}
	p.alive, p.end = context.WithCancelCause(context.Background())
	if err := p.installGuards(binaries); err != nil {
		return nil, errors.Join(err, p.stop())
	}
	p.configure()
	detach := context.AfterFunc(ctx, func() {
		p.end(context.Cause(ctx))
		_ = p.parentPipe.Close()
	})
	defer detach()
	err = p.control.Start()
	if err == nil {
		var admin *envtest.AuthenticatedUser
		if admin, err = p.control.AddUser(envtest.User{Name: "admin", Groups: []string{"system:masters"}}, nil); err == nil {
			p.admin = admin.Config()
			return p, nil
		}
	}
	if p.alive.Err() != nil {
		err = context.Cause(p.alive)
	}
	return nil, errors.Join(err, p.stop())
}

func (p *plane) path(name string) string { return filepath.Join(p.dir, name) }

func (p *plane) installGuards(binaries string) (err error) {
	if err := errors.Join(syscall.Mkfifo(p.path("lifeline"), 0o600), os.Mkdir(p.path("certs"), 0o700)); err != nil {
		return err
	}
	if p.parentPipe, err = os.OpenFile(p.path("lifeline"), os.O_RDWR, 0); err != nil {
		return err
	}
	// A child forked while a script is open for writing would keep it busy, and so unfit to run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	for _, name := range servers {
		err = errors.Join(err, os.WriteFile(p.path(name), guard, 0o700), os.Symlink(filepath.Join(binaries, name), p.path(name+".real")))
	}
	return err
}

func (p *plane) configure() {
	p.control.Etcd = &envtest.Etcd{
		Path: p.path(etcd), DataDir: p.path("data"), Out: exitReport{p, etcd},
		StartTimeout: startTimeout, StopTimeout: stopTimeout,
	}
	p.control.APIServer = &envtest.APIServer{
		Path: p.path(apiServer), CertDir: p.path("certs"), Out: exitReport{p, apiServer},
		StartTimeout: startTimeout, StopTimeout: stopTimeout,
	}
	p.control.APIServer.Configure().
		// Without these two the server does not start on a machine that has no default route.
		Set("advertise-address", "127.0.0.1").
		Set("endpoint-reconciler-type", "none").
		Set("service-cluster-ip-range", "10.96.0.0/16").
		// envtest turns the ServiceAccount plugin off, for want of the controller that a stand-in replaces here.
		Disable("disable-admission-plugins")
}

// exitReport receives the one line that a guard prints.
type exitReport struct {
	plane  *plane
	server string
}

func (r exitReport) Write(line []byte) (int, error) {
	status := strings.TrimSpace(string(line))
	if status == "137" {
		status += " (killed, perhaps for want of memory)"
	}
	log, _ := os.ReadFile(r.plane.path(r.server + ".log"))
	lines := strings.Split(strings.TrimSpace(string(log)), "\n")
	tail := strings.Join(lines[max(0, len(lines)-logTailLines):], "\n    ")
	err := fmt.Errorf("%s exited with status %s. Its log ends:\n    %s", r.server, status, tail)
	if strings.Contains(tail, "address already in use") {
		err = fmt.Errorf("%w: %w", errPortTaken, err)
	}
	r.plane.end(err)
	return len(line), nil
}

func (p *plane) saveLogs(logs backend.Logs) error {
	for _, name := range servers {
		log, err := os.ReadFile(p.path(name + ".log"))
		if err != nil {
			return err
		}
		if err := logs.Save(name+".log", log); err != nil {
			return err
		}
	}
	return nil
}

// stop kills the servers, whose data is of no further use, and returns once they are gone.
func (p *plane) stop() error {
	p.end(remote.ErrClosed)
	_ = p.parentPipe.Close()
	err := p.control.Stop()
	// A guard may well end between envtest's look at it and its signal.
	if errors.Is(err, syscall.ESRCH) || errors.Is(err, syscall.EPERM) || errors.Is(err, os.ErrProcessDone) {
		err = nil
	}
	return errors.Join(err, os.RemoveAll(p.dir))
}

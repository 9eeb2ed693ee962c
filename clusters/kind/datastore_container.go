package kind

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"os"
	"strings"
	"sync"
	"time"

	mobycontainer "github.com/moby/moby/api/types/container"
	mobynetwork "github.com/moby/moby/api/types/network"
	"github.com/testcontainers/testcontainers-go"
	"github.com/testcontainers/testcontainers-go/log"
	"github.com/testcontainers/testcontainers-go/network"

	"github.com/righting-harness/righting/clusters/kind/internal/docker"
)

// serverLimit bounds the start or the removal of a datastore's or a host's container.
const serverLimit = 3 * time.Minute

// quietTestcontainers turns off the library's banner, and its reaper, whose image it would pull: the run's label
// already sees to the containers.
var quietTestcontainers = sync.OnceFunc(func() {
	log.SetDefault(log.NewNoopLogger())
	if _, chosen := os.LookupEnv("TESTCONTAINERS_RYUK_DISABLED"); !chosen {
		_ = os.Setenv("TESTCONTAINERS_RYUK_DISABLED", "true")
	}
})

// makingNetwork is needed because Docker lets two networks have one name.
var makingNetwork sync.Mutex

// serverOptions labels a container, puts it on the run's network under a name, and publishes its ports on loopback.
func (b *provider) serverOptions(ctx context.Context, name string) ([]testcontainers.ContainerCustomizer, error) {
	quietTestcontainers()
	run, err := b.begin(ctx)
	if err != nil {
		return nil, err
	}
	servers := "righting-" + run.ID + "-servers"
	makingNetwork.Lock()
	defer makingNetwork.Unlock()
	if _, err := docker.Do(ctx, "network", "inspect", servers); err != nil {
		if _, err := docker.Do(ctx, "network", "create", "--label", docker.RunLabel+"="+run.ID, servers); err != nil {
			return nil, err
		}
	}
	return []testcontainers.ContainerCustomizer{
		testcontainers.WithLabels(run.Labels()),
		network.WithNetworkName([]string{name}, servers),
		testcontainers.CustomizeRequestOption(publishOnLoopback),
	}, nil
}

func publishOnLoopback(request *testcontainers.GenericContainerRequest) error {
	bindings := mobynetwork.PortMap{}
	for _, exposed := range request.ExposedPorts {
		port, err := mobynetwork.ParsePort(exposed)
		if err != nil {
			return err
		}
		bindings[port] = []mobynetwork.PortBinding{{HostIP: netip.AddrFrom4([4]byte{127, 0, 0, 1})}}
	}
	request.HostConfigModifier = func(config *mobycontainer.HostConfig) { config.PortBindings = bindings }
	return nil
}

// serverContainer is the ID of a datastore's or a host's container.
type serverContainer string

func (c serverContainer) do(ctx context.Context, verb ...string) error {
	_, err := docker.Do(ctx, append(verb, string(c))...)
	return err
}

// address returns where a port is published. It changes at each start.
func (c serverContainer) address(ctx context.Context, port string) (string, error) {
	return docker.Do(ctx, "port", string(c), port+"/tcp")
}

// WriteLog copies all that the container has printed.
func (c serverContainer) WriteLog(ctx context.Context, to io.Writer) error {
	return docker.Stream(ctx, to, "logs", string(c))
}

func (c serverContainer) remove() error {
	ctx, cancel := context.WithTimeout(context.Background(), serverLimit)
	defer cancel()
	return c.do(ctx, "rm", "--force", "--volumes")
}

// removeAfterFailure removes a container that did not start, and adds its last output to the reason.
func (c serverContainer) removeAfterFailure(reason error) error {
	ctx, cancel := context.WithTimeout(context.Background(), serverLimit)
	defer cancel()
	var tail strings.Builder
	_ = docker.Stream(ctx, &tail, "logs", "--tail=10", string(c))
	return errors.Join(fmt.Errorf("%w\n%s", reason, &tail), c.remove())
}

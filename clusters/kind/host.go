package kind

import (
	"context"
	"errors"
	"io"
	"net/http"

	"github.com/righting-harness/righting/sim/backend"

	"github.com/testcontainers/testcontainers-go"
	"github.com/testcontainers/testcontainers-go/wait"

	"github.com/righting-harness/righting/clusters/hosts"
	"github.com/righting-harness/righting/clusters/kind/internal/serverimages"
)

// containerHost is a host whose service runs the real kine.
type containerHost struct {
	hosts.Host
	serverContainer
}

// NewHost implements hosts.Provider.
func (b *provider) NewHost(ctx context.Context, spec backend.HostSpec) (backend.Host, error) {
	image, err := serverimages.Host().Provide(ctx)
	if err != nil {
		return nil, err
	}
	options, err := b.serverOptions(ctx, spec.Name)
	if err != nil {
		return nil, err
	}
	container, err := testcontainers.Run(ctx, image, append([]testcontainers.ContainerCustomizer{
		testcontainers.WithExposedPorts(serverimages.HostPort + "/tcp"),
		testcontainers.WithWaitStrategyAndDeadline(serverLimit, wait.ForLog("hostd is listening")),
	}, options...)...)
	if container == nil {
		return nil, err
	}
	h := containerHost{serverContainer: serverContainer(container.GetContainerID())}
	if err != nil {
		return nil, h.removeAfterFailure(err)
	}
	address, err := h.address(ctx, serverimages.HostPort)
	if err != nil {
		return nil, h.removeAfterFailure(err)
	}
	if h.Host, err = hosts.Connect(ctx, spec, address); err != nil {
		return nil, h.removeAfterFailure(err)
	}
	return h, nil
}

func (h containerHost) Close() error { return errors.Join(h.Host.Close(), h.remove()) }

func (h containerHost) WriteLog(ctx context.Context, to io.Writer) error {
	return h.serverContainer.WriteLog(ctx, to)
}

func (*provider) NewBalancer(all []backend.Host) http.Handler {
	return hosts.Balancers{}.NewBalancer(all)
}

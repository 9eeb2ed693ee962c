package kind

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kind/pkg/cluster/nodes"
	"sigs.k8s.io/kind/pkg/cluster/nodeutils"

	"github.com/righting-harness/righting/clusters/internal/cache"
	"github.com/righting-harness/righting/clusters/internal/workload"
	"github.com/righting-harness/righting/clusters/kind/internal/docker"
	"github.com/righting-harness/righting/clusters/kind/internal/fates"
	"github.com/righting-harness/righting/clusters/kind/internal/images"
)

// imageMention finds a field called image, or a test image anywhere, such as in a manifest inside a ConfigMap.
var imageMention = regexp.MustCompile(`"image":\s*"([^"\\]+)"|(righting\.test/[a-z0-9._/-]+(?::[\w.-]+)?)`)

// Transport puts images on the nodes before the request that names them is sent, so that no pod sees a failed pull.
func (c *cluster) Transport() http.RoundTripper { return imageProvider{c} }

type imageProvider struct{ cluster *cluster }

func (p imageProvider) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Body != nil && request.Body != http.NoBody {
		body, err := io.ReadAll(request.Body)
		if err = errors.Join(err, request.Body.Close()); err != nil {
			return nil, err
		}
		request = request.Clone(request.Context())
		request.Body = io.NopCloser(bytes.NewReader(body))
		var unseen []string
		for _, match := range imageMention.FindAllSubmatch(body, -1) {
			image := string(match[1]) + string(match[2])
			if _, seen := p.cluster.imageNames.Load(image); !seen {
				unseen = append(unseen, image)
			}
		}
		if len(unseen) > 0 {
			// A caller that is killed meanwhile must not leave an image on half the nodes.
			p.cluster.fail(p.cluster.provide(p.cluster.life, unseen, false))
		}
	}
	return p.cluster.Server.Transport().RoundTrip(request)
}

// provide makes images runnable. One that the Docker daemon holds is copied. One that cannot be pulled, or that a rule
// is about, becomes an alias of the workload. The rest are left for the kubelet to pull.
func (c *cluster) provide(ctx context.Context, mentioned []string, ruled bool) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, image := range mentioned {
		name, ok := fates.FullName(image)
		if alias, provided := c.aliases[name]; !ok || alias || (provided && !ruled) || slices.Contains(c.kindCluster.ownImages, name) {
			continue
		}
		alias := ruled || strings.HasPrefix(name, workload.Domain)
		if !alias {
			local, err := docker.HasImage(ctx, name)
			if err != nil {
				return err
			}
			if !local && !c.kindCluster.fromSource() {
				continue
			}
			alias = !local
		}
		c.aliases[name] = alias
		for node := range c.overdue {
			c.overdue[node] = append(c.overdue[node], name)
		}
	}
	if err := c.kindCluster.eachNode(func(node int) error { return c.deliver(ctx, node) }); err != nil {
		return err
	}
	for _, image := range mentioned {
		name, _ := fates.FullName(image)
		c.imageNames.Store(image, c.aliases[name])
	}
	return nil
}

// deliver gives a node the images that it lacks, unless it is away.
func (c *cluster) deliver(ctx context.Context, node int) error {
	if c.wholeOutage != "" || !c.runsAlone(node) || len(c.overdue[node]) == 0 {
		return nil
	}
	aliases := map[string]images.Config{}
	for _, name := range c.overdue[node] {
		if c.aliases[name] {
			aliases[name] = fates.Config(name)
		} else if err := c.kindCluster.load(node, func(to io.Writer) error { return docker.Save(ctx, to, name) }); err != nil {
			return fmt.Errorf("copying the image %s to a node (a multi-platform image in Docker's containerd store needs Docker 28): %w", name, err)
		}
	}
	c.overdue[node] = nil
	if len(aliases) == 0 {
		return nil
	}
	layer, err := workloadLayer(ctx, io.Discard)
	if err != nil {
		return err
	}
	if err := c.kindCluster.load(node, func(to io.Writer) error { return images.WriteArchive(to, []string{layer}, aliases) }); err != nil {
		return fmt.Errorf("copying the workload to a node: %w", err)
	}
	return nil
}

// load imports the archive that write writes.
func (s *kindCluster) load(node int, write func(io.Writer) error) error {
	all, err := s.provider.ListNodes(s.name)
	if err != nil {
		return err
	}
	at := slices.IndexFunc(all, func(n nodes.Node) bool { return n.String() == s.containers[node] })
	if at < 0 {
		return fmt.Errorf("the container %s is gone", s.containers[node])
	}
	archive, writer := io.Pipe()
	defer func() { _ = archive.Close() }()
	go func() { writer.CloseWithError(write(writer)) }()
	return withOutput(nodeutils.LoadImageArchive(all[at], archive))
}

func workloadLayerPath() (string, error) {
	return cache.Path("images", "workload-"+fates.Program().Module.Key()+".layer")
}

// workloadLayer returns the path of the one layer that all aliases share. It needs Go, but no network.
func workloadLayer(ctx context.Context, progress io.Writer) (string, error) {
	layer, err := workloadLayerPath()
	if err != nil {
		return "", err
	}
	recipe := images.Recipe{Programs: map[string]images.Program{workload.Path: fates.Program()}}
	return layer, cache.Fill(ctx, layer, func(draft string) error { return recipe.WriteLayer(ctx, progress, draft) })
}

func checkWorkload() error {
	layer, err := workloadLayerPath()
	if err != nil {
		return err
	}
	_, missing := os.Stat(layer)
	if _, noGo := exec.LookPath("go"); missing != nil && noGo != nil {
		return errors.New("the test workload is not built, and go is not on PATH: install Go, and run `righting setup kind`")
	}
	return nil
}

package upgrader

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/righting-harness/righting/controllers/upgrader/api"
)

// VersionsURL answers with the cluster's Versions, as JSON.
const VersionsURL = "http://control-plane/versions"

// Versions says what each part of a cluster runs.
type Versions struct {
	APIServer Version                 `json:"apiServer"`
	KubeProxy Version                 `json:"kubeProxy"`
	Nodes     map[string]NodeVersions `json:"nodes"`
}

// NodeVersions says what one node runs.
type NodeVersions struct {
	Kubelet Version `json:"kubelet"`
	// Config is the version for which kubeadm last set the node up, with its static pods if it has any.
	Config Version `json:"config"`
}

// Version is a release of Kubernetes.
type Version struct{ Major, Minor, Patch uint }

// ParseVersion reads the form v1.29.1, and no other.
func ParseVersion(text string) (Version, error) {
	var v Version
	if _, err := fmt.Sscanf(text, "v%d.%d.%d", &v.Major, &v.Minor, &v.Patch); err != nil || v.String() != text {
		return Version{}, fmt.Errorf("%q is not a version like v1.29.1", text)
	}
	return v, nil
}

func (v Version) String() string { return fmt.Sprintf("v%d.%d.%d", v.Major, v.Minor, v.Patch) }

// MarshalText gives the form v1.29.1.
func (v Version) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalText reads the form v1.29.1.
func (v *Version) UnmarshalText(text []byte) (err error) {
	*v, err = ParseVersion(string(text))
	return err
}

// cluster is all that the planner needs to know. The nodes are in name order, and there is a control-plane node.
type cluster struct {
	Versions
	controlPlane, workers []string
}

func lookUp(ctx context.Context, web *http.Client, live client.Reader) (cluster, error) {
	var c cluster
	if err := getVersions(ctx, web, &c.Versions); err != nil {
		return cluster{}, fmt.Errorf("looking up the versions: %w", err)
	}
	var nodes corev1.NodeList
	if err := live.List(ctx, &nodes); err != nil {
		return cluster{}, fmt.Errorf("listing the nodes: %w", err)
	}
	slices.SortFunc(nodes.Items, func(a, b corev1.Node) int { return strings.Compare(a.Name, b.Name) })
	for _, node := range nodes.Items {
		if _, known := c.Nodes[node.Name]; !known {
			return cluster{}, fmt.Errorf("node %s has not reported its version", node.Name)
		}
		if _, ok := node.Labels[api.ControlPlaneLabel]; ok {
			c.controlPlane = append(c.controlPlane, node.Name)
		} else {
			c.workers = append(c.workers, node.Name)
		}
	}
	if len(c.controlPlane) == 0 {
		return cluster{}, errors.New("no node has the label " + api.ControlPlaneLabel)
	}
	return c, nil
}

func getVersions(ctx context.Context, web *http.Client, into *Versions) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, VersionsURL, nil)
	if err != nil {
		return err
	}
	response, err := web.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answered %d %s", VersionsURL, response.StatusCode, http.StatusText(response.StatusCode))
	}
	return json.NewDecoder(response.Body).Decode(into)
}

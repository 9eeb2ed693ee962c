package upgrader

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/righting-harness/righting/controllers/upgrader/api"
)

// clusterAt has the control-plane nodes cp1 and cp2, and the worker w, whose kubelet may be elsewhere.
func clusterAt(t *testing.T, server, workerKubelet string) cluster {
	t.Helper()
	v, err := ParseVersion(server)
	kubelet, kubeletErr := ParseVersion(workerKubelet)
	if err := errors.Join(err, kubeletErr); err != nil {
		t.Fatal(err)
	}
	nodes := map[string]NodeVersions{"cp1": {v, v}, "cp2": {v, v}, "w": {Kubelet: kubelet, Config: v}}
	return cluster{Versions{APIServer: v, KubeProxy: v, Nodes: nodes}, []string{"cp1", "cp2"}, []string{"w"}}
}

func TestRoutes(t *testing.T) {
	hop := func(v string) []string {
		return []string{v + "-upgrade-apply cp1", v + "-upgrade-cp cp2", v + "-upgrade-worker w"}
	}
	proxy := func(v string) []string { return []string{v + "-upgrade-kube-proxy cp1"} }
	for _, c := range []struct {
		name, server, kubelet, target string
		want                          []string
	}{
		{"already there", "v1.28.5", "v1.28.5", "v1.28.5", nil},
		{"only a kubelet is behind", "v1.28.5", "v1.27.0", "v1.28.5", []string{"v1.28.5-upgrade-worker w"}},
		{"a patch down", "v1.28.5", "v1.28.5", "v1.28.1", slices.Concat(hop("v1.28.1"), proxy("v1.28.1"))},
		{"a lagging kubelet", "v1.28.5", "v1.26.0", "v1.29.1",
			slices.Concat([]string{"v1.28.5-upgrade-kubelets w"}, hop("v1.29.1"), proxy("v1.29.1"))},
		{"three minors", "v1.22.9", "v1.22.9", "v1.25.3",
			slices.Concat(hop("v1.23.0"), hop("v1.24.2"), hop("v1.25.3"), proxy("v1.25.3"))},
		{"a minor down", "v1.28.5", "v1.27.9", "v1.27.9",
			slices.Concat([]string{"v1.27.9-upgrade-kubelets cp1 cp2"}, hop("v1.27.9"), proxy("v1.27.9"))},
	} {
		t.Run(c.name, func(t *testing.T) {
			route, err := findRoute(clusterAt(t, c.server, c.kubelet), c.target)
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, step := range route.steps {
				text := step.Name
				for _, node := range step.Nodes {
					text += " " + node.Node
				}
				got = append(got, text)
			}
			if !slices.Equal(got, c.want) {
				t.Errorf("got  %q\nwant %q", got, c.want)
			}
		})
	}
}

func TestUnsupportedVersions(t *testing.T) {
	for target, why := range map[string]string{
		"v1.26.9":      "more than one minor version below",
		"v1.290.1":     "more than 10 minor versions above",
		"v2.28.5":      "major version",
		"1.29.1":       "not a version",
		"v1.29":        "not a version",
		"v1.29.1-rc.1": "not a version",
		"v1.029.1":     "not a version",
		"":             "not a version",
	} {
		_, err := findRoute(clusterAt(t, "v1.28.5", "v1.28.5"), target)
		if !errors.Is(err, errUnsupported) || !strings.Contains(fmt.Sprint(err), why) {
			t.Errorf("%q: got %v, want a refusal that says %q", target, err, why)
		}
	}
}

func TestGoingDownMovesEachKubeletOnce(t *testing.T) {
	route, err := findRoute(clusterAt(t, "v1.28.5", "v1.28.5"), "v1.27.9")
	if err != nil {
		t.Fatal(err)
	}
	var moving []string
	for _, step := range route.steps {
		if slices.Contains(step.Commands, api.UpgradeKubelet) {
			moving = append(moving, step.Name)
		}
	}
	if want := []string{"v1.27.9-upgrade-kubelets"}; !slices.Equal(moving, want) {
		t.Errorf("the steps that move a kubelet are %q, want %q", moving, want)
	}
}

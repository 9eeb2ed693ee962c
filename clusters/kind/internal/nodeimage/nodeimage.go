// Package nodeimage is the recipe of a kind node image for machines that can reach no image registry. The image has
// no systemd, no CoreDNS and no storage provisioner.
//
// It is internal to Righting: its exports are no promise.
package nodeimage

import (
	"embed"
	"io/fs"

	"sigs.k8s.io/kind/pkg/apis/config/defaults"

	"github.com/righting-harness/righting/clusters/internal/gobuild"
	"github.com/righting-harness/righting/clusters/kind/internal/images"
	"github.com/righting-harness/righting/sim/backend"
)

//go:embed nodeinit/*.go pause/*.go
var sources embed.FS

const (
	bin     = "/usr/local/bin/"
	version = backend.KubernetesVersion
	// etcdVersion is the one that this Kubernetes requires. kubeadm reads it from the tag to choose etcd's flags.
	etcdVersion = "3.7.0-0"

	containerdConfig = `version = 2

[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "` + images.Repository + `/pause:` + version + `"
# Lowering a score needs a capability that the machine may lack.
restrict_oom_score_adj = true
cni = { bin_dir = "/usr/lib/cni", conf_dir = "/etc/cni/net.d" }
containerd.runtimes.runc = { runtime_type = "io.containerd.runc.v2", base_runtime_spec = "/etc/containerd/cri-base.json" }
`
)

// KubeadmPatches returns what kind's kubeadm configuration needs for this image.
func KubeadmPatches() []string {
	return []string{
		"{kind: InitConfiguration, skipPhases: [preflight, addon/coredns]}",
		"{kind: ClusterConfiguration, imageRepository: " + images.Repository + ", etcd: {local: {imageTag: " + etcdVersion + "}}}",
		"{kind: KubeletConfiguration, cgroupDriver: cgroupfs, failCgroupV1: false, oomScoreAdj: 0}",
	}
}

// Recipe returns the image's recipe.
func Recipe() images.Recipe {
	proxy := component("kube-proxy", version)
	proxy.Packages, proxy.UnpackOnly = []string{"base-files", "iptables", "netbase"}, true
	proxy.Links = map[string]string{}
	for _, family := range []string{"iptables", "ip6tables"} {
		for _, suffix := range []string{"", "-save", "-restore"} {
			proxy.Links["/usr/sbin/"+family+suffix] = "xtables-nft-multi"
		}
	}
	return images.Recipe{
		Name:     "node",
		Stock:    defaults.Image,
		Packages: []string{"containerd", "containernetworking-plugins", "iproute2", "iptables", "mount", "procps", "runc", "tini"},
		Programs: map[string]images.Program{
			bin + "kubeadm":  kubernetes("kubeadm"),
			bin + "kubectl":  kubernetes("kubectl"),
			bin + "kubelet":  kubernetes("kubelet"),
			bin + "nodeinit": own("nodeinit"),
		},
		Links: map[string]string{bin + "systemctl": "nodeinit"},
		Files: map[string]string{
			"/kind/version":                           version + "\n",
			"/etc/containerd/config.toml":             containerdConfig,
			"/etc/kubernetes/manifests/.kubelet-keep": "",
		},
		Archives: map[string]images.Recipe{
			"/kind/images/every-node/kube-proxy.tar": proxy,
			"/kind/images/every-node/pause.tar": {
				Name: "pause", Version: version,
				Programs: map[string]images.Program{"/pause": own("pause")},
				Config:   images.Config{Entrypoint: []string{"/pause"}},
			},
			"/kind/images/control-plane/etcd.tar":                    component("etcd", etcdVersion),
			"/kind/images/control-plane/kube-apiserver.tar":          component("kube-apiserver", version),
			"/kind/images/control-plane/kube-controller-manager.tar": component("kube-controller-manager", version),
			"/kind/images/control-plane/kube-scheduler.tar":          component("kube-scheduler", version),
		},
		Config: images.Config{Entrypoint: []string{"tini", "--", "nodeinit"}},
	}
}

func component(name, version string) images.Recipe {
	return images.Recipe{Name: name, Version: version, Programs: map[string]images.Program{bin + name: kubernetes(name)}}
}

func kubernetes(name string) images.Program {
	return images.Program{Module: gobuild.Kubernetes(), Name: name}
}

// own returns the program in one of this package's folders.
func own(name string) images.Program {
	module := gobuild.Module{Name: name, Files: map[string]string{}, Programs: map[string]string{name: "./" + name}}
	// Neither call can fail on embedded files.
	paths, _ := fs.Glob(sources, name+"/*.go")
	for _, path := range paths {
		text, _ := sources.ReadFile(path)
		module.Files[path] = string(text)
	}
	return images.Program{Module: module, Name: name}
}

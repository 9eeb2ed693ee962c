package kind

import (
	"fmt"

	"sigs.k8s.io/kind/pkg/apis/config/v1alpha4"

	"github.com/righting-harness/righting/clusters/kind/internal/fates/prelude"
	"github.com/righting-harness/righting/clusters/kind/internal/nodeimage"
	"github.com/righting-harness/righting/sim/backend"
)

// A single control plane gains nothing from leader election, and on a busy machine or after a pause it would lose its
// leases and restart. Its data need not outlive the machine either. kubeadm has two spellings for such flags.
var controlPlanePatches = []string{`
apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
controllerManager: {extraArgs: [{name: leader-elect, value: "false"}, {name: enable-hostpath-provisioner, value: "true"}]}
scheduler: {extraArgs: [{name: leader-elect, value: "false"}]}
etcd: {local: {extraArgs: [{name: unsafe-no-fsync, value: "true"}]}}
`, `
apiVersion: kubeadm.k8s.io/v1beta3
kind: ClusterConfiguration
controllerManager: {extraArgs: {leader-elect: "false"}}
scheduler: {extraArgs: {leader-elect: "false"}}
etcd: {local: {extraArgs: {unsafe-no-fsync: "true"}}}
`}

// patience lets a slow machine use all of createTimeout. By default kubeadm gives up on a call after a minute.
func patience(configuration string) string {
	return fmt.Sprintf(`{apiVersion: kubeadm.k8s.io/v1beta4, kind: %s,
timeouts: {kubernetesAPICall: %[2]s, kubeletHealthCheck: %[2]s, controlPlaneComponentHealthCheck: %[2]s}}`, configuration, createTimeout)
}

func (s *kindCluster) config() *v1alpha4.Cluster {
	config := &v1alpha4.Cluster{Networking: v1alpha4.Networking{APIServerAddress: "127.0.0.1", DisableDefaultCNI: s.fromSource()}}
	config.KubeadmConfigPatches = append(config.KubeadmConfigPatches, controlPlanePatches...)
	if s.fromSource() {
		config.KubeadmConfigPatches = append(config.KubeadmConfigPatches, nodeimage.KubeadmPatches()...)
	}
	for index := range s.containers {
		role, registration := v1alpha4.WorkerRole, "JoinConfiguration"
		if index == 0 {
			role, registration = v1alpha4.ControlPlaneRole, "InitConfiguration"
		}
		naming := fmt.Sprintf("kind: %s\nnodeRegistration: {name: %s}", registration, backend.NodeName(index))
		config.Nodes = append(config.Nodes, v1alpha4.Node{
			Role:                 role,
			Image:                s.image,
			ExtraMounts:          []v1alpha4.Mount{{HostPath: s.fatesDir(), ContainerPath: prelude.Dir, Readonly: true}},
			KubeadmConfigPatches: []string{naming, patience(registration)},
		})
	}
	return config
}

//go:build pins

package upstream

// k8s.io/kubernetes requires its staging modules at v0.0.0, which does not exist. These imports are never built. They
// keep a real version of each in go.mod, here and in a module that imports this package.
import (
	_ "k8s.io/cli-runtime/pkg/printers"
	_ "k8s.io/cloud-provider/api"
	_ "k8s.io/cluster-bootstrap/token/api"
	_ "k8s.io/code-generator/pkg/util"
	_ "k8s.io/component-helpers/scheduling/corev1"
	_ "k8s.io/controller-manager/pkg/features"
	_ "k8s.io/cri-api/pkg/errors"
	_ "k8s.io/cri-client/pkg/util"
	_ "k8s.io/cri-streaming/pkg/streaming/portforward"
	_ "k8s.io/csi-translation-lib/plugins"
	_ "k8s.io/dynamic-resource-allocation/api"
	_ "k8s.io/endpointslice/util"
	_ "k8s.io/externaljwt/apis/v1"
	_ "k8s.io/kms/pkg/util"
	_ "k8s.io/kube-aggregator/pkg/apis/apiregistration"
	_ "k8s.io/kube-controller-manager/config/v1alpha1"
	_ "k8s.io/kube-proxy/config/v1alpha1"
	_ "k8s.io/kube-scheduler/extender/v1"
	_ "k8s.io/kubectl/pkg/util/slice"
	_ "k8s.io/kubelet/pkg/apis"
	_ "k8s.io/metrics/pkg/apis/metrics"
	_ "k8s.io/mount-utils"
	_ "k8s.io/pod-security-admission/api"
	_ "k8s.io/sample-apiserver/pkg/apis/wardle"
)

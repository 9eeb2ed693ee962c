// Package builtin serves the kinds that come with Kubernetes: which exist, how each is created, changed and deleted,
// and their subresources.
//
// It is internal to Righting: its exports are no promise.
package builtin

import (
	"context"

	"github.com/righting-harness/righting/clusters/simulated/internal/resource"
	"k8s.io/apimachinery/pkg/runtime"
)

// trait is a way in which the real server's kinds differ from one another. Kubernetes' own strategies, where they are
// linked, know those of generations, names, finalizers and updates for themselves.
type trait uint

const (
	clusterScoped  trait = 1 << iota
	hasStatus            // there is a status subresource, and other writes cannot change the status
	hasGeneration        // metadata.generation counts changes to what is neither metadata nor status
	hasScale             // there is a scale subresource
	createOnUpdate       // PUT creates
	needsVersion         // PUT must carry a resourceVersion
	returnsDeleted       // DELETE answers with the object, not with a Status
	orphans              // DELETE orphans dependents by default
	inAll                // "kubectl get all" shows it
	labelName            // its name must be a DNS label, not just a subdomain
	anyName              // its name may be any path segment
	anyFinalizer         // a finalizer needs no domain
	entangled            // a write may depend on other objects, or on who asks
	readOnly             // writes are not modelled, so it lists as empty
	unstored             // it is only ever posted
	upstreamOnly         // without package upstream it is readOnly
	converted            // it is stored in another version, so without package upstream no request is modelled
	workload       = hasStatus | hasGeneration | inAll
)

// kind describes a built-in kind.
type kind struct {
	name, plural, short string
	traits              trait
	fields              map[string]resource.Field
	// prepare runs before a creation (old is nil) or an update of the object itself is validated, in the basic strategy.
	prepare func(ctx context.Context, obj, old runtime.Object)
	// unmodelled lists the subresources that exist, and are refused.
	unmodelled []string
}

func (k *kind) is(t trait) bool { return k.traits&t != 0 }

// groups is what Kubernetes 1.37 serves by default, in the order of its discovery.
var groups = []struct {
	version string
	kinds   []kind
}{
	{"v1", []kind{
		{name: "Binding", plural: "bindings", traits: unstored},
		{name: "ComponentStatus", plural: "componentstatuses", short: "cs", traits: clusterScoped | unstored},
		{name: "ConfigMap", plural: "configmaps", short: "cm"},
		{name: "Endpoints", plural: "endpoints", short: "ep", traits: createOnUpdate},
		{name: "Event", plural: "events", short: "ev", traits: createOnUpdate | anyName | anyFinalizer, fields: coreEventFields},
		{name: "LimitRange", plural: "limitranges", short: "limits", traits: upstreamOnly},
		{name: "Namespace", plural: "namespaces", short: "ns", traits: clusterScoped | hasStatus | returnsDeleted | labelName,
			fields: resource.Fields("status.phase"), prepare: typed(prepareNamespace)},
		{name: "Node", plural: "nodes", short: "no", traits: clusterScoped | hasStatus, unmodelled: []string{"proxy"},
			fields: map[string]resource.Field{"spec.unschedulable": {Paths: []string{"spec.unschedulable"}, Absent: "false"}}},
		{name: "PersistentVolumeClaim", plural: "persistentvolumeclaims", short: "pvc", traits: entangled | hasStatus | returnsDeleted},
		{name: "PersistentVolume", plural: "persistentvolumes", short: "pv", traits: clusterScoped | hasStatus | returnsDeleted, prepare: typed(prepareVolume)},
		{name: "Pod", plural: "pods", short: "po", traits: workload | returnsDeleted, fields: podFields, prepare: typed(preparePod),
			unmodelled: []string{"attach", "ephemeralcontainers", "exec", "log", "portforward", "proxy", "resize"}},
		{name: "PodTemplate", plural: "podtemplates", traits: hasGeneration | returnsDeleted},
		{name: "ReplicationController", plural: "replicationcontrollers", short: "rc", traits: upstreamOnly | hasStatus | inAll, fields: map[string]resource.Field{"status.replicas": {Paths: []string{"status.replicas"}, Absent: "0"}},
			unmodelled: []string{"scale"}},
		{name: "ResourceQuota", plural: "resourcequotas", short: "quota", traits: hasStatus | returnsDeleted},
		{name: "Secret", plural: "secrets", fields: resource.Fields("type")},
		{name: "ServiceAccount", plural: "serviceaccounts", short: "sa", traits: returnsDeleted, prepare: typed(prepareAccount)},
		{name: "Service", plural: "services", short: "svc", traits: entangled | hasStatus | createOnUpdate | returnsDeleted | inAll | labelName,
			fields: resource.Fields("spec.clusterIP", "spec.type"), prepare: typed(prepareService), unmodelled: []string{"proxy"}},
	}},
	{"apiregistration.k8s.io/v1", []kind{{name: "APIService", plural: "apiservices", traits: clusterScoped | upstreamOnly | hasStatus}}},
	{"apps/v1", []kind{
		{name: "ControllerRevision", plural: "controllerrevisions"},
		{name: "DaemonSet", plural: "daemonsets", short: "ds", traits: workload, prepare: typed(prepareDaemonSet)},
		{name: "Deployment", plural: "deployments", short: "deploy", traits: workload | hasScale, prepare: typed(prepareDeployment)},
		{name: "ReplicaSet", plural: "replicasets", short: "rs", traits: workload | hasScale},
		{name: "StatefulSet", plural: "statefulsets", short: "sts", traits: workload | hasScale | labelName},
	}},
	{"events.k8s.io/v1", []kind{{name: "Event", plural: "events", short: "ev", traits: createOnUpdate, fields: newEventFields}}},
	{"authentication.k8s.io/v1", []kind{
		{name: "SelfSubjectReview", plural: "selfsubjectreviews", traits: clusterScoped | unstored},
		{name: "TokenReview", plural: "tokenreviews", traits: clusterScoped | unstored},
	}},
	{"authorization.k8s.io/v1", []kind{
		{name: "LocalSubjectAccessReview", plural: "localsubjectaccessreviews", traits: unstored},
		{name: "SelfSubjectAccessReview", plural: "selfsubjectaccessreviews", traits: clusterScoped | unstored},
		{name: "SelfSubjectRulesReview", plural: "selfsubjectrulesreviews", traits: clusterScoped | unstored},
		{name: "SubjectAccessReview", plural: "subjectaccessreviews", traits: clusterScoped | unstored},
	}},
	{"autoscaling/v2", []kind{{name: "HorizontalPodAutoscaler", plural: "horizontalpodautoscalers", short: "hpa", traits: workload}}},
	{"autoscaling/v1", []kind{{name: "HorizontalPodAutoscaler", plural: "horizontalpodautoscalers", short: "hpa", traits: workload | upstreamOnly | converted}}},
	{"batch/v1", []kind{
		{name: "CronJob", plural: "cronjobs", short: "cj", traits: workload},
		{name: "Job", plural: "jobs", traits: workload | orphans, prepare: typed(prepareJob),
			fields: map[string]resource.Field{"status.successful": {Paths: []string{"status.succeeded"}, Absent: "0"}}},
	}},
	{"certificates.k8s.io/v1", []kind{
		{name: "CertificateSigningRequest", plural: "certificatesigningrequests", short: "csr", traits: clusterScoped | upstreamOnly | hasStatus | entangled, fields: resource.Fields("spec.signerName")},
		{name: "ClusterTrustBundle", plural: "clustertrustbundles", traits: clusterScoped | readOnly, fields: resource.Fields("spec.signerName")},
		{name: "PodCertificateRequest", plural: "podcertificaterequests", traits: readOnly, fields: resource.Fields("spec.signerName", "spec.podName", "spec.nodeName")},
	}},
	{"networking.k8s.io/v1", []kind{
		{name: "IngressClass", plural: "ingressclasses", traits: clusterScoped | hasGeneration},
		{name: "Ingress", plural: "ingresses", short: "ing", traits: entangled | hasStatus | hasGeneration},
		{name: "IPAddress", plural: "ipaddresses", short: "ip", traits: clusterScoped | readOnly},
		{name: "NetworkPolicy", plural: "networkpolicies", short: "netpol", traits: hasGeneration},
		{name: "ServiceCIDR", plural: "servicecidrs", traits: clusterScoped | readOnly},
	}},
	{"policy/v1", []kind{{name: "PodDisruptionBudget", plural: "poddisruptionbudgets", short: "pdb", traits: hasStatus | hasGeneration | needsVersion | anyName | anyFinalizer}}},
	{"rbac.authorization.k8s.io/v1", []kind{
		{name: "ClusterRoleBinding", plural: "clusterrolebindings", traits: entangled | clusterScoped | createOnUpdate | anyName},
		{name: "ClusterRole", plural: "clusterroles", traits: entangled | clusterScoped | createOnUpdate | anyName},
		{name: "RoleBinding", plural: "rolebindings", traits: entangled | createOnUpdate | anyName},
		{name: "Role", plural: "roles", traits: entangled | createOnUpdate | anyName},
	}},
	{"storage.k8s.io/v1", []kind{
		{name: "CSIDriver", plural: "csidrivers", traits: clusterScoped | upstreamOnly | returnsDeleted},
		{name: "CSINode", plural: "csinodes", traits: clusterScoped | upstreamOnly | returnsDeleted},
		{name: "CSIStorageCapacity", plural: "csistoragecapacities", traits: upstreamOnly},
		{name: "StorageClass", plural: "storageclasses", short: "sc", traits: clusterScoped | returnsDeleted},
		{name: "VolumeAttachment", plural: "volumeattachments", traits: clusterScoped | upstreamOnly | hasStatus | returnsDeleted},
		{name: "VolumeAttributesClass", plural: "volumeattributesclasses", short: "vac", traits: clusterScoped | readOnly},
	}},
	{"admissionregistration.k8s.io/v1", []kind{
		{name: "MutatingAdmissionPolicy", plural: "mutatingadmissionpolicies", traits: clusterScoped | upstreamOnly},
		{name: "MutatingAdmissionPolicyBinding", plural: "mutatingadmissionpolicybindings", traits: clusterScoped | upstreamOnly},
		{name: "MutatingWebhookConfiguration", plural: "mutatingwebhookconfigurations", traits: clusterScoped | hasGeneration | needsVersion},
		{name: "ValidatingAdmissionPolicy", plural: "validatingadmissionpolicies", traits: clusterScoped | upstreamOnly | hasStatus},
		{name: "ValidatingAdmissionPolicyBinding", plural: "validatingadmissionpolicybindings", traits: clusterScoped | upstreamOnly},
		{name: "ValidatingWebhookConfiguration", plural: "validatingwebhookconfigurations", traits: clusterScoped | hasGeneration | needsVersion},
	}},
	{"scheduling.k8s.io/v1", []kind{{name: "PriorityClass", plural: "priorityclasses", short: "pc", traits: clusterScoped, prepare: typed(preparePriorityClass)}}},
	{"coordination.k8s.io/v1", []kind{{name: "Lease", plural: "leases", traits: createOnUpdate | needsVersion | anyFinalizer}}},
	{"node.k8s.io/v1", []kind{{name: "RuntimeClass", plural: "runtimeclasses", traits: clusterScoped | upstreamOnly}}},
	{"discovery.k8s.io/v1", []kind{{name: "EndpointSlice", plural: "endpointslices", traits: hasGeneration}}},
	{"resource.k8s.io/v1", []kind{
		{name: "DeviceClass", plural: "deviceclasses", traits: clusterScoped | readOnly},
		{name: "DeviceTaintRule", plural: "devicetaintrules", traits: clusterScoped | readOnly},
		{name: "ResourceClaim", plural: "resourceclaims", traits: readOnly},
		{name: "ResourceClaimTemplate", plural: "resourceclaimtemplates", traits: readOnly},
		{name: "ResourceSlice", plural: "resourceslices", traits: clusterScoped | readOnly, fields: resource.Fields("spec.nodeName", "spec.driver", "spec.pool.name")},
	}},
	{"flowcontrol.apiserver.k8s.io/v1", []kind{
		{name: "FlowSchema", plural: "flowschemas", traits: clusterScoped | upstreamOnly | hasStatus},
		{name: "PriorityLevelConfiguration", plural: "prioritylevelconfigurations", traits: clusterScoped | upstreamOnly | hasStatus},
	}},
	{"storagemigration.k8s.io/v1", []kind{{name: "StorageVersionMigration", plural: "storageversionmigrations", traits: clusterScoped | readOnly}}},
}

// typed adapts a prepare function of one type.
func typed[T runtime.Object](prepare func(ctx context.Context, obj, old T)) func(context.Context, runtime.Object, runtime.Object) {
	return func(ctx context.Context, obj, old runtime.Object) {
		was, _ := old.(T)
		prepare(ctx, obj.(T), was)
	}
}

package upstream

import (
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/kube-aggregator/pkg/registry/apiservice"
	"k8s.io/kubernetes/pkg/registry/admissionregistration/mutatingadmissionpolicy"
	"k8s.io/kubernetes/pkg/registry/admissionregistration/mutatingadmissionpolicybinding"
	"k8s.io/kubernetes/pkg/registry/admissionregistration/mutatingwebhookconfiguration"
	"k8s.io/kubernetes/pkg/registry/admissionregistration/validatingadmissionpolicy"
	"k8s.io/kubernetes/pkg/registry/admissionregistration/validatingadmissionpolicybinding"
	"k8s.io/kubernetes/pkg/registry/admissionregistration/validatingwebhookconfiguration"
	"k8s.io/kubernetes/pkg/registry/apps/controllerrevision"
	"k8s.io/kubernetes/pkg/registry/apps/daemonset"
	"k8s.io/kubernetes/pkg/registry/apps/deployment"
	"k8s.io/kubernetes/pkg/registry/apps/replicaset"
	"k8s.io/kubernetes/pkg/registry/apps/statefulset"
	"k8s.io/kubernetes/pkg/registry/autoscaling/horizontalpodautoscaler"
	"k8s.io/kubernetes/pkg/registry/batch/cronjob"
	"k8s.io/kubernetes/pkg/registry/batch/job"
	"k8s.io/kubernetes/pkg/registry/certificates/certificates"
	"k8s.io/kubernetes/pkg/registry/coordination/lease"
	"k8s.io/kubernetes/pkg/registry/core/configmap"
	"k8s.io/kubernetes/pkg/registry/core/endpoint"
	"k8s.io/kubernetes/pkg/registry/core/event"
	"k8s.io/kubernetes/pkg/registry/core/limitrange"
	"k8s.io/kubernetes/pkg/registry/core/namespace"
	"k8s.io/kubernetes/pkg/registry/core/node"
	"k8s.io/kubernetes/pkg/registry/core/persistentvolume"
	"k8s.io/kubernetes/pkg/registry/core/persistentvolumeclaim"
	"k8s.io/kubernetes/pkg/registry/core/pod"
	"k8s.io/kubernetes/pkg/registry/core/podtemplate"
	"k8s.io/kubernetes/pkg/registry/core/replicationcontroller"
	"k8s.io/kubernetes/pkg/registry/core/resourcequota"
	"k8s.io/kubernetes/pkg/registry/core/secret"
	"k8s.io/kubernetes/pkg/registry/core/service"
	"k8s.io/kubernetes/pkg/registry/core/serviceaccount"
	"k8s.io/kubernetes/pkg/registry/discovery/endpointslice"
	"k8s.io/kubernetes/pkg/registry/flowcontrol/flowschema"
	"k8s.io/kubernetes/pkg/registry/flowcontrol/prioritylevelconfiguration"
	"k8s.io/kubernetes/pkg/registry/networking/ingress"
	"k8s.io/kubernetes/pkg/registry/networking/ingressclass"
	"k8s.io/kubernetes/pkg/registry/networking/networkpolicy"
	"k8s.io/kubernetes/pkg/registry/node/runtimeclass"
	"k8s.io/kubernetes/pkg/registry/policy/poddisruptionbudget"
	"k8s.io/kubernetes/pkg/registry/rbac/clusterrole"
	"k8s.io/kubernetes/pkg/registry/rbac/clusterrolebinding"
	"k8s.io/kubernetes/pkg/registry/rbac/role"
	"k8s.io/kubernetes/pkg/registry/rbac/rolebinding"
	"k8s.io/kubernetes/pkg/registry/scheduling/priorityclass"
	"k8s.io/kubernetes/pkg/registry/storage/csidriver"
	"k8s.io/kubernetes/pkg/registry/storage/csinode"
	"k8s.io/kubernetes/pkg/registry/storage/csistoragecapacity"
	"k8s.io/kubernetes/pkg/registry/storage/storageclass"
	"k8s.io/kubernetes/pkg/registry/storage/volumeattachment"
)

// endpoints holds a kind's strategies by subresource.
type endpoints map[string]rest.RESTUpdateStrategy

var strategies = sync.OnceValue(func() map[schema.GroupKind]endpoints {
	policies := validatingadmissionpolicy.NewStrategy(nil, nil)
	all := map[schema.GroupKind]endpoints{}
	for kind, each := range map[string]endpoints{
		"APIService.apiregistration.k8s.io":             {"": apiservice.NewStrategy(scheme()), "status": apiservice.NewStatusStrategy(scheme())},
		"CSIDriver.storage.k8s.io":                      {"": csidriver.Strategy},
		"CSINode.storage.k8s.io":                        {"": csinode.Strategy},
		"CSIStorageCapacity.storage.k8s.io":             {"": csistoragecapacity.Strategy},
		"CertificateSigningRequest.certificates.k8s.io": {"": certificates.Strategy, "status": certificates.StatusStrategy, "approval": certificates.ApprovalStrategy},
		"ClusterRole.rbac.authorization.k8s.io":         {"": clusterrole.Strategy},
		"ClusterRoleBinding.rbac.authorization.k8s.io":  {"": clusterrolebinding.Strategy},
		"ConfigMap":                      {"": configmap.Strategy},
		"ControllerRevision.apps":        {"": controllerrevision.Strategy},
		"CronJob.batch":                  {"": cronjob.Strategy, "status": cronjob.StatusStrategy},
		"DaemonSet.apps":                 {"": daemonset.Strategy, "status": daemonset.StatusStrategy},
		"Deployment.apps":                {"": deployment.Strategy, "status": deployment.StatusStrategy},
		"EndpointSlice.discovery.k8s.io": {"": endpointslice.Strategy},
		"Endpoints":                      {"": endpoint.Strategy},
		"Event":                          {"": event.Strategy},
		"Event.events.k8s.io":            {"": event.Strategy},
		"FlowSchema.flowcontrol.apiserver.k8s.io":                     {"": flowschema.Strategy, "status": flowschema.StatusStrategy},
		"HorizontalPodAutoscaler.autoscaling":                         {"": horizontalpodautoscaler.Strategy, "status": horizontalpodautoscaler.StatusStrategy},
		"Ingress.networking.k8s.io":                                   {"": ingress.Strategy, "status": ingress.StatusStrategy},
		"IngressClass.networking.k8s.io":                              {"": ingressclass.Strategy},
		"Job.batch":                                                   {"": job.Strategy, "status": job.StatusStrategy},
		"Lease.coordination.k8s.io":                                   {"": lease.Strategy},
		"LimitRange":                                                  {"": limitrange.Strategy},
		"MutatingAdmissionPolicy.admissionregistration.k8s.io":        {"": mutatingadmissionpolicy.NewStrategy(nil, nil)},
		"MutatingAdmissionPolicyBinding.admissionregistration.k8s.io": {"": mutatingadmissionpolicybinding.NewStrategy(nil, nil, nil)},
		"MutatingWebhookConfiguration.admissionregistration.k8s.io":   {"": mutatingwebhookconfiguration.Strategy},
		"Namespace":                       {"": namespace.Strategy, "status": namespace.StatusStrategy, "finalize": namespace.FinalizeStrategy},
		"NetworkPolicy.networking.k8s.io": {"": networkpolicy.Strategy},
		"Node":                            {"": node.Strategy, "status": node.StatusStrategy},
		"PersistentVolume":                {"": persistentvolume.Strategy, "status": persistentvolume.StatusStrategy},
		"PersistentVolumeClaim":           {"": persistentvolumeclaim.Strategy, "status": persistentvolumeclaim.StatusStrategy},
		"Pod":                             {"": pod.Strategy, "status": pod.StatusStrategy},
		"PodDisruptionBudget.policy":      {"": poddisruptionbudget.Strategy, "status": poddisruptionbudget.StatusStrategy},
		"PodTemplate":                     {"": podtemplate.Strategy},
		"PriorityClass.scheduling.k8s.io": {"": priorityclass.Strategy},
		"PriorityLevelConfiguration.flowcontrol.apiserver.k8s.io": {"": prioritylevelconfiguration.Strategy, "status": prioritylevelconfiguration.StatusStrategy},
		"ReplicaSet.apps":                       {"": replicaset.Strategy, "status": replicaset.StatusStrategy},
		"ReplicationController":                 {"": replicationcontroller.Strategy, "status": replicationcontroller.StatusStrategy},
		"ResourceQuota":                         {"": resourcequota.Strategy, "status": resourcequota.StatusStrategy},
		"Role.rbac.authorization.k8s.io":        {"": role.Strategy},
		"RoleBinding.rbac.authorization.k8s.io": {"": rolebinding.Strategy},
		"RuntimeClass.node.k8s.io":              {"": runtimeclass.Strategy},
		"Secret":                                {"": secret.Strategy},
		"Service":                               {"": service.Strategy, "status": service.StatusStrategy},
		"ServiceAccount":                        {"": serviceaccount.Strategy},
		"StatefulSet.apps":                      {"": statefulset.Strategy, "status": statefulset.StatusStrategy},
		"StorageClass.storage.k8s.io":           {"": storageclass.Strategy},
		"ValidatingAdmissionPolicy.admissionregistration.k8s.io":        {"": policies, "status": validatingadmissionpolicy.NewStatusStrategy(policies)},
		"ValidatingAdmissionPolicyBinding.admissionregistration.k8s.io": {"": validatingadmissionpolicybinding.NewStrategy(nil, nil, nil)},
		"ValidatingWebhookConfiguration.admissionregistration.k8s.io":   {"": validatingwebhookconfiguration.Strategy},
		"VolumeAttachment.storage.k8s.io":                               {"": volumeattachment.Strategy, "status": volumeattachment.StatusStrategy},
	} {
		all[schema.ParseGroupKind(kind)] = each
	}
	return all
})

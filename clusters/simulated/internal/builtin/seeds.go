package builtin

import (
	"sync"
	"time"

	"github.com/righting-harness/righting/clusters/simulated/internal/resource"
	"github.com/righting-harness/righting/clusters/simulated/internal/rules"
	"github.com/righting-harness/righting/clusters/simulated/internal/store"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
)

// firstRevision is shared by all that Kubernetes' own rules add, so that they shift no other object's resourceVersion.
const firstRevision = 1

var beginning = metav1.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)

// Seeds returns what every cluster starts with. All clusters share the records.
var Seeds = sync.OnceValue(func() []store.Seed {
	var seeds []store.Seed
	identities := store.NewDB("", nil)
	add := func(table, namespace, name string, obj message) {
		obj.SetNamespace(namespace)
		obj.SetName(name)
		obj.SetUID(identities.UID(table, store.Key{Namespace: namespace, Name: name}))
		obj.SetCreationTimestamp(beginning)
		record, err := resource.Pack(&form{table: table}, obj)
		utilruntime.Must(err)
		record.Revision = uint64(len(seeds) + 1)
		seeds = append(seeds, store.Seed{Table: table, Record: record})
	}
	for _, name := range []string{metav1.NamespaceDefault, corev1.NamespaceNodeLease, metav1.NamespacePublic, metav1.NamespaceSystem} {
		add("namespaces", "", name, &corev1.Namespace{Spec: corev1.NamespaceSpec{Finalizers: []corev1.FinalizerName{corev1.FinalizerKubernetes}}})
	}
	add("services", metav1.NamespaceDefault, "kubernetes", apiService())
	const classes, roles, systemPriority = "priorityclasses.scheduling.k8s.io", ClusterRoles, 2_000_000_000
	add(classes, "", "system-cluster-critical", &schedulingv1.PriorityClass{Value: systemPriority})
	add(classes, "", "system-node-critical", &schedulingv1.PriorityClass{Value: systemPriority + 1000})
	if rules.Upstream != nil {
		more := defaultRBAC()
		more["configmaps"] = []message{authenticationSettings()}
		for table, objects := range more {
			for _, obj := range objects {
				add(table, obj.GetNamespace(), obj.GetName(), obj)
				seeds[len(seeds)-1].Record.Revision = firstRevision
			}
		}
		return seeds
	}
	everything, create := []string{"*"}, []string{"create"}
	add(roles, "", "cluster-admin", &rbacv1.ClusterRole{Rules: []rbacv1.PolicyRule{
		{Verbs: everything, APIGroups: everything, Resources: everything},
		{Verbs: everything, NonResourceURLs: everything},
	}})
	add(roles, "", "system:auth-delegator", &rbacv1.ClusterRole{Rules: []rbacv1.PolicyRule{
		{Verbs: create, APIGroups: []string{"authentication.k8s.io"}, Resources: []string{"tokenreviews"}},
		{Verbs: create, APIGroups: []string{"authorization.k8s.io"}, Resources: []string{"subjectaccessreviews"}},
	}})
	return seeds
})

func apiService() *corev1.Service {
	const address = "10.96.0.1"
	return &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"component": "apiserver", "provider": "kubernetes"}},
		Spec: corev1.ServiceSpec{
			Ports:     []corev1.ServicePort{{Name: "https", Port: 443, TargetPort: intstr.FromInt32(6443)}},
			ClusterIP: address, ClusterIPs: []string{address},
			IPFamilies: []corev1.IPFamily{corev1.IPv4Protocol}, IPFamilyPolicy: new(corev1.IPFamilyPolicySingleStack),
		},
	}
}

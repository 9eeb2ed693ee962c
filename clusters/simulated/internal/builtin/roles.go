package builtin

import (
	"cmp"
	"crypto/ed25519"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"math/big"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/righting-harness/righting/clusters/internal/aggregation"
	"github.com/righting-harness/righting/clusters/simulated/internal/rules"
	"github.com/righting-harness/righting/clusters/simulated/internal/store"
)

// ClusterRoles is their table.
const ClusterRoles = "clusterroles." + rbacv1.GroupName

// defaultRBAC returns the roles and bindings of a new cluster by table, with the aggregating roles filled in.
func defaultRBAC() map[string][]message {
	all := map[string][]message{}
	var roles []*rbacv1.ClusterRole
	for _, obj := range rules.Upstream.RBAC() {
		table := strings.ToLower(reflect.TypeOf(obj).Elem().Name()) + "s." + rbacv1.GroupName
		all[table] = append(all[table], obj.(message))
		if role, isClusterRole := obj.(*rbacv1.ClusterRole); isClusterRole {
			roles = append(roles, role)
		}
	}
	slices.SortFunc(roles, func(a, b *rbacv1.ClusterRole) int { return cmp.Compare(a.Name, b.Name) })
	for _, filled := range aggregation.Outdated(roles) {
		roles[slices.IndexFunc(roles, func(role *rbacv1.ClusterRole) bool { return role.Name == filled.Name })].Rules = filled.Rules
	}
	return all
}

// IsDefaultRBAC reports whether a record is a role or a binding as every cluster starts with it.
func IsDefaultRBAC(table string, r *store.Record) bool {
	return r.Revision == firstRevision && strings.HasSuffix(table, rbacv1.GroupName)
}

// IsSystems reports whether a record is one that every cluster starts with in a namespace of Kubernetes' own.
func IsSystems(r *store.Record) bool {
	return r.Revision == firstRevision && strings.HasPrefix(r.Namespace, "kube-")
}

// Aggregate does at once what a controller does a moment after a ClusterRole changes.
func Aggregate(db *store.DB) {
	for again := true; again; {
		again = false
		records := db.List(ClusterRoles, "")
		roles := make([]*rbacv1.ClusterRole, len(records))
		for i, r := range records {
			roles[i] = Shared[rbacv1.ClusterRole](r)
		}
		for _, role := range aggregation.Outdated(roles) {
			before := records[slices.IndexFunc(records, func(r *store.Record) bool { return r.Name == role.Name })]
			again = !Replace(db, ClusterRoles, before, role) || again
		}
	}
}

// authenticationSettings is what a program reads in order to delegate authentication to the API server.
func authenticationSettings() *corev1.ConfigMap {
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)) // nothing is ever signed for a client
	template := &x509.Certificate{SerialNumber: big.NewInt(1), Subject: pkix.Name{CommonName: "kubernetes"},
		NotBefore: beginning.Time, NotAfter: beginning.AddDate(200, 0, 0), IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign}
	der, err := x509.CreateCertificate(nil, template, template, key.Public(), key)
	utilruntime.Must(err)
	authority := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}))
	return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceSystem, Name: "extension-apiserver-authentication"}, Data: map[string]string{
		"client-ca-file": authority, "requestheader-client-ca-file": authority, "requestheader-allowed-names": `["front-proxy-client"]`,
		"requestheader-username-headers": `["X-Remote-User"]`, "requestheader-group-headers": `["X-Remote-Group"]`,
		"requestheader-extra-headers-prefix": `["X-Remote-Extra-"]`,
	}}
}

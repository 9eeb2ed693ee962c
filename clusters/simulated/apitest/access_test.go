package apitest

import "testing"

const (
	roles    = "/apis/rbac.authorization.k8s.io/v1/namespaces/default/roles"
	bindings = "/apis/rbac.authorization.k8s.io/v1/namespaces/default/rolebindings"
)

// robot returns a client that acts as a service account with these rules in the namespace default.
func (a api) robot(rules string) api {
	a.t.Helper()
	a.want(201, "POST", roles, named("robot", "rules: "+rules))
	a.want(201, "POST", bindings, named("robot", "roleRef: {kind: Role, name: robot}, subjects: [{kind: ServiceAccount, name: robot}]"))
	return a.with("Impersonate-User", "system:serviceaccount:default:robot")
}

func TestAnImpersonatedUserHasOnlyWhatIsBound(t *testing.T) {
	a := newAPI(t).withWidgets()
	a.want(201, "POST", widgets, widget("a", "{}"))
	robot := a.robot(`[{verbs: [get, list, patch], apiGroups: [example.com], resources: [widgets]},
		{verbs: [get], apiGroups: [""], resources: [configmaps], resourceNames: [mine]}]`)
	robot.want(200, "GET", "/apis", "")
	robot.want(200, "MERGE", widgets+"/a", "{spec: {replicas: 2}}")
	robot.want(404, "GET", configMaps+"/mine", "")
	robot.want(403, "MERGE", widgets+"/a/status", "{}").says(`cannot patch resource "widgets/status" in API group "example.com" in the namespace "default"`)
	robot.want(403, "GET", "/apis/example.com/v1/widgets", "").says("at the cluster scope")
	robot.want(403, "GET", widgets+"?watch=true", "").says("cannot watch")
	robot.want(403, "GET", configMaps+"/other", "")
	robot.want(403, "APPLY", widgets+"/new?fieldManager=m", widget("new", "{}"))
	for verb, allowed := range map[string]string{"list": "true", "delete": "false"} {
		robot.want(201, "POST", "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews",
			"spec: {resourceAttributes: {namespace: default, group: example.com, resource: widgets, verb: "+verb+"}}").has("status.allowed", allowed)
	}
	a.want(200, "DELETE", bindings+"/robot", "")
	robot.want(403, "GET", widgets, "")
}

func TestRulesWithWildcardsAndNames(t *testing.T) {
	a := newAPI(t).withWidgets()
	a.want(201, "POST", widgets, widget("a", "{}"))
	robot := a.robot(`[{verbs: ["*"], apiGroups: ["*"], resources: ["*/status"]},
		{verbs: [create], apiGroups: ["*"], resources: [roles]}, {verbs: [get], apiGroups: [""], resources: [pods], resourceNames: [mine]}]`)
	robot.want(200, "GET", widgets+"/a/status", "")
	robot.want(403, "GET", widgets+"/a", "")
	robot.want(201, "POST", roles, named("one", `rules: [{verbs: [get], apiGroups: [""], resources: [pods], resourceNames: [mine]}]`))
	robot.want(403, "POST", roles, named("all", `rules: [{verbs: [get], apiGroups: [""], resources: [pods]}]`))
	robot.want(403, "POST", roles, named("wild", `rules: [{verbs: ["*"], apiGroups: [""], resources: [pods], resourceNames: [mine]}]`))
}

func TestNobodyGrantsWhatTheyLack(t *testing.T) {
	a := newAPI(t)
	robot := a.robot(`[{verbs: [create], apiGroups: ["*"], resources: [roles, rolebindings]}, {verbs: [get], apiGroups: [""], resources: [pods]},
		{verbs: [bind], apiGroups: ["*"], resources: [clusterroles], resourceNames: ["system:auth-delegator"]}]`)
	robot.want(201, "POST", roles, named("held", `rules: [{verbs: [get], apiGroups: [""], resources: [pods]}]`))
	robot.want(403, "POST", roles, named("more", `rules: [{verbs: [get, delete], apiGroups: [""], resources: [pods]}]`)).
		says(`not currently held:` + "\n" + `{APIGroups:[""], Resources:["pods"], Verbs:["delete"]}`)
	robot.want(201, "POST", bindings, named("held", "roleRef: {kind: Role, name: held}"))
	robot.want(201, "POST", bindings, named("allowed", `roleRef: {kind: ClusterRole, name: "system:auth-delegator"}`))
	robot.want(403, "POST", bindings, named("more", "roleRef: {kind: ClusterRole, name: cluster-admin}"))
	robot.want(404, "POST", bindings, named("missing", "roleRef: {kind: Role, name: missing}"))
}

func TestUpstreamBringsTheDefaultRoles(t *testing.T) {
	const clusterRoles = "/apis/rbac.authorization.k8s.io/v1/clusterroles"
	const settings = "/api/v1/namespaces/kube-system/configmaps/extension-apiserver-authentication"
	a := newAPI(t).withWidgets()
	as := func(role string) api {
		a.want(201, "POST", bindings, named(role, "roleRef: {kind: ClusterRole, name: "+role+"}, subjects: [{kind: User, name: "+role+"}]"))
		return a.with("Impersonate-User", role)
	}
	viewer, admin := as("view"), as("admin")
	viewer.want(200, "GET", pods, "")
	viewer.want(403, "GET", namespaces+"/default/secrets", "")
	admin.want(200, "GET", namespaces+"/default/secrets", "")
	admin.want(403, "GET", widgets, "")
	a.want(201, "POST", clusterRoles, named(`widgets, labels: {rbac.authorization.k8s.io/aggregate-to-view: "true"}`,
		"rules: [{verbs: [list], apiGroups: [example.com], resources: [widgets]}]"))
	admin.want(200, "GET", widgets, "")
	a.want(200, "GET", clusterRoles+"/edit", "").contains("rules.*.resources.*", "widgets")
	newAPI(t).want(200, "GET", clusterRoles+"/view", "").has("metadata.resourceVersion", "1")
	a.want(200, "DELETE", clusterRoles+"/widgets", "")
	admin.want(403, "GET", widgets, "")

	viewer.want(403, "GET", settings, "")
	a.want(201, "POST", "/apis/rbac.authorization.k8s.io/v1/namespaces/kube-system/rolebindings",
		named("a", "roleRef: {kind: Role, name: extension-apiserver-authentication-reader}, subjects: [{kind: User, name: view}]"))
	viewer.want(200, "GET", settings, "").contains("data.client-ca-file", "BEGIN CERTIFICATE")
}

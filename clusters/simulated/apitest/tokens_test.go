package apitest

import (
	"testing"
	"testing/synctest"
	"time"
)

const (
	accounts     = "/api/v1/namespaces/default/serviceaccounts"
	tokenReviews = "/apis/authentication.k8s.io/v1/tokenreviews"
)

func TestATokenHoldsUntilItExpiresOrItsAccountGoes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := newAPI(t)
		review := func(token, rest string) answer {
			return a.want(201, "POST", tokenReviews, "spec: {token: "+token+", "+rest+"}")
		}
		a.want(404, "POST", accounts+"/robot/token", "{}")
		a.want(201, "POST", accounts, named("robot", ""))
		a.want(422, "POST", accounts+"/robot/token", "spec: {expirationSeconds: 5}")
		a.want(404, "POST", accounts+"/robot/token", "spec: {boundObjectRef: {apiVersion: v1, kind: Pod, name: none}}")
		usual := a.want(201, "POST", accounts+"/robot/token", "{}").has("status.expirationTimestamp", "2000-01-01T01:00:00Z").at("status.token")
		brief := a.want(201, "POST", accounts+"/robot/token", "spec: {audiences: [vault], expirationSeconds: 600}").at("status.token")
		review(usual, "").has("status.authenticated", "true").has("status.user.username", "system:serviceaccount:default:robot")
		review(usual+"x", "").has("status.authenticated", "")
		review(brief, "").has("status.authenticated", "")
		review(brief, "audiences: [vault, other]").has("status.audiences.*", "vault")
		time.Sleep(11 * time.Minute)
		review(brief, "audiences: [vault]").has("status.authenticated", "")
		review(usual, "").has("status.authenticated", "true")
		a.want(200, "DELETE", accounts+"/robot", "")
		a.want(201, "POST", accounts, named("robot", ""))
		review(usual, "").has("status.authenticated", "")
		a.want(201, "POST", namespaces+"/default/secrets", named("old, annotations: {kubernetes.io/service-account.name: robot}",
			"type: kubernetes.io/service-account-token, stringData: {token: lasting}"))
		review("lasting", "").has("status.authenticated", "true")
	})
}

func TestAUserCanReviewItself(t *testing.T) {
	robot := newAPI(t).robot(`[{verbs: [get], apiGroups: [""], resources: [pods]}]`)
	robot.want(201, "POST", "/apis/authentication.k8s.io/v1/selfsubjectreviews", "{}").has("status.userInfo.username", "system:serviceaccount:default:robot")
	held := robot.want(201, "POST", "/apis/authorization.k8s.io/v1/selfsubjectrulesreviews", "spec: {namespace: default}")
	held.contains("status.resourceRules.*.resources.*", "pods")
	robot.want(422, "POST", "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews", "{}")
	robot.want(403, "POST", tokenReviews, "spec: {token: x}")
}

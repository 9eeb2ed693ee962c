package scenarios

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"testing"

	_ "github.com/righting-harness/righting/clusters/simulated/upstream" // stores every built-in kind
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/steps/core"
)

const missedGoal = "Then within 1m ConfigMap \"done\" exists"

func signingRequest(t *testing.T) string {
	t.Helper()
	request, err := x509.CreateCertificateRequest(rand.Reader, &x509.CertificateRequest{}, ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)))
	if err != nil {
		t.Fatal(err)
	}
	return base64.StdEncoding.EncodeToString(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE REQUEST", Bytes: request}))
}

func TestAGoalThatMayWaitForWhatNothingDoesIsInconclusive(t *testing.T) {
	object := func(version, kind, rest string) string {
		return applying("{apiVersion: " + version + ", kind: " + kind + ", metadata: {name: x}, " + rest + "}")
	}
	stories := map[string]story{}
	for says, steps := range map[string]string{
		`HorizontalPodAutoscaler "x"`: "When I apply \"testdata/autoscaler.yaml\"\n",
		`ReplicationController "x"`: object("v1", "ReplicationController",
			"spec: {selector: {a: b}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: app, image: x}]}}}"),
		`VolumeAttachment "x"`: object("storage.k8s.io/v1", "VolumeAttachment", "spec: {attacher: a.b, nodeName: node-1, source: {persistentVolumeName: x}}"),
		`APIService "v1.a.b"`: applying("{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1.a.b}, " +
			"spec: {group: a.b, version: v1, groupPriorityMinimum: 1, versionPriority: 1, service: {namespace: a, name: b}}}"),
		`Ingress "x"`:                          object("networking.k8s.io/v1", "Ingress", "spec: {defaultBackend: {service: {name: x, port: {number: 80}}}}"),
		`the type LoadBalancer of Service "x"`: object("v1", "Service", "spec: {type: LoadBalancer, ports: [{port: 80}]}"),
		`the mirroring of Endpoints "x"`:       object("v1", "Service", "spec: {ports: [{port: 80}]}") + object("v1", "Endpoints", "subsets: []"),
		`CertificateSigningRequest "x"`: object("certificates.k8s.io/v1", "CertificateSigningRequest",
			"spec: {signerName: righting.test/x, usages: [client auth], request: "+signingRequest(t)+"}"),
		`the schedulerName of Pod "x"`:          aPod("x", ", schedulerName: other"),
		`the resourceClaims of Pod "x"`:         aPod("x", ", resourceClaims: [{name: gpu, resourceClaimName: gpu}]"),
		`the right to preempt of Pod "x"`:       aPod("low", "") + aPod("x", ", priorityClassName: system-node-critical, nodeSelector: {a: b}"),
		`the liveness or startup probe of Pod`:  object("v1", "Pod", "spec: {containers: [{name: app, image: x, command: [/workload, unready], readinessProbe: {exec: {command: [x]}}, livenessProbe: {exec: {command: [x]}}}]}"),
		`the volumeAttributesClassName of Pers`: object("v1", "PersistentVolumeClaim", "spec: {volumeAttributesClassName: fast, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}"),
	} {
		stories[says] = story{"Given a cluster\n" + steps + missedGoal, result.CheckUnmodelled, says}
	}
	runStories(t, core.Vocabulary(), stories)
}

func TestWhatNothingActsOnExcusesOnlyAGoalThatMayDependOnIt(t *testing.T) {
	const (
		installed = "Given a cluster\nAnd \"testdata/autoscaler.yaml\" is installed\n"
		applied   = "Given a cluster\nWhen I apply \"testdata/autoscaler.yaml\"\n"
		fault     = "And node \"node-1\" goes offline for 1s\n"
		aboutIt   = `Then within 1m HorizontalPodAutoscaler "x" has status.desiredReplicas 2`
	)
	balanced := "Given a cluster\n" + applying("{apiVersion: v1, kind: Service, metadata: {name: x}, spec: {type: LoadBalancer, ports: [{port: 80}]}}")
	runStories(t, core.Vocabulary(), map[string]story{
		"a pass":                      {steps: applied + `Then HorizontalPodAutoscaler "x" exists`},
		"only installed":              {installed + missedGoal, result.CheckStep, "done"},
		"installed, and asked about":  {installed + aboutIt, result.CheckUnmodelled, "HorizontalPodAutoscaler"},
		"after a fault":               {applied + fault + missedGoal, result.CheckStep, "done"},
		"after a fault, asked about":  {applied + fault + aboutIt, result.CheckUnmodelled, "HorizontalPodAutoscaler"},
		"a step has done it instead":  {balanced + "And I set status.loadBalancer.ingress of Service \"x\" to [{ip: 192.0.2.1}]\n" + missedGoal, result.CheckStep, "done"},
		"a probe that nothing misses": {"Given a cluster\n" + applying("{apiVersion: v1, kind: Pod, metadata: {name: x}, spec: {containers: [{name: app, image: x, livenessProbe: {exec: {command: [x]}}}]}}") + missedGoal, result.CheckStep, "done"},
	})
}

package scenarios

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"testing"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/world"
	"github.com/righting-harness/righting/steps/core"
	"github.com/righting-harness/righting/steps/vocab"
)

// trusts verifies the serving certificate as an API server would, by the first webhook's bundle and the run's clock.
func trusts(w *world.World, a vocab.Args) error {
	var secret corev1.Secret
	var hooks admissionv1.ValidatingWebhookConfiguration
	w.View.Refresh()
	if err := errors.Join(
		runtime.DefaultUnstructuredConverter.FromUnstructured(w.View.Peek(ref.Object{Kind: "Secret", Namespace: "system", Name: "serving"}).Object, &secret),
		runtime.DefaultUnstructuredConverter.FromUnstructured(w.View.Peek(ref.Object{Kind: "ValidatingWebhookConfiguration", Name: "hooks"}).Object, &hooks),
	); err != nil {
		return err
	}
	pair, err := tls.X509KeyPair(secret.Data["tls.crt"], secret.Data["tls.key"])
	if err != nil {
		return err
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(hooks.Webhooks[0].ClientConfig.CABundle)
	if _, err = pair.Leaf.Verify(x509.VerifyOptions{Roots: roots, DNSName: a.Text(0)}); err != nil {
		return result.Errorf(result.CheckStep, "%v", err)
	}
	return nil
}

func TestTheStandInForCertManager(t *testing.T) {
	v := core.Vocabulary()
	v.AddStep("the webhook trusts {string}", `the webhook trusts "a"`, trusts)
	const (
		installed = `Given a cluster
			And "testdata/certificates/operator.yaml" is installed
			And I wait 1s
			`
		trusted = "\nAnd the webhook trusts \"hooks.system.svc\"\n"
		alone   = "Given a cluster\nAnd cert-manager is installed\n"
	)
	certificate := func(name, issuer string) string {
		return applying(`{apiVersion: cert-manager.io/v1, kind: Certificate, metadata: {name: ` + name + `}, spec: {secretName: c, dnsNames: [c], issuerRef: ` + issuer + `}}`)
	}
	clusterIssuer := func(spec string) string {
		return applying(`{apiVersion: cert-manager.io/v1, kind: ClusterIssuer, metadata: {name: i}, spec: ` + spec + `}`)
	}
	const ours = "{name: i, kind: ClusterIssuer}"
	stories := map[string]story{
		"issued and injected": {steps: installed + `Then Certificate "system/serving" has condition Ready=True
			And Issuer "system/root" has condition Ready=True with reason "KeyPairVerified"
			And CustomResourceDefinition "widgets.righting.test" satisfies "has(self.spec.conversion.webhook.clientConfig.caBundle)"
			And ValidatingWebhookConfiguration "hooks" has webhooks[1].clientConfig.caBundle "b3Vycw=="` + trusted},
		"for its own names only": {installed + `Then the webhook trusts "other"`, result.CheckStep, "not other"},
		"renewed":                {steps: installed + "When I wait 5h\nThen Certificate \"system/serving\" has status.revision 3" + trusted},
		"made again":             {steps: installed + "When I delete Secret \"system/serving\"\nThen within 1s Secret \"system/serving\" exists" + trusted},
		"changed": {steps: installed + `When I set spec.dnsNames of Certificate "system/serving" to [other]
			Then within 1s Certificate "system/serving" has status.revision 2
			And the webhook trusts "other"`},
		"waits for its issuer": {steps: alone + certificate("c", ours) + "Then within 1s Certificate \"c\" has condition Ready=False\nAnd for 1m Secret \"c\" is gone\n" +
			clusterIssuer("{selfSigned: {}}") + `Then within 1s Certificate "c" has condition Ready=True`},
		"two with one Secret": {steps: alone + clusterIssuer("{selfSigned: {}}") + certificate("c", ours) + "And I wait 1s\n" + certificate("d", ours) +
			"Then within 1s Certificate \"d\" has condition Ready=False\nAnd for 1m Certificate \"c\" has status.revision 1"},
		"straight from a Secret that allows it": {steps: installed +
			`When I set metadata.annotations of ValidatingWebhookConfiguration "hooks" to {cert-manager.io/inject-ca-from-secret: system/root}
			And I remove webhooks[0].clientConfig.caBundle from ValidatingWebhookConfiguration "hooks"
			Then for 1m ValidatingWebhookConfiguration "hooks" has no webhooks[0].clientConfig.caBundle
			When I set metadata.annotations["cert-manager.io/allow-direct-injection"] of Secret "system/root" to "true"
			Then within 1s ValidatingWebhookConfiguration "hooks" satisfies "has(self.webhooks[0].clientConfig.caBundle)"` + trusted},
		"not beside the real CRDs": {steps: "Given a cluster\nAnd \"testdata/certificates/real.yaml\" is installed\n" +
			"Then for 1m Issuer \"self\" has no status\nAnd the number of CustomResourceDefinition is 1"},
		"an ACME issuer": {alone + clusterIssuer("{acme: {server: x}}") + certificate("c", ours) + `Then within 1m Secret "c" exists`,
			result.CheckUnmodelled, `the issuer of Certificate "c"`},
		"a keystore": {alone + clusterIssuer("{selfSigned: {}}") + certificate("c", ours+", keystores: {jks: {create: true}}") +
			`Then within 1m Secret "c" satisfies "'keystore.jks' in self.data"`, result.CheckUnmodelled, "keystores"},
	}
	runStories(t, v, stories)
	if first, second := stories["renewed"].run(t, v), stories["renewed"].run(t, v); first.Result.TraceHash != second.Result.TraceHash {
		t.Error("two runs with one seed differ")
	}
}

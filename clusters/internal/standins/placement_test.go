package standins

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"
)

func TestMisfit(t *testing.T) {
	node := &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: "one", Labels: map[string]string{"zone": "a", "cores": "4"}},
		Spec: corev1.NodeSpec{Taints: []corev1.Taint{
			{Key: "team", Value: "db", Effect: corev1.TaintEffectNoSchedule},
			{Key: "slow", Effect: corev1.TaintEffectPreferNoSchedule},
		}},
	}
	const tolerant = "tolerations: [{operator: Exists}]\n"
	requiring := func(terms string) string {
		return tolerant + "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [" + terms + "]}}}"
	}
	for _, c := range []struct{ spec, want string }{
		{"{}", "taint"},
		{"tolerations: [{key: team, value: db}]", ""},
		{"tolerations: [{key: team, value: web}]", "taint"},
		{"tolerations: [{key: team, operator: Exists, effect: NoExecute}]", "taint"},
		{tolerant + "nodeSelector: {zone: a}", ""},
		{tolerant + "nodeSelector: {zone: b}", "affinity"},
		{requiring("{}"), "affinity"},
		{requiring("{matchExpressions: [{key: cores, operator: Gt, values: ['2']}]}"), ""},
		{requiring("{matchExpressions: [{key: cores, operator: Gt, values: [many]}]}"), "affinity"},
		{requiring("{matchFields: [{key: metadata.name, operator: In, values: [two]}]}"), "affinity"},
		{requiring("{}, {matchFields: [{key: metadata.name, operator: In, values: [one]}]}"), ""},
	} {
		var pod corev1.Pod
		if err := yaml.UnmarshalStrict([]byte(c.spec), &pod.Spec); err != nil {
			t.Fatal(err)
		}
		if got := (layout{nodes: []*corev1.Node{node}}).misfit(&pod, node); (got == "") != (c.want == "") || !strings.Contains(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.spec, got, c.want)
		}
	}
}

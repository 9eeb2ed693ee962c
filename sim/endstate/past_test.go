package endstate

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/righting-harness/righting/sim/ref"
)

func TestDepartures(t *testing.T) {
	type counts = map[ref.Object]int
	pod, claim := ref.Object{Kind: "Pod", Name: "a"}, ref.Object{Kind: claimKind, Name: "a"}
	replaces := Past{Kept: counts{pod: 3, claim: 3}, Deletions: counts{pod: 1, claim: 1}}
	remote := func(n int, addressed bool) Past {
		return Past{Remote: map[string]int{"s/alerts": n}, Collections: map[string]bool{"s/alerts": addressed}}
	}
	for name, c := range map[string]struct {
		clean []Past
		run   Past
		want  string
	}{
		"a pod that is kept is deleted":    {[]Past{{Kept: counts{pod: 2}}}, Past{Deletions: counts{pod: 1}}, Destroyed},
		"one clean run deletes it too":     {[]Past{{Kept: counts{pod: 2}}, replaces}, Past{Deletions: counts{pod: 1}}, ""},
		"only this run ever had it":        {[]Past{{}}, Past{Deletions: counts{pod: 1}}, ""},
		"a pod restarts twice for once":    {[]Past{replaces}, Past{Deletions: counts{pod: 2}}, ""},
		"a claim is deleted once more":     {[]Past{replaces}, Past{Deletions: counts{claim: 2}}, Destroyed},
		"a pod outlives a change":          {[]Past{replaces}, Past{Kept: counts{pod: 2}}, NotReplaced},
		"it was made after the change":     {[]Past{replaces}, Past{Kept: counts{pod: 3}}, ""},
		"a service holds one more":         {[]Past{remote(1, true)}, remote(2, true), MadeTwice},
		"a call that makes nothing, twice": {[]Past{remote(1, false)}, remote(2, false), ""},
	} {
		got := ""
		for _, d := range (&Baseline{Pasts: c.clean}).Departures(c.run) {
			got += d.How
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestOnlyAReplicaSetOfNoPodsIsARecordOfAMistake(t *testing.T) {
	for replicas, want := range map[int64]bool{0: true, 1: false} {
		set := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "apps/v1", "kind": "ReplicaSet", "spec": map[string]any{"replicas": replicas}}}
		set.SetOwnerReferences([]metav1.OwnerReference{{Kind: "Rollout", Name: "a", Controller: new(true)}})
		if RecordsMistake(set, "wrong", true) != want || RecordsMistake(set, "wrong", false) {
			t.Errorf("with %d replicas", replicas)
		}
	}
}

func TestOnlyARevisionIsARecordOfAFieldThatWasTakenOut(t *testing.T) {
	for _, c := range []struct {
		name, label string
		want        bool
	}{
		{"a-2", "revision", true}, {"a-2", "example.com/config-revision", true}, {"a-rev-2", "app", true},
		{"a-2", "member", false}, {"a-v12", "app", false}, {"a-reverse-proxy", "app", false},
	} {
		config := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": "ConfigMap", "data": map[string]any{"limit": "<nil>"}}}
		config.SetName(c.name)
		config.SetLabels(map[string]string{c.label: "2"})
		config.SetOwnerReferences([]metav1.OwnerReference{{Kind: "Db", Name: "a", Controller: new(true)}})
		if RecordsMistake(config, nil, true) != c.want || RecordsMistake(config, nil, false) || RecordsMistake(config, "wrong", true) {
			t.Errorf("with the name %s and the label %s", c.name, c.label)
		}
	}
}

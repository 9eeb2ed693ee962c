package backend

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"
)

func definition(t *testing.T, text string) *unstructured.Unstructured {
	t.Helper()
	crd := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte(text), &crd.Object); err != nil {
		t.Fatal(err)
	}
	return crd
}

func TestKindsOfListsTheServedVersions(t *testing.T) {
	got := KindsOf(definition(t, `spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets, shortNames: [wd]}
  versions:
  - {name: v1alpha1, served: false}
  - {name: v1beta1, served: true}
  - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}`))
	beta := Kind{
		GroupVersionKind: schema.GroupVersionKind{Group: "example.com", Version: "v1beta1", Kind: "Widget"},
		Plural:           "widgets", ShortNames: []string{"wd"}, Namespaced: true, Watchable: true,
	}
	stored := beta
	stored.Version, stored.Storage, stored.Schema = "v1", true, map[string]any{"type": "object"}
	if diff := cmp.Diff(Kinds{beta, stored}, got); diff != "" {
		t.Error(diff)
	}
	for _, text := range []string{"{}", "spec: 1", "spec: {versions: a}", "spec: {versions: [a, {served: 'true'}]}"} {
		if got := KindsOf(definition(t, text)); got != nil {
			t.Errorf("%s: got %v", text, got)
		}
	}
}

func TestEstablished(t *testing.T) {
	for text, want := range map[string]bool{
		"{}": false,
		"status: {conditions: [{type: NamesAccepted, status: 'True'}, {type: Established, status: 'False'}]}": false,
		"status: {conditions: [{type: NamesAccepted, status: 'True'}, {type: Established, status: 'True'}]}":  true,
	} {
		if got := Established(definition(t, text)); got != want {
			t.Errorf("%s: got %v", text, got)
		}
	}
}

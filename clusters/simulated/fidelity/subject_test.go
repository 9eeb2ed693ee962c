//go:build envtest

package fidelity

import (
	"os"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/righting-harness/righting/clusters/simulated"
	"github.com/righting-harness/righting/sim/backend"
)

// subject is a kind, with the stuff that operations on it are made of. Each edit is a merge patch.
type subject struct {
	Object   tree
	Edits    []tree
	Statuses []tree
	// PodSpec is the path of a pod's spec within the object, to which the shared edits of pods apply.
	PodSpec string
	// Fields are field selectors.
	Fields []string
	// Alias is another API version that shows the same objects.
	Alias string
	Scale bool

	kind, alias backend.Kind
	metadata    []tree
}

func loadSubjects(t *testing.T) []*subject {
	cluster := start(t, simulated.New())
	define(t, cluster.Transport())
	kinds := must(cluster.Kinds(t.Context()))
	var file struct {
		Metadata, PodSpecs []tree
		Subjects           []*subject
	}
	if err := yaml.UnmarshalStrict(must(os.ReadFile("testdata/subjects.yaml")), &file); err != nil {
		t.Fatal(err)
	}
	for _, s := range file.Subjects {
		object := unstructured.Unstructured{Object: merged(s.Object)}
		var found bool
		if s.kind, found = kinds.Find(object.GroupVersionKind()); !found {
			t.Fatalf("sim does not serve %s", object.GroupVersionKind())
		}
		if s.alias = s.kind; s.Alias != "" {
			object.SetAPIVersion(s.Alias)
			s.alias, _ = kinds.Find(object.GroupVersionKind())
		}
		s.metadata = file.Metadata
		if s.PodSpec == "" {
			continue
		}
		for _, edit := range file.PodSpecs {
			for _, name := range slices.Backward(strings.Split(s.PodSpec, ".")) {
				edit = tree{name: edit}
			}
			s.Edits = append(s.Edits, edit)
		}
	}
	return file.Subjects
}

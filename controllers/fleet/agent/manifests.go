package agent

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/righting-harness/righting/controllers/fleet/api/v1alpha1"
)

// Everything that an agent makes carries this label, and its bundle's name in this annotation.
const (
	managedLabel     = "fleet.righting.test/managed"
	bundleAnnotation = "fleet.righting.test/bundle"
)

// ref names a downstream object.
type ref struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name"`
}

func refOf(o *unstructured.Unstructured) ref {
	return ref{APIVersion: o.GetAPIVersion(), Kind: o.GetKind(), Namespace: o.GetNamespace(), Name: o.GetName()}
}

func (r ref) String() string { return r.Kind + " " + strings.TrimPrefix(r.Namespace+"/"+r.Name, "/") }

// same ignores the version, so that moving a manifest to a newer one does not prune its object.
func (r ref) same(other ref) bool {
	return r.String() == other.String() && path.Dir(r.APIVersion) == path.Dir(other.APIVersion)
}

// get returns the object, or nil if there is none.
func (r ref) get(ctx context.Context, c client.Reader) (*unstructured.Unstructured, error) {
	o := &unstructured.Unstructured{}
	o.SetAPIVersion(r.APIVersion)
	o.SetKind(r.Kind)
	err := c.Get(ctx, client.ObjectKey{Namespace: r.Namespace, Name: r.Name}, o)
	switch {
	case apierrors.IsNotFound(err) || meta.IsNoMatchError(err):
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("reading %s: %w", r, err)
	}
	return o, nil
}

// render turns a deployment's files into the objects to apply. It keeps unknown fields: the API server is the judge.
func render(c client.Client, deployment *api.BundleDeployment) ([]*unstructured.Unstructured, error) {
	var objects []*unstructured.Unstructured
	for _, file := range deployment.Spec.Files {
		parsed, err := parse(file.Content)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file.Name, err)
		}
		objects = append(objects, parsed...)
	}
	for _, o := range objects {
		namespaced, err := c.IsObjectNamespaced(o)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", refOf(o), err)
		}
		if namespaced {
			o.SetNamespace(cmp.Or(o.GetNamespace(), deployment.Spec.Options.DefaultNamespace, "default"))
		}
		mark(o, deployment.Name)
	}
	return objects, nil
}

func parse(manifests string) ([]*unstructured.Unstructured, error) {
	var objects []*unstructured.Unstructured
	for documents := yaml.NewYAMLReader(bufio.NewReader(strings.NewReader(manifests))); ; {
		document, err := documents.Read()
		if errors.Is(err, io.EOF) {
			return objects, nil
		}
		o := &unstructured.Unstructured{}
		if err == nil {
			err = yaml.UnmarshalStrict(document, &o.Object)
		}
		switch {
		case err != nil:
			return nil, err
		case len(o.Object) == 0:
		case o.GetAPIVersion() == "" || o.GetKind() == "" || o.GetName() == "":
			return nil, fmt.Errorf("manifest %d needs apiVersion, kind and metadata.name", len(objects)+1)
		default:
			objects = append(objects, o)
		}
	}
}

func mark(o client.Object, bundle string) {
	o.SetLabels(labels.Merge(o.GetLabels(), labels.Set{managedLabel: "true"}))
	o.SetAnnotations(labels.Merge(o.GetAnnotations(), labels.Set{bundleAnnotation: bundle}))
}

func bundleOf(o client.Object) string { return o.GetAnnotations()[bundleAnnotation] }

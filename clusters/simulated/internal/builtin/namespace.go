package builtin

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/righting-harness/righting/clusters/simulated/internal/resource"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/apiserver/pkg/storage"
	storageerrors "k8s.io/apiserver/pkg/storage/errors"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
)

func prepareNamespace(_ context.Context, ns, old *corev1.Namespace) {
	if old != nil {
		ns.Spec.Finalizers = old.Spec.Finalizers
	} else if !slices.Contains(ns.Spec.Finalizers, corev1.FinalizerKubernetes) {
		ns.Spec.Finalizers = append(ns.Spec.Finalizers, corev1.FinalizerKubernetes)
	}
}

func namespaceIsFinalized(_ context.Context, _ string, obj, _ runtime.Object) bool {
	return len(obj.(*corev1.Namespace).Spec.Finalizers) == 0
}

func (s served) addNamespaceEndpoints() {
	s.Endpoints[0].Verbs = slices.DeleteFunc(slices.Clone(resource.AllVerbs), func(verb string) bool { return verb == "deletecollection" })
	s.addPart("finalize", []string{"update"})
}

// finalizeStrategy is the one way to change a namespace's spec.finalizers.
type finalizeStrategy struct{ strategy }

func (finalizeStrategy) PrepareForUpdate(_ context.Context, obj, old runtime.Object) {
	obj.(*corev1.Namespace).Status = old.(*corev1.Namespace).Status
}

func (s finalizeStrategy) ResetFields() map[fieldpath.APIVersion]fieldpath.Filter {
	return s.hiding("status")
}

// namespaces deletes in two steps: a namespace is Terminating until its controller has emptied and finalized it.
type namespaces struct{ resource.Registry }

func (n namespaces) Delete(ctx context.Context, name string, admit rest.ValidateObjectFunc, options *metav1.DeleteOptions) (runtime.Object, bool, error) {
	key, err := n.KeyFunc(ctx, name)
	if err != nil {
		return nil, false, err
	}
	var wasTerminating bool
	terminate := storage.SimpleUpdate(func(obj runtime.Object) (runtime.Object, error) {
		ns := obj.(*corev1.Namespace)
		if err := (*storage.Preconditions)(options.Preconditions).Check(key, ns); err != nil {
			_, reason, _ := strings.Cut(err.Error(), "AdditionalErrorMsg: ")
			return nil, apierrors.NewConflict(corev1.Resource("namespaces"), name, errors.New(reason))
		}
		if wasTerminating = ns.DeletionTimestamp != nil; wasTerminating {
			return ns, nil
		}
		if err := admit(ctx, ns); err != nil {
			return nil, err
		}
		ns.DeletionTimestamp, ns.Status.Phase = new(metav1.Now()), corev1.NamespaceTerminating
		if policy := options.PropagationPolicy; policy != nil && *policy == metav1.DeletePropagationOrphan {
			ns.Finalizers = append(ns.Finalizers, metav1.FinalizerOrphanDependents)
		} else if policy != nil && *policy == metav1.DeletePropagationForeground {
			ns.Finalizers = append(ns.Finalizers, metav1.FinalizerDeleteDependents)
		}
		return ns, nil
	})
	out := &corev1.Namespace{}
	if err := n.Storage.GuaranteedUpdate(ctx, key, out, false, nil, terminate, len(options.DryRun) > 0, nil); err != nil {
		return nil, false, storageerrors.InterpretUpdateError(err, corev1.Resource("namespaces"), name)
	}
	if !wasTerminating || len(out.Spec.Finalizers) > 0 {
		return out, false, nil
	}
	return n.Registry.Delete(ctx, name, admit, options)
}

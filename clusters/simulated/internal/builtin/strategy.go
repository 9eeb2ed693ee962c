package builtin

import (
	"context"
	"reflect"
	"strings"

	"github.com/righting-harness/righting/clusters/simulated/internal/rules"
	"github.com/righting-harness/righting/clusters/simulated/internal/store"
	"github.com/righting-harness/righting/clusters/simulated/internal/validate"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/operation"
	"k8s.io/apimachinery/pkg/api/validate/content"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/apiserver/pkg/storage/names"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
)

var metadataPath = field.NewPath("metadata")

// strategy returns that of the kind itself, or of a subresource that is part of it.
func (s served) strategy(subresource string) rules.Strategy {
	basic := strategy{scheme(), names.SimpleNameGenerator, s.kind, s.GroupVersion()}
	switch {
	case rules.Upstream != nil && s.kind.name == "Service" && subresource == "":
		return allocating{rules.Upstream.Strategy(s.GroupKind(), "")}
	case rules.Upstream != nil:
		return rules.Upstream.Strategy(s.GroupKind(), subresource)
	case subresource == "status":
		return statusStrategy{basic}
	case subresource == "finalize":
		return finalizeStrategy{basic}
	}
	return basic
}

// strategy is the basic one, for a program that does not link Kubernetes' own.
type strategy struct {
	runtime.ObjectTyper
	names.NameGenerator
	*kind
	version schema.GroupVersion
}

func (strategy) DeclarativeValidationConfig(context.Context, runtime.Object, runtime.Object) rest.DeclarativeValidationConfig {
	return rest.DeclarativeValidationConfig{}
}

func (strategy) ValidateDeclaratively(_ context.Context, _, _ runtime.Object, errs field.ErrorList, _ operation.Type, _ rest.DeclarativeValidationConfig) field.ErrorList {
	return errs
}

func (s strategy) ResetFields() map[fieldpath.APIVersion]fieldpath.Filter {
	if s.is(hasStatus) {
		return s.hiding("status")
	}
	return s.hiding()
}

// hiding takes dotted paths.
func (s strategy) hiding(paths ...string) map[fieldpath.APIVersion]fieldpath.Filter {
	hidden := fieldpath.NewSet()
	for _, path := range paths {
		var elements fieldpath.Path
		for name := range strings.SplitSeq(path, ".") {
			elements = append(elements, fieldpath.PathElement{FieldName: &name})
		}
		hidden.Insert(elements)
	}
	return map[fieldpath.APIVersion]fieldpath.Filter{fieldpath.APIVersion(s.version.String()): fieldpath.NewExcludeSetFilter(hidden)}
}

func (s strategy) NamespaceScoped() bool                         { return !s.is(clusterScoped) }
func (s strategy) AllowCreateOnUpdate(context.Context) bool      { return s.is(createOnUpdate) }
func (s strategy) AllowUnconditionalUpdate(context.Context) bool { return !s.is(needsVersion) }
func (strategy) Canonicalize(runtime.Object)                     {}

// ObjectKinds names the kind in a refusal, where an Event of either API is of the core group.
func (s strategy) ObjectKinds(obj runtime.Object) ([]schema.GroupVersionKind, bool, error) {
	if s.name == "Event" {
		obj = &corev1.Event{}
	}
	return s.ObjectTyper.ObjectKinds(obj)
}

func (strategy) WarningsOnCreate(context.Context, runtime.Object) []string { return nil }

func (strategy) WarningsOnUpdate(context.Context, runtime.Object, runtime.Object) []string {
	return nil
}

func (s strategy) DefaultGarbageCollectionPolicy(context.Context) rest.GarbageCollectionPolicy {
	switch {
	case s.is(orphans):
		return rest.OrphanDependents
	case s.name == "Event":
		return rest.Unsupported
	}
	return rest.DeleteDependents
}

func part(obj runtime.Object, name string) reflect.Value {
	return reflect.ValueOf(obj).Elem().FieldByName(name)
}

func (s strategy) PrepareForCreate(ctx context.Context, obj runtime.Object) {
	if s.is(hasStatus) && s.name != "Node" { // a kubelet registers with its status
		part(obj, "Status").SetZero()
	}
	if s.is(hasGeneration) {
		obj.(metav1.Object).SetGeneration(1)
	}
	if s.prepare != nil {
		s.prepare(ctx, obj, nil)
	}
}

func (s strategy) PrepareForUpdate(ctx context.Context, obj, old runtime.Object) {
	if s.is(hasStatus) {
		part(obj, "Status").Set(part(old, "Status"))
	}
	if s.is(hasGeneration) && !sameContent(obj, old) {
		obj.(metav1.Object).SetGeneration(old.(metav1.Object).GetGeneration() + 1)
	}
	if s.prepare != nil {
		s.prepare(ctx, obj, old)
	}
}

func sameContent(obj, old runtime.Object) bool {
	was := reflect.ValueOf(old).Elem()
	for member, value := range reflect.ValueOf(obj).Elem().Fields() {
		if !member.Anonymous && member.Name != "Status" && !equality.Semantic.DeepEqual(value.Interface(), was.Field(member.Index[0]).Interface()) {
			return false
		}
	}
	return true
}

func (s strategy) Validate(ctx context.Context, obj runtime.Object) field.ErrorList {
	checkName := apivalidation.NameIsDNSSubdomain
	switch {
	case s.is(anyName) && s.is(anyFinalizer): // its metadata gets only the registry's own check, which comes last
		return s.ValidateUpdate(ctx, obj, nil)
	case s.is(labelName):
		checkName = apivalidation.NameIsDNSLabel
	case s.is(anyName):
		checkName = func(name string, _ bool) []string { return content.IsPathSegmentName(name) }
	}
	errs := apivalidation.ValidateObjectMetaAccessor(obj.(metav1.Object), s.NamespaceScoped(), checkName, metadataPath)
	return append(errs, s.ValidateUpdate(ctx, obj, nil)...)
}

func (s strategy) ValidateUpdate(ctx context.Context, obj, old runtime.Object) field.ErrorList {
	errs := validate.Object(obj, old)
	if !s.is(anyFinalizer) {
		errs = append(errs, validate.Finalizers(obj.(metav1.Object).GetFinalizers())...)
	}
	if service, isService := obj.(*corev1.Service); isService {
		errs = append(errs, checkAllocations(store.From(ctx), service)...)
	}
	return errs
}

// statusStrategy is the strategy of the status subresource.
type statusStrategy struct{ strategy }

func (statusStrategy) AllowCreateOnUpdate(context.Context) bool { return false }

func (s statusStrategy) ResetFields() map[fieldpath.APIVersion]fieldpath.Filter {
	switch s.name {
	case "Pod":
		return s.hiding("spec", "metadata.deletionTimestamp", "metadata.ownerReferences")
	case "Deployment":
		return s.hiding("spec", "metadata.labels")
	}
	return s.hiding("spec")
}

func (statusStrategy) PrepareForUpdate(_ context.Context, obj, old runtime.Object) {
	part(obj, "Spec").Set(part(old, "Spec"))
	switch o := obj.(type) {
	case *corev1.Pod:
		preparePodStatus(o, old.(*corev1.Pod))
	case *corev1.PersistentVolume:
		prepareVolumeStatus(o, old.(*corev1.PersistentVolume))
	case *appsv1.Deployment:
		o.Labels = old.(*appsv1.Deployment).Labels
	case *appsv1.DaemonSet:
		keepTemplateGeneration(o, old.(*appsv1.DaemonSet), 0)
	}
}

func (s statusStrategy) ValidateUpdate(_ context.Context, obj, old runtime.Object) field.ErrorList {
	errs := validate.Status(obj, old)
	if !s.is(anyFinalizer) && s.name != "CronJob" {
		errs = append(errs, validate.Finalizers(obj.(metav1.Object).GetFinalizers())...)
	}
	return errs
}

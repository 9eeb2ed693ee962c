package upstream

import (
	"context"

	"k8s.io/apimachinery/pkg/api/operation"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/registry/rest"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
)

// adapter lets strategies, which work on Kubernetes' internal types, work on the public ones.
type adapter struct {
	rest.RESTCreateStrategy
	update rest.RESTUpdateStrategy
}

// convertible is for an object that is stored, or has passed Validate or ValidateUpdate.
func convertible(public runtime.Object) runtime.Object {
	internal, err := toInternal(public)
	utilruntime.Must(err)
	return internal
}

func (a adapter) ObjectKinds(obj runtime.Object) ([]schema.GroupVersionKind, bool, error) {
	return scheme().ObjectKinds(emptyInternal(obj))
}

func (a adapter) AllowCreateOnUpdate(ctx context.Context) bool {
	return a.update.AllowCreateOnUpdate(ctx)
}

func (a adapter) AllowUnconditionalUpdate(ctx context.Context) bool {
	return a.update.AllowUnconditionalUpdate(ctx)
}

func (a adapter) PrepareForCreate(ctx context.Context, obj runtime.Object) {
	edit(obj, func(internal runtime.Object) { a.RESTCreateStrategy.PrepareForCreate(ctx, internal) })
}

func (a adapter) PrepareForUpdate(ctx context.Context, obj, old runtime.Object) {
	edit(obj, func(internal runtime.Object) { a.update.PrepareForUpdate(ctx, internal, convertible(old)) })
}

func (a adapter) Canonicalize(obj runtime.Object) { edit(obj, a.update.Canonicalize) }

func (a adapter) Validate(ctx context.Context, obj runtime.Object) field.ErrorList {
	internal, err := toInternal(obj)
	if err != nil {
		return field.ErrorList{field.InternalError(nil, err)}
	}
	return a.RESTCreateStrategy.Validate(ctx, internal)
}

func (a adapter) ValidateUpdate(ctx context.Context, obj, old runtime.Object) field.ErrorList {
	internal, err := toInternal(obj)
	if err != nil {
		return field.ErrorList{field.InternalError(nil, err)}
	}
	return a.update.ValidateUpdate(ctx, internal, convertible(old))
}

// DeclarativeValidationConfig leaves the choice to ValidateDeclaratively, which converts the objects anyway.
func (adapter) DeclarativeValidationConfig(context.Context, runtime.Object, runtime.Object) rest.DeclarativeValidationConfig {
	return rest.DeclarativeValidationConfig{}
}

func (a adapter) ValidateDeclaratively(ctx context.Context, obj, old runtime.Object, errs field.ErrorList, op operation.Type, _ rest.DeclarativeValidationConfig) field.ErrorList {
	declared, has := a.update.(rest.DeclarativeValidationStrategy)
	internal, err := toInternal(obj)
	if !has || err != nil {
		return errs
	}
	old = convertible(old)
	return declared.ValidateDeclaratively(ctx, internal, old, errs, op, declared.DeclarativeValidationConfig(ctx, internal, old))
}

func (a adapter) WarningsOnCreate(ctx context.Context, obj runtime.Object) []string {
	return a.RESTCreateStrategy.WarningsOnCreate(ctx, convertible(obj))
}

func (a adapter) WarningsOnUpdate(ctx context.Context, obj, old runtime.Object) []string {
	return a.update.WarningsOnUpdate(ctx, convertible(obj), convertible(old))
}

func (a adapter) DefaultGarbageCollectionPolicy(ctx context.Context) rest.GarbageCollectionPolicy {
	if chosen, has := a.RESTCreateStrategy.(rest.GarbageCollectionDeleteStrategy); has {
		return chosen.DefaultGarbageCollectionPolicy(ctx)
	}
	return rest.DeleteDependents
}

func (a adapter) ResetFields() map[fieldpath.APIVersion]fieldpath.Filter {
	switch s := a.update.(type) {
	case rest.ResetFieldsFilterStrategy:
		return s.GetResetFieldsFilter()
	case rest.ResetFieldsStrategy:
		return fieldpath.NewExcludeFilterSetMap(s.GetResetFields())
	}
	return nil
}

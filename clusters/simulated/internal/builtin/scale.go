package builtin

import (
	"context"

	"github.com/righting-harness/righting/clusters/simulated/internal/resource"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/registry/generic/registry"
	"k8s.io/apiserver/pkg/registry/rest"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
)

var replicasPath = managedfields.ResourcePathMappings{appsv1.SchemeGroupVersion.String(): fieldpath.MakePathOrDie("spec", "replicas")}

// scale shows a workload as a Scale.
type scale struct {
	workloads *registry.Store
	version   schema.GroupVersion
}

func (scale) New() runtime.Object { return newObject(resource.ScaleKind) }

func replicasOf(workload runtime.Object) *int32 {
	return part(workload, "Spec").FieldByName("Replicas").Interface().(*int32)
}

func scaleOf(workload runtime.Object) *autoscalingv1.Scale {
	object, s := workload.(metav1.Object), newObject(resource.ScaleKind).(*autoscalingv1.Scale)
	s.Name, s.Namespace, s.UID = object.GetName(), object.GetNamespace(), object.GetUID()
	s.ResourceVersion, s.CreationTimestamp = object.GetResourceVersion(), object.GetCreationTimestamp()
	s.Spec.Replicas = *replicasOf(workload)
	s.Status.Replicas = int32(part(workload, "Status").FieldByName("Replicas").Int())
	s.Status.Selector = metav1.FormatLabelSelector(part(workload, "Spec").FieldByName("Selector").Interface().(*metav1.LabelSelector))
	return s
}

func (s scale) Get(ctx context.Context, name string, options *metav1.GetOptions) (runtime.Object, error) {
	workload, err := s.workloads.Get(ctx, name, options)
	if err != nil {
		return nil, err
	}
	return scaleOf(workload), nil
}

func (s scale) Update(ctx context.Context, name string, update rest.UpdatedObjectInfo, _ rest.ValidateObjectFunc,
	admit rest.ValidateObjectUpdateFunc, _ bool, options *metav1.UpdateOptions) (runtime.Object, bool, error) {
	admitScale := func(ctx context.Context, obj, old runtime.Object) error {
		return admit(ctx, scaleOf(obj), scaleOf(old))
	}
	workload, _, err := s.workloads.Update(ctx, name, scaling{update, s.version}, nil, admitScale, false, options)
	if err != nil {
		return nil, false, err
	}
	return scaleOf(workload), false, nil
}

// scaling turns a change to a Scale into a change to its workload.
type scaling struct {
	rest.UpdatedObjectInfo
	version schema.GroupVersion
}

func (s scaling) UpdatedObject(ctx context.Context, old runtime.Object) (runtime.Object, error) {
	workload, before := old.DeepCopyObject(), scaleOf(old)
	object := workload.(metav1.Object)
	managers := managedfields.NewScaleHandler(object.GetManagedFields(), s.version, replicasPath)
	var err error
	if before.ManagedFields, err = managers.ToSubresource(); err != nil {
		return nil, err
	}
	updated, err := s.UpdatedObjectInfo.UpdatedObject(ctx, before)
	if err != nil {
		return nil, err
	}
	after := updated.(*autoscalingv1.Scale)
	if errs := apivalidation.ValidateNonnegativeField(int64(after.Spec.Replicas), field.NewPath("spec", "replicas")); len(errs) > 0 {
		return nil, apierrors.NewInvalid(resource.ScaleKind.GroupKind(), object.GetName(), errs)
	}
	entries, err := managers.ToParent(after.ManagedFields)
	*replicasOf(workload) = after.Spec.Replicas
	object.SetResourceVersion(after.ResourceVersion)
	object.SetManagedFields(entries)
	return workload, err
}

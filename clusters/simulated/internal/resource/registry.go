package resource

import (
	"context"

	"github.com/righting-harness/righting/clusters/simulated/internal/store"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/authorization/authorizer"
	"k8s.io/apiserver/pkg/endpoints/handlers"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/apiserver/pkg/registry/generic/registry"
	"k8s.io/apiserver/pkg/registry/rest"
)

// MaxBodyBytes is the real server's limit on a request.
const MaxBodyBytes = 3 << 20

// Registry is Kubernetes' generic registry, with names and UIDs that replay.
type Registry struct {
	*registry.Store
	table string
}

// NewRegistry takes over s, which must have been completed with the Options of the same form.
func NewRegistry(s *registry.Store, form store.Form) Registry {
	s.BeginCreate = func(ctx context.Context, obj runtime.Object, options *metav1.CreateOptions) (registry.FinishFunc, error) {
		object, uid := obj.(metav1.Object), store.From(ctx).UID
		if len(options.DryRun) > 0 {
			uid = store.From(ctx).DryRunUID
		}
		object.SetUID(uid(form.Table(), store.Key{Namespace: object.GetNamespace(), Name: object.GetName()}))
		return func(context.Context, bool) {}, nil
	}
	return Registry{s, form.Table()}
}

// Create implements rest.Creater.
func (r Registry) Create(ctx context.Context, obj runtime.Object, admit rest.ValidateObjectFunc, options *metav1.CreateOptions) (runtime.Object, error) {
	if object := obj.(metav1.Object); object.GetName() == "" && object.GetGenerateName() != "" {
		object.SetName(store.From(ctx).Name(r.table, object.GetNamespace(), object.GetGenerateName()))
		noteIn(ctx).Prefix = object.GetGenerateName()
	}
	return r.Store.Create(ctx, obj, admit, options)
}

// Subresource is the storage of a subresource such as status: the same object under another strategy.
type Subresource struct{ Store *registry.Store }

// New implements Storage.
func (s Subresource) New() runtime.Object { return s.Store.New() }

// Get implements rest.Getter.
func (s Subresource) Get(ctx context.Context, name string, options *metav1.GetOptions) (runtime.Object, error) {
	return s.Store.Get(ctx, name, options)
}

// Update implements rest.Updater. It never creates.
func (s Subresource) Update(ctx context.Context, name string, update rest.UpdatedObjectInfo, admitCreate rest.ValidateObjectFunc,
	admitUpdate rest.ValidateObjectUpdateFunc, _ bool, options *metav1.UpdateOptions) (runtime.Object, bool, error) {
	return s.Store.Update(ctx, name, update, admitCreate, admitUpdate, false, options)
}

// Internal returns the context for the server's own use of a registry in the middle of a request for another.
func Internal(ctx context.Context, resource schema.GroupVersionResource, namespace string) context.Context {
	info := &request.RequestInfo{IsResourceRequest: true, APIGroup: resource.Group, APIVersion: resource.Version, Resource: resource.Resource}
	return request.WithNamespace(request.WithRequestInfo(ctx, info), namespace)
}

// Scope returns the parts of a request scope that do not depend on how objects are represented.
func (r *Resource) Scope(kind schema.GroupVersionKind, subresource string) *handlers.RequestScope {
	return &handlers.RequestScope{
		Namer:               handlers.ContextBasedNaming{Namer: meta.NewAccessor(), ClusterScoped: !r.Namespaced},
		Resource:            r.Resource(),
		Subresource:         subresource,
		Kind:                kind,
		HubGroupVersion:     kind.GroupVersion(),
		MetaGroupVersion:    metav1.SchemeGroupVersion,
		MaxRequestBodyBytes: MaxBodyBytes,
		TableConvertor:      rest.NewDefaultTableConvertor(r.Resource().GroupResource()),
		Authorizer:          Authorizer{},
	}
}

type authorizerKey struct{}

// Judge authorises requests, and lists what a user may do.
type Judge interface {
	authorizer.UnconditionalAuthorizer
	Rules(ctx context.Context, who user.Info, namespace string) ([]rbacv1.PolicyRule, error)
}

// JudgeOf returns what WithAuthorizer named.
func JudgeOf(ctx context.Context) Judge { return ctx.Value(authorizerKey{}).(Judge) }

// WithAuthorizer names the cluster's authorizer, for the checks that come in the middle of a request.
func WithAuthorizer(ctx context.Context, a Judge) context.Context {
	return context.WithValue(ctx, authorizerKey{}, a)
}

// Authorizer asks the authorizer that WithAuthorizer named.
type Authorizer struct{}

// Authorize implements authorizer.UnconditionalAuthorizer.
func (Authorizer) Authorize(ctx context.Context, a authorizer.Attributes) (authorizer.Decision, string, error) {
	return JudgeOf(ctx).Authorize(ctx, a)
}

package server

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/righting-harness/righting/clusters/simulated/internal/rbac"
	"github.com/righting-harness/righting/clusters/simulated/internal/resource"
	"github.com/righting-harness/righting/clusters/simulated/internal/store"
	authenticationv1 "k8s.io/api/authentication/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/authorization/authorizer"
	"k8s.io/apiserver/pkg/endpoints/handlers/responsewriters"
	"k8s.io/apiserver/pkg/endpoints/request"
)

// call is one request on its way through the server.
type call struct {
	*Server
	request  *http.Request
	body     []byte
	reply    *reply
	info     *request.RequestInfo
	resource *resource.Resource
	endpoint resource.Endpoint
}

var (
	paths         = request.RequestInfoFactory{APIPrefixes: sets.NewString("api", "apis"), GrouplessAPIPrefixes: sets.NewString("api")}
	administrator = &user.DefaultInfo{Name: "admin", Groups: []string{user.SystemPrivilegedGroup, user.AllAuthenticated}}
)

func (c *call) serve(ctx context.Context) (err error) {
	if c.info, err = paths.NewRequestInfo(c.request); err != nil {
		return apierrors.NewBadRequest(err.Error())
	}
	who := requester(c.request.Header)
	ctx = request.WithUser(request.WithRequestInfo(ctx, c.info), who)
	if who != administrator {
		if err := c.authorize(ctx, who); err != nil {
			return err
		}
	}
	if !c.info.IsResourceRequest {
		return c.serveDocument(ctx)
	}
	if err := c.route(ctx); err != nil {
		return err
	}
	if c.resource.Warning != "" {
		c.reply.AddWarning("", c.resource.Warning)
	}
	switch verb := c.info.Verb; {
	case verb == "list":
		return c.list(ctx)
	case verb == "watch":
		return c.watch(ctx)
	case verb == "get" && c.endpoint.Subresource != "scale":
		return c.get(ctx)
	}
	return c.write(ctx)
}

// requester is the administrator, unless the request impersonates someone.
func requester(header http.Header) *user.DefaultInfo {
	name := header.Get(authenticationv1.ImpersonateUserHeader)
	if name == "" {
		return administrator
	}
	groups := slices.Clone(header.Values(authenticationv1.ImpersonateGroupHeader))
	if namespace, _, err := serviceaccount.SplitUsername(name); err == nil && len(groups) == 0 {
		groups = serviceaccount.MakeGroupNames(namespace)
	}
	if !slices.Contains(groups, user.AllAuthenticated) {
		groups = append(groups, user.AllAuthenticated)
	}
	return &user.DefaultInfo{Name: name, UID: header.Get(authenticationv1.ImpersonateUIDHeader), Groups: groups}
}

func (c *call) authorize(ctx context.Context, who user.Info) error {
	i := c.info
	asked := authorizer.AttributesRecord{User: who, Verb: i.Verb, Path: i.Path, ResourceRequest: i.IsResourceRequest,
		APIGroup: i.APIGroup, APIVersion: i.APIVersion, Resource: i.Resource, Subresource: i.Subresource, Namespace: i.Namespace, Name: i.Name}
	decision, reason, err := rbac.Authorizer{}.Authorize(ctx, asked)
	if err != nil || decision == authorizer.DecisionAllow {
		return err
	}
	return responsewriters.ForbiddenStatusError(asked, reason)
}

func noSuchPath() error {
	return plainStatus(http.StatusNotFound, metav1.StatusReasonNotFound, "the server could not find the requested resource")
}

func plainStatus(code int32, reason metav1.StatusReason, message string) error {
	return &apierrors.StatusError{ErrStatus: metav1.Status{Status: metav1.StatusFailure, Code: code, Reason: reason, Message: message, Details: &metav1.StatusDetails{}}}
}

func (c *call) serveDocument(ctx context.Context) error {
	path := c.request.URL.Path
	if document, found := c.Catalog().Document(path, c.request.Header.Get("Accept")); found {
		c.reply.send(http.StatusOK, document.ContentType, document.Body)
		return nil
	}
	switch first, _, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/"); first {
	case "healthz", "livez", "readyz":
		c.reply.send(http.StatusOK, "text/plain; charset=utf-8", []byte("ok"))
		return nil
	case "metrics", "logs", "debug", "openid", ".well-known":
		return resource.Unmodelled(ctx, "the path /"+first)
	}
	if parts := strings.Split(strings.Trim(path, "/"), "/"); len(parts) == 3 && parts[0] == "apis" {
		return c.notServed(ctx, parts[1], parts[2])
	}
	return noSuchPath()
}

// notServed tells an API that nobody serves from one that a real cluster would pass on to a Service.
func (c *call) notServed(ctx context.Context, group, version string) error {
	if name := version + "." + group; c.db.Get("apiservices.apiregistration.k8s.io", store.Key{Name: name}) != nil {
		return resource.Unmodelled(ctx, "requests to the aggregated API "+name)
	}
	return noSuchPath()
}

// route finds the resource and the endpoint.
func (c *call) route(ctx context.Context) error {
	i := c.info
	c.resource = c.Catalog().Find(schema.GroupVersionResource{Group: i.APIGroup, Version: i.APIVersion, Resource: i.Resource})
	if c.resource == nil {
		return c.notServed(ctx, i.APIGroup, i.APIVersion)
	}
	reads := i.Verb == "get" || i.Verb == "list" || i.Verb == "watch"
	name := strings.TrimSuffix(c.resource.Resource().GroupResource().String()+"/"+i.Subresource, "/")
	var found bool
	switch c.endpoint, found = c.resource.Endpoint(i.Subresource); {
	case c.resource.Unmodelled != "":
		return resource.Unmodelled(ctx, c.resource.Unmodelled)
	case !found && c.resource.Custom:
		return apierrors.NewNotFound(c.resource.Resource().GroupResource(), i.Name)
	case !found && c.resource.Endpoints[0].Open != nil:
		return noSuchPath()
	case c.endpoint.Open == nil && i.Subresource != "":
		return resource.Unmodelled(ctx, name)
	case c.endpoint.Open == nil && !reads:
		return resource.Unmodelled(ctx, c.resource.ReadOnly)
	case !c.resource.Namespaced && i.Namespace != "" && c.resource.Plural != "namespaces":
		return noSuchPath()
	case c.resource.Namespaced && i.Namespace == "" && i.Verb != "list" && i.Verb != "watch" && i.Name != "":
		return noSuchPath()
	case !slices.Contains(c.endpoint.Verbs, i.Verb) || !c.fitsPath():
		return plainStatus(http.StatusMethodNotAllowed, metav1.StatusReasonMethodNotAllowed, "the server does not allow this method on the requested resource")
	}
	return nil
}

// fitsPath reports whether a write names exactly what its verb needs.
func (c *call) fitsPath() bool {
	i := c.info
	switch i.Verb {
	case "create", "deletecollection":
		return (i.Namespace != "" || !c.resource.Namespaced) && (i.Verb != "create" || (i.Name != "") == (i.Subresource != ""))
	case "update", "patch":
		return i.Name != ""
	}
	return true
}

// namespace is that of the objects asked for. A request for a Namespace also names it as the request's namespace.
func (c *call) namespace() string {
	if c.resource.Namespaced {
		return c.info.Namespace
	}
	return ""
}

func (c *call) key() store.Key { return store.Key{Namespace: c.namespace(), Name: c.info.Name} }

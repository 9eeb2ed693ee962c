package server

import (
	"bytes"
	"context"
	"io"
	"net/http"

	"github.com/righting-harness/righting/clusters/simulated/internal/builtin"
	"github.com/righting-harness/righting/clusters/simulated/internal/custom"
	"github.com/righting-harness/righting/clusters/simulated/internal/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apiserver/pkg/audit"
	"k8s.io/apiserver/pkg/endpoints/handlers"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/apiserver/pkg/registry/rest"
)

var (
	customPatches  = []string{string(types.JSONPatchType), string(types.MergePatchType), string(types.ApplyYAMLPatchType)}
	builtinPatches = []string{string(types.JSONPatchType), string(types.MergePatchType), string(types.StrategicMergePatchType), string(types.ApplyYAMLPatchType)}
)

// write serves every write, and the reading of a scale.
func (c *call) write(ctx context.Context) error {
	isDefinition := c.resource == custom.Definitions()
	if c.resource.PartlyChecked {
		c.partlyChecked.Store(true)
	}
	serve := c.handle
	switch {
	case c.info.Verb == "deletecollection":
		serve = c.deleteCollection
	case isDefinition:
		serve = c.writeDefinition
	case c.info.Verb == "update" || c.info.Verb == "patch":
		serve = c.update
	case c.info.Verb == "create":
		serve = c.create
	}
	if err := serve(ctx); err != nil {
		return err
	}
	if c.resource.Form != nil && c.resource.Form.Table() == builtin.ClusterRoles {
		builtin.Aggregate(c.db)
	}
	if !isDefinition && (!c.resource.Custom || !c.terminating(c.resource.Form.Table())) {
		return nil
	}
	err := custom.Settle(ctx)
	c.Catalog() // ends the watches of a definition that has changed
	return err
}

// handle gives the request to the handler that the real server would give it to.
func (c *call) handle(ctx context.Context) error {
	h, err := c.endpoint.Open()
	if err == nil && h.Bind != nil {
		h, err = h.Bind(ctx)
	}
	if err != nil {
		return err
	}
	req := c.request.WithContext(audit.WithAuditContext(ctx))
	req.Body = io.NopCloser(bytes.NewReader(c.body))
	req.Header = http.Header{
		"Accept": {runtime.ContentTypeJSON}, "Content-Type": c.request.Header["Content-Type"], "User-Agent": c.request.Header["User-Agent"],
	}
	if as := c.view().as; as != "" {
		req.Header.Set("Accept", runtime.ContentTypeJSON+";g=meta.k8s.io;v=v1;as="+as)
	}
	c.handler(h)(c.reply, req)
	c.reply.orderCauses()
	return nil
}

func (c *call) handler(h *resource.Handler) http.HandlerFunc {
	switch c.info.Verb {
	case "get":
		return handlers.GetResource(h.Storage.(rest.Getter), h.Scope)
	case "update":
		return handlers.UpdateResource(h.Storage.(rest.Updater), h.Scope, c.admission)
	case "delete":
		return handlers.DeleteResource(h.Storage.(rest.GracefulDeleter), true, h.Scope, c.admission)
	case "patch":
		if c.resource.Custom {
			return handlers.PatchResource(h.Storage.(rest.Patcher), h.Scope, c.admission, customPatches)
		}
		return handlers.PatchResource(h.Storage.(rest.Patcher), h.Scope, c.admission, builtinPatches)
	}
	if action, isAction := h.Storage.(resource.Action); isAction {
		if c.info.Subresource == "" {
			return handlers.CreateResource(unnamed{action}, h.Scope, c.admission)
		}
		return handlers.CreateNamedResource(action, h.Scope, c.admission)
	}
	return handlers.CreateResource(h.Storage.(rest.Creater), h.Scope, c.admission)
}

// unnamed is an action that is posted to a collection, such as an access review.
type unnamed struct{ resource.Action }

func (u unnamed) Create(ctx context.Context, obj runtime.Object, admit rest.ValidateObjectFunc, options *metav1.CreateOptions) (runtime.Object, error) {
	return u.Action.Create(ctx, "", obj, admit, options)
}

// deleteCollection deletes in order, and answers with the objects as they were.
func (c *call) deleteCollection(ctx context.Context) error {
	q, err := c.query()
	if err != nil {
		return err
	}
	records, meta, err := c.page(ctx, q)
	if err != nil {
		return err
	}
	for _, r := range records {
		info, one := *c.info, *c
		info.Verb, info.Name = "delete", r.Name
		one.info, one.reply = &info, newReply()
		if err := one.handle(request.WithRequestInfo(ctx, &info)); err != nil {
			return err
		}
		if code := one.reply.code; code >= http.StatusBadRequest && code != http.StatusNotFound {
			*c.reply = *one.reply
			return nil
		}
	}
	data, err := c.view().list(ctx, records, meta)
	c.reply.send(http.StatusOK, runtime.ContentTypeJSON, data)
	return err
}

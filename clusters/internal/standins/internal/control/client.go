package control

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"sync"
	"sync/atomic"

	jsoniter "github.com/json-iterator/go"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/righting-harness/righting/sim/backend"
)

// Client makes one stand-in's requests, and files the replies to its writes in the cache.
type Client struct {
	name      string
	cache     *Cache
	transport func() http.RoundTripper
	used      atomic.Bool
}

// NewClient returns a client that asks for its transport when it first needs it.
func NewClient(name string, cache *Cache, transport func() http.RoundTripper) *Client {
	return &Client{name: name, cache: cache, transport: sync.OnceValue(transport)}
}

// Name returns the stand-in's name.
func (c *Client) Name() string { return c.name }

// Used reports whether the client has made a request.
func (c *Client) Used() bool { return c.used.Load() }

// Identity is what a reply says of its object.
type Identity struct {
	Name            string    `json:"name"`
	UID             types.UID `json:"uid"`
	ResourceVersion string    `json:"resourceVersion"`
}

// Identify asks the API server which object bears a name now.
func (c *Client) Identify(ctx context.Context, kind backend.Kind, namespace, name string) (Identity, error) {
	return c.send(ctx, http.MethodGet, kind, kind.Path(namespace, name), nil)
}

// Create makes an object.
func (c *Client) Create(ctx context.Context, kind backend.Kind, o Object) (Identity, error) {
	o.GetObjectKind().SetGroupVersionKind(kind.GroupVersionKind)
	return c.send(ctx, http.MethodPost, kind, kind.Path(o.GetNamespace(), ""), o)
}

// Update replaces an object, unless it has changed since it was read.
func (c *Client) Update(ctx context.Context, kind backend.Kind, o Object) error {
	_, err := c.send(ctx, http.MethodPut, kind, kind.Path(o.GetNamespace(), o.GetName()), o)
	return err
}

// UpdateStatus is Update for the status.
func (c *Client) UpdateStatus(ctx context.Context, kind backend.Kind, o Object) error {
	return c.Subresource(ctx, http.MethodPut, kind, o, "status")
}

// Subresource sends body to a subresource of the object that has body's name.
func (c *Client) Subresource(ctx context.Context, method string, kind backend.Kind, body Object, subresource string) error {
	_, err := c.send(ctx, method, kind, kind.Path(body.GetNamespace(), body.GetName())+"/"+subresource, body)
	return err
}

// Ask posts a request to a subresource of the object that has its name, and reads the answer into it.
func (c *Client) Ask(ctx context.Context, kind backend.Kind, request Object, subresource string) error {
	answer, err := c.roundTrip(ctx, http.MethodPost, kind.Path(request.GetNamespace(), request.GetName())+"/"+subresource, request)
	if err != nil {
		return err
	}
	return json.Unmarshal(answer, request)
}

// SetOwners replaces an object's owners, unless it has changed since it was read.
func (c *Client) SetOwners(ctx context.Context, kind backend.Kind, o metav1.Object, owners []metav1.OwnerReference) error {
	return c.patchMetadata(ctx, kind, o, "ownerReferences", owners)
}

// SetFinalizers replaces an object's finalizers, unless it has changed since it was read.
func (c *Client) SetFinalizers(ctx context.Context, kind backend.Kind, o metav1.Object, finalizers []string) error {
	return c.patchMetadata(ctx, kind, o, "finalizers", finalizers)
}

func (c *Client) patchMetadata(ctx context.Context, kind backend.Kind, o metav1.Object, field string, value any) error {
	patch := map[string]map[string]any{"metadata": {"resourceVersion": o.GetResourceVersion(), field: value}}
	_, err := c.send(ctx, http.MethodPatch, kind, kind.Path(o.GetNamespace(), o.GetName()), patch)
	return err
}

// Delete deletes this very object and not a successor of its name. It is no error if it is gone.
func (c *Client) Delete(ctx context.Context, kind backend.Kind, o metav1.Object, options metav1.DeleteOptions) error {
	options.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "DeleteOptions"}
	if options.Preconditions == nil {
		options.Preconditions = metav1.NewUIDPreconditions(string(o.GetUID()))
	}
	_, err := c.send(ctx, http.MethodDelete, kind, kind.Path(o.GetNamespace(), o.GetName()), options)
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

// DeleteAll deletes a kind's objects in a namespace.
func (c *Client) DeleteAll(ctx context.Context, kind backend.Kind, namespace string) error {
	_, err := c.roundTrip(ctx, http.MethodDelete, kind.Path(namespace, ""), nil)
	return err
}

func (c *Client) send(ctx context.Context, method string, kind backend.Kind, path string, body any) (Identity, error) {
	text, err := c.roundTrip(ctx, method, path, body)
	if err != nil {
		return Identity{}, err
	}
	var reply struct {
		Kind     string   `json:"kind"`
		Metadata Identity `json:"metadata"`
	}
	if err := jsoniter.Unmarshal(text, &reply); err != nil {
		return Identity{}, fmt.Errorf("%s %s: %w", method, path, err)
	}
	if t := c.cache.awaiting(kind, reply.Metadata.ResourceVersion); t != nil && reply.Kind == kind.Kind {
		o := &unstructured.Unstructured{}
		if err := o.UnmarshalJSON(text); err != nil {
			return Identity{}, fmt.Errorf("%s %s: %w", method, path, err)
		}
		c.cache.store(t, backend.Change{Object: o}, false)
	}
	return reply.Metadata, nil
}

func (c *Client) roundTrip(ctx context.Context, method, path string, body any) ([]byte, error) {
	c.used.Store(true)
	var sent []byte
	if body != nil {
		var err error
		if sent, err = json.Marshal(body); err != nil {
			return nil, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, "https://kubernetes"+path, bytes.NewReader(sent))
	if err != nil {
		return nil, err
	}
	request.Header = http.Header{"Accept": {"application/json"}, "Content-Type": {"application/json"}, "User-Agent": {c.name}}
	if method == http.MethodPatch {
		request.Header.Set("Content-Type", string(types.MergePatchType))
	}
	response, err := c.transport().RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	text, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode < http.StatusMultipleChoices {
		return text, err
	}
	refusal := &apierrors.StatusError{}
	if json.Unmarshal(text, &refusal.ErrStatus) != nil || refusal.ErrStatus.Code == 0 {
		refusal.ErrStatus = metav1.Status{Code: int32(response.StatusCode), Message: string(text)}
	}
	return nil, refusal
}

package server

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/righting-harness/righting/clusters/simulated/internal/custom"
	"github.com/righting-harness/righting/clusters/simulated/internal/resource"
	"github.com/righting-harness/righting/clusters/simulated/internal/store"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/lru"
)

// The bounds keep what is remembered to some tens of megabytes.
const (
	rememberedWrites  = 2048
	largestRemembered = 16 << 10
)

// writeInputs are all that the outcome of a repeatable write depends on.
type writeInputs struct {
	form    store.Form
	second  int64
	content [sha256.Size]byte
}

// outcome is what a successful write gave.
type outcome struct {
	pattern  *store.Record
	warnings []string
	// uid is set for a creation.
	uid types.UID
}

var writes = lru.New(rememberedWrites)

// update remembers what each update of a stored object gave. The runs of a search make mostly the same writes at the
// same virtual times, and Kubernetes' handlers would otherwise take half of each run.
func (c *call) update(ctx context.Context) error {
	form := c.resource.Form
	before := c.db.Get(form.Table(), c.key())
	if before == nil && c.info.Verb == "patch" && requester(c.request.Header) == administrator { // others need a further right to create
		return c.create(ctx)
	}
	if before == nil || !c.repeatable() || len(c.body) > largestRemembered || len(before.JSON(form)) > largestRemembered {
		return c.handle(ctx)
	}
	key := c.writeInputs(before)
	if known, found := writes.Get(key); found {
		if after := known.(outcome).pattern.Instance(); before.Body.Equal(after.Body) {
			c.answer(http.StatusOK, before, known.(outcome).warnings)
			return nil
		} else if c.db.Swap(form.Table(), before, after) {
			c.answer(http.StatusOK, after, known.(outcome).warnings)
			return nil
		}
	}
	var made store.Change
	if err := c.handle(resource.WithNote(ctx, &made)); err != nil || c.reply.code != http.StatusOK || made.Before != before {
		return err
	}
	c.answer(http.StatusOK, made.After, c.reply.header["Warning"])
	if !c.mayHaveStoredVersion(made) {
		writes.Add(key, outcome{pattern: made.After.Pattern(), warnings: slices.Clone(c.reply.header["Warning"])})
	}
	return nil
}

// create is update's counterpart for a new object. A pod depends on priority classes, and an Event's name never recurs.
func (c *call) create(ctx context.Context) error {
	form := c.resource.Form
	if form == nil || form.Table() == "pods" || form.Table() == store.Events || c.info.Subresource != "" ||
		!c.repeatable() || len(c.body) > largestRemembered || !c.admission.Welcomes(form.Table(), c.namespace()) {
		return c.handle(ctx)
	}
	key := writeInputs{form, time.Now().Unix(), c.digest([]byte(c.db.Cluster()), c.body)}
	if known, found := writes.Get(key); found {
		was := known.(outcome)
		if r := was.pattern.Instance(); was.uid == c.db.UID(form.Table(), r.Key) && c.db.Swap(form.Table(), nil, r) {
			c.answer(http.StatusCreated, r, was.warnings)
			return nil
		}
	}
	var made store.Change
	if err := c.handle(resource.WithNote(ctx, &made)); err != nil || c.reply.code != http.StatusCreated {
		return err
	}
	c.answer(http.StatusCreated, made.After, c.reply.header["Warning"])
	if object := made.After.Object(form); object.GetGenerateName() == "" {
		writes.Add(key, outcome{made.After.Pattern(), slices.Clone(c.reply.header["Warning"]), object.GetUID()})
	}
	return nil
}

// answer gives the same bytes whether the write was remembered or not.
func (c *call) answer(code int, r *store.Record, warnings []string) {
	if len(warnings) > 0 {
		c.reply.header["Warning"] = slices.Clone(warnings)
	}
	c.reply.send(code, runtime.ContentTypeJSON, r.JSON(c.resource.Form))
}

// writeInputs leaves out the object's resourceVersion where all that can matter is whether the request names it.
func (c *call) writeInputs(before *store.Record) writeInputs {
	version, body, own := before.VersionField(), c.body, before.Version()
	mentions := bytes.Count(body, []byte("resourceVersion"))
	switch contentType := c.request.Header.Get("Content-Type"); {
	case contentType == runtime.ContentTypeProtobuf || contentType == string(types.JSONPatchType):
	case mentions == 0:
		own = "unnamed"
	case mentions == 1 && bytes.Contains(body, version):
		body, own = bytes.Replace(body, version, []byte{0}, 1), "named"
	}
	stored := before.JSON(c.resource.Form)
	if bytes.Count(stored, version) == 1 {
		stored = bytes.Replace(stored, version, nil, 1)
	}
	return writeInputs{c.resource.Form, time.Now().Unix(), c.digest([]byte(own+custom.Unseen(before)), stored, body)}
}

// mayHaveStoredVersion reports whether the old resourceVersion is in the new content, as that of a reference.
func (c *call) mayHaveStoredVersion(made store.Change) bool {
	allowed := 0
	if made.After == made.Before {
		allowed = 1
	}
	return bytes.Count(made.After.JSON(c.resource.Form), made.Before.VersionField()) > allowed
}

// repeatable reports whether a write's outcome is decided by the request, its object and the time alone.
func (c *call) repeatable() bool {
	return !c.resource.Entangled && c.endpoint.Kind == c.resource.GroupVersionKind &&
		!c.admission.Configured() && c.view().as == "" && !c.request.URL.Query().Has("dryRun")
}

// digest covers the request's head, and the parts.
func (c *call) digest(parts ...[]byte) [sha256.Size]byte {
	sum, req := sha256.New(), c.request
	_, _ = fmt.Fprintln(sum, req.Method, req.URL.Path, req.URL.RawQuery, req.Header.Get("Content-Type"), req.UserAgent()) // a hash never fails
	for _, part := range parts {
		_, _ = fmt.Fprintln(sum, len(part))
		_, _ = sum.Write(part)
	}
	return [sha256.Size]byte(sum.Sum(nil))
}

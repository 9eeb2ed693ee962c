package server

import (
	"bytes"
	"context"
	"crypto/sha256"
	"hash"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/righting-harness/righting/clusters/simulated/internal/custom"
	"github.com/righting-harness/righting/clusters/simulated/internal/resource"
	"github.com/righting-harness/righting/clusters/simulated/internal/store"
)

// update remembers what each update of a stored object gave. The runs of a search make mostly the same writes, if at
// other times, and Kubernetes' handlers would otherwise take half of each run.
func (c *call) update(ctx context.Context) error {
	form := c.resource.Form
	before := c.db.Get(form.Table(), c.key())
	if before == nil && c.info.Verb == "patch" && requester(c.request.Header) == administrator { // others need a further right to create
		return c.create(ctx)
	}
	if before == nil || !c.recurs() || len(before.JSON(form)) > largestRemembered {
		return c.handle(ctx)
	}
	key, moments := c.updateInputs(before)
	if known := writes.get(key); known != nil {
		if after := known.at(moments); before.Body.Equal(after.Body) {
			c.answer(http.StatusOK, before, known.warnings)
			return nil
		} else if c.db.Swap(form.Table(), before, after) {
			c.answer(http.StatusOK, after, known.warnings)
			return nil
		}
	}
	var made resource.Note
	if err := c.handle(resource.WithNote(ctx, &made)); err != nil || c.reply.code != http.StatusOK || made.Before != before {
		return err
	}
	c.answer(http.StatusOK, made.After, c.reply.header["Warning"])
	if !c.mayHaveStoredVersion(made.Change) {
		c.remember(key, moments, made.After, creation{})
	}
	return nil
}

// create is update's counterpart for a new object.
func (c *call) create(ctx context.Context) error {
	form := c.resource.Form
	if form == nil || c.info.Subresource != "" || !c.recurs() {
		return c.handle(ctx)
	}
	circumstances, welcome := c.admission.OfCreation(form.Table(), c.namespace())
	if !welcome {
		return c.handle(ctx)
	}
	key, moments := c.writeInputs(c.db.Cluster()+circumstances, nil, c.body)
	// One request makes many objects if their names are generated.
	key.repeats = c.db.Count("creation " + string(key.content[:]))
	if known := writes.get(key); known != nil && (known.account == "" || known.fromAccount == c.admission.FromAccount(c.namespace(), known.account)) {
		if r := known.at(moments); known.uid == c.db.UID(form.Table(), r.Key) && c.db.TakeName(form.Table(), r.Key, known.prefix) && c.db.Swap(form.Table(), nil, r) {
			c.answer(http.StatusCreated, r, known.warnings)
			return nil
		}
	}
	var made resource.Note
	if err := c.handle(resource.WithNote(ctx, &made)); err != nil || c.reply.code != http.StatusCreated {
		return err
	}
	c.answer(http.StatusCreated, made.After, c.reply.header["Warning"])
	object := made.After.Object(form)
	noted := creation{uid: object.GetUID(), prefix: made.Prefix}
	if form.Table() == "pods" {
		noted.account, _, _ = unstructured.NestedString(object.Object, "spec", "serviceAccountName")
		noted.fromAccount = c.admission.FromAccount(c.namespace(), noted.account)
	}
	c.remember(key, moments, made.After, noted)
	return nil
}

// remember passes over a write that has made a moment of its own, or told of one.
func (c *call) remember(key writeInputs, moments store.Moments, after *store.Record, made creation) {
	form, warnings := c.resource.Form, slices.Clone(c.reply.header["Warning"])
	if moments == nil || moments.Cover(after, form) && !strings.Contains(strings.Join(warnings, ""), store.Year) {
		writes.add(key, &outcome{pattern: after.Pattern(form), moments: moments, warnings: warnings, creation: made, size: len(after.JSON(form))}, c.db.Objects())
	}
}

// answer gives the same bytes whether the write was remembered or not.
func (c *call) answer(code int, r *store.Record, warnings []string) {
	if len(warnings) > 0 {
		c.reply.header["Warning"] = slices.Clone(warnings)
	}
	c.reply.send(code, runtime.ContentTypeJSON, r.JSON(c.resource.Form))
}

func (c *call) sendsProtobuf() bool {
	return c.request.Header.Get("Content-Type") == runtime.ContentTypeProtobuf
}

// updateInputs leaves out the object's resourceVersion where all that can matter is whether the request names it.
func (c *call) updateInputs(before *store.Record) (writeInputs, store.Moments) {
	version, body, own := before.VersionField(), c.body, before.Version()
	switch mentions := bytes.Count(body, []byte("resourceVersion")); {
	case c.request.Header.Get("Content-Type") == string(types.JSONPatchType):
	case c.sendsProtobuf():
		const versionTag, generationTag = "\x32", "\x38" // of ObjectMeta
		if field := []byte(versionTag + string(rune(len(own))) + own + generationTag); bytes.Count(body, field) == 1 {
			body, own = bytes.Replace(body, field, nil, 1), "named at "+strconv.Itoa(bytes.Index(body, field))
		}
	case mentions == 0:
		own = "unnamed"
	case mentions == 1 && bytes.Contains(body, version):
		body, own = bytes.Replace(body, version, []byte{0}, 1), "named"
	}
	stored := before.JSON(c.resource.Form)
	if bytes.Count(stored, version) == 1 {
		stored = bytes.Replace(stored, version, nil, 1)
	}
	return c.writeInputs(own+custom.Unseen(before), stored, body)
}

// writeInputs leaves out the moments where all that can matter is their order, and then returns them.
func (c *call) writeInputs(circumstances string, stored, body []byte) (writeInputs, store.Moments) {
	now := time.Now().Unix()
	if !c.resource.ReadsTimes {
		sum := c.hash([]byte(circumstances))
		if moments := store.Abstract(sum, now, store.Encoded{Data: stored}, store.Encoded{Data: body, Protobuf: c.sendsProtobuf()}); moments != nil {
			return writeInputs{form: c.resource.Form, content: [sha256.Size]byte(sum.Sum(nil))}, moments
		}
	}
	return writeInputs{form: c.resource.Form, second: now, content: c.digest([]byte(circumstances), stored, body)}, nil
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
	grantsFreely := c.resource.Group == rbacv1.GroupName && requester(c.request.Header) == administrator
	return (!c.resource.Entangled || grantsFreely) && c.endpoint.Kind == c.resource.GroupVersionKind &&
		!c.admission.MayTreat(c.resource.Plural, c.info.Subresource) && c.view().as == "" && !c.request.URL.Query().Has("dryRun")
}

// recurs reports whether a write is repeatable, and worth remembering. No Event or renewal of a Lease is like another.
func (c *call) recurs() bool {
	return c.resource.Form.Table() != store.Events && c.resource.Plural != "leases" && len(c.body) <= largestRemembered && c.repeatable()
}

// hash covers the request's head, and the parts.
func (c *call) hash(parts ...[]byte) hash.Hash {
	req := c.request
	head := strings.Join([]string{req.Method, req.URL.Path, req.URL.RawQuery, req.Header.Get("Content-Type"), req.UserAgent()}, "\n")
	sum := sha256.New()
	for _, part := range append(parts, []byte(head)) {
		_, _ = sum.Write(append(strconv.AppendInt(nil, int64(len(part)), 10), '\n')) // a hash never fails
		_, _ = sum.Write(part)
	}
	return sum
}

func (c *call) digest(parts ...[]byte) [sha256.Size]byte {
	return [sha256.Size]byte(c.hash(parts...).Sum(nil))
}

package server

import (
	"context"
	"net/http"
	"slices"
	"strconv"

	"github.com/righting-harness/righting/clusters/simulated/internal/resource"
	"github.com/righting-harness/righting/clusters/simulated/internal/store"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/internalversion"
	optionscheme "k8s.io/apimachinery/pkg/apis/meta/internalversion/scheme"
	"k8s.io/apimachinery/pkg/apis/meta/internalversion/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/storage"
	storageerrors "k8s.io/apiserver/pkg/storage/errors"
)

func (c *call) get(ctx context.Context) error {
	if err := c.awaitVersion(); err != nil {
		return err
	}
	r := c.db.Get(c.resource.Form.Table(), c.key())
	if r == nil {
		return apierrors.NewNotFound(c.resource.Resource().GroupResource(), c.info.Name)
	}
	data, err := c.view().object(ctx, r)
	c.reply.send(http.StatusOK, runtime.ContentTypeJSON, data)
	return err
}

// awaitVersion refuses a read of an object that must be newer than the cluster is.
func (c *call) awaitVersion() error {
	if c.request.URL.RawQuery == "" {
		return nil
	}
	least, err := storage.APIObjectVersioner{}.ParseResourceVersion(c.request.URL.Query().Get("resourceVersion"))
	if now := c.db.Revision(c.resource.Form.Table()); err == nil && least > now {
		return storage.NewTooLargeResourceVersionError(least, now, 1)
	}
	return storageerrors.InterpretGetError(err, c.resource.Resource().GroupResource(), c.info.Name)
}

// query is the options of a request for a collection.
type query struct {
	internalversion.ListOptions
	selector resource.Selector
}

func (c *call) query() (*query, error) {
	q := &query{}
	if err := optionscheme.ParameterCodec.DecodeParameters(c.request.URL.Query(), metav1.SchemeGroupVersion, &q.ListOptions); err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	if errs := validation.ValidateListOptions(&q.ListOptions, true); len(errs) > 0 {
		return nil, apierrors.NewInvalid(schema.GroupKind{Group: metav1.GroupName, Kind: "ListOptions"}, "", errs)
	}
	if c.info.Name != "" && (q.FieldSelector == nil || q.FieldSelector.Empty()) {
		q.FieldSelector = fields.OneTermEqualSelector("metadata.name", c.info.Name)
	}
	var err error
	q.selector, err = c.resource.Select(q.LabelSelector, q.FieldSelector)
	return q, err
}

func (q *query) selected(records []*store.Record) []*store.Record {
	return slices.DeleteFunc(records, func(r *store.Record) bool { return !q.selector.Matches(r) })
}

func (c *call) list(ctx context.Context) error {
	q, err := c.query()
	if err != nil {
		return err
	}
	records, meta, err := c.page(ctx, q)
	if err != nil {
		return err
	}
	data, err := c.view().list(ctx, records, meta)
	c.reply.send(http.StatusOK, runtime.ContentTypeJSON, data)
	return err
}

// page returns what a list asks for. Every page of one list shows the revision of the first.
func (c *call) page(ctx context.Context, q *query) ([]*store.Record, metav1.ListMeta, error) {
	const root = "/"
	revision, from, err := storage.ValidateListOptions(root, storage.APIObjectVersioner{}, storage.ListOptions{
		ResourceVersion: q.ResourceVersion, ResourceVersionMatch: q.ResourceVersionMatch, Recursive: true,
		Predicate: storage.SelectionPredicate{Limit: q.Limit, Continue: q.Continue},
	})
	if err != nil {
		return nil, metav1.ListMeta{}, err
	}
	records, at, err := c.db.ListAt(c.resource.Form.Table(), c.namespace(), uint64(revision))
	if err != nil {
		return nil, metav1.ListMeta{}, err
	}
	if least, _ := strconv.ParseUint(q.ResourceVersion, 10, 64); least > at {
		return nil, metav1.ListMeta{}, storage.NewTooLargeResourceVersionError(least, at, 1)
	}
	if from != "" {
		records = slices.DeleteFunc(records, func(r *store.Record) bool { return root+r.String() < from })
	}
	if records, err = resource.Show(ctx, c.resource.Form, records...); err != nil {
		return nil, metav1.ListMeta{}, err
	}
	meta := metav1.ListMeta{ResourceVersion: strconv.FormatUint(at, 10)}
	if q.Limit <= 0 || q.ResourceVersion == "0" { // the watch cache ignores a limit
		return q.selected(records), meta, nil
	}
	var page []*store.Record
	for ; len(records) > 0 && int64(len(page)) < q.Limit; records = records[1:] {
		if q.selector.Matches(records[0]) {
			page = append(page, records[0])
		}
	}
	if revision == 0 { // only the present has an index
		records = slices.DeleteFunc(records, func(r *store.Record) bool { return !q.selector.Reaches(r) })
	}
	if len(records) > 0 { // whether or not any of them is selected
		meta.Continue, err = storage.EncodeContinue(root+page[len(page)-1].String()+"\x00", root, int64(at))
		if q.selector.Empty() {
			meta.RemainingItemCount = new(int64(len(records)))
		}
	}
	return page, meta, err
}

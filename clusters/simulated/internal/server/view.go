package server

import (
	"context"
	"strings"

	"github.com/righting-harness/righting/clusters/simulated/internal/resource"
	"github.com/righting-harness/righting/clusters/simulated/internal/store"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/registry/rest"
)

const (
	asMetadata = "PartialObjectMetadata"
	asTable    = "Table"
)

// view renders records in the shape that a request's Accept header asks for, always as JSON.
type view struct {
	resource *resource.Resource
	as       string // "" for whole objects
	// wholeRows says that each row of a Table carries its whole object.
	wholeRows bool
}

func (c *call) view() view {
	first, _, _ := strings.Cut(c.request.Header.Get("Accept"), ",")
	switch {
	case strings.Contains(first, "as="+asMetadata):
		return view{resource: c.resource, as: asMetadata}
	case strings.Contains(first, "as="+asTable):
		return view{resource: c.resource, as: asTable, wholeRows: c.request.URL.Query().Get("includeObject") == string(metav1.IncludeObject)}
	}
	return view{resource: c.resource}
}

func metaType(kind string) metav1.TypeMeta {
	return metav1.TypeMeta{APIVersion: metav1.SchemeGroupVersion.String(), Kind: kind}
}

// itemType is the type of what object returns.
func (v view) itemType() metav1.TypeMeta {
	if v.as != "" {
		return metaType(v.as)
	}
	return metav1.TypeMeta{APIVersion: v.resource.GroupVersion().String(), Kind: v.resource.Kind.Kind}
}

func (v view) object(ctx context.Context, r *store.Record) ([]byte, error) {
	shown, err := resource.Show(ctx, v.resource.Form, r)
	if err != nil {
		return nil, err
	}
	switch r = shown[0]; v.as {
	case asMetadata:
		return v.metadata(r), nil
	case asTable:
		return v.table(ctx, []*store.Record{r}, metav1.ListMeta{ResourceVersion: r.Version()})
	}
	return r.JSON(v.resource.Form), nil
}

// stub is an object with nothing but metadata.
type stub[T any] struct {
	metav1.TypeMeta `json:",inline"`
	Metadata        T `json:"metadata"`
}

func (v view) metadata(r *store.Record) []byte {
	return encode(stub[any]{metaType(asMetadata), r.Object(v.resource.Form).Object["metadata"]})
}

func (v view) list(ctx context.Context, records []*store.Record, meta metav1.ListMeta) ([]byte, error) {
	head := stub[metav1.ListMeta]{metav1.TypeMeta{APIVersion: v.resource.GroupVersion().String(), Kind: v.resource.ListKind}, meta}
	switch v.as {
	case asMetadata:
		head.TypeMeta = metaType(asMetadata + "List")
	case asTable:
		return v.table(ctx, records, meta)
	}
	data := encode(head)
	data = append(data[:len(data)-1], `,"items":[`...)
	for i, r := range records {
		item, err := v.object(ctx, r)
		if err != nil {
			return nil, err
		}
		if i > 0 {
			data = append(data, ',')
		}
		data = append(data, item...)
	}
	return append(data, "]}\n"...), nil
}

func (v view) table(ctx context.Context, records []*store.Record, meta metav1.ListMeta) ([]byte, error) {
	printer := rest.NewDefaultTableConvertor(v.resource.Resource().GroupResource())
	if v.resource.Custom {
		handler, err := v.resource.Endpoints[0].Open()
		if err != nil {
			return nil, err
		}
		printer = handler.Scope.TableConvertor
	}
	list := &unstructured.UnstructuredList{}
	for _, r := range records {
		list.Items = append(list.Items, *r.Object(v.resource.Form))
	}
	table, err := printer.ConvertToTable(ctx, list, nil)
	if err != nil {
		return nil, err
	}
	table.TypeMeta, table.ListMeta = metaType(asTable), meta
	for i, r := range records {
		table.Rows[i].Object = runtime.RawExtension{Raw: v.metadata(r)}
		if v.wholeRows {
			table.Rows[i].Object.Raw = r.JSON(v.resource.Form)
		}
	}
	return encode(table), nil
}

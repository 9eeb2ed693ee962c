package resource

import (
	"context"
	"maps"
	"reflect"
	"strings"

	"github.com/righting-harness/righting/clusters/simulated/internal/store"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/registry/generic"
	"k8s.io/apiserver/pkg/storage"
	"k8s.io/apiserver/pkg/storage/storagebackend"
	"k8s.io/apiserver/pkg/storage/storagebackend/factory"
	"k8s.io/client-go/tools/cache"
)

// Options sets a generic registry on the cluster that each request's context names. Dry runs copy through codec.
func Options(form store.Form, codec runtime.Codec) generic.RESTOptionsGetter {
	prefix := "/registry/" + form.Table()
	return generic.RESTOptions{
		StorageConfig:           &storagebackend.ConfigForResource{Config: storagebackend.Config{Codec: codec}},
		ResourcePrefix:          prefix,
		EnableGarbageCollection: true,
		Decorator: func(_ *storagebackend.ConfigForResource, _ string, _ func(runtime.Object) (string, error), empty, _ func() runtime.Object,
			_ storage.AttrFunc, _ storage.IndexerFuncs, _ *cache.Indexers) (storage.Interface, factory.DestroyFunc, error) {
			return &backing{form: form, prefix: prefix + "/", empty: empty}, func() {}, nil
		},
	}
}

// backing is the part of storage.Interface that single objects need. Lists and watches read the store directly.
type backing struct {
	storage.Interface
	form   store.Form
	prefix string
	empty  func() runtime.Object
}

func (*backing) Versioner() storage.Versioner { return storage.APIObjectVersioner{} }

func (*backing) ReadinessCheck() error { return nil }

func (b *backing) key(path string) store.Key {
	path = strings.TrimPrefix(path, b.prefix)
	if namespace, name, found := strings.Cut(path, "/"); found {
		return store.Key{Namespace: namespace, Name: name}
	}
	return store.Key{Name: path}
}

// Pack makes a record of obj, which it may change.
func Pack(form store.Form, obj runtime.Object) (*store.Record, error) {
	meta := obj.(metav1.Object)
	version := meta.GetResourceVersion()
	meta.SetResourceVersion("")
	meta.SetSelfLink("")
	defer meta.SetResourceVersion(version)
	body, err := form.Pack(obj)
	key := store.Key{Namespace: meta.GetNamespace(), Name: meta.GetName()}
	return &store.Record{Key: key, Labels: maps.Clone(meta.GetLabels()), Body: body}, err
}

// largestObject is etcd's limit on a request.
const largestObject = 1536 << 10

func (b *backing) pack(ctx context.Context, obj runtime.Object, before *store.Record) (r *store.Record, err error) {
	if converter, converts := b.form.(Converter); converts {
		r, err = converter.Store(ctx, obj, before)
	} else {
		r, err = Pack(b.form, obj)
	}
	if err == nil && r.Body.Exceeds(largestObject) {
		return nil, rpctypes.ErrRequestTooLarge // upon which the handlers try again without managedFields
	}
	return r, err
}

func (b *backing) unpack(ctx context.Context, r *store.Record, into runtime.Object) error {
	shown, err := Show(ctx, b.form, r)
	if err != nil {
		return err
	}
	reflect.ValueOf(into).Elem().SetZero()
	b.form.Unpack(shown[0], into)
	return nil
}

func (b *backing) Get(ctx context.Context, path string, options storage.GetOptions, out runtime.Object) error {
	r := store.From(ctx).Get(b.form.Table(), b.key(path))
	if r != nil {
		return b.unpack(ctx, r, out)
	}
	if !options.IgnoreNotFound {
		return storage.NewKeyNotFoundError(path, 0)
	}
	return nil
}

func (b *backing) Create(ctx context.Context, path string, obj, out runtime.Object, _ uint64) error {
	if version, err := b.Versioner().ObjectResourceVersion(obj); err == nil && version != 0 {
		return storage.ErrResourceVersionSetOnCreate
	}
	r, err := b.pack(ctx, obj, nil)
	if err != nil {
		return err
	}
	if !store.From(ctx).Swap(b.form.Table(), nil, r) {
		return storage.NewKeyExistsError(path, 0)
	}
	noteIn(ctx).Change = store.Change{After: r}
	return b.unpack(ctx, r, out)
}

type noteKey struct{}

// Note is what a write stored. After is Before if it changed nothing.
type Note struct {
	store.Change
	// Prefix is that from which the server made up a name, if it did.
	Prefix string
}

// WithNote asks to be told what a write stored.
func WithNote(ctx context.Context, note *Note) context.Context {
	return context.WithValue(ctx, noteKey{}, note)
}

func noteIn(ctx context.Context) *Note {
	if note, wanted := ctx.Value(noteKey{}).(*Note); wanted {
		return note
	}
	return &Note{}
}

func (b *backing) GuaranteedUpdate(ctx context.Context, path string, out runtime.Object, ignoreNotFound bool,
	preconditions *storage.Preconditions, update storage.UpdateFunc, _ runtime.Object) error {
	db := store.From(ctx)
	for {
		before, current := db.Get(b.form.Table(), b.key(path)), b.empty()
		var meta storage.ResponseMeta
		if before != nil {
			if err := b.unpack(ctx, before, current); err != nil {
				return err
			}
			meta.ResourceVersion = before.Revision
		} else if !ignoreNotFound {
			return storage.NewKeyNotFoundError(path, 0)
		}
		if err := preconditions.Check(path, current); err != nil {
			return err
		}
		updated, _, err := update(current, meta)
		if err != nil {
			return err
		}
		after, err := b.pack(ctx, updated, before)
		if err != nil {
			return err
		}
		if before != nil && before.Body.Equal(after.Body) {
			after = before
		} else if !db.Swap(b.form.Table(), before, after) {
			continue
		}
		noteIn(ctx).Change = store.Change{Before: before, After: after}
		return b.unpack(ctx, after, out)
	}
}

func (b *backing) Delete(ctx context.Context, path string, out runtime.Object, preconditions *storage.Preconditions,
	admit storage.ValidateObjectFunc, _ runtime.Object, _ storage.DeleteOptions) error {
	db := store.From(ctx)
	for {
		before := db.Get(b.form.Table(), b.key(path))
		if before == nil {
			return storage.NewKeyNotFoundError(path, 0)
		}
		if err := b.unpack(ctx, before, out); err != nil {
			return err
		}
		if err := preconditions.Check(path, out); err != nil {
			return err
		}
		if err := admit(ctx, out); err != nil {
			return err
		}
		if revision, deleted := db.Delete(b.form.Table(), before); deleted {
			return b.Versioner().UpdateObject(out, revision)
		}
	}
}

package custom

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/righting-harness/righting/clusters/simulated/internal/resource"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer/json"
)

// objects stands in for a scheme, for one definition.
type objects struct {
	*version
	// request is for calling a conversion webhook, since the interfaces of a scheme pass no context.
	request context.Context
}

func (objects) New(gvk schema.GroupVersionKind) (runtime.Object, error) {
	var obj runtime.Object = &unstructured.Unstructured{}
	if gvk == resource.ScaleKind {
		obj = &autoscalingv1.Scale{}
	}
	obj.GetObjectKind().SetGroupVersionKind(gvk)
	return obj, nil
}

func (objects) Recognizes(schema.GroupVersionKind) bool { return true }

func (objects) ObjectKinds(obj runtime.Object) ([]schema.GroupVersionKind, bool, error) {
	if _, isScale := obj.(*autoscalingv1.Scale); isScale {
		return []schema.GroupVersionKind{resource.ScaleKind}, false, nil
	}
	return []schema.GroupVersionKind{obj.GetObjectKind().GroupVersionKind()}, false, nil
}

// of returns the version that an object says it has, or nil if it is of another kind.
func (o objects) of(obj runtime.Object) *version {
	if gvk := obj.GetObjectKind().GroupVersionKind(); gvk.GroupKind() == o.GroupKind() {
		return o.definition.versions[gvk.Version]
	}
	return nil
}

func (o objects) Default(obj runtime.Object) {
	if v := o.of(obj); v != nil {
		defaulting.Default(obj.(*unstructured.Unstructured).Object, v.shape())
	}
}

func (o objects) ConvertToVersion(obj runtime.Object, target runtime.GroupVersioner) (runtime.Object, error) {
	kinds, _, _ := o.ObjectKinds(obj)
	wanted, found := target.KindForGroupVersionKinds(kinds)
	tree, isTree := obj.(*unstructured.Unstructured)
	switch scale, isScale := obj.(*autoscalingv1.Scale); {
	case isScale && scale.Name == "" || isTree && wanted == resource.ScaleKind: // the real server cannot apply a scale either
		return nil, errors.New("request to convert CR to an invalid group/version: autoscaling/v1")
	case found && wanted == kinds[0]:
		obj.GetObjectKind().SetGroupVersionKind(wanted)
		return obj, nil
	case !found || !isTree || o.definition.versions[wanted.Version] == nil:
		return nil, runtime.NewNotRegisteredGVKErrForTarget(o.definition.Table(), kinds[0], target)
	}
	if o.definition.webhook() != nil && tree.Object["metadata"] != nil { // the field manager also converts empty objects
		trees, err := o.definition.versions[wanted.Version].convert(o.request, []map[string]any{tree.Object})
		if err != nil {
			return nil, err
		}
		return &unstructured.Unstructured{Object: trees[0]}, nil
	}
	converted := tree.DeepCopy()
	converted.SetGroupVersionKind(wanted)
	return converted, nil
}

func (objects) Convert(_, _, _ any) error {
	return errors.New("custom resources convert only by version")
}

func (objects) ConvertFieldLabel(_ schema.GroupVersionKind, label, value string) (string, string, error) {
	return label, value, nil
}

// codecs prunes and defaults a custom resource as it is decoded.
type codecs struct {
	objects objects
	media   []runtime.SerializerInfo
}

func newCodecs(o objects) codecs {
	c := codecs{objects: o}
	for _, format := range []string{"json", "yaml"} {
		serializer := func(strict bool) runtime.Serializer {
			return json.NewSerializerWithOptions(json.DefaultMetaFactory, c.objects, c.objects, json.SerializerOptions{Yaml: format == "yaml", Strict: strict})
		}
		c.media = append(c.media, runtime.SerializerInfo{MediaType: "application/" + format, MediaTypeType: "application", MediaTypeSubType: format,
			EncodesAsText: true, Serializer: serializer(false), StrictSerializer: serializer(true)})
	}
	return c
}

func (c codecs) SupportedMediaTypes() []runtime.SerializerInfo { return c.media }

func (codecs) EncoderForVersion(encoder runtime.Encoder, _ runtime.GroupVersioner) runtime.Encoder {
	return statusEncoder{encoder}
}

// statusEncoder gives a Status its kind. Every other object already says what it is.
type statusEncoder struct{ runtime.Encoder }

func (e statusEncoder) Encode(obj runtime.Object, w io.Writer) error {
	if obj.GetObjectKind().GroupVersionKind().Empty() {
		obj.GetObjectKind().SetGroupVersionKind(schema.GroupVersionKind{Version: "v1", Kind: "Status"})
	}
	return e.Encoder.Encode(obj, w)
}

func (c codecs) DecoderToVersion(decoder runtime.Decoder, _ runtime.GroupVersioner) runtime.Decoder {
	return pruningDecoder{decoder.(*json.Serializer), c.objects}
}

type pruningDecoder struct {
	serializer *json.Serializer
	objects    objects
}

func (d pruningDecoder) Decode(data []byte, defaults *schema.GroupVersionKind, into runtime.Object) (runtime.Object, *schema.GroupVersionKind, error) {
	obj, gvk, err := d.serializer.Decode(data, defaults, into)
	var complaints []error
	if strict, isStrict := runtime.AsStrictDecodingError(err); isStrict && obj != nil {
		complaints = strict.Errors()
	} else if err != nil {
		return nil, gvk, err
	}
	if v := d.objects.of(obj); v != nil {
		unknown, err := v.coerce(obj.(*unstructured.Unstructured).Object)
		if err != nil {
			return nil, gvk, err
		}
		for _, path := range unknown {
			complaints = append(complaints, fmt.Errorf(`unknown field "%s"`, path))
		}
		d.objects.Default(obj)
	}
	if len(complaints) > 0 && d.serializer.IsStrict() {
		return obj, gvk, runtime.NewStrictDecodingError(complaints)
	}
	return obj, gvk, nil
}

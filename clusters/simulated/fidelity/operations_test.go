//go:build envtest

package fidelity

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes/scheme"
)

func pick[T any](p *player, choices ...T) T { return choices[p.random.IntN(len(choices))] }

func (p *player) oneIn(n int) bool { return p.random.IntN(n) == 0 }

var names = []string{"-a", "-b", "-c"}

// operate makes one random operation.
func (p *player) operate() {
	name := p.scope + pick(p, names...)
	if p.oneIn(7) {
		p.read(name)
		return
	}
	writes := []func(string) request{p.create, p.update, p.update, p.patch, p.patch, p.patch, p.jsonPatch, p.apply, p.apply, p.apply, p.delete, p.oddity}
	if len(p.Statuses) > 0 && (p.present[name] || p.kind.Kind != "Service") { // the real server would create the Service
		writes = append(writes, p.status, p.status, p.status)
	}
	if p.Scale {
		writes = append(writes, p.scale, p.scale)
	}
	if p.kind.Kind == "Pod" {
		writes = append(writes, p.bind, p.evict, p.budget)
	}
	if !p.present[name] && !p.oneIn(4) {
		writes = []func(string) request{p.create, p.create, p.apply}
	}
	r := pick(p, writes...)(name)
	switch p.random.IntN(30) {
	case 0, 1:
		r = r.with("dryRun=All")
	case 2, 3:
		r = r.with("fieldValidation=Strict")
	case 4, 5:
		r.user = limitedUser
	case 6, 7, 8:
		r = inProtobuf(r)
	}
	p.record(r)
	p.look(name)
	if r.method == http.MethodDelete {
		for _, other := range names {
			if other = p.scope + other; other != name && p.present[other] {
				p.look(other)
			}
		}
	}
}

// inProtobuf leaves alone what has no such form.
func inProtobuf(r request) request {
	if r.contentType != "" {
		return r
	}
	obj, kind, err := scheme.Codecs.UniversalDeserializer().Decode(r.body, nil, nil)
	if err != nil {
		return r
	}
	format, _ := runtime.SerializerInfoForMediaType(scheme.Codecs.SupportedMediaTypes(), runtime.ContentTypeProtobuf)
	r.contentType, r.body = format.MediaType, must(runtime.Encode(scheme.Codecs.EncoderForVersion(format.Serializer, kind.GroupVersion()), obj))
	return r
}

func (p *player) edit() tree {
	switch {
	case p.oneIn(10):
		return tree{}
	case p.oneIn(3):
		return tree{"metadata": pick(p, p.metadata...)}
	}
	return pick(p, p.Edits...)
}

func (p *player) manifest(name string) tree {
	object := merged(p.object, parse("metadata: {name: %s, labels: {colour: %s}}", name, pick(p, "red", "blue")))
	for range p.random.IntN(3) {
		object = merged(object, p.edit())
	}
	return object
}

// known returns what a client may believe of an object: mostly its last state, and sometimes an earlier one.
func (p *player) known(name string) tree {
	states := p.history[name]
	switch {
	case len(states) == 0 || p.oneIn(6):
		return p.manifest(name)
	case p.oneIn(6):
		return pick(p, states...)
	}
	return states[len(states)-1]
}

func (p *player) create(name string) request { return post(p.path(""), p.manifest(name)) }

func (p *player) update(name string) request {
	return put(p.path(name), merged(p.known(name), p.edit()))
}

func (p *player) patch(name string) request {
	edit := p.edit()
	if p.oneIn(6) {
		edit = merged(edit, parse("metadata: {resourceVersion: %q}", textAt(p.known(name), "metadata", "resourceVersion")))
	}
	return patch(pick(p, types.MergePatchType, types.StrategicMergePatchType), p.path(name), edit).with("fieldManager=" + pick(p, "one", "patcher"))
}

func (p *player) jsonPatch(name string) request {
	return patch(types.JSONPatchType, p.path(name), pick(p,
		[]tree{parse("{op: remove, path: /metadata/finalizers}")},
		[]tree{parse("{op: add, path: /metadata/finalizers, value: []}")},
		[]tree{parse("{op: test, path: /metadata/labels/colour, value: red}"), parse("{op: replace, path: /metadata/labels/colour, value: blue}")},
		[]tree{parse("{op: add, path: /metadata/labels/colour, value: red}")},
	))
}

func (p *player) applying(path string, object tree) request {
	return patch(types.ApplyYAMLPatchType, path, object).with("fieldManager=" + pick(p, "one", "one", "two") + "&force=" + pick(p, "true", "false"))
}

func (p *player) apply(name string) request {
	object := p.manifest(name)
	if p.alias.Group == p.kind.Group && p.oneIn(3) {
		return p.applying(p.alias.Path(p.scope, name), merged(object, tree{"apiVersion": p.alias.GroupVersion().String()}))
	}
	return p.applying(p.path(name), object)
}

func (p *player) delete(name string) request {
	known := p.known(name)
	options := pick(p, tree{}, tree{}, tree{}, parse("propagationPolicy: %s", pick(p, "Background", "Background", "Foreground", "Orphan")),
		parse("gracePeriodSeconds: %d", pick(p, 0, 300, 600)),
		parse("preconditions: {uid: %q}", textAt(known, "metadata", "uid")),
		parse("preconditions: {resourceVersion: %q}", textAt(known, "metadata", "resourceVersion")))
	if p.kind.Namespaced && p.oneIn(8) {
		return remove(p.path(""), tree{}).with("labelSelector=colour%3Dblue")
	}
	return remove(p.path(name), options)
}

func (p *player) status(name string) request {
	edit, path := tree{"status": pick(p, p.Statuses...)}, p.path(name)+"/status"
	if p.oneIn(5) {
		edit = merged(edit, p.edit())
	}
	if p.oneIn(6) {
		path = p.path(name)
	}
	return pick(p, put(path, merged(p.known(name), edit)), patch(types.MergePatchType, path, edit),
		p.applying(path, merged(parse("{apiVersion: %s, kind: %s, metadata: {name: %s}}", p.kind.GroupVersion(), p.kind.Kind, name), edit)))
}

func (p *player) scale(name string) request {
	path := p.path(name) + "/scale"
	scale := parse("{apiVersion: autoscaling/v1, kind: Scale, metadata: {name: %s}, spec: {replicas: %d}}", name, pick(p, -1, 0, 2, 3, 20))
	versioned := merged(scale, parse("metadata: {resourceVersion: %q}", textAt(p.known(name), "metadata", "resourceVersion")))
	return pick(p, get(path), put(path, versioned), patch(types.MergePatchType, path, tree{"spec": scale["spec"]}), p.applying(path, scale))
}

func (p *player) bind(name string) request {
	return post(p.path(name)+"/binding", parse("{apiVersion: v1, kind: Binding, metadata: {name: %s}, target: {kind: Node, name: node-1}}", name))
}

func (p *player) evict(name string) request {
	return post(p.path(name)+"/eviction", parse("{apiVersion: policy/v1, kind: Eviction, metadata: {name: %s}}", name))
}

func (p *player) budget(string) request {
	const head = "{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: budget}, "
	path := "/apis/policy/v1/namespaces/" + p.scope + "/poddisruptionbudgets/budget"
	p.record(p.applying(path, parse(head+"spec: {minAvailable: 1, selector: {}}}")))
	return p.applying(path+"/status", parse(head+"status: {observedGeneration: %d, disruptionsAllowed: %d, currentHealthy: %d, desiredHealthy: 1, expectedPods: 2}}",
		pick(p, 0, 1, 1), pick(p, 0, 1), pick(p, 0, 1, 2)))
}

// oddity is a generated name, or one of the mistakes that clients make.
func (p *player) oddity(name string) request {
	object := p.manifest(name)
	generated := post(p.path(""), merged(object, parse("metadata: {name: null, generateName: %s-n%04d-gen-}", p.scope, len(p.transcript))))
	return pick(p, generated, generated, generated,
		post(p.path(""), merged(object, parse("metadata: {name: null}"))),
		post(p.path(""), merged(object, parse("metadata: {name: %s}", name+"/Bad"))),
		post(p.path(""), merged(object, parse(`metadata: {resourceVersion: "1"}`))),
		post(p.path(""), merged(object, parse("metadata: {namespace: default}"))),
		post(p.path(""), merged(object, parse("metadata: {labels: 1}"))),
		post(p.kind.Path("missing", ""), object),
		put(p.path(name+"-other"), object),
		put(p.path(name), merged(p.known(name), parse("metadata: {uid: other}"))),
		patch(types.ApplyYAMLPatchType, p.path(name), object),
		get(p.path(name)+"/missing"),
	)
}

func (p *player) read(name string) {
	const metadataOnly = "application/json;as=PartialObjectMetadata%s;g=meta.k8s.io;v=v1"
	if p.oneIn(4) {
		r := get(p.alias.Path(p.scope, name))
		r.accept = pick(p, "", fmt.Sprintf(metadataOnly, ""))
		p.record(r)
		return
	}
	if p.oneIn(5) {
		p.streamList(name)
		return
	}
	r := get(p.path(""))
	r.accept = pick(p, "", "", fmt.Sprintf(metadataOnly, "List"))
	if !p.kind.Namespaced { // other rounds' objects are there too
		r = r.with("fieldSelector=metadata.name%3D" + name)
	} else if p.oneIn(2) {
		r = r.with("fieldSelector=" + url.QueryEscape(pick(p, slices.Concat(p.Fields, p.Fields, []string{"metadata.name!=" + name, "spec.missing=1"})...)))
	}
	if p.oneIn(3) {
		r = r.with("labelSelector=" + url.QueryEscape(pick(p, "colour=red", "colour notin (red)", "!size", "a b")))
	}
	if p.oneIn(3) {
		p.record(r.with("resourceVersionMatch=Exact&resourceVersion=" + pick(p, p.moments...)))
		return
	}
	if p.kind.Namespaced && p.oneIn(2) {
		r = r.with("limit=1")
	}
	for page := p.record(r); page.Code == http.StatusOK; {
		p.moments = append(p.moments, textAt(page.Body, "metadata", "resourceVersion"))
		next := textAt(page.Body, "metadata", "continue")
		if next == "" {
			break
		}
		page = p.record(r.with("continue=" + url.QueryEscape(next)))
	}
}

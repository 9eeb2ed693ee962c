package apitest

import (
	"fmt"
	"strings"
	"sync"
	"testing"
)

func TestUpdatesNeedTheCurrentVersion(t *testing.T) {
	a := newAPI(t)
	first := a.want(201, "POST", configMaps, named("a", "data: {k: one}")).version()
	a.want(409, "POST", configMaps, named("a", "")).has("reason", "AlreadyExists")
	at := func(version, value string) string {
		return fmt.Sprintf(`{metadata: {name: a, resourceVersion: "%s"}, data: {k: %s}}`, version, value)
	}
	a.want(200, "PUT", configMaps+"/a", at(first, "one")).has("metadata.resourceVersion", first)
	if second := a.want(200, "PUT", configMaps+"/a", at(first, "two")).version(); second == first {
		t.Error("a change kept its resourceVersion")
	}
	a.want(409, "PUT", configMaps+"/a", at(first, "three")).says("the object has been modified")
	a.want(409, "DELETE", configMaps+"/a", `{preconditions: {uid: other}}`)
	a.want(200, "DELETE", configMaps+"/a", "").has("status", "Success")
	a.want(404, "GET", configMaps+"/a", "").says(`configmaps "a" not found`)
}

func TestStatusAndSpecAreWrittenApart(t *testing.T) {
	a := newAPI(t).withWidgets()
	for path, body := range map[string]string{deployments: named("a", "spec: "+deploymentSpec), widgets: widget("a", "{}")} {
		a.want(201, "POST", path, body).has("spec.replicas", "1").has("metadata.generation", "1")
		a.want(200, "MERGE", path+"/a", "{spec: {replicas: 2}, status: {replicas: 2}}").has("status.replicas", "").has("metadata.generation", "2")
		a.want(200, "MERGE", path+"/a/status", "{spec: {replicas: 3}, status: {replicas: 3}}").
			has("spec.replicas", "2").has("status.replicas", "3").has("metadata.generation", "2")
		a.want(200, "MERGE", path+"/a/scale", "{spec: {replicas: 4}}").has("kind", "Scale").has("status.replicas", "3")
		a.want(200, "GET", path+"/a/scale", "").has("spec.replicas", "4")
		a.want(200, "GET", path+"/a", "").has("spec.replicas", "4").has("metadata.generation", "3")
	}
}

func TestPatches(t *testing.T) {
	a := newAPI(t).withWidgets()
	a.want(201, "POST", deployments, named("a", "spec: "+deploymentSpec))
	const names = "spec.template.spec.containers.*.name"
	sidecar := `{spec: {template: {spec: {containers: [{name: side, image: side}]}}}}`
	a.want(200, "STRATEGIC", deployments+"/a", sidecar).has(names, "side app")
	a.want(200, "MERGE", deployments+"/a", sidecar).has(names, "side")
	a.want(200, "JSONPATCH", deployments+"/a", `[{op: replace, path: /spec/replicas, value: 5}]`).has("spec.replicas", "5")
	a.want(422, "JSONPATCH", deployments+"/a", `[{op: test, path: /spec/replicas, value: 6}]`)
	a.want(201, "POST", widgets, widget("a", "{}"))
	a.want(415, "STRATEGIC", widgets+"/a", "{}")
}

func TestServerSideApply(t *testing.T) {
	a := newAPI(t).withWidgets()
	for path, manifest := range map[string]func(replicas string) string{
		widgets: func(replicas string) string { return widget("a", "{"+replicas+" max: 9}") },
		deployments: func(replicas string) string {
			return named("a", "apiVersion: apps/v1, kind: Deployment, spec: {"+replicas+deploymentSpec[1:])
		},
	} {
		created := a.want(201, "APPLY", path+"/a?fieldManager=one", manifest("replicas: 2, ")).has("metadata.managedFields.*.manager", "one")
		a.want(200, "APPLY", path+"/a?fieldManager=one", manifest("replicas: 2, ")).has("metadata.resourceVersion", created.version())
		a.want(409, "APPLY", path+"/a?fieldManager=two", manifest("replicas: 3, ")).says(`conflict with "one": .spec.replicas`)
		a.want(200, "APPLY", path+"/a?fieldManager=two&force=true", manifest("replicas: 3, ")).has("spec.replicas", "3")
		a.want(200, "APPLY", path+"/a?fieldManager=two", manifest("")).has("spec.replicas", "1")
	}
}

func TestUnknownFields(t *testing.T) {
	a := newAPI(t).withWidgets()
	misspelt := named("a", "apiVersion: apps/v1, kind: Deployment, spec: "+strings.Replace(deploymentSpec, "name: app", "name: app, lifecycle: {preStart: {}}", 1))
	a.want(400, "POST", deployments+"?fieldValidation=Strict", misspelt).has("message",
		`Deployment in version "v1" cannot be handled as a Deployment: strict decoding error: unknown field "spec.template.spec.containers[0].lifecycle.preStart"`)
	a.want(500, "APPLY", deployments+"/a?fieldManager=m", misspelt).says(`.lifecycle.preStart: field not declared in schema`)
	if warnings := a.want(201, "POST", deployments, misspelt).warnings; len(warnings) != 1 || !strings.Contains(warnings[0], "preStart") {
		t.Errorf("warnings: %q", warnings)
	}
	a.want(400, "POST", widgets+"?fieldValidation=Strict", widget("a", "{size: 1}")).says(`unknown field "spec.size"`)
	a.want(201, "POST", widgets, widget("a", "{size: 1, extra: {size: 2}}")).has("spec.size", "").has("spec.extra.size", "2")
}

func TestFinalizersHoldADeletion(t *testing.T) {
	a := newAPI(t).withWidgets()
	a.want(201, "POST", widgets, widget("a, finalizers: [example.com/hold]", "{}"))
	deleting := a.want(200, "DELETE", widgets+"/a?propagationPolicy=Foreground", "").has("metadata.finalizers.*", "example.com/hold foregroundDeletion")
	if deleting.at("metadata.deletionTimestamp") == "" {
		t.Error("no deletionTimestamp")
	}
	a.want(422, "MERGE", widgets+"/a", "{metadata: {finalizers: [example.com/more]}}").says("no new finalizers")
	a.want(200, "MERGE", widgets+"/a", "{metadata: {finalizers: null}}")
	a.want(404, "GET", widgets+"/a", "")
}

func TestDryRunChangesNothing(t *testing.T) {
	a := newAPI(t).withWidgets()
	for path, body := range map[string]string{deployments: named("a", "spec: "+deploymentSpec), widgets: widget("a", "{}")} {
		a.want(201, "POST", path+"?dryRun=All", body).has("spec.replicas", "1")
		version := a.want(201, "POST", path, body).version()
		a.want(200, "MERGE", path+"/a?dryRun=All", "{spec: {replicas: 2}}").has("spec.replicas", "2")
		a.want(200, "DELETE", path+"/a?dryRun=All", "")
		a.want(200, "GET", path+"/a", "").has("metadata.resourceVersion", version)
	}
}

func TestDeleteCollectionObeysItsSelector(t *testing.T) {
	a := newAPI(t)
	for _, meta := range []string{"a, labels: {old: x}", "b", "c, labels: {old: x}"} {
		a.want(201, "POST", configMaps, named(meta, ""))
	}
	a.want(200, "DELETE", configMaps+"?labelSelector=old", "").has("items.*.metadata.name", "a c")
	a.want(200, "GET", configMaps, "").has("items.*.metadata.name", "b")
}

func TestConcurrentPatchesAreAllKept(t *testing.T) {
	const writers, writes = 4, 10
	a := newAPI(t).withWidgets()
	a.want(201, "POST", widgets, widget("a", "{}"))
	var all sync.WaitGroup
	for writer := range writers {
		all.Go(func() {
			for i := range writes {
				a.do("MERGE", widgets+"/a", fmt.Sprintf("{spec: {extra: {k%d-%d: 1}}}", writer, i)).has("kind", "Widget")
			}
		})
	}
	all.Wait()
	got := a.want(200, "GET", widgets+"/a", "").has("metadata.generation", fmt.Sprint(1+writers*writes))
	if kept := strings.Count(got.at("spec.extra"), ":1"); kept != writers*writes {
		t.Errorf("%d of %d patches were kept", kept, writers*writes)
	}
}

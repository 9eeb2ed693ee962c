package apitest

import (
	"fmt"
	"strings"
	"testing"
)

const applyWidgets = definitions + "/widgets.example.com?fieldManager=m"

// hugeDefinition is the definition of widgets with a megabyte and a quarter of further fields.
func hugeDefinition(t testing.TB) string {
	var fields strings.Builder
	for i := range 625 {
		fmt.Fprintf(&fields, `"field%d":{"type":"string","maxLength":5,"description":"%s"},`, i, strings.Repeat("word ", 200))
	}
	return strings.ReplaceAll(string(toJSON(t, widgetDefinition)), `"colour":{`, fields.String()+`"colour":{`)
}

func TestADefinitionOfOverAMegabyte(t *testing.T) {
	huge := hugeDefinition(t)
	if len(huge) < 1<<20 {
		t.Fatalf("it has only %d bytes", len(huge))
	}
	for range 2 { // the second cluster gets what the first compiled
		a := newAPI(t)
		a.want(201, "APPLY", applyWidgets, huge)
		a.want(200, "GET", definitions+"/widgets.example.com", "").has("status.conditions.*.status", "True True")
		a.want(201, "POST", widgets, widget("a", "{field624: short}")).has("spec.field624", "short")
		a.want(422, "POST", widgets, widget("b", "{field624: too long}"))
	}
}

func TestABodyOverTheLimitIsRefused(t *testing.T) {
	newAPI(t).want(413, "POST", configMaps, `{"data": {"k": "`+strings.Repeat("x", 3<<20)+`"}}`)
}

func TestARememberedDefinitionIsEachClustersOwn(t *testing.T) {
	first, second := newAPI(t), newAPI(t)
	for _, a := range []api{first, second} {
		a.want(201, "APPLY", applyWidgets, widgetDefinition)
	}
	version := second.want(200, "GET", definitions+"/widgets.example.com", "").version()
	second.want(200, "APPLY", applyWidgets, widgetDefinition).has("metadata.resourceVersion", version)
	first.want(200, "APPLY", applyWidgets, strings.ReplaceAll(widgetDefinition, "default: 10", "default: 20"))
	first.want(201, "POST", widgets, widget("a", "{}")).has("spec.max", "20")
	second.want(201, "POST", widgets, widget("a", "{}")).has("spec.max", "10")
}

func TestSchemasAndRulesAreEnforced(t *testing.T) {
	a := newAPI(t).withWidgets()
	a.want(422, "POST", widgets, widget("a", "{replicas: 11}")).says("too many")
	a.want(422, "POST", widgets, widget("a", "{colour: pink}")).says("Unsupported value")
	a.want(201, "POST", widgets, widget("a", "{tier: gold}"))
	a.want(422, "MERGE", widgets+"/a", "spec: {tier: silver}").says("is immutable")
	a.want(422, "APPLY", applyWidgets+"&force=true", strings.ReplaceAll(widgetDefinition, "self.max", "self.missing")).says("compilation failed")
}

func TestDeletingADefinitionWaitsForItsObjects(t *testing.T) {
	a := newAPI(t).withWidgets()
	a.want(201, "POST", widgets, widget("free", "{}"))
	a.want(201, "POST", widgets, widget("held, finalizers: [example.com/hold]", "{}"))
	a.want(200, "DELETE", definitions+"/widgets.example.com", "")
	a.want(200, "GET", widgets, "").has("items.*.metadata.name", "held")
	a.want(403, "POST", widgets, widget("late", "{}"))
	a.want(200, "MERGE", widgets+"/held", "metadata: {finalizers: null}")
	a.want(404, "GET", definitions+"/widgets.example.com", "")
	a.want(404, "GET", widgets, "")
}

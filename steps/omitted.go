package steps

import (
	"fmt"
	"maps"
	"reflect"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
)

// readingOmittedAsZero makes a test take a field that an object has lost for its zero value. Kubernetes omits those,
// so "availableReplicas >= 1" would otherwise go blind at the very moment that it breaks.
func readingOmittedAsZero(test objectTest) objectTest {
	lastJudged := map[types.UID]map[string]any{}
	return func(object *unstructured.Unstructured) error {
		uid := object.GetUID()
		for {
			found := test(object)
			_, key, missing := strings.Cut(fmt.Sprint(found), "no such key: ")
			if !missing {
				lastJudged[uid] = object.Object
				return found
			}
			filled, changed := withZero(object.Object, lastJudged[uid], key)
			if !changed {
				return found
			}
			object = &unstructured.Unstructured{Object: filled}
		}
	}
}

// withZero returns now with a zero value wherever before has the key and now lacks it. It changes neither.
func withZero(now, before map[string]any, key string) (filled map[string]any, changed bool) {
	filled = map[string]any{}
	maps.Copy(filled, now)
	for name, was := range before {
		is, present := now[name]
		isFields, _ := is.(map[string]any)
		switch wasFields, wasMap := was.(map[string]any); {
		case !present && name == key && was != nil:
			filled[name], changed = reflect.Zero(reflect.TypeOf(was)).Interface(), true
		case present && wasMap:
			if inner, innerChanged := withZero(isFields, wasFields, key); innerChanged {
				filled[name], changed = inner, true
			}
		}
	}
	return filled, changed
}

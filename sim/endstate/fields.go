// Package endstate describes how a run has ended, and compares that with how clean runs do.
//
// It is internal to Righting: its exports are no promise.
package endstate

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/lru"

	"github.com/righting-harness/righting/sim/ref/fieldpath"
	"github.com/righting-harness/righting/sim/wire"
)

// TouchMark is the annotation with which a stuck object is touched.
const TouchMark = "righting.test/touched"

var (
	// historyPaths record how an object came to be as it is, which a fault rightly changes.
	historyPaths = regexp.MustCompile(`^metadata\.(uid|name|creationTimestamp|deletionGracePeriodSeconds)$|(?i:generation|resourceVersion)$|` +
		`^status\.(.*\.)?conditions\[[^\]]*\]\.([^s]|severity)|\.(clusterIPs?(\[\d+\])?|nodePort)$|` +
		`\["(kubectl\.kubernetes\.io/(last-applied-configuration|restartedAt)|deployment\.kubernetes\.io/revision|` +
		regexp.QuoteMeta(TouchMark) + `|` + regexp.QuoteMeta(wire.ConcurrentWriteAnnotation) + `)"\]$`)
	timestamp = regexp.MustCompile(`\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)`)
	uid       = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
	itemKeys  = []string{"type", "name", "nodeName"}
)

// recentPaths has the answers of historyPaths, since run after run asks about the same.
var recentPaths = lru.New(8192)

func isHistoryPath(path string) bool {
	is, known := recentPaths.Get(path)
	if !known {
		is = historyPaths.MatchString(path)
		recentPaths.Add(path, is)
	}
	return is.(bool)
}

// Fields maps an object's paths to their values in JSON, without times, UIDs and what Kubernetes keeps for itself.
func Fields(object *unstructured.Unstructured) map[string]string {
	fields := map[string]string{}
	visit := func(path string, leaf any) {
		if isHistoryPath(path) {
			return
		}
		if strings.HasPrefix(path, "metadata.finalizers[") {
			path, leaf = fmt.Sprintf("metadata.finalizers[%v]", leaf), "present"
		}
		var text strings.Builder
		encoder := json.NewEncoder(&text)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(leaf) // it was decoded from JSON
		value := strings.TrimSpace(text.String())
		if strings.Count(value, "-") > 1 { // which is far quicker to rule out
			value = uid.ReplaceAllString(timestamp.ReplaceAllString(value, AnyTime), "<uid>")
		}
		fields[path] = value
	}
	kind := object.GetKind()
	for key, value := range object.Object {
		switch {
		case key == "metadata":
			for name, field := range value.(map[string]any) {
				if name != "managedFields" {
					fieldpath.Leaves("metadata."+name, field, itemKeys, visit)
				}
			}
		case kind == "Pod" && key == "status":
			visit("status.phase", phaseOf(object)) // the rest is the kubelet's diary
		case isJob(object) && key == "status":
			visit("status.outcome", outcomeOf(object)) // however many tries it took
		case kind == "Node" && key == "status", kind == "Pod" && key == "spec":
		case key == "spec" && outcomeOf(object) != "": // work that is done is not done again for a new spec
		default:
			fieldpath.Leaves(key, value, itemKeys, visit)
		}
	}
	return fields
}

// Owner names an object's controller, or else its first owner, as "Database/orders". It is "" if there is none.
func Owner(object *unstructured.Unstructured) string {
	if owner := metav1.GetControllerOfNoCopy(object); owner != nil {
		return owner.Kind + "/" + owner.Name
	}
	if owners := object.GetOwnerReferences(); len(owners) > 0 {
		return owners[0].Kind + "/" + owners[0].Name
	}
	return ""
}

// Roles says of the names and addresses of pods and nodes what they are one of, since any of those may take over from another.
type Roles map[string]string

// AddPod adds a pod that has an owner.
func (r Roles) AddPod(pod *unstructured.Unstructured) {
	r[pod.GetName()] = "a pod of " + Owner(pod)
	if address, _, _ := unstructured.NestedString(pod.Object, "status", "podIP"); address != "" {
		r[address] = "the address of a pod of " + Owner(pod)
	}
}

var nameOrAddress = regexp.MustCompile(`\d+(\.\d+){3}|[A-Za-z0-9][A-Za-z0-9-]*`)

// Apply returns those fields that name a pod or a node, with its role in its place.
func (r Roles) Apply(fields map[string]string) map[string]string {
	changed := map[string]string{}
	for path, value := range fields {
		if !strings.HasPrefix(value, `"`) || strings.HasPrefix(path, "metadata.ownerReferences") {
			continue
		}
		replaced := nameOrAddress.ReplaceAllStringFunc(value, func(word string) string {
			if role, known := r[word]; known {
				return "<" + role + ">"
			}
			return word
		})
		if replaced != value {
			changed[path] = replaced
		}
	}
	return changed
}

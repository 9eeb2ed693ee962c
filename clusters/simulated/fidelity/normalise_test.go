//go:build envtest

package fidelity

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"reflect"
	"regexp"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
)

var (
	uids        = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
	addresses   = regexp.MustCompile(`10\.96\.\d+\.\d+`)
	times       = regexp.MustCompile(`\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ`)
	suffixes    = regexp.MustCompile(`(-gen|kube-api-access)-[a-z0-9]{5}`)
	etcdKeys    = regexp.MustCompile(`Key: \S+`)
	fieldLabels = regexp.MustCompile(`field label .*`)
	numbers     = regexp.MustCompile(`\b\d+\b`)
)

// normaliser replaces what two real servers would also differ in. UIDs, addresses and resourceVersions become numbers
// in order of first sight, so that it still shows whether they changed. All that it overlooks is in docs/fidelity.md.
type normaliser struct {
	aliases   map[string]string
	latest    map[string]tree
	restamped map[string]bool
}

func newNormaliser() *normaliser {
	return &normaliser{aliases: map[string]string{}, latest: map[string]tree{}, restamped: map[string]bool{}}
}

func (n *normaliser) alias(value string) string {
	if n.aliases[value] == "" {
		n.aliases[value] = fmt.Sprint("#", len(n.aliases)-len(n.restamped))
	}
	return n.aliases[value]
}

func versionKey(object tree) string {
	return textAt(object, "metadata", "uid") + " " + textAt(object, "metadata", "resourceVersion")
}

func (n *normaliser) version(object tree) string { return n.alias(versionKey(object)) }

// onlyRestamped reports whether a write changed nothing but a time in managedFields. Whether that happens depends on
// the second in which it lands, so it counts as no change.
func (n *normaliser) onlyRestamped(object tree) bool { return n.restamped[versionKey(object)] }

func (n *normaliser) noteRestamp(object tree) {
	key, was := versionKey(object), n.latest[textAt(object, "metadata", "uid")]
	if was == nil || n.aliases[key] != "" {
		return
	}
	before, timesBefore := withoutStamps(was)
	after, timesAfter := withoutStamps(object)
	if reflect.DeepEqual(before, after) && !slices.Equal(timesBefore, timesAfter) {
		n.aliases[key], n.restamped[key] = n.version(was), true
	}
}

func withoutStamps(object tree) (rest tree, stamps []string) {
	rest = runtime.DeepCopyJSON(object)
	unstructured.RemoveNestedField(rest, "metadata", "resourceVersion")
	orderManagers(rest)
	for _, entry := range treesAt(rest, "metadata", "managedFields") {
		stamps = append(stamps, textAt(entry, "time"))
		delete(entry, "time")
	}
	return rest, stamps
}

// orderManagers undoes their order by time.
func orderManagers(object tree) {
	value, _, _ := unstructured.NestedFieldNoCopy(object, "metadata", "managedFields")
	entries, _ := value.([]any)
	key := func(entry any) string {
		e := entry.(tree)
		return fmt.Sprint(e["manager"], e["operation"], e["apiVersion"], e["subresource"])
	}
	slices.SortFunc(entries, func(a, b any) int { return cmp.Compare(key(a), key(b)) })
}

func (n *normaliser) answer(raw answer) answer {
	normal := answer{Code: raw.Code, Event: raw.Event, Body: runtime.DeepCopyJSON(raw.Body)}
	for _, warning := range raw.Warnings {
		normal.Warnings = append(normal.Warnings, suffixes.ReplaceAllString(warning, "-gen-SUFFIX"))
	}
	if raw.Event != "" && textAt(raw.Body, "spec", "type") == "ExternalName" {
		unstructured.RemoveNestedField(normal.Body, "spec", "internalTrafficPolicy")
	}
	switch _, isList := normal.Body["items"]; {
	case normal.Body["kind"] == "Status":
		normaliseStatus(normal.Body)
	case isList:
		if normal.Body["items"] == nil {
			normal.Body["items"] = []any{}
		}
		if len(treesAt(normal.Body, "items")) == 0 {
			normal.Warnings = slices.DeleteFunc(normal.Warnings, func(text string) bool { return strings.Contains(text, "child pods are preserved") })
			normal.Warnings = append([]string(nil), normal.Warnings...)
		}
		for _, item := range treesAt(normal.Body, "items") {
			delete(item, "apiVersion")
			delete(item, "kind")
			n.object(item)
		}
		meta := normal.Body["metadata"].(tree)
		normal.Body["metadata"] = tree{"more": textAt(meta, "continue") != "", "remaining": meta["remainingItemCount"]}
	default:
		n.object(normal.Body)
	}
	n.values(normal.Body)
	return normal
}

// values goes in the order of keys, because the order of first sight numbers the UIDs.
func (n *normaliser) values(value any) any {
	switch value := value.(type) {
	case tree:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if key == "nodePort" {
				value[key] = "PORT"
			} else if key != "fieldsV1" {
				value[key] = n.values(value[key])
			}
		}
	case []any:
		for i := range value {
			value[i] = n.values(value[i])
		}
	case string:
		if times.MatchString(value) {
			return "TIME"
		}
		return addresses.ReplaceAllString(suffixes.ReplaceAllString(uids.ReplaceAllStringFunc(value, n.alias), "-gen-SUFFIX"), "ADDRESS")
	}
	return value
}

func (n *normaliser) object(object tree) {
	meta, hasMeta := object["metadata"].(tree)
	if !hasMeta {
		return
	}
	if spec, _ := object["spec"].(tree); addresses.MatchString(textAt(spec, "clusterIP")) && meta["resourceVersion"] != nil {
		defer func() { spec["clusterIP"] = n.alias(fmt.Sprint(meta["uid"], spec["clusterIP"])) }()
	}
	if annotations, _ := meta["annotations"].(tree); object["spec"] == nil && len(annotations) > 0 {
		maps.DeleteFunc(annotations, func(key string, _ any) bool {
			return key == appsv1.DeprecatedTemplateGeneration || strings.HasPrefix(key, "autoscaling.alpha.kubernetes.io/")
		})
		if len(annotations) == 0 {
			delete(meta, "annotations")
		}
	}
	if meta["resourceVersion"] != nil {
		n.noteRestamp(object)
		meta["resourceVersion"] = n.version(object)
	}
	for _, entry := range treesAt(meta, "managedFields") {
		entry["manager"], _, _ = strings.Cut(textAt(entry, "manager"), ".") // the server names itself after its file
	}
	orderManagers(object)
}

// normaliseStatus keeps of an invalid object's causes only the fields, and of any other message the first line.
func normaliseStatus(status tree) {
	details, _ := status["details"].(tree)
	message, _, _ := strings.Cut(textAt(status, "message"), "\n")
	if causes := treesAt(details, "causes"); len(causes) > 0 && status["code"] != float64(http.StatusTooManyRequests) {
		var fields []string
		for _, cause := range causes {
			fields = append(fields, textAt(cause, "field"))
		}
		if slices.Sort(fields); details["kind"] == "Service" && (slices.Contains(fields, "metadata.name") || strings.Contains(message, "parentRef.name")) {
			fields = nil // the real server stumbles on a bad name while it allocates an address
		}
		details["causes"], message = strings.Join(slices.Compact(fields), " "), ""
	}
	for _, varying := range []*regexp.Regexp{uids, times, etcdKeys, fieldLabels, numbers} {
		message = varying.ReplaceAllString(message, "_")
	}
	status["message"] = message
}

//go:build upstream

package differential

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
)

// state has, for each kind and name, a line for each field of the objects. Those with generated names share a key.
type state map[string][]string

// overlooked are the fields that are not compared. docs/stand-ins.md lists those in which the two sides really differ.
var overlooked = regexp.MustCompile(strings.Join([]string{
	// What two runs of Kubernetes would differ in.
	`\.resourceVersion=`,
	`^(ReplicaSet|EndpointSlice) .*[gG]eneration=`,
	`^Pod \.status\.(initC|c)ontainerStatuses`,
	`^Service \.spec\.clusterIP`,
	`\.labels\.touched=`,
	// The differences.
	`^Pod \.metadata\.finalizers\[\]=batch.kubernetes.io/job-tracking`,
	`endpoints.kubernetes.io/last-change-trigger-time`,
}, "|"))

// volatile are the values that are compared only for being there: times, UIDs, addresses and the name of the token's volume.
var volatile = regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:.]+Z|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|10\.244\.\d+\.\d+|kube-api-access-\w+`)

// comparedLines spares most lines the regular expressions, which would cost more than the rest of the test.
var comparedLines = map[string]string{}

// compared gives a line as it is compared, or "" if it is not.
func compared(line string) string {
	masked, known := comparedLines[line]
	if !known && !overlooked.MatchString(line) {
		masked = volatile.ReplaceAllString(line, "*")
	}
	comparedLines[line] = masked
	return masked
}

// aliases stand for what one side has made up: a template's image for its hash, and a prefix for a generated name.
// They are kept, since an object may name one that has gone.
type aliases struct{ hashes, names map[string]string }

func replacerOf(aliases map[string]string) *strings.Replacer {
	var pairs []string
	for _, old := range slices.Sorted(maps.Keys(aliases)) {
		pairs = append(pairs, old, aliases[old])
	}
	return strings.NewReplacer(pairs...)
}

func (c cluster) describe(seen aliases, answers []int) state {
	var objects []unstructured.Unstructured
	for _, path := range []string{deployments, replicaSets, statefulSets, daemonSets, revisions, jobs, cronJobs, pods, claims, services, endpoints, slicesPath, budgets, quotas, configMaps} {
		var list unstructured.UnstructuredList
		_, text := c.send(http.MethodGet, path, "")
		utilruntime.Must(json.Unmarshal(text, &list))
		objects = append(objects, list.Items...)
	}
	for _, o := range objects {
		labels := o.GetLabels()
		if hash := cmp.Or(labels["pod-template-hash"], labels["controller.kubernetes.io/hash"], labels["controller-revision-hash"]); hash != "" && o.GetKind() != "Pod" {
			seen.hashes[hash] = "<" + image.FindString(fmt.Sprint(o.Object)) + ">"
		}
		if o.GetGenerateName() != "" && labels["statefulset.kubernetes.io/pod-name"] == "" {
			seen.names[o.GetName()] = o.GetGenerateName() + "*"
		}
	}
	names, templates := replacerOf(seen.names), replacerOf(seen.hashes)
	mask := func(text string) string {
		return templates.Replace(names.Replace(text))
	}

	described := state{"answers": {fmt.Sprint(answers)}}
	for _, o := range objects {
		key := o.GetKind() + " " + mask(o.GetName())
		o.SetManagedFields(nil)
		leaves(o.GetKind()+" ", o.Object, func(line string) {
			if line = compared(line); line != "" {
				described[key] = append(described[key], mask(strings.TrimPrefix(line, o.GetKind()+" ")))
			}
		})
		slices.Sort(described[key])
	}
	return described
}

var image = regexp.MustCompile(`\bapp:(\d|broken)`)

// leaves visits each field as "path=value". An item of a list is told apart by its type or name, and not by its place.
func leaves(path string, value any, visit func(line string)) {
	switch value := value.(type) {
	case nil:
	case map[string]any:
		for key, field := range value {
			leaves(path+"."+key, field, visit)
		}
	case []any:
		for _, item := range value {
			fields, _ := item.(map[string]any)
			leaves(fmt.Sprintf("%s[%s]", path, cmp.Or(fields["type"], fields["name"], any(""))), item, visit)
		}
	default:
		visit(fmt.Sprint(path, "=", value))
	}
}

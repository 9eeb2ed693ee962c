package steps

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/righting-harness/righting/sim/checks"
	"github.com/righting-harness/righting/sim/trace"
	"github.com/righting-harness/righting/steps/internal/fieldpath"
)

var (
	// historyPaths record how an object came to be as it is, which a fault rightly changes.
	historyPaths = regexp.MustCompile(`^metadata\.(uid|name|creationTimestamp|deletionGracePeriodSeconds)$|(?i:generation|resourceVersion)$|` +
		`^status\.conditions\[[^\]]*\]\.[^s]|^status\.conditions\[[^\]]*\]\.severity|\.(clusterIPs?(\[\d+\])?|nodePort)$|` +
		`\["(kubectl\.kubernetes\.io/last-applied-configuration|deployment\.kubernetes\.io/revision)"\]$`)
	// randomText is a time or a UID.
	randomText = regexp.MustCompile(`\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
)

// endState describes the objects that were written, and those of the baseline, as they are now.
func (w *World) endState() checks.State {
	ids, creations := w.ledger.objects()
	if w.job.baseline != nil {
		ids = append(ids, w.job.baseline.Objects()...)
	}
	objects := map[checks.Identity]*unstructured.Unstructured{}
	var generated []string // pairs of a generated name and its mask
	for _, id := range ids {
		if object := w.peek(refOf(id)); object != nil {
			objects[id] = object
			if prefix := object.GetGenerateName(); prefix != "" {
				generated = append(generated, object.GetName(), prefix+"*")
			}
		}
	}
	mask := strings.NewReplacer(generated...)
	state := checks.State{}
	for id, object := range objects {
		state[id] = checks.Object{Fields: lastingFields(object, mask), Created: creations[id] != nil, Generated: object.GetGenerateName() != ""}
	}
	return state
}

// peek is lookUp for a check that looks at everything, and so blames nothing by looking.
func (w *World) peek(ref objectRef) *unstructured.Unstructured {
	t, err := w.table(ref.cluster, ref.kind)
	if err != nil {
		return nil // never stored, as a TokenReview is not
	}
	if at, found := t.find(ref.namespace, ref.name); found {
		return t.rows[at].object
	}
	return nil
}

func lastingFields(object *unstructured.Unstructured, mask *strings.Replacer) map[string]string {
	fields := map[string]string{}
	visit := func(path string, leaf any) {
		if path == touchedPath || historyPaths.MatchString(path) {
			return
		}
		if strings.HasPrefix(path, "metadata.finalizers[") {
			path, leaf = fmt.Sprintf("metadata.finalizers[%v]", leaf), "present"
		}
		fields[mask.Replace(path)] = randomText.ReplaceAllString(mask.Replace(encode(leaf)), "*")
	}
	itemKeys := []string{"type", "name", "nodeName"}
	for key, value := range object.Object {
		switch {
		case key == "metadata":
			for name, field := range value.(map[string]any) {
				if name != "managedFields" {
					fieldpath.Leaves("metadata."+name, field, itemKeys, visit)
				}
			}
		case object.GetKind() == "Pod" && key == "status":
			phase, _, _ := unstructured.NestedString(object.Object, "status", "phase")
			visit("status.phase", phase) // the rest is the kubelet's diary
		case object.GetKind() == "Node" && key == "status", object.GetKind() == "Pod" && key == "spec":
		default:
			fieldpath.Leaves(key, value, itemKeys, visit)
		}
	}
	return fields
}

// mayDiffer is a part of the end state that a scenario exempts. With no path it is whether such objects exist.
type mayDiffer struct{ kind, path string }

// anyItem lets a path that a user exempts cover every item of its lists.
var anyItem = regexp.MustCompile(`\[[^"\]]*\]`)

func (w *World) differences() []checks.Difference {
	return w.job.baseline.Differences(w.endState(), func(id checks.Identity, path string) bool {
		return slices.ContainsFunc(w.exempt, func(e mayDiffer) bool {
			kind, _ := w.byName[id.Cluster].resolve(w.ctx, e.kind) // a cluster that lacks the kind has none to exempt
			return kind.Kind == id.Kind && (e.path == "" || covers(e.path, path))
		})
	})
}

// covers reports whether a path is, or is inside, another. Which item of a list it is in does not matter.
func covers(outer, path string) bool {
	rest, inside := strings.CutPrefix(anyItem.ReplaceAllString(path, ""), anyItem.ReplaceAllString(outer, ""))
	return inside && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

// describe turns differences into what was found, and blames their objects.
func (w *World) describe(differences []checks.Difference) error {
	var found []string
	for _, d := range differences[:min(len(differences), 3)] {
		ref := w.short(refOf(d.Identity))
		if ref.name != "" {
			w.lookUp(ref)
		}
		found = append(found, ref.String()+" "+d.Text)
	}
	if more := len(differences) - len(found); more > 0 {
		found = append(found, fmt.Sprintf("and %d more", more))
	}
	if len(found) == 0 {
		return nil
	}
	return errors.New(strings.Join(found, "; "))
}

// sameEndState is the claim that the run has ended up as the clean ones did.
func (w *World) sameEndState() error { return w.describe(w.differences()) }

// noLeftovers is the claim that what the user deleted is gone, with all that only it needed.
func (w *World) noLeftovers() error {
	if len(w.deleted) == 0 {
		return nil
	}
	for _, d := range w.deleted {
		if object := w.lookUp(d.ref).object; object != nil && object.GetUID() == d.uid {
			return stillThere(d.ref, object)
		}
	}
	_, creations := w.ledger.objects()
	return w.describe(slices.DeleteFunc(w.differences(), func(d checks.Difference) bool {
		creation := creations[d.Identity]
		return !d.Extra || creation != nil && creation.Role != trace.Controller
	}))
}

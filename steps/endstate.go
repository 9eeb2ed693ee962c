package steps

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/righting-harness/righting/sim/backend"
	"github.com/righting-harness/righting/sim/endstate"
)

// endState describes the objects that were written, and those of the baseline, as they are now.
func (w *World) endState() endstate.State {
	ids, creations := w.ledger.objects()
	if w.job.baseline != nil {
		ids = append(ids, w.job.baseline.Objects()...)
	}
	state, roles := endstate.State{}, map[string]endstate.Roles{}
	for _, id := range ids {
		object := w.peek(refOf(id))
		if _, described := state[id]; described || object == nil {
			continue
		}
		if roles[id.Cluster] == nil {
			roles[id.Cluster] = w.rolesIn(id.Cluster)
		}
		described := endstate.Object{
			Fields: endstate.Fields(object), Owner: endstate.Owner(object), Prefix: endstate.GeneratedPrefix(object.GetName(), object.GetGenerateName()),
		}
		described.Roles = roles[id.Cluster].Apply(described.Fields)
		if creation := creations[id]; creation != nil {
			described.Created = true
			_, described.Remade = w.removed.Load(id)
			described.Record = endstate.IsFailedAttempt(object) || slices.ContainsFunc(w.made, func(m *mistake) bool {
				return creation.At >= m.from && endstate.RecordsMistake(object, m.wrong, creation.At <= m.from+m.lasts)
			})
		}
		state[id] = described
	}
	return state
}

func (w *World) rolesIn(cluster string) endstate.Roles {
	roles := endstate.Roles{}
	for i := range w.byName[cluster].nodes {
		roles[backend.NodeName(i)] = "a node"
	}
	if pods, err := w.table(cluster, "Pod"); err == nil {
		for _, r := range pods.rows {
			if metav1.GetControllerOfNoCopy(r.object) != nil {
				roles.AddPod(r.object)
			}
		}
	}
	return roles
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

// identify spells an object as the trace does.
func (w *World) identify(ref objectRef) endstate.Identity {
	id := endstate.Identity{Cluster: ref.cluster, Kind: ref.kind, Namespace: ref.namespace, Name: ref.name}
	if c, err := w.cluster(ref.cluster); err == nil {
		kind, _ := c.resolve(w.ctx, ref.kind) // what is unknown equals nothing known
		if id.Cluster, id.Kind, id.Namespace = c.name, kind.Kind, ""; kind.Namespaced {
			id.Namespace = cmp.Or(ref.namespace, defaultNamespace)
		}
	}
	return id
}

// mayDiffer is a part of the end state that a scenario exempts. With no path it is whether such objects exist.
type mayDiffer struct{ kind, path string }

// anyItem lets a path that a user exempts cover every item of its lists.
var anyItem = regexp.MustCompile(`\[[^"\]]*\]`)

func (w *World) exempts(exemptions []mayDiffer, id endstate.Identity, path string) bool {
	return slices.ContainsFunc(exemptions, func(e mayDiffer) bool {
		kind, _ := w.byName[id.Cluster].resolve(w.ctx, e.kind) // a cluster that lacks the kind has none to exempt
		return kind.Kind == id.Kind && (e.path == "" || covers(e.path, path))
	})
}

func (w *World) differences() []endstate.Difference {
	return w.job.baseline.Differences(w.endState(), func(id endstate.Identity, path string) bool {
		return w.exempts(w.exempt, id, path) || len(w.made) > 0 && endstate.IsClaimSize(id.Kind, path)
	})
}

// covers reports whether a path is, or is inside, another. Which item of a list it is in does not matter.
func covers(outer, path string) bool {
	rest, inside := strings.CutPrefix(anyItem.ReplaceAllString(path, ""), anyItem.ReplaceAllString(outer, ""))
	return inside && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

// describe turns differences into what was found, and blames their objects.
func (w *World) describe(differences []endstate.Difference) error {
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

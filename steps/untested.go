package steps

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/righting-harness/righting/sim/result"
)

func untested(line int, format string, args ...any) *result.Failure {
	failure := result.Errorf(result.CheckUntested, format, args...)
	failure.Line = line
	return failure
}

// unproven looks for what a scenario whose steps all passed has still not shown.
func (w *World) unproven() error {
	if failure := cmp.Or(w.unfired(), w.unevaluated(), w.misplaced()); failure != nil {
		return failure
	}
	if w.job.learn != nil { // a clean twin may have lost its only assertion
		return nil
	}
	if failure := w.idleController(); failure != nil {
		return failure
	}
	if !w.asserted && len(w.invariants) == 0 {
		return untested(w.step.Line, "the scenario asserts nothing, so it cannot pass; end it with a Then, such as: within 1m Pod \"db-0\" exists")
	}
	return nil
}

func (w *World) unfired() *result.Failure {
	records := w.layer.Records()
	at := slices.IndexFunc(records, func(f result.Fault) bool { return f.Fired == 0 })
	if at < 0 {
		return nil
	}
	failure := result.Errorf(result.CheckUnfired, "this fault never fired, so the scenario proves nothing about it: %s; "+
		"check its controller, verb, kind and name against the trace, and arm it before the step that should meet it", records[at].Text)
	failure.Line = records[at].Line
	return failure
}

// unlessUnfired takes the blame for an unmet goal off the controller, where the goal may have needed a fault that never came.
func (w *World) unlessUnfired(err error) error {
	failure, unfired := result.FailureOf(err), w.unfired()
	if unfired == nil || w.job.Trial || !failure.Check.IsUnmetGoal() {
		return err
	}
	unfired.Message += ". Without it, a goal was missed: " + failure.Message
	return unfired
}

// idleController finds a controller that took no part in the scenario. Those that one step has started are one
// system, of which a scenario need not exercise every part.
func (w *World) idleController() *result.Failure {
	var idle []*result.Failure
	tookPart := map[int]bool{}
	for _, p := range w.processes {
		if p.OneShot || w.ledger.controllerOf(p.Name) != p.Name {
			continue
		}
		switch line, asked, applied := w.startedAt[p.Name], w.ledger.hasAsked(p.Name), w.ledger.unreadBy(p.Name); {
		case !asked:
			idle = append(idle, untested(line, "%q made no request, so the scenario proves nothing about it; check its command, and its log in the trace", p.Name))
		case len(applied) > 0:
			idle = append(idle, untested(line, "%q read none of the kinds that the scenario applied (%s), so the scenario proves nothing about it; "+
				"check in its log that its controllers have started", p.Name, strings.Join(applied, ", ")))
		default:
			tookPart[line] = true
		}
	}
	return cmp.Or(slices.DeleteFunc(idle, func(f *result.Failure) bool { return tookPart[f.Line] })...)
}

// mentioned is an object, or with no name a namespace, that a statement is about.
type mentioned struct {
	ref  objectRef
	line int
}

// subject is the object or the selection that a core statement is about. Its kind is empty if it has none.
func (b *binding) subject() objectRef {
	if b.custom {
		return objectRef{}
	}
	if at := slices.Index(b.placeholders, "object"); at >= 0 {
		return b.values[at].object
	}
	if strings.Contains(b.pattern, selection) {
		return objectRef{cluster: b.values[3].text, kind: b.values[0].text, namespace: b.values[2].text}
	}
	return objectRef{}
}

// noteSubjects remembers what a statement is about, and follows the namespaces that it could mean.
func (w *World) noteSubjects(statement *binding) {
	statement.walk(func(part *binding) {
		if ref := part.subject(); ref.kind != "" {
			w.mentions = append(w.mentions, mentioned{ref, w.step.Line})
			if ref.namespace != "" && ref.namespace != defaultNamespace {
				_, _ = w.table(ref.cluster, "Namespace") // the statement itself reports a bad cluster
			}
		}
	})
}

// misplaced finds a statement that was true only because it looked in the wrong namespace.
func (w *World) misplaced() *result.Failure {
	for _, m := range w.mentions {
		c, _ := w.cluster(m.ref.cluster) // the statement has been judged
		t := c.tables[m.ref.kind]
		if t == nil || !t.kind.Namespaced {
			continue
		}
		namespace := cmp.Or(m.ref.namespace, defaultNamespace)
		if namespaces := c.tables["Namespace"]; namespaces != nil && namespace != defaultNamespace && !w.existed(c, namespaces, objectKey{name: namespace}) {
			var known []string
			for key := range namespaces.uids {
				known = append(known, key.name)
			}
			return untested(m.line, "no such namespace ever existed, so this step proves nothing: %v", unknown("namespace", namespace, known, "make it in an earlier step"))
		}
		if m.ref.name == "" || w.existed(c, t, objectKey{namespace, m.ref.name}) {
			continue
		}
		others := append(slices.Collect(maps.Keys(t.uids)), w.ledger.keysOf(c.name, t.kind.Kind)...)
		slices.SortFunc(others, func(a, b objectKey) int { return strings.Compare(a.namespace, b.namespace) })
		for _, other := range others {
			// A step that names its namespace may mean that an object was not copied there, but hardly of one that was deleted.
			at, present := t.find(other.namespace, other.name)
			if other.name == m.ref.name && (m.ref.namespace == "" || !present || t.rows[at].object.GetDeletionTimestamp() != nil) {
				return untested(m.line, "%s never existed in the namespace %q, so this step proves nothing; did you mean %q?",
					m.ref, namespace, other.namespace+"/"+other.name)
			}
		}
	}
	return nil
}

func (w *World) existed(c *cluster, t *table, key objectKey) bool {
	_, seen := t.uids[key]
	return seen || slices.Contains(w.ledger.keysOf(c.name, t.kind.Kind), key)
}

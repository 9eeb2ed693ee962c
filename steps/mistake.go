package steps

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/righting-harness/righting/internal/input/manifest"
	"github.com/righting-harness/righting/sim/ref/fieldpath"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/wire"
)

// Field is a value that a scenario supplies, and so a place for the user's mistake.
type Field struct {
	// Step counts the scenario's steps from 0.
	Step         int
	Object, Path string
	// Value is JSON, and empty for a secret.
	Value string
}

// mistake is a wrong value that the user is about to give.
type mistake struct {
	ref   objectRef
	path  value
	wrong any
	lasts time.Duration
	fault *wire.Fault
	// from is when it was made.
	from time.Duration
}

func armMistake(w *World, a Args) error {
	wrong, err := stepValue(a.Text(2))
	w.mistakes = append(w.mistakes, &mistake{ref: a.values[1].object, path: a.values[0], wrong: wrong, lasts: a.Duration(3), fault: w.declareFault()})
	return err
}

// takeMistakes removes and returns the armed mistakes in an object's fields.
func (w *World) takeMistakes(ref objectRef, supplies func(value) bool) []*mistake {
	var taken []*mistake
	w.mistakes = slices.DeleteFunc(w.mistakes, func(m *mistake) bool {
		if !w.retrying && w.identify(m.ref) == w.identify(ref) && supplies(m.path) {
			taken = append(taken, m)
			return true
		}
		return false
	})
	return taken
}

// blunder writes the wrong value, waits, and writes the right one.
func (w *World) blunder(mistakes []*mistake, writeWrong func(*mistake) error, writeRight func() error) error {
	made := false
	for _, m := range mistakes {
		m.from = w.trace.Now()
		err := writeWrong(m)
		if _, refused := errors.AsType[refusal](err); refused {
			continue // caught at the door, so the fault never fired
		}
		if err != nil {
			return err
		}
		made, w.made = true, append(w.made, m)
		m.fault.Last(0, nil)
		m.fault.Fire(fmt.Sprintf("%s gave %s of %s the value %s", userName, m.path.text, m.ref, encode(m.wrong)))
		if _, err := w.Wait(m.lasts, nil); err != nil {
			return err
		}
		m.fault.End()
		m.lasts = w.trace.Now() - m.from // with any wait for a cluster that was away
	}
	err := writeRight()
	if _, refused := errors.AsType[refusal](err); refused && made {
		return result.Errorf(result.CheckUnfired, "the mistake cannot be corrected: %v", err)
	}
	return err
}

func (w *World) applyFallibly(cluster string, object manifest.Object) error {
	ref := objectRef{cluster, object.GetKind(), object.GetNamespace(), object.GetName()}
	if ref.name != "" {
		w.supply(ref, "", object.Object)
	}
	mistakes := w.takeMistakes(ref, func(v value) bool {
		_, has := v.path.Get(object.Object)
		return has
	})
	return w.blunder(mistakes, func(m *mistake) error {
		wrong := object
		wrong.Unstructured = object.DeepCopy()
		if _, err := m.path.path.Set(wrong.Object, m.wrong); err != nil {
			return badInput("%v", err)
		}
		return w.apply(cluster, wrong)
	}, func() error { return w.apply(cluster, object) })
}

func (w *World) setAsUser(ref objectRef, path value, right any) error {
	switch right.(type) {
	case map[string]any, []any:
	default:
		w.supply(ref, path.text, right)
	}
	mistakes := w.takeMistakes(ref, func(v value) bool { return v.text == path.text })
	return w.blunder(mistakes,
		func(m *mistake) error { return w.set(ref, path.path, m.wrong) },
		func() error { return w.set(ref, path.path, right) })
}

// supply notes the fields of a write for chaos, but not those that say which object it is.
func (w *World) supply(ref objectRef, root string, content any) {
	if !w.job.Survey || w.retrying {
		return
	}
	fieldpath.Leaves(root, content, nil, func(path string, leaf any) {
		if path == "apiVersion" || path == "kind" || covers("metadata", path) || covers("status", path) {
			return
		}
		field := Field{Step: w.stepsTaken, Object: ref.String(), Path: path, Value: encode(leaf)}
		if w.trace.Secrets.Redact(field.Value) != field.Value || isSecret(ref.kind) && path != "type" {
			field.Value = ""
		}
		w.supplied = append(w.supplied, field)
	})
}

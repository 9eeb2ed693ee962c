package world

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/righting-harness/righting/sim/predicate"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/ref/fieldpath"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/wire"
)

// Mistakes stands between the user's steps and their writes, so that a field can first be given a wrong value.
type Mistakes struct {
	parts
	// Made are those that the server has accepted.
	Made []*Mistake
	// Irreversible are the paths in which the scenario says that a mistake cannot be undone.
	Irreversible []string
	// Applied are the named objects that steps have applied, each as it first was.
	Applied []Applied

	user     *User
	armed    []*Mistake
	late     []lateness
	supplied []Field
}

// Mistake is a wrong value that the user gives, and corrects after a while.
type Mistake struct {
	Object ref.Object
	Path   fieldpath.Path
	Wrong  any
	// From is when it was made. One that Lasts for 0 is never corrected.
	From, Lasts time.Duration
	// Undo, if set, comes before the correction.
	Undo  func() error
	fault *wire.Fault
}

// Field is a value that a scenario supplies, and so a place for a mistake.
type Field struct {
	// Step counts the run's steps from 0.
	Step   int
	Object ref.Object
	Path   string
	// Value is JSON, and empty for a secret.
	Value string
}

// Arm makes the current step a fault, which the next write of that field meets.
func (ms *Mistakes) Arm(m Mistake) {
	m.fault = ms.declare()
	ms.armed = append(ms.armed, &m)
}

// Apply applies a manifest.
func (ms *Mistakes) Apply(cluster string, right ref.Manifest) error {
	o := right.In(cluster)
	if o.Name != "" {
		ms.supply(o, "", right.Object)
		ms.noteApplied(o, right)
	}
	if ms.postpone(cluster, right) {
		return nil
	}
	due := ms.take(o, func(path fieldpath.Path) bool {
		_, has := path.Get(right.Object)
		return has
	})
	return ms.makeAndCorrect(due, func(m *Mistake) error {
		wrong := right
		wrong.Unstructured = right.DeepCopy()
		if _, err := m.Path.Set(wrong.Object, m.Wrong); err != nil {
			return result.BadInput("%v", err)
		}
		return ms.user.ApplyOne(cluster, wrong)
	}, func() error { return ms.user.ApplyOne(cluster, right) })
}

// Set sets a field.
func (ms *Mistakes) Set(o ref.Object, path fieldpath.Path, right any) error {
	switch right.(type) {
	case map[string]any, []any:
	default:
		ms.supply(o, path.String(), right)
	}
	return ms.makeAndCorrect(ms.take(o, func(other fieldpath.Path) bool { return slices.Equal(other, path) }),
		func(m *Mistake) error { return ms.user.Set(o, path, m.Wrong) },
		func() error { return ms.user.Set(o, path, right) })
}

// MakeNow makes the current step a mistake in a live object. A wrong value of nil removes the field.
func (ms *Mistakes) MakeNow(m Mistake) error {
	m.fault = ms.declare()
	live, err := ms.user.Get(m.Object)
	if err != nil {
		return err
	}
	right, _ := m.Path.Get(live.Object)
	if predicate.Encode(right) == predicate.Encode(m.Wrong) {
		return nil // so the fault never fired
	}
	return ms.makeAndCorrect([]*Mistake{&m},
		func(*Mistake) error { return ms.user.Set(m.Object, m.Path, m.Wrong) },
		func() error { return ms.user.Set(m.Object, m.Path, right) })
}

// lateness is an object that the user is to apply later than a step says.
type lateness struct {
	object ref.Object
	by     time.Duration
	fault  *wire.Fault
}

// ArmLate makes the current step a fault, which the next apply of the object meets.
func (ms *Mistakes) ArmLate(o ref.Object, by time.Duration) {
	ms.late = append(ms.late, lateness{o, by, ms.declare()})
}

func (ms *Mistakes) postpone(cluster string, m ref.Manifest) bool {
	at := slices.IndexFunc(ms.late, func(l lateness) bool { return ms.view.Identify(l.object) == ms.view.Identify(m.In(cluster)) })
	if at < 0 {
		return false
	}
	l := ms.late[at]
	ms.late = slices.Delete(ms.late, at, at+1)
	ms.user.ApplyAfter(l.by, l.fault, cluster, m)
	l.fault.Fire(l.object.String() + " was held back")
	return true
}

// take removes and returns the armed mistakes in an object's fields.
func (ms *Mistakes) take(o ref.Object, supplies func(fieldpath.Path) bool) (taken []*Mistake) {
	ms.armed = slices.DeleteFunc(ms.armed, func(m *Mistake) bool {
		due := !ms.run.Retrying && ms.view.Identify(m.Object) == ms.view.Identify(o) && supplies(m.Path)
		if due {
			taken = append(taken, m)
		}
		return due
	})
	return taken
}

func (ms *Mistakes) makeAndCorrect(due []*Mistake, writeWrong func(*Mistake) error, writeRight func() error) error {
	made := len(ms.Made)
	for _, m := range due {
		m.From = ms.run.Trace.Now()
		err := writeWrong(m)
		if _, refused := errors.AsType[Refusal](err); refused {
			continue // so the fault never fired
		}
		if err != nil {
			return err
		}
		ms.Made = append(ms.Made, m)
		where := fmt.Sprintf("%s gave %s of %s the value %s", UserName, m.Path, m.Object, predicate.Encode(m.Wrong))
		if m.Lasts == 0 {
			m.fault.Fire(where)
			return nil
		}
		m.fault.Last(0, nil)
		m.fault.Fire(where)
		if err := ms.run.Sleep(m.Lasts); err != nil {
			return err
		}
		m.fault.End()
		m.Lasts = ms.run.Trace.Now() - m.From // with any wait for a cluster that was away
		if m.Undo != nil {
			if err := m.Undo(); err != nil {
				return err
			}
		}
	}
	err := writeRight()
	if _, refused := errors.AsType[Refusal](err); refused && len(ms.Made) > made {
		return result.Errorf(result.CheckUnfired, "the mistake cannot be corrected: %v", err)
	}
	return err
}

// supply notes the fields of a write, but not those that say which object it is.
func (ms *Mistakes) supply(o ref.Object, root string, content any) {
	if !ms.config.Survey || ms.run.Retrying {
		return
	}
	fieldpath.Leaves(root, content, nil, func(path string, leaf any) {
		if path == "apiVersion" || path == "kind" || fieldpath.Covers("metadata", path) || fieldpath.Covers("status", path) {
			return
		}
		field := Field{Step: ms.run.Step.Index, Object: o, Path: path, Value: predicate.Encode(leaf)}
		if ms.run.Trace.Secrets.Redact(field.Value) != field.Value || (o.IsSecret() && path != "type") {
			field.Value = ""
		}
		ms.supplied = append(ms.supplied, field)
	})
}

// Supplied lists the fields in which a mistake can be undone. It is empty unless the run is a survey.
func (ms *Mistakes) Supplied() []Field {
	return slices.DeleteFunc(slices.Clone(ms.supplied), func(f Field) bool {
		return slices.ContainsFunc(ms.Irreversible, func(outer string) bool { return fieldpath.Covers(outer, f.Path) })
	})
}

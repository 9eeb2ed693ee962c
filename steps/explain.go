package steps

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/righting-harness/righting/sim/process"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/steps/internal/fieldpath"
)

const (
	maxStuckObjects = 3
	// maxFound cuts what was found, after redaction, so that a message stays readable.
	maxFound = 600
)

// unmet is the failure of a claim: what was wanted, what was found, and the objects that it looked at.
func (w *World) unmet(check result.Check, wanted string, holds claim, found error) *result.Failure {
	if one, ofSeveral := errors.AsType[unmetGoal](found); ofSeveral {
		wanted = one.text
	}
	text := w.trace.Secrets.Redact(found.Error())
	if len(text) > maxFound {
		text = strings.ToValidUTF8(text[:maxFound], "") + "..."
	}
	failure := &result.Failure{Check: check, Wanted: wanted, Found: text, Message: fmt.Sprintf("wanted: %s; found: %s", wanted, text)}
	var consulted []objectRef
	w.consulted = &consulted
	_ = holds() // only to see what it looks at
	w.consulted = nil
	// What a claim looked at last is what made it give up.
	for _, ref := range consulted[max(0, len(consulted)-maxStuckObjects):] {
		if r := w.lookUp(ref); r.object != nil {
			failure.Objects = append(failure.Objects, w.stuckObject(ref, r))
			failure.Blockers = append(failure.Blockers, w.blockers(ref, r.object)...)
			w.blamed = append(w.blamed, ref)
		}
	}
	return failure
}

func (w *World) stuckObject(ref objectRef, r row) result.Object {
	var content map[string]json.RawMessage
	_ = json.Unmarshal(w.trace.Secrets.RedactObject([]byte(encode(r.object.Object))), &content) // it was just encoded
	shown := []byte(content["status"])
	if len(shown) == 0 {
		delete(content, "metadata")
		shown = []byte(encode(content))
	}
	text, _ := yaml.JSONToYAML(shown) // the same
	return result.Object{Name: w.short(ref).String(), Status: string(text), UnchangedSeconds: time.Since(r.changedAt).Seconds()}
}

// blockers names what is in the way of an object's deletion.
func (w *World) blockers(ref objectRef, object *unstructured.Unstructured) []string {
	if object.GetDeletionTimestamp() == nil {
		return nil
	}
	var blockers []string
	for _, finalizer := range object.GetFinalizers() {
		blockers = append(blockers, fmt.Sprintf("finalizer %s on %s", finalizer, w.short(ref)))
	}
	ids, _ := w.ledger.objects()
	for _, id := range ids {
		other := w.peek(refOf(id))
		if other == nil {
			continue
		}
		inside := object.GetKind() == "Namespace" && other.GetNamespace() == object.GetName()
		for _, owner := range other.GetOwnerReferences() {
			inside = inside || owner.UID == object.GetUID()
		}
		if inside {
			blockers = append(blockers, fmt.Sprintf("dependent %s, with finalizers %v", w.short(refOf(id)), other.GetFinalizers()))
		}
	}
	return blockers
}

// explain adds what each controller is doing to a failure.
func (w *World) explain(failure *result.Failure) {
	for _, p := range w.processes {
		if !slices.ContainsFunc(failure.Controllers, func(s result.ControllerState) bool { return s.Name == p.Name }) {
			failure.Controllers = append(failure.Controllers, p.State())
		}
	}
}

// The time that each cure is given.
const (
	virtualCureTime = time.Hour
	realCureTime    = 15 * time.Second
)

// tryCures nudges a stuck world, in rising order of force, until the failed goal holds.
func (w *World) tryCures() *result.Cures {
	patience := realCureTime
	if w.sched.Virtual() {
		patience = virtualCureTime
	}
	w.invariants, w.onChange = nil, nil
	w.mu.Lock()
	w.failure, w.waived = nil, waivable
	w.mu.Unlock()
	cured := func(patience time.Duration) bool {
		held, _ := w.Wait(patience, func() bool { return w.stuck() == nil }) // a run that breaks now was not cured
		return held
	}
	var cures result.Cures
	if cures.Waiting = cured(patience); cures.Waiting {
		return &cures
	}
	w.touch()
	if cures.Touching = cured(min(patience, w.cureLimit())); cures.Touching {
		return &cures
	}
	for _, p := range w.processes {
		if !p.OneShot {
			p.Kill(process.RestartDelay)
		}
	}
	cures.Restart = cured(min(patience, w.cureLimit()))
	return &cures
}

// cureLimit is as long as the goals themselves allow, and at least a minute.
func (w *World) cureLimit() time.Duration { return time.Minute + w.allGoals().limit }

// touch annotates the stuck objects, and those that the user wrote.
func (w *World) touch() {
	annotation, _ := fieldpath.Parse(`metadata.annotations["righting.test/touched"]`)
	refs := w.blamed
	ids, creations := w.ledger.objects()
	for _, id := range ids {
		if creations[id] != nil && creations[id].Actor == userName {
			refs = append(refs, refOf(id))
		}
	}
	for _, ref := range refs {
		_ = w.set(ref, annotation, "true") // what is gone cannot be touched
	}
}

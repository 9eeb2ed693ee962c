package core

import (
	"errors"
	"net/http"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/predicate"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/ref/fieldpath"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/world"
	"github.com/righting-harness/righting/steps/vocab"
)

const (
	refusals  = "Refusals"
	isRefused = ` is refused( with {message:string})`
)

var refusalKinds = []plan.Kind{{
	Topic: refusals, Role: plan.Assertion, Action: setRefused{}, Sentence: `setting {path} of {object} to {value}` + isRefused,
	Example: `setting spec.replicas of Database "orders" to -1 is refused with "must be"`,
	Doc: "The user makes the request. A schema, a rule, a policy or a webhook must refuse it, with a message that holds this text. " +
		"A missing object or a webhook that cannot be reached is no refusal.",
}, {
	Topic: refusals, Role: plan.Assertion, Action: applyRefused{}, Sentence: `applying {path:string}( in cluster {cluster})` + isRefused,
	Example: `applying "testdata/no-bucket.yaml" is refused with "bucket"`, Doc: "The same for each manifest at the path.",
}, {
	Topic: refusals, Role: plan.Assertion, Action: blockRefused{}, Sentence: `applying this( in cluster {cluster})` + isRefused + `:`,
	Example: `applying this is refused with "bucket":`, Doc: "The same for each manifest in the doc string.",
}, {
	Topic: refusals, Role: plan.Assertion, Action: deleteRefused{}, Sentence: `deleting {object}` + isRefused,
	Example: `deleting Database "orders" is refused with "protected"`, Doc: "The same for a deletion.",
}}

// judgeRefusal takes the outcome of a request that was to be refused.
func judgeRefusal(w *world.World, o ref.Object, message string, err error) error {
	refusal, answered := errors.AsType[world.Refusal](err)
	switch {
	case err == nil:
		return result.Errorf(result.CheckStep, "%s: the API server accepted it for %s", w.Step.Text, o)
	case !answered || refusal.Code >= http.StatusInternalServerError || slices.Contains([]int32{http.StatusNotFound, http.StatusConflict}, refusal.Code):
		return err
	case !strings.Contains(refusal.Answer, message):
		return result.Errorf(result.CheckStep, "%s: it was refused with another message: %s", w.Step.Text, refusal.Answer)
	}
	return nil
}

type setRefused struct {
	Path           fieldpath.Path
	Object         ref.Object
	Value, Message string
}

func (a setRefused) Validate() error {
	_, err := predicate.Value(a.Value, nil)
	return err
}

func (a setRefused) Do(w *world.World) error {
	value, err := predicate.Value(a.Value, nil) // as it is written, since it need not fit the schema
	if err != nil {
		return result.BadInput("%v", err)
	}
	return judgeRefusal(w, a.Object, a.Message, w.User.Set(a.Object, a.Path, value))
}

type applyRefused struct{ Path, Cluster, Message string }

func (a applyRefused) Check(scope *vocab.Scope) error {
	_, err := scope.Load(a.Path)
	return err
}

func (a applyRefused) Do(w *world.World) error {
	manifests, err := w.Config.Input.Load(a.Path)
	if err != nil {
		return err
	}
	return allRefused(w, a.Cluster, a.Message, manifests)
}

type blockRefused struct {
	Cluster, Message string
	Block            ref.Block
}

func (a blockRefused) Check(scope *vocab.Scope) error {
	_, err := scope.Parse(a.Block)
	return err
}

func (a blockRefused) Do(w *world.World) error {
	manifests, err := w.Config.Input.Parse(a.Block)
	if err != nil {
		return err
	}
	return allRefused(w, a.Cluster, a.Message, manifests)
}

func allRefused(w *world.World, cluster, message string, manifests []ref.Manifest) error {
	for _, m := range manifests {
		if err := judgeRefusal(w, m.In(cluster), message, w.User.ApplyOne(cluster, m)); err != nil {
			return err
		}
	}
	return nil
}

type deleteRefused struct {
	Object  ref.Object
	Message string
}

func (a deleteRefused) Do(w *world.World) error {
	if _, err := w.User.Get(a.Object); err != nil {
		return err
	}
	deleted := w.User.Deleted
	defer func() { w.User.Deleted = deleted }() // no check is to wait for it to go
	return judgeRefusal(w, a.Object, a.Message, w.User.Delete(a.Object, metav1.DeletePropagationBackground))
}

package steps

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/righting-harness/righting/sim/backend"
	"github.com/righting-harness/righting/sim/wire"
)

// podsWithImage is the part of a pattern that picks pods. It has two placeholders.
const podsWithImage = `with image {string}( in cluster {cluster})`

// podFates are the words for what can befall pods, in the plural and as a pattern that takes the singular too.
var podFates = []struct {
	plural, either string
	fate           backend.Fate
	doc            string
}{
	{"crash on start", "crash/crashes on start", backend.Crashes,
		"Each start of the container ends with exit code 1. A fate covers every cluster unless the step names one."},
	{"are OOM-killed", "is/are OOM-killed", backend.OOMKilled, "Each start ends with exit code 137."},
	{"never become ready", "never become/becomes ready", backend.NeverReady, "The container runs, and neither serves nor ends."},
	{"never finish", "never finish/finishes", backend.NeverReady, "The same, in words that suit a Job."},
	{"vanish", "vanish/vanishes", backend.Vanishes, "Each is deleted, with no grace period, once it is on a node."},
}

func podSteps() []definition {
	var definitions []definition
	for _, f := range podFates {
		definitions = append(definitions, definition{
			pattern: `pods ` + podsWithImage + ` ` + f.plural + `( for {duration})`, example: `pods with image "db:2" ` + f.plural, doc: f.doc,
			act: func(w *World, a Args) error {
				return w.decreeFate(backend.PodRule{Image: a.Text(0), Fate: f.fate}, a.Text(1), a.Duration(2))
			},
		}, definition{
			pattern: `the next( {int}) pod(s) ` + podsWithImage + ` ` + f.either, example: `the next 2 pods with image "db:2" ` + f.plural,
			doc: "Only so many meet that fate, in the first cluster unless the step names another.",
			check: func(_ *scope, a Args) error {
				if a.count(0) == 0 {
					return errors.New("no pod would meet this fate; count from 1")
				}
				return nil
			},
			act: func(w *World, a Args) error {
				return w.decreeFate(backend.PodRule{Image: a.Text(1), Fate: f.fate, Count: a.count(0)}, a.Text(2), 0)
			},
		})
	}
	return asFaults(append(definitions, definition{
		pattern: `pods ` + podsWithImage + ` run normally again`, example: `pods with image "db:2" run normally again`,
		doc: "Ends the fates that name this image and cluster. A pod that was held up goes on to its work.",
		act: func(w *World, a Args) error { return w.liftFates(a.Text(0), a.Text(1)) },
	}))
}

// decree is a fate that a step has put in force.
type decree struct {
	image, cluster string
	fault          *wire.Fault
	revokes        []func(context.Context) error
}

// decrees are those of a scenario that are still in force.
type decrees []*decree

func (c *cluster) pods() backend.Pods {
	if pods, real := c.Cluster.(backend.Pods); real {
		return pods
	}
	return c.standIns
}

// decreeFate puts a rule in force in a cluster, or for d or with 0 until a step lifts it. With no cluster named, a rule
// covers them all, unless it counts pods.
func (w *World) decreeFate(rule backend.PodRule, clusterName string, d time.Duration) error {
	named, err := w.cluster(clusterName)
	if err != nil {
		return err
	}
	made := &decree{image: rule.Image, cluster: clusterName, fault: w.declareFault()}
	if rule.Count == 0 {
		made.fault.Last(d, func() { w.later(func() error { return w.lift(made) }) })
	}
	for _, c := range w.clusters {
		if (clusterName != "" || rule.Count > 0) && c != named {
			continue
		}
		rule.Fired = func(pod string) { made.fault.Fire(fmt.Sprintf("Pod %s in cluster %q", pod, c.name)) }
		revoke, err := c.pods().AddPodRule(w.ctx, rule)
		if err != nil {
			return err
		}
		made.revokes = append(made.revokes, revoke)
	}
	inForce := State[decrees](w)
	*inForce = append(*inForce, made)
	return nil
}

func (w *World) liftFates(image, clusterName string) error {
	lifted := false
	for _, d := range slices.Clone(*State[decrees](w)) {
		if d.image == image && (clusterName == "" || d.cluster == clusterName) {
			if err := w.lift(d); err != nil {
				return err
			}
			lifted = true
		}
	}
	if !lifted && !w.lenient() {
		return badInput("no fate is in force for these pods; give them one in an earlier step, with the same image and cluster")
	}
	return nil
}

func (w *World) lift(d *decree) error {
	inForce := State[decrees](w)
	at := slices.Index(*inForce, d)
	if at < 0 {
		return nil
	}
	*inForce = slices.Delete(*inForce, at, at+1)
	defer d.fault.End()
	var problems []error
	for _, revoke := range d.revokes {
		problems = append(problems, revoke(w.ctx))
	}
	return errors.Join(problems...)
}

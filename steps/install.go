package steps

import (
	"errors"
	"slices"
	"strings"

	"github.com/righting-harness/righting/internal/input/manifest"
	"github.com/righting-harness/righting/sim/shipped"
)

func installSteps() []definition {
	return []definition{{
		pattern: `{string} is installed( in cluster {cluster})`, example: `"config/default" is installed`,
		doc: "Applies what an operator ships, and sends its webhooks to the scenario's controllers. " +
			"It leaves out the operator's own workload and kinds that the cluster lacks, and says so.",
		check: checkInstall,
		act:   func(w *World, a Args) error { return w.install(a, w.connectWebhooks) },
	}, {
		pattern: `{string} is installed without webhooks( in cluster {cluster})`, example: `"config/default" is installed without webhooks`,
		doc:   "The same, for a controller that does not serve them here.",
		check: checkInstall,
		act:   func(w *World, a Args) error { return w.install(a, dropWebhooks) },
	}, {
		pattern: `{actor} has only the permissions that it ships with`, example: `"db" has only the permissions that it ships with`,
		doc: "It acts as the installed service account, so that a missing rule shows. That is the default; " +
			"this step also demands that there is such an account. Say it before the controller starts.",
		act: func(w *World, a Args) error { return w.statePermissions(a.Text(0), true) },
	}, {
		pattern: `{actor} has every permission`, example: `"db" has every permission`,
		doc: "It is an administrator, whatever is installed. Say this before it starts.",
		act: func(w *World, a Args) error { return w.statePermissions(a.Text(0), false) },
	}}
}

func checkInstall(s *scope, a Args) error {
	objects, err := s.load(a.Text(0))
	s.declareKinds(objects)
	s.open = s.open || err != nil // or each use of its kinds would be reported too
	return errors.Join(err, s.checkCluster(a.Text(1)), checkPodCounts(objects))
}

// installation is one step's install into one cluster.
type installation struct {
	cluster *cluster
	objects []manifest.Object
	// leftOut says what is not applied, and why.
	leftOut []string
	// probe, if set, waits for what was applied to take effect.
	probe func() error
}

// leaveOut drops the objects that match, and says why.
func (i *installation) leaveOut(why string, match func(manifest.Object) bool) {
	var names []string
	i.objects = slices.DeleteFunc(i.objects, func(object manifest.Object) bool {
		matched := match(object)
		if matched {
			names = append(names, SpellObject("", object.GetKind(), "", object.GetName()))
		}
		return matched
	})
	if len(names) > 0 {
		i.leftOut = append(i.leftOut, strings.Join(names, ", ")+" ("+why+")")
	}
}

func (w *World) install(a Args, handleWebhooks func(*installation) error) error {
	c, err := w.cluster(a.Text(1))
	if err != nil {
		return err
	}
	objects, err := w.scope.load(a.Text(0))
	if err != nil {
		return err
	}
	kinds, err := c.served(w.ctx)
	if err != nil {
		return err
	}
	for _, object := range objects {
		if shipped.IsCRD(object) {
			kinds = slices.Concat(kinds, definedKinds(object.Unstructured))
		}
	}
	operators := shipped.Operators(objects)

	i := &installation{cluster: c, objects: slices.Clone(objects)}
	i.leaveOut("the operator itself", func(object manifest.Object) bool {
		return slices.ContainsFunc(operators, func(o shipped.Operator) bool { return o.Unstructured == object.Unstructured })
	})
	i.leaveOut("nothing serves that API here", shipped.IsAggregatedAPI)
	i.leaveOut("the cluster has no such kind", func(object manifest.Object) bool {
		_, served := kinds.Find(object.GroupVersionKind())
		return !served
	})
	if err := handleWebhooks(i); err != nil {
		return err
	}
	if len(i.leftOut) > 0 {
		w.note("left out of %q: %s", a.Text(0), strings.Join(i.leftOut, "; "))
	}
	shipped.Sort(i.objects)
	err = w.applyAll(i.objects, func(object manifest.Object) error { return w.apply(c.name, object) }, c.name)
	if err == nil && i.probe != nil {
		err = i.probe()
	}
	if err != nil {
		return err
	}
	return w.addAccounts(c.name, objects)
}

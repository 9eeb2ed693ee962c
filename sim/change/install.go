package change

import (
	"fmt"
	"slices"
	"strings"

	"github.com/righting-harness/righting/sim/backend"
	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/shipped"
	"github.com/righting-harness/righting/sim/view"
	"github.com/righting-harness/righting/sim/world"
)

var installKinds = []plan.Kind{{
	Topic: "Controllers", Sentence: `{path:string} is installed( in cluster {cluster})`, Action: Install{},
	Example: `"config/default" is installed`,
	Doc: "Applies what an operator ships, and sends its webhooks to the scenario's controllers. " +
		"It leaves out the operator's own workload and kinds that the cluster lacks, and says so.",
}, {
	Topic: "Controllers", Sentence: `{path:string} is installed without webhooks( in cluster {cluster})`, Action: Install{WithoutWebhooks: true},
	Example: `"config/default" is installed without webhooks`, Doc: "Installs an operator whose controller does not serve its webhooks here.",
}}

// Install applies what an operator ships.
type Install struct {
	Path, Cluster   string
	WithoutWebhooks bool
}

// Do implements plan.Action.
func (a Install) Do(w *world.World) error {
	c, err := w.View.Cluster(a.Cluster)
	if err != nil {
		return err
	}
	all, err := w.Config.Input.Load(a.Path)
	if err != nil {
		return err
	}
	if NeedCertManager(all) {
		if err := (CertManager{c.Name}).Do(w); err != nil {
			return err
		}
	}
	kinds, err := c.Served()
	if err != nil {
		return err
	}
	manifests, leftOut := a.choose(all, slices.Concat(kinds, view.DefinedKinds(all)))
	awaitWebhooks, err := w.Webhooks.Connect(c, manifests)
	if err != nil {
		return err
	}
	if len(leftOut) > 0 {
		w.Note("left out of %q: %s", a.Path, strings.Join(leftOut, "; "))
	}
	shipped.Sort(manifests)
	w.User.Installing.Store(true)
	defer w.User.Installing.Store(false)
	if err := w.User.Apply(c.Name, manifests, w.User.ApplyOne); err != nil {
		return err
	}
	if err := awaitCertificates(w, c.Name, manifests); err != nil {
		return err
	}
	if err := awaitWebhooks(); err != nil {
		return err
	}
	return w.Controllers.Permissions.Installed(c.Name, all)
}

// choose returns what is to be applied, and says what is not and why.
func (a Install) choose(all []ref.Manifest, served backend.Kinds) (manifests []ref.Manifest, leftOut []string) {
	manifests = slices.Clone(all)
	leaveOut := func(why string, match func(ref.Manifest) bool) {
		var names []string
		manifests = slices.DeleteFunc(manifests, func(m ref.Manifest) bool {
			matched := match(m)
			if matched {
				names = append(names, ref.Object{Kind: m.GetKind(), Name: m.GetName()}.String())
			}
			return matched
		})
		if len(names) > 0 {
			leftOut = append(leftOut, strings.Join(names, ", ")+" ("+why+")")
		}
	}
	operators := shipped.Operators(all)
	leaveOut("the operator itself", func(m ref.Manifest) bool {
		return slices.ContainsFunc(operators, func(o shipped.Operator) bool { return o.Unstructured == m.Unstructured })
	})
	leaveOut("nothing serves that API here", shipped.IsAggregatedAPI)
	leaveOut("the cluster has no such kind", func(m ref.Manifest) bool {
		_, found := served.Find(m.GroupVersionKind())
		return !found
	})
	if a.WithoutWebhooks {
		leaveOut("as the step asks", shipped.IsAdmission)
		for _, m := range manifests {
			if shipped.DropConversion(m) {
				leftOut = append(leftOut, fmt.Sprintf("the conversion webhook of %q (as the step asks)", m.GetName()))
			}
		}
	}
	return manifests, leftOut
}

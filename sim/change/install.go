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
	Topic: "Controllers", Sentence: `{path:string} is installed( with values {values:string})( in cluster {cluster})`, Action: Install{},
	Example: `"config/default" is installed`,
	Doc: "Applies what an operator ships, makes the namespaces that it lacks, and sends its webhooks to the scenario's controllers. " +
		"It takes a file, a folder, a kustomization or a Helm chart, whose values are files with commas between them. " +
		"It leaves out the operator's own workload and kinds that the cluster lacks, and says so.",
}, {
	Topic: "Controllers", Sentence: `{path:string} is installed( with values {values:string}) without webhooks( in cluster {cluster})`, Action: Install{WithoutWebhooks: true},
	Example: `"config/default" is installed without webhooks`, Doc: "Installs an operator whose controller does not serve its webhooks here.",
}}

// Install applies what an operator ships.
type Install struct {
	Path, Values, Cluster string
	WithoutWebhooks       bool
}

// ValueFiles lists those for a Helm chart.
func (a Install) ValueFiles() (files []string) {
	for file := range strings.SplitSeq(a.Values, ",") {
		if file = strings.TrimSpace(file); file != "" {
			files = append(files, file)
		}
	}
	return files
}

// Do implements plan.Action.
func (a Install) Do(w *world.World) error {
	c, err := w.View.Cluster(a.Cluster)
	if err != nil {
		return err
	}
	all, err := w.Config.Input.LoadShipped(a.Path, a.ValueFiles())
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
	kinds = slices.Concat(kinds, view.DefinedKinds(all))
	shipped.Place(all)
	manifests, leftOut := a.choose(all, kinds)
	for _, namespace := range shipped.MissingNamespaces(all) {
		if w.View.Peek(ref.Object{Cluster: c.Name, Kind: "Namespace", Name: namespace.GetName()}) == nil {
			manifests = append(manifests, namespace)
		}
	}
	awaitWebhooks, err := w.Webhooks.Connect(c, manifests)
	if err != nil {
		return err
	}
	if w.Config.StartsPods() { // then it is only put off until its controller starts
		leftOut = slices.DeleteFunc(leftOut, func(what string) bool { return strings.HasSuffix(what, "("+itself+")") })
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
	c.KindsMayCome = c.KindsMayCome || shipped.DefinesKinds(all)
	return w.Controllers.Permissions.Installed(c.Name, all)
}

const itself = "the operator itself"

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
	leaveOut(itself, func(m ref.Manifest) bool {
		return slices.ContainsFunc(operators, func(o shipped.Operator) bool { return o.Unstructured == m.Unstructured })
	})
	leaveOut("a run fetches nothing; install a copy", shipped.IsRemote)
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

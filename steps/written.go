package steps

import (
	"fmt"
	"slices"

	"github.com/righting-harness/righting/sim/endstate"
	"github.com/righting-harness/righting/sim/process"
	"github.com/righting-harness/righting/sim/trace"
)

var writtenSince = definition{
	pattern: `{actor} has written since {object} was created`, example: `within 1m "db" has written since Database "orders" was created`,
	doc: "The least sign of work: the cluster took a write of the controller's, to any object but an Event or a Lease.",
	statement: func(w *World, a Args) (claim, error) {
		return func() error { return w.wroteSince(a.Text(0), a.values[1].object) }, w.checkActor(a.Text(0))
	},
}

func (w *World) wroteSince(controller string, ref objectRef) error {
	object := w.lookUp(ref).object
	if object == nil {
		return absent("%s does not exist", ref)
	}
	c, _ := w.cluster(ref.cluster) // the object is in it
	_, creations := w.ledger.objects()
	creation := creations[endstate.Identity{Cluster: c.name, Kind: object.GetKind(), Namespace: object.GetNamespace(), Name: object.GetName()}]
	if creation == nil {
		return absent("neither a step nor a controller created %s", ref)
	}
	replicas := w.replicasOf(controller)
	if !w.trace.Since(creation.At, func(e trace.Event) bool {
		return len(e.Object) > 0 && e.Kind != "Event" && e.Kind != "Lease" &&
			slices.ContainsFunc(replicas, func(p *process.Process) bool { return p.Name == e.Actor })
	}) {
		return fmt.Errorf("%q has written nothing since then", controller)
	}
	return nil
}

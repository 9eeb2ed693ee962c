package fault

import (
	"time"

	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/wire"
	"github.com/righting-harness/righting/sim/world"
)

const datastores = "Datastores"

var datastoreKinds = []plan.Kind{{
	Topic: datastores, Action: DatastoreOutage{}, Places: placeDatastoreOutages, Sentence: `datastore {target} goes offline( for {for:duration})`,
	Example: `datastore "db" goes offline for 1m`, Doc: "Its sessions end, and connections are refused. On kind its container is stopped.",
}, {
	Topic: datastores, Action: DatastoreOutage{Silent: true}, Sentence: `datastore {target} goes silent( for {for:duration})`,
	Example: `datastore "db" goes silent for 1m`, Doc: "Nothing is answered. On kind its container is paused.",
}, {
	Topic: datastores, Action: SlowDatastore{}, Sentence: `datastore {target} is slow by {by:duration}( for {for:duration})`,
	Example: `datastore "db" is slow by 2s`, Doc: "Each connection, and each message on one, arrives that much later.",
}, {
	Topic: datastores, Action: DatastoreBack{}, Sentence: `datastore {target} comes back`,
	Example: `datastore "db" comes back`, Doc: "Ends any outage or slowness of the datastore.",
}}

// DatastoreOutage stops or pauses a database server.
type DatastoreOutage struct {
	Target string
	Silent bool
	For    time.Duration
}

// Do implements plan.Action.
func (a DatastoreOutage) Do(w *world.World) error {
	d, err := w.Datastores.Get(a.Target)
	if err != nil {
		return err
	}
	outage := world.Outage{Link: wire.Link{Target: d.Login.Name, State: linkState(a.Silent)}, For: a.For}
	outage.TakeAway, outage.BringBack = d.Outage(a.Silent)
	return w.Outages.Begin(outage)
}

func placeDatastoreOutages(s *plan.Survey) {
	for t, place := range targetsOf(s, world.DatastoreTarget) {
		placeOutages(s, place, func(silent bool, d time.Duration) plan.Action { return DatastoreOutage{t.Name, silent, d} })
	}
}

// SlowDatastore delays all that is sent to one.
type SlowDatastore struct {
	Target  string
	By, For time.Duration
}

// Do implements plan.Action.
func (a SlowDatastore) Do(w *world.World) error {
	d, err := w.Datastores.Get(a.Target)
	if err != nil {
		return err
	}
	return w.Outages.Begin(world.Outage{Link: wire.Link{Target: d.Login.Name, State: wire.Slow, Delay: a.By}, For: a.For})
}

// DatastoreBack ends either.
type DatastoreBack struct{ Target string }

// Do implements plan.Action.
func (a DatastoreBack) Do(w *world.World) error {
	d, err := w.Datastores.Get(a.Target)
	if err != nil {
		return err
	}
	return w.Outages.End("", d.Login.Name)
}

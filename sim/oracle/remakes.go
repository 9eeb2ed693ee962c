package oracle

import (
	"bytes"
	"encoding/json"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/sched"
	"github.com/righting-harness/righting/sim/wire"
	"github.com/righting-harness/righting/sim/world"
)

// A child may be made again so often, and for so long, for an owner that is going: far more than a lagging cache explains.
const (
	mostRemakes    = 20
	remakePatience = 20 * time.Second
)

// remakes follows a controller that races the garbage collector, by making children for an owner that is being deleted
// in the foreground.
type remakes struct {
	world *world.World

	mu sync.Mutex
	// going says, by its UID, when each such owner was deleted. children counts the remakes of each child that an owner had before.
	going    map[string]time.Time
	children map[string]int
}

func (r *remakes) observe(o wire.Observation) error {
	reference := ownerOfNew(o.Event)
	owner := string(reference.UID)
	if o.Verb == "delete" && bytes.Contains(o.Object, []byte(metav1.FinalizerDeleteDependents)) {
		var object struct{ Metadata struct{ UID string } }
		_ = json.Unmarshal(o.Object, &object) // the server sent it
		r.mu.Lock()
		r.going[object.Metadata.UID] = time.Now()
		r.mu.Unlock()
	}
	if owner == "" {
		return nil
	}
	key := owner + o.Kind + "/" + o.Asked
	r.mu.Lock()
	since, going := r.going[owner]
	count, known := r.children[key]
	if !going {
		r.children[key] = 0
	} else if known {
		r.children[key]++
	}
	r.mu.Unlock()
	if known && going && count >= mostRemakes && time.Since(since) >= remakePatience {
		failure := result.Errorf(result.CheckHotLoop, "a controller must not loop without back-off, but %q made %s again %d times while its owner was being deleted",
			o.Actor, o.Subject(), count)
		failure.Actor, failure.Kind = o.Actor, reference.Kind
		return failure
	}
	// On a real cluster the collector wins that race in the end, so here it is let to. Only a child that is slow to go keeps it up.
	if going && r.world.Sched.Virtual() {
		_ = sched.Sleep(o.From.Alive(), r.world.Sched, time.Second, o.From.String()+" slowed "+key) // it ends early only with the process
	}
	return nil
}

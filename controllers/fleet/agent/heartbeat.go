package agent

import (
	"context"
	"encoding/json"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	api "github.com/righting-harness/righting/controllers/fleet/api/v1alpha1"
)

const requestTimeout = 20 * time.Second

// RetryInterval is how soon an agent tries again after a failed check-in.
func RetryInterval(checkInInterval time.Duration) time.Duration {
	return min(checkInInterval/2, 30*time.Second)
}

// heartbeat stamps the agent's Cluster at intervals.
type heartbeat struct {
	management client.Client
	config     Config
}

func (h *heartbeat) Start(ctx context.Context) error {
	for wait := h.config.FirstCheckIn; sleep(ctx, wait); {
		wait = h.config.CheckInInterval
		cluster := &api.Cluster{ObjectMeta: metav1.ObjectMeta{Name: h.config.Cluster}}
		err := patchStatus(ctx, h.management, cluster, "agent", api.AgentStatus{LastSeen: metav1.NewMicroTime(h.config.Now())})
		if err != nil && ctx.Err() == nil {
			log.FromContext(ctx).Error(err, "Cannot check in")
			wait = RetryInterval(h.config.CheckInInterval)
		}
	}
	return nil
}

// patchStatus sets the one field of a status that is the agent's, whatever the controller has done to the others.
func patchStatus[T api.AgentStatus | api.Report](ctx context.Context, c client.Client, o client.Object, field string, value T) error {
	patch, err := json.Marshal(map[string]map[string]T{"status": {field: value}})
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	return c.Status().Patch(ctx, o, client.RawPatch(types.MergePatchType, patch))
}

// sleep reports whether d passed before ctx ended.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}

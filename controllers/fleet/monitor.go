package fleet

import (
	"context"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/righting-harness/righting/controllers/fleet/api/v1alpha1"
)

// monitor decides when a cluster is offline. It belongs to a controller with one worker.
//
// It never compares the agent's clock with its own: it times how long the heartbeat has gone unchanged. And since
// every heartbeat looks old after an outage of the management cluster, it must witness the end of the silence itself,
// over a working connection.
type monitor struct {
	live   client.Reader
	config Config
	// witnessedSince is when the API server first confirmed that a cluster is overdue.
	witnessedSince map[string]time.Time
}

func newMonitor(live client.Reader, config Config) *monitor {
	return &monitor{live: live, config: config, witnessedSince: map[string]time.Time{}}
}

// judge updates a cluster's liveness, and returns when to judge it again: 0 if only a heartbeat can change it.
func (m *monitor) judge(ctx context.Context, cluster *api.Cluster) (time.Duration, error) {
	liveness, heartbeat := &cluster.Status.Liveness, cluster.Status.Agent.LastSeen
	if !liveness.Heartbeat.Equal(&heartbeat) {
		*liveness = api.Liveness{Heartbeat: heartbeat, NoticedAt: metav1.NowMicro()}
	}
	if presenceOf(cluster) != online || m.config.Defects.NoOfflineDetection {
		m.forget(cluster.Name)
		return 0, nil
	}
	if untilOverdue := time.Until(liveness.NoticedAt.Add(m.config.OfflineAfter - m.config.Grace)); untilOverdue > 0 {
		m.forget(cluster.Name)
		return untilOverdue, nil
	}

	var stored api.Cluster
	if err := m.live.Get(ctx, client.ObjectKeyFromObject(cluster), &stored); err != nil {
		m.forget(cluster.Name)
		return 0, fmt.Errorf("confirming that cluster %s is silent: %w", cluster.Name, err)
	}
	if !stored.Status.Agent.LastSeen.Equal(&heartbeat) {
		m.forget(cluster.Name)
		return m.config.Grace, nil // it is the cache that is behind
	}
	if _, begun := m.witnessedSince[cluster.Name]; !begun {
		m.witnessedSince[cluster.Name] = time.Now()
	}
	if left := m.config.Grace - time.Since(m.witnessedSince[cluster.Name]); left > 0 {
		return left, nil
	}
	liveness.Offline = true
	return 0, nil
}

// forget discards what has been witnessed of a cluster's silence.
func (m *monitor) forget(cluster string) { delete(m.witnessedSince, cluster) }

package fleet

import (
	"context"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/righting-harness/righting/controllers/fleet/api/v1alpha1"
)

// presence is what the controller knows of a cluster's agent.
type presence int

const (
	neverSeen presence = iota
	online
	offline
)

func presenceOf(cluster *api.Cluster) presence {
	switch liveness := cluster.Status.Liveness; {
	case liveness.Heartbeat.IsZero():
		return neverSeen
	case liveness.Offline:
		return offline
	}
	return online
}

// presences returns the presence of every cluster, by name.
func presences(ctx context.Context, cache client.Reader) (map[string]presence, error) {
	var clusters api.ClusterList
	if err := cache.List(ctx, &clusters, client.UnsafeDisableDeepCopy); err != nil {
		return nil, err
	}
	byName := make(map[string]presence, len(clusters.Items))
	for i := range clusters.Items {
		byName[clusters.Items[i].Name] = presenceOf(&clusters.Items[i])
	}
	return byName, nil
}

// relevantReport is the agent's report without the text that is about a superseded deployment. An agent that is
// offline cannot take that text back itself.
func relevantReport(deployment *api.BundleDeployment, defects Defects) api.Report {
	report := deployment.Status.Report
	if report.DeploymentID == deployment.Spec.DeploymentID {
		return report
	}
	if !defects.StaleError {
		report.Error = ""
	}
	if !defects.StaleDetails {
		report.NonReadyStatus, report.ModifiedStatus = nil, nil
	}
	return report
}

// assess reads a report. Every level of the roll-up goes through it, so all of them agree.
func assess(deployment *api.BundleDeployment, agent presence, defects Defects) api.Assessment {
	report := relevantReport(deployment, defects)
	return api.Assessment{
		Bundle:       deployment.Name,
		Cluster:      deployment.Spec.Cluster,
		DeploymentID: deployment.Spec.DeploymentID,
		State:        stateOf(deployment.Spec, report, agent),
		Error:        report.Error,
		Details:      slices.Concat(report.NonReadyStatus, report.ModifiedStatus),
	}
}

func stateOf(spec api.BundleDeploymentSpec, report api.Report, agent presence) api.State {
	switch {
	case agent == offline:
		return api.Offline
	case spec.DeploymentID == "":
		return api.Pending
	case report.Error != "":
		return api.ErrApplied
	case !applied(spec, report):
		return api.WaitApplied
	case !report.Ready:
		return api.NotReady
	case spec.DeploymentID != spec.StagedDeploymentID:
		return api.OutOfSync
	case !report.NonModified:
		return api.Modified
	case agent == neverSeen:
		// With no heartbeat to age, a Ready here would outlive the cluster.
		return api.WaitCheckIn
	}
	return api.Ready
}

// applied needs both IDs: after a failed deployment is reverted, the applied ID is the wanted one again, but the
// report is still about the failure.
func applied(spec api.BundleDeploymentSpec, report api.Report) bool {
	return report.DeploymentID == spec.DeploymentID && report.AppliedDeploymentID == spec.DeploymentID
}

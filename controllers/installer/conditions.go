package installer

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/righting-harness/righting/controllers/installer/api"
)

// toleratedAttempts is how many installer pods a node may need before the user is told.
const toleratedAttempts = 2

func (ro *rollout) reportNodes() {
	var serving, behind, troubles []string
	for _, node := range ro.status.NodeStatuses {
		if node.CurrentRevision > 0 {
			serving = append(serving, node.NodeName)
		}
		if node.CurrentRevision != ro.status.LatestAvailableRevision {
			behind = append(behind, fmt.Sprintf("%s is at revision %d", node.NodeName, node.CurrentRevision))
		}
		if node.LastFailedRevision > 0 {
			troubles = append(troubles, fmt.Sprintf("revision %d failed on %s: %s",
				node.LastFailedRevision, node.NodeName, strings.Join(node.LastFailedRevisionErrors, ", ")))
		}
		if node.Attempts > toleratedAttempts {
			troubles = append(troubles, fmt.Sprintf("the installer on %s is at attempt %d", node.NodeName, node.Attempts))
		}
	}
	ro.report(api.StaticPodsAvailable, serving, "Installed", "NothingInstalled")
	ro.report(api.NodeInstallerProgressing, behind, "RollingOut", "AllNodesAtLatestRevision")
	ro.report(api.NodeInstallerDegraded, troubles, "InstallFailed", "AsExpected")
}

// reportSync keeps the first of a run of errors. Their texts may vary, and each new status would cut the back-off short.
func (ro *rollout) reportSync(err error) {
	var findings []string
	if last := meta.FindStatusCondition(ro.status.Conditions, api.InstallerControllerDegraded); err != nil && last != nil && last.Status == metav1.ConditionTrue {
		findings = []string{last.Message}
	} else if err != nil {
		findings = []string{err.Error()}
	}
	ro.report(api.InstallerControllerDegraded, findings, "SyncError", "AsExpected")
}

// report sets a condition that is true if there are findings.
func (ro *rollout) report(kind string, findings []string, reasonIfTrue, reasonIfFalse string) {
	condition := metav1.Condition{Type: kind, Status: metav1.ConditionFalse, Reason: reasonIfFalse, ObservedGeneration: ro.stored.Generation}
	if len(findings) > 0 {
		condition.Status, condition.Reason, condition.Message = metav1.ConditionTrue, reasonIfTrue, strings.Join(findings, "; ")
	}
	meta.SetStatusCondition(&ro.status.Conditions, condition)
}

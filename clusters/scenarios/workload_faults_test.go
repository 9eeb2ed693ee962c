package scenarios

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/world"
	"github.com/righting-harness/righting/steps/core"
	"github.com/righting-harness/righting/steps/vocab"
)

func applying(yaml string) string { return "When I apply:\n\"\"\"\n" + yaml + "\n\"\"\"\n" }

func aPod(name, more string) string {
	return applying(`{apiVersion: v1, kind: Pod, metadata: {name: ` + name + `, labels: {app: x}}, spec: {containers: [{name: app, image: x}]` + more + `}}`)
}

func aStatefulSet(more string) string {
	return applying(`{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {selector: {matchLabels: {app: db}},
		template: {metadata: {labels: {app: db}}, spec: {containers: [{name: app, image: x}]}}` + more + `}}`)
}

func TestFaultsOfWorkloads(t *testing.T) {
	const (
		given   = "Given a cluster \"main\" with 2 nodes\n"
		running = "Then within 1m Pod \"db-0\" has condition Ready=True\n"
		claim   = `, volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]`
	)
	runStories(t, core.Vocabulary(), map[string]story{
		"a crash lies in wait, and strikes one pod once": {steps: given + "And the container of a Pod labelled \"app=x\" crashes\n" + aPod("p", "") + "And I wait 1s\n" + aPod("q", "") +
			"And I wait 1m\nThen Pod \"p\" has status.containerStatuses[0].restartCount 1\nAnd Pod \"q\" has status.containerStatuses[0].restartCount 0"},
		"a crash fails a pod that is never restarted": {steps: given + "And the container of Pod \"p\" crashes\n" + aPod("p", ", restartPolicy: Never") +
			`Then within 1s Pod "p" has status.phase "Failed"`},
		"an evicted pod stays": {steps: given + aPod("p", "") + `And Pod "p" is evicted by its kubelet
			Then within 1s Pod "p" has condition DisruptionTarget=True with reason "TerminationByKubelet"
			And for 1h Pod "p" satisfies "self.status.phase == 'Failed' && self.status.reason == 'Evicted'"`},
		"no such pod": {given + aPod("p", "") + "And Pod \"q\" is preempted\nThen Pod \"p\" exists", result.CheckUnfired, "preempted"},
		"no pod":      {given + aStatefulSet("") + `And StatefulSet "db" is preempted`, result.CheckBadInput, "only to a Pod"},
		"Pending for a time": {steps: given + "And pods with image \"x\" stay Pending for 1m\n" + aStatefulSet("") +
			"And I wait 58s\nThen Pod \"db-0\" has condition PodScheduled=False\n" + running},
		"a corrected image is pulled at once": {steps: given + "And pods with image \"x\" cannot pull it\n" + aPod("p", "") + `And I wait 1h
			And I set spec.containers[0].image of Pod "p" to "y"
			Then within 1s Pod "p" has condition Ready=True`},
		"claims Pending for a time": {steps: given + "And new claims stay Pending for 1m\n" + aStatefulSet(claim) +
			"And I wait 58s\nThen PersistentVolumeClaim \"data-db-0\" has status.phase \"Pending\"\n" + running},
		"no claim to hold": {given + "And new claims stay Pending for 1m\n" + aStatefulSet("") + running, result.CheckUnfired, "claims"},
		"a drain moves a workload, and spares a bare pod": {steps: given + aStatefulSet("") + running + aPod("p", ", nodeName: node-1") + `And I drain node "node-1" for 1m
			Then within 1s Pod "db-0" has spec.nodeName "node-2"
			And for 58s Node "node-1" has spec.unschedulable true
			And within 3s Node "node-1" has no spec.taints
			And Pod "p" has condition Ready=True`},
		"a drain of no node": {given + `When I drain node "node-3"`, result.CheckBadInput, `no node "node-3"`},
		"a StatefulSet leaves a node that never returns": {steps: given + aStatefulSet("") + running + `When node "node-1" never returns
			Then for 90s Pod "db-0" has spec.nodeName "node-1"
			And within 20s Pod "db-0" has spec.nodeName "node-2"`},
		"most nodes of a small cluster are lost": {steps: "Given a cluster \"main\" with 4 nodes\n" + aPod("p", ", nodeName: node-3") + `And node "node-1" goes offline
			And node "node-2" goes offline
			And I wait 10s
			And node "node-3" goes offline
			Then for 1h Pod "p" has no metadata.deletionTimestamp`},
	})
}

func TestAnOwnerIsLookedUpByItsKindAndName(t *testing.T) {
	v := core.Vocabulary()
	v.AddStep("a child names its owner as {word} {word}", "a child names its owner as v1 Pod", func(w *world.World, a vocab.Args) error {
		owner, err := w.User.Get(ref.Object{Kind: "ConfigMap", Name: "owner"})
		if err != nil {
			return err
		}
		child := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": "Secret"}}
		child.SetName("child")
		child.SetOwnerReferences([]metav1.OwnerReference{{APIVersion: a.Text(0), Kind: a.Text(1), Name: "owner", UID: owner.GetUID()}})
		return w.User.ApplyOne("", ref.Manifest{Unstructured: child})
	})
	given := "Given a cluster\n" + applying("{apiVersion: v1, kind: ConfigMap, metadata: {name: owner}}") + "And a child names its owner as "
	const stays, goes, deleted = "\nThen for 1m Secret \"child\" exists", "\nThen within 1s Secret \"child\" is gone", "\nWhen I delete ConfigMap \"owner\""
	runStories(t, v, map[string]story{
		"rightly":           {steps: given + "v1 ConfigMap" + stays + deleted + goes},
		"in another group":  {steps: given + "core/v1 ConfigMap" + stays + deleted + stays},
		"in a lost version": {steps: given + "v2 ConfigMap" + stays + deleted + stays},
		"as another kind":   {steps: given + "apps/v1 Deployment" + goes},
	})
}

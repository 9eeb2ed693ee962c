//go:build upstream

package differential

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/righting-harness/righting/sim/backend"
)

const (
	nodes        = "/api/v1/nodes"
	pods         = "/api/v1/namespaces/default/pods"
	services     = "/api/v1/namespaces/default/services"
	configMaps   = "/api/v1/namespaces/default/configmaps"
	claims       = "/api/v1/namespaces/default/persistentvolumeclaims"
	quotas       = "/api/v1/namespaces/default/resourcequotas"
	endpoints    = "/api/v1/namespaces/default/endpoints"
	slicesPath   = "/apis/discovery.k8s.io/v1/namespaces/default/endpointslices"
	deployments  = "/apis/apps/v1/namespaces/default/deployments"
	replicaSets  = "/apis/apps/v1/namespaces/default/replicasets"
	statefulSets = "/apis/apps/v1/namespaces/default/statefulsets"
	daemonSets   = "/apis/apps/v1/namespaces/default/daemonsets"
	revisions    = "/apis/apps/v1/namespaces/default/controllerrevisions"
	jobs         = "/apis/batch/v1/namespaces/default/jobs"
	cronJobs     = "/apis/batch/v1/namespaces/default/cronjobs"
	budgets      = "/apis/policy/v1/namespaces/default/poddisruptionbudgets"

	// broken is an image whose pods never become ready.
	broken = "app:broken"
)

// action is something that a user or a node does. It returns the status codes that it got.
type action struct {
	text string
	do   func(cluster) []int
}

func request(method, path, body string) action {
	return action{fmt.Sprint(method, " ", strings.TrimPrefix(path[strings.LastIndex(path, "/default/")+1:], "default/"), " ", body), func(c cluster) []int {
		code, answer := c.send(method, path, body)
		if code == http.StatusBadRequest || code == http.StatusUnprocessableEntity {
			c.t.Errorf("an action is invalid: %s: %s", body, answer)
		}
		return []int{code}
	}}
}

// drawer makes actions at random.
type drawer struct{ *rand.Rand }

func (d drawer) of(choices ...string) string { return choices[d.IntN(len(choices))] }

// draw returns actions that create one of everything, and then so many more.
func draw(seed uint64, count int) (script []action) {
	d := drawer{rand.New(rand.NewPCG(seed, 0))}
	script = d.creations()
	for range count {
		script = append(script, d.next())
	}
	return script
}

// template keeps a workload's pods on one node, since the order in which they are made would else decide where they run.
func template(app, node, image string) string {
	return fmt.Sprintf("{metadata: {labels: {app: %s}}, spec: {nodeSelector: {%s}, containers: [%s]}}", app, node, container(image))
}

func container(image string) string {
	return fmt.Sprintf("{name: app, image: %q, ports: [{name: http, containerPort: 8080}], resources: {requests: {cpu: 10m}}}", image)
}

func (d drawer) creations() []action {
	post := func(path, kind, version, name, spec string, args ...any) action {
		return request(http.MethodPost, path, fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: %s}, spec: {%s}}", version, kind, name, fmt.Sprintf(spec, args...)))
	}
	work := func(command string) string {
		return "template: {metadata: {labels: {app: work}}, spec: {restartPolicy: Never, nodeName: node-3, tolerations: [{operator: Exists}], " +
			"containers: [{name: app, image: work, command: [/workload, " + command + "]}]}}"
	}
	return []action{
		post(quotas, "ResourceQuota", "v1", "all", "hard: {pods: 99, count/pods: 99, requests.cpu: 9, requests.storage: 99Gi, services: 9, configmaps: 99}"),
		post(deployments, "Deployment", "apps/v1", "web", "replicas: 3, progressDeadlineSeconds: 100, revisionHistoryLimit: 1, minReadySeconds: %s, strategy: %s, "+
			"selector: {matchLabels: {app: web}}, template: %s", d.of("0", "5"), d.strategy(), template("web", "kubernetes.io/hostname: node-1", "app:1")),
		post(statefulSets, "StatefulSet", "apps/v1", "db", "replicas: 3, serviceName: db, revisionHistoryLimit: 1, podManagementPolicy: %s, selector: {matchLabels: {app: db}}, "+
			"template: %s, volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]",
			d.of("OrderedReady", "Parallel"), template("db", "kubernetes.io/hostname: node-2", "app:1")),
		post(daemonSets, "DaemonSet", "apps/v1", "agent", "revisionHistoryLimit: 1, updateStrategy: {rollingUpdate: {maxUnavailable: 3}}, selector: {matchLabels: {app: agent}}, template: %s",
			template("agent", "", "app:1")),
		post(jobs, "Job", "batch/v1", "work", "completions: 2, backoffLimit: 2, completionMode: %s, %s%s", d.of("Indexed", "NonIndexed"),
			d.of("", "activeDeadlineSeconds: 700, ", "podReplacementPolicy: Failed, ", "podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget}]}, "+
				"{action: FailJob, onExitCodes: {operator: In, values: [3]}}]}, "),
			work(d.of("succeed", "fail", `fail, --code, "3"`, "succeed, --after, 100h", "succeed, --after, 100h"))),
		post(cronJobs, "CronJob", "batch/v1", "tick", `schedule: "*/20 * * * *", concurrencyPolicy: %s, successfulJobsHistoryLimit: 1, jobTemplate: {spec: {%s}}`,
			d.of("Forbid", "Replace"), strings.Replace(work(d.of("succeed", "succeed, --after, 25m")), "app: work", "app: tick", 1)),
		post(services, "Service", "v1", "web", "selector: {app: web}, ports: [{port: 80, targetPort: %s}]", d.of("http", "8080", "absent")),
		post(services, "Service", "v1", "db", "selector: {app: db}, clusterIP: None, publishNotReadyAddresses: %s, ports: [%s]", d.of("true", "false"), d.of("", "{port: 5432}")),
		post(budgets, "PodDisruptionBudget", "policy/v1", "web", "%s, selector: {matchLabels: {app: web}}", d.of("maxUnavailable: 1", "minAvailable: 50%")),
		post(budgets, "PodDisruptionBudget", "policy/v1", "db", "%s, selector: {matchLabels: {app: db}}", d.of("maxUnavailable: 34%", "minAvailable: 2")),
	}
}

func (d drawer) strategy() string {
	return d.of("{type: Recreate, rollingUpdate: null}", "{type: RollingUpdate, rollingUpdate: {maxSurge: 25%, maxUnavailable: 25%}}",
		"{type: RollingUpdate, rollingUpdate: {maxSurge: 0, maxUnavailable: 2}}", "{type: RollingUpdate, rollingUpdate: {maxSurge: 2, maxUnavailable: 0}}")
}

func (d drawer) next() action {
	const web, db, agent = deployments + "/web", statefulSets + "/db", daemonSets + "/agent"
	patch := func(path, body string) action { return request(http.MethodPatch, path, body) }
	node, app := d.of("node-1", "node-2", "node-3"), d.of("web", "db", "agent", "work")
	switch d.IntN(16) {
	case 0, 1:
		return patch(d.of(web, db), fmt.Sprintf("spec: {replicas: %d}", d.IntN(6)))
	case 2, 3, 4:
		return patch(d.of(web, web, db, db, agent), "spec: {template: {spec: {containers: ["+container(d.of("app:1", "app:2", "app:3", broken))+"]}}}")
	case 5:
		return patch(web, d.of("spec: {paused: true}", "spec: {paused: false}", "spec: {paused: false}", "spec: {strategy: "+d.strategy()+"}"))
	case 6:
		return patch(db, "spec: "+d.of(
			fmt.Sprintf("{updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: %d, maxUnavailable: %d}}}", d.IntN(3), 1+d.IntN(2)),
			"{updateStrategy: {type: OnDelete, rollingUpdate: null}}", fmt.Sprintf("{ordinals: {start: %d}}", d.IntN(2)),
			"{persistentVolumeClaimRetentionPolicy: {whenDeleted: "+d.of("Retain", "Delete")+", whenScaled: "+d.of("Retain", "Delete")+"}}"))
	case 7:
		return patch(d.of(web, db, agent, services+"/web"), "metadata: {"+d.of("labels", "annotations")+": {team: "+d.of("a", "b", "null")+"}}")
	case 8:
		return patch(d.of(jobs+"/work", cronJobs+"/tick"), "spec: {suspend: "+d.of("true", "false")+"}")
	case 9, 10:
		return toPod(app, d.of("delete", "evict by its kubelet", "relabel"))
	case 11:
		return request(http.MethodDelete, d.of(web, db, agent, jobs+"/work", cronJobs+"/tick", services+"/web"), "propagationPolicy: "+d.of("Background", "Foreground", "Orphan"))
	case 12:
		again := together(d.creations()[1:8])
		return action{"make what is missing\n   " + again.text, again.do}
	case 13:
		if d.IntN(2) == 0 {
			return together([]action{healed("node-1"), healed("node-2"), healed("node-3")})
		}
		return patch(nodes+"/"+node, "spec: {taints: [{key: repairs, effect: "+d.of("NoSchedule", "NoExecute")+"}]}")
	case 14:
		return drain(d.of("node-1", "node-2"))
	}
	return dependent(d.of("a", "b", "c"), d.of("apps/v1", "apps/v1", "apps/v9", "v1"), d.of("Deployment", "Deployment", "StatefulSet"), d.of("web", "web", "other"), d.IntN(4) > 0)
}

func healed(node string) action {
	return request(http.MethodPatch, nodes+"/"+node, "spec: {taints: null, unschedulable: null}")
}

func together(all []action) action {
	var texts []string
	for _, a := range all {
		texts = append(texts, a.text)
	}
	return action{strings.Join(texts, "\n   "), func(c cluster) (codes []int) {
		for _, a := range all {
			codes = append(codes, a.do(c)...)
		}
		return codes
	}}
}

// runningPods are in an order in which the two sides differ only among pods that are alike.
func (c cluster) runningPods(query string) []corev1.Pod {
	var list corev1.PodList
	_, text := c.send(http.MethodGet, pods+"?"+query, "")
	utilruntime.Must(json.Unmarshal(text, &list))
	likeness := func(p corev1.Pod) string {
		return fmt.Sprint(p.Labels["app"], p.Spec.NodeName, p.Spec.Hostname, p.Spec.Containers[0].Image, len(p.OwnerReferences))
	}
	slices.SortStableFunc(list.Items, func(a, b corev1.Pod) int { return cmp.Compare(likeness(a), likeness(b)) })
	return slices.DeleteFunc(list.Items, func(p corev1.Pod) bool { return p.Status.Phase != corev1.PodRunning })
}

func toPod(app, what string) action {
	return action{what + " a pod of " + app, func(c cluster) []int {
		running := c.runningPods("labelSelector=app%3D" + app)
		switch {
		case len(running) == 0:
		case what == "delete":
			return request(http.MethodDelete, pods+"/"+running[0].Name, "{}").do(c)
		case what == "relabel":
			return request(http.MethodPatch, pods+"/"+running[0].Name, "metadata: {labels: {app: stray}}").do(c)
		default:
			utilruntime.Must(c.set.Strike(c.ctx, &running[0], backend.KubeletEviction))
		}
		return nil
	}}
}

// drain asks once for each eviction.
func drain(node string) action {
	return action{"drain " + node, func(c cluster) []int {
		codes := request(http.MethodPatch, nodes+"/"+node, "spec: {unschedulable: true}").do(c)
		for _, pod := range c.runningPods("labelSelector=app!%3Dagent&fieldSelector=spec.nodeName%3D" + node) {
			time.Sleep(3 * time.Second)
			codes = append(codes, request(http.MethodPost, pods+"/"+pod.Name+"/eviction", "{apiVersion: policy/v1, kind: Eviction, metadata: {name: "+pod.Name+"}}").do(c)...)
		}
		return codes
	}}
}

// dependent makes a ConfigMap whose reference to the Deployment may be wrong in any part.
func dependent(name, version, kind, owner string, rightUID bool) action {
	return action{fmt.Sprintf("make ConfigMap %s, owned by %s %s %s, with the right UID: %v", name, version, kind, owner, rightUID), func(c cluster) []int {
		var web metav1.PartialObjectMetadata
		_, text := c.send(http.MethodGet, deployments+"/web", "")
		if utilruntime.Must(json.Unmarshal(text, &web)); !rightUID || web.UID == "" {
			web.UID = "00000000-0000-0000-0000-000000000000"
		}
		return request(http.MethodPost, configMaps, fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: %s, ownerReferences: [{apiVersion: %s, kind: %s, name: %s, uid: %q}]}}",
			name, version, kind, owner, web.UID)).do(c)
	}}
}

package fleet

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	api "github.com/righting-harness/righting/controllers/fleet/api/v1alpha1"
)

// reportHistory remembers what the agents have reported, and audits each new status against it.
//
// A roll-up may lag for as long as a fault lasts, so no rule compares it with the present. Each assessment names the
// deployment that it is about, and the rules ask whether an agent ever said that of that deployment.
type reportHistory struct {
	// seen is the last list of each kind. An object that has not changed is not audited again.
	seen     map[string][]*unstructured.Unstructured
	said     map[statement]bool
	ready    map[release]map[string]bool
	previous map[placement]deploymentState
	// everReady holds each placement that has been reported ready with any deployment.
	everReady map[placement]bool
	// down holds the clusters that each release has taken down, and that are not up again.
	down map[release]map[string]bool

	// The first breach of each rule.
	staleText, unearnedReady, offlineReady, badCounts error
	// mostUnavailable is the most clusters that one release had down at once.
	mostUnavailable   []string
	mostUnavailableIn release
}

// maxNamed is how many deployments that are not ready a summary names.
const maxNamed = 10

type release struct{ bundle, id string }

func (r release) String() string { return fmt.Sprintf("deployment %s of Bundle %q", r.id, r.bundle) }

type placement struct{ bundle, cluster string }

// statement is a line of text in an agent's report.
type statement struct {
	release
	cluster, text string
}

// deploymentState is what a BundleDeployment asked for, and whether its agent had reported that ready.
type deploymentState struct {
	uid     types.UID
	id      string
	healthy bool
}

// status is what the safety rules read of any of the five kinds.
type status struct {
	api.Rollup   `json:",inline"`
	DeploymentID string         `json:"deploymentID"`
	Report       api.Report     `json:"report"`
	Display      api.Assessment `json:"display"`
	Liveness     api.Liveness   `json:"liveness"`
}

func statusOf(o *unstructured.Unstructured) (status, error) {
	var s status
	err := runtime.DefaultUnstructuredConverter.FromUnstructured(field[map[string]any](o.Object, "status"), &s)
	return s, err
}

func newReportHistory() *reportHistory {
	return &reportHistory{
		seen: map[string][]*unstructured.Unstructured{}, said: map[statement]bool{}, previous: map[placement]deploymentState{},
		ready: map[release]map[string]bool{}, down: map[release]map[string]bool{}, everReady: map[placement]bool{},
	}
}

// update takes the present objects of one kind. BundleDeployments must come before the roll-ups of the same moment.
func (l *reportHistory) update(kind string, objects []*unstructured.Unstructured) error {
	before := l.seen[kind]
	// World.List gives the same slice until something changes.
	if len(before) == len(objects) && (len(objects) == 0 || &before[0] == &objects[0]) {
		return nil
	}
	l.seen[kind] = objects
	for i, o := range objects {
		// One change moves an object by one place at most.
		if slices.Contains(before[min(max(i-1, 0), len(before)):min(i+2, len(before))], o) {
			continue
		}
		s, err := statusOf(o)
		if err != nil {
			return fmt.Errorf("%s: %w", describe(o), err)
		}
		if kind == "BundleDeployment" {
			l.auditDeployment(o, s)
		} else {
			l.auditRollup(o, s)
		}
	}
	return nil
}

func (l *reportHistory) auditDeployment(o *unstructured.Unstructured, s status) {
	cluster, wanted := field[string](o.Object, "spec", "cluster"), field[string](o.Object, "spec", "deploymentID")
	report, reported := s.Report, release{o.GetName(), s.Report.DeploymentID}
	for _, text := range slices.Concat([]string{report.Error}, report.NonReadyStatus, report.ModifiedStatus) {
		l.said[statement{reported, cluster, text}] = true
	}
	reportedReady := report.Ready && report.AppliedDeploymentID == report.DeploymentID
	if reportedReady {
		add(l.ready, reported, cluster)
		l.everReady[placement{o.GetName(), cluster}] = true
	}
	l.trackUnavailable(placement{o.GetName(), cluster}, deploymentState{o.GetUID(), wanted, reportedReady && reported.id == wanted})

	shown := s.Display
	if ready := meta.FindStatusCondition(s.Conditions, api.ConditionReady); ready != nil && ready.ObservedGeneration == o.GetGeneration() {
		shown.DeploymentID = wanted // it claims to be up to date
	}
	l.auditText(o, shown)
	if about := (release{o.GetName(), shown.DeploymentID}); shown.State == api.Ready && !l.ready[about][cluster] {
		l.unearnedReady = cmp.Or(l.unearnedReady, fmt.Errorf("%s shows Ready, but its agent never reported %s ready", describe(o), about))
	}
}

func (l *reportHistory) trackUnavailable(where placement, now deploymentState) {
	before := l.previous[where]
	l.previous[where] = now
	promoted := before.uid == now.uid && before.id != now.id
	if promoted || now.healthy || before.uid != now.uid {
		delete(l.down[release{where.bundle, before.id}], where.cluster)
	}
	if promoted && before.healthy && !now.healthy {
		by := release{where.bundle, now.id}
		if add(l.down, by, where.cluster); len(l.down[by]) > len(l.mostUnavailable) {
			l.mostUnavailable, l.mostUnavailableIn = slices.Sorted(maps.Keys(l.down[by])), by
		}
	}
}

func (l *reportHistory) auditRollup(o *unstructured.Unstructured, s status) {
	for _, assessment := range s.Summary.NonReady {
		l.auditText(o, assessment)
	}
	var sum int32
	for _, count := range s.Summary.Counts {
		sum += count
	}
	if sum != s.Summary.DesiredReady {
		l.badCounts = cmp.Or(l.badCounts, fmt.Errorf("%s counts %v, but desiredReady is %d", describe(o), s.Summary.Counts, s.Summary.DesiredReady))
	}
	ready := int(s.Summary.Counts[api.Ready])
	if about := (release{o.GetName(), s.DeploymentID}); o.GetKind() == "Bundle" && ready > len(l.ready[about]) {
		l.unearnedReady = cmp.Or(l.unearnedReady, fmt.Errorf("%s counts %d as Ready, but %d agents reported %s ready", describe(o), ready, len(l.ready[about]), about))
	}
	if ready > len(l.everReady) {
		l.unearnedReady = cmp.Or(l.unearnedReady, fmt.Errorf("%s counts %d as Ready, but only %d were ever reported ready", describe(o), ready, len(l.everReady)))
	}
	if named := len(s.Summary.NonReady); named != min(int(sum)-ready, maxNamed) {
		l.badCounts = cmp.Or(l.badCounts, fmt.Errorf("%s counts %v, but names %d that are not ready", describe(o), s.Summary.Counts, named))
	}
	if s.Liveness.Offline && (ready > 0 || s.ReadyClusters > 0) {
		l.offlineReady = cmp.Or(l.offlineReady, fmt.Errorf("%s is marked offline, and is counted as ready", describe(o)))
	}
}

func (l *reportHistory) auditText(o *unstructured.Unstructured, shown api.Assessment) {
	about := release{shown.Bundle, shown.DeploymentID}
	for _, text := range append([]string{shown.Error}, shown.Details...) {
		if text != "" && !l.said[statement{about, shown.Cluster, text}] {
			l.staleText = cmp.Or(l.staleText, fmt.Errorf("%s shows %s with text that the agent of %q never reported for %s: %s",
				describe(o), shown.State, shown.Cluster, about, text))
		}
	}
}

func add(sets map[release]map[string]bool, key release, cluster string) {
	if sets[key] == nil {
		sets[key] = map[string]bool{}
	}
	sets[key][cluster] = true
}

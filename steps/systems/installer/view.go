package installer

import (
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/righting-harness/righting"
	"github.com/righting-harness/righting/controllers/installer/api"
)

var errNoOperand = errors.New(`there is no StaticPodSet "` + operand + `"`)

// view is the rollout at one moment.
type view struct {
	latest int32
	nodes  []api.NodeStatus
}

// lastView saves converting one object again for each check, after each change of another.
type lastView struct {
	of *unstructured.Unstructured
	view
}

func viewOf(w *righting.World) (view, error) {
	set := w.Get("", "StaticPodSet", operand)
	if set == nil {
		return view{}, errNoOperand
	}
	last := righting.State[lastView](w)
	if last.of == set {
		return last.view, nil
	}
	fields, _ := set.Object["status"].(map[string]any)
	var status api.Status
	err := runtime.DefaultUnstructuredConverter.FromUnstructured(
		map[string]any{"latestAvailableRevision": fields["latestAvailableRevision"], "nodeStatuses": fields["nodeStatuses"]}, &status)
	if err != nil {
		return view{}, err
	}
	*last = lastView{set, view{latest: status.LatestAvailableRevision, nodes: status.NodeStatuses}}
	return last.view, nil
}

func (v view) node(name string) (api.NodeStatus, error) {
	for _, node := range v.nodes {
		if node.NodeName == name {
			return node, nil
		}
	}
	return api.NodeStatus{}, fmt.Errorf("the status has no node %q", name)
}

func (v view) String() string {
	parts := []string{fmt.Sprintf("the latest revision is %d", v.latest)}
	for _, node := range v.nodes {
		parts = append(parts, describe(node))
	}
	return strings.Join(parts, "; ")
}

func describe(node api.NodeStatus) string {
	text := fmt.Sprintf("%s has current %d, target %d", node.NodeName, node.CurrentRevision, node.TargetRevision)
	if node.LastFailedRevision > 0 {
		text += fmt.Sprintf(", last failed %d (%s)", node.LastFailedRevision, strings.Join(node.LastFailedRevisionErrors, ", "))
	}
	return text
}

// mirror is what a node's kubelet says of its operand. It is zero if it says nothing.
type mirror struct {
	revision string
	image    string
	ready    bool
}

func mirrorOn(w *righting.World, node string) mirror {
	pod := w.Get("", "Pod", operand+"-"+node)
	if pod == nil {
		return mirror{}
	}
	if _, mirrored, _ := unstructured.NestedString(pod.Object, "metadata", "annotations", corev1.MirrorPodAnnotationKey); !mirrored {
		return mirror{}
	}
	var m mirror
	m.revision, _, _ = unstructured.NestedString(pod.Object, "metadata", "labels", "revision")
	for _, container := range items(pod, "spec", "containers") {
		m.image, _ = container["image"].(string)
	}
	for _, condition := range items(pod, "status", "conditions") {
		m.ready = m.ready || (condition["type"] == "Ready" && condition["status"] == "True")
	}
	return m
}

func (m mirror) readyAt(revision int32) bool { return m.ready && m.revision == fmt.Sprint(revision) }

func (m mirror) String() string {
	if m == (mirror{}) {
		return "no mirror pod"
	}
	return fmt.Sprintf("a mirror pod at revision %s with image %q, ready: %t", m.revision, m.image, m.ready)
}

func items(object *unstructured.Unstructured, path ...string) (found []map[string]any) {
	value, _, _ := unstructured.NestedFieldNoCopy(object.Object, path...)
	list, _ := value.([]any)
	for _, item := range list {
		if fields, ok := item.(map[string]any); ok {
			found = append(found, fields)
		}
	}
	return found
}

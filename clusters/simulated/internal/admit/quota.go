package admit

import (
	"errors"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/admission/plugin/resourcequota"
	quota "k8s.io/apiserver/pkg/quota/v1"
	"k8s.io/apiserver/pkg/quota/v1/generic"

	"github.com/righting-harness/righting/clusters/internal/usage"
	"github.com/righting-harness/righting/clusters/simulated/internal/builtin"
	"github.com/righting-harness/righting/clusters/simulated/internal/store"
)

const quotas = "resourcequotas"

// charge refuses a write that exceeds a quota, and else adds it to what the quota's status says is used.
func (c *Chain) charge(a admission.Attributes) error {
	if a.GetNamespace() == "" || a.GetResource().GroupResource() == namespaces || c.DB.Changed(quotas) == 0 {
		return nil
	}
	form := c.Served().Find(a.GetResource()).Form
	if form == nil || form.Table() == store.Events {
		return nil
	}
	for {
		records := c.DB.List(quotas, a.GetNamespace())
		before := make([]corev1.ResourceQuota, len(records))
		for i, r := range records {
			before[i] = *builtin.Decode[corev1.ResourceQuota](r)
		}
		after, err := resourcequota.CheckRequest(before, a, evaluator{generic.NewObjectCountEvaluator(a.GetResource().GroupResource(), nil, ""), a.GetObject()}, nil)
		// A real cluster takes back the charge for a name that is taken, at its next recount.
		taken := a.GetOperation() == admission.Create && c.DB.Get(form.Table(), store.Key{Namespace: a.GetNamespace(), Name: a.GetName()}) != nil
		if err != nil || a.IsDryRun() || taken {
			return err
		}
		raced := false
		for i, r := range records {
			if !raced && !equality.Semantic.DeepEqual(before[i].Status, after[i].Status) {
				raced = !builtin.Replace(c.DB, quotas, r, &after[i])
			}
		}
		if !raced {
			return nil
		}
	}
}

// evaluator measures the object of one request.
type evaluator struct {
	quota.Evaluator
	object runtime.Object
}

func (e evaluator) Handles(a admission.Attributes) bool {
	switch e.object.(type) {
	case *corev1.PersistentVolumeClaim, *corev1.Service:
		return a.GetSubresource() == ""
	}
	return a.GetOperation() == admission.Create && a.GetSubresource() == ""
}

func (e evaluator) Usage(obj runtime.Object) (corev1.ResourceList, error) {
	return usage.Of(e.GroupResource(), obj), nil
}

// mustBeGiven are what every container has to name, once a quota limits them.
var mustBeGiven = []corev1.ResourceName{"cpu", "limits.cpu", "limits.memory", "memory", "requests.cpu", "requests.memory"}

func (e evaluator) MatchingResources(limited []corev1.ResourceName) []corev1.ResourceName {
	names := quota.ResourceNames(usage.Of(e.GroupResource(), e.object))
	if _, isPod := e.object.(*corev1.Pod); isPod {
		names = append(names, mustBeGiven...)
	}
	return quota.Intersection(limited, names)
}

func (e evaluator) Matches(q *corev1.ResourceQuota, obj runtime.Object) (bool, error) {
	return usage.Covers(q.Spec, obj) && len(e.MatchingResources(quota.ResourceNames(q.Status.Hard))) > 0, nil
}

func (evaluator) Constraints(limited []corev1.ResourceName, obj runtime.Object) error {
	pod, isPod := obj.(*corev1.Pod)
	if !isPod || pod.Spec.Resources != nil {
		return nil
	}
	var missing []string
	for _, name := range quota.Intersection(mustBeGiven, limited) {
		var containers []string
		for _, c := range slices.Concat(pod.Spec.Containers, pod.Spec.InitContainers) {
			given := c.Resources.Requests
			if strings.HasPrefix(string(name), "limits.") {
				given = c.Resources.Limits
			}
			if _, has := given[name[strings.Index(string(name), ".")+1:]]; !has {
				containers = append(containers, c.Name)
			}
		}
		if slices.Sort(containers); len(containers) > 0 {
			missing = append(missing, string(name)+" for: "+strings.Join(containers, ","))
		}
	}
	if len(missing) == 0 {
		return nil
	}
	return errors.New("must specify " + strings.Join(missing, "; "))
}

package fleet

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/righting-harness/righting"
	api "github.com/righting-harness/righting/controllers/fleet/api/v1alpha1"
	"github.com/righting-harness/righting/steps/systems/internal/reference"
)

// levels has the kinds with one object first, so that a statement which is false is seldom costly.
var levels = []string{"GitRepo", "Bundle", "ClusterGroup", "Cluster", "BundleDeployment"}

var states = []api.State{
	api.Ready, api.NotReady, api.Pending, api.OutOfSync, api.Modified, api.WaitApplied, api.WaitCheckIn, api.Offline, api.ErrApplied, api.GitError,
}

func registerStatements(s *righting.Suite) {
	s.Predicate("shows {word}( with {string})", `Bundle "shop-web" shows ErrApplied with "unknown field"`, shows)
	s.Predicate("counts {int} of {int} cluster(s) as ready", `GitRepo "shop" counts 1 of 2 clusters as ready`, countsReady)

	s.Check("every level shows {word}( with {string})", `every level shows ErrApplied with "unknown field"`,
		func(w *righting.World, a righting.Args) error {
			return everyLevel(w, func(o *unstructured.Unstructured) error { return shows(o, a) })
		})
	s.Check("no level mentions {string}", `no level mentions "preStart"`, func(w *righting.World, a righting.Args) error {
		return everyLevel(w, func(o *unstructured.Unstructured) error { return silentOn(o.Object["status"], a.String(0)) })
	})

	s.Check("cluster {string} runs {string}", `cluster "b" runs "web:2"`, func(w *righting.World, a righting.Args) error {
		return runs(w, a.String(0), a.String(1))
	})
	s.Check("every cluster( but {string}) runs {string}", `every cluster but "a" runs "web:2"`, func(w *righting.World, a righting.Args) error {
		return allRun(w, a.String(0), a.String(1))
	})
}

// everyLevel tests every object of the five kinds, and wants at least one of each.
func everyLevel(w *righting.World, test func(*unstructured.Unstructured) error) error {
	for _, kind := range levels {
		objects := w.List(management, kind)
		if len(objects) == 0 {
			return fmt.Errorf("there is no %s", kind)
		}
		for _, o := range objects {
			if err := test(o); err != nil {
				return fmt.Errorf("%s: %w", describe(o), err)
			}
		}
	}
	return nil
}

func describe(o *unstructured.Unstructured) string {
	return fmt.Sprintf("%s %q", o.GetKind(), strings.TrimPrefix(o.GetNamespace()+"/"+o.GetName(), "/"))
}

// field returns a value in decoded JSON, or zero. Statements run after every change, so they decode and copy nothing.
func field[T any](fields map[string]any, path ...string) T {
	found, _, _ := unstructured.NestedFieldNoCopy(fields, path...)
	value, _ := found.(T)
	return value
}

// readyMessage refuses a status that was written for an older spec.
func readyMessage(o *unstructured.Unstructured) (string, error) {
	for _, item := range field[[]any](o.Object, "status", "conditions") {
		if condition, _ := item.(map[string]any); condition["type"] == api.ConditionReady && condition["observedGeneration"] == o.GetGeneration() {
			return field[string](condition, "message"), nil
		}
	}
	return "", fmt.Errorf("it shows nothing yet for generation %d", o.GetGeneration())
}

func shows(o *unstructured.Unstructured, a righting.Args) error {
	state, text := a.String(0), a.String(1)
	message, err := readyMessage(o)
	if err := cmp.Or(reference.CheckState(state, states...), err); err != nil {
		return err
	}
	shown := cmp.Or(field[string](o.Object, "status", "state"), field[string](o.Object, "status", "display", "state"))
	if shown != state || !strings.Contains(message, text) {
		return fmt.Errorf("it shows %s with %q", shown, message)
	}
	return nil
}

func countsReady(o *unstructured.Unstructured, a righting.Args) error {
	message, err := readyMessage(o)
	ready, desired := field[int64](o.Object, "status", "readyClusters"), field[int64](o.Object, "status", "desiredReadyClusters")
	if err == nil && (int(ready) != a.Int(0) || int(desired) != a.Int(1)) {
		err = fmt.Errorf("it counts %d of %d, with %q", ready, desired, message)
	}
	return err
}

// silentOn searches every string in a decoded JSON value.
func silentOn(value any, text string) error {
	var children []any
	switch value := value.(type) {
	case string:
		if strings.Contains(value, text) {
			return fmt.Errorf("its status says %q", value)
		}
	case []any:
		children = value
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			children = append(children, value[key])
		}
	}
	for _, child := range children {
		if err := silentOn(child, text); err != nil {
			return err
		}
	}
	return nil
}

// lastPendingCluster is the cluster that last made allRun fail. Looking there first keeps the wait for a large fleet linear.
type lastPendingCluster struct{ index int }

func allRun(w *righting.World, except, image string) error {
	clusters, last := righting.State[system](w).clusters(), righting.State[lastPendingCluster](w)
	if len(clusters) == 0 || (len(clusters) == 1 && clusters[0] == except) {
		return errors.New("there is no such cluster in the fleet")
	}
	for i, from := 0, last.index; i < len(clusters); i++ {
		at := (from + i) % len(clusters)
		if clusters[at] == except {
			continue
		}
		if err := runs(w, clusters[at], image); err != nil {
			last.index = at
			return err
		}
	}
	return nil
}

// runs asks the downstream cluster itself whether a Deployment of the image is fully rolled out.
func runs(w *righting.World, cluster, image string) error {
	var found []string
	for _, o := range w.List(cluster, "Deployment") {
		number := func(path ...string) int64 { return field[int64](o.Object, path...) }
		wanted, available := number("spec", "replicas"), number("status", "availableReplicas")
		rolledOut := number("status", "observedGeneration") == o.GetGeneration() && wanted > 0 &&
			available == wanted && number("status", "updatedReplicas") == wanted && number("status", "replicas") == wanted
		for _, container := range field[[]any](o.Object, "spec", "template", "spec", "containers") {
			fields, _ := container.(map[string]any)
			has := field[string](fields, "image")
			switch {
			case !rolledOut:
				found = append(found, has+" (not rolled out)")
			case has == image:
				return nil
			default:
				found = append(found, has)
			}
		}
	}
	return fmt.Errorf("cluster %q runs %s", cluster, cmp.Or(strings.Join(found, ", "), "no Deployment"))
}

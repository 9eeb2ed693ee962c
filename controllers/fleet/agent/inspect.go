package agent

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/righting-harness/righting/controllers/fleet/api/v1alpha1"
)

const maxDetails = 10

// inspect compares the cluster with the manifests.
func inspect(ctx context.Context, c client.Client, objects []*unstructured.Unstructured) (api.Report, error) {
	var modified, nonReady []string
	for _, wanted := range objects {
		name := refOf(wanted)
		live, err := name.get(ctx, c)
		if err != nil {
			return api.Report{}, err
		}
		if live == nil {
			modified = append(modified, name.String()+" is missing")
			nonReady = append(nonReady, name.String()+" is not running")
			continue
		}
		fields, err := drift(ctx, c, wanted, live)
		if err != nil {
			return api.Report{}, fmt.Errorf("comparing %s: %w", name, err)
		}
		if len(fields) > 0 {
			// Only the paths: the values may be a Secret's.
			modified = append(modified, fmt.Sprintf("%s differs from Git in %s", name, strings.Join(capped(fields), ", ")))
		}
		if why := whyNotReady(live); why != "" {
			nonReady = append(nonReady, name.String()+" "+why)
		}
	}
	return api.Report{
		Ready: len(nonReady) == 0, NonReadyStatus: capped(nonReady),
		NonModified: len(modified) == 0, ModifiedStatus: capped(modified),
	}, nil
}

func capped(lines []string) []string { return lines[:min(maxDetails, len(lines))] }

// drift returns the fields of live that applying wanted would change.
func drift(ctx context.Context, c client.Client, wanted, live *unstructured.Unstructured) ([]string, error) {
	if len(differences("", wanted.Object, live.Object)) == 0 {
		return nil, nil
	}
	// The server may only have respelt a value, such as 0.5 for 500m. A dry run tells.
	applied := wanted.DeepCopy()
	if err := c.Apply(ctx, client.ApplyConfigurationFromUnstructured(applied), fieldOwner, client.ForceOwnership, client.DryRunAll); err != nil {
		return nil, err
	}
	delete(applied.Object, "status")
	applied.Object["metadata"] = wanted.Object["metadata"]
	return differences("", applied.Object, live.Object), nil
}

// differences returns the paths at which live lacks what wanted has. Fields that only live has are the server's defaults.
func differences(path string, wanted, live any) []string {
	var paths []string
	switch wanted := wanted.(type) {
	case nil:
	case map[string]any:
		fields, _ := live.(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(wanted)) {
			paths = append(paths, differences(strings.TrimPrefix(path+"."+key, "."), wanted[key], fields[key])...)
		}
	case []any:
		items, _ := live.([]any)
		if len(items) != len(wanted) {
			return []string{path}
		}
		for i := range wanted {
			paths = append(paths, differences(fmt.Sprintf("%s[%d]", path, i), wanted[i], items[i])...)
		}
	default:
		if wanted != live {
			return []string{path}
		}
	}
	return paths
}

// whyNotReady is empty for an object that is ready. Deployments have a rule of their own; any other kind is ready
// unless it has a Ready condition that is not true.
func whyNotReady(o *unstructured.Unstructured) string {
	if o.GetDeletionTimestamp() != nil {
		return "is being deleted"
	}
	if o.GetAPIVersion() == "apps/v1" && o.GetKind() == "Deployment" {
		number := func(path ...string) int64 {
			n, _, _ := unstructured.NestedInt64(o.Object, path...)
			return n
		}
		replicas := number("spec", "replicas")
		if number("status", "observedGeneration") < o.GetGeneration() || number("status", "replicas") != replicas ||
			number("status", "updatedReplicas") != replicas || number("status", "availableReplicas") != replicas {
			return "does not have all its replicas updated and available"
		}
		return ""
	}
	conditions, _, _ := unstructured.NestedSlice(o.Object, "status", "conditions")
	for _, condition := range conditions {
		if fields, _ := condition.(map[string]any); fields["type"] == "Ready" && fields["status"] != "True" {
			return "is not ready"
		}
	}
	return ""
}

package agent

import (
	"context"
	"errors"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	api "github.com/righting-harness/righting/controllers/fleet/api/v1alpha1"
)

const (
	deployTimeout = time.Minute
	maxErrorText  = 1024
)

// reconciler makes the downstream cluster follow one BundleDeployment.
type reconciler struct {
	management client.Client
	live       client.Reader
	downstream client.Client
	triggers   *triggers
}

func (r *reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	work, cancel := context.WithTimeout(ctx, deployTimeout)
	defer cancel()
	// A live read: on the word of a stale cache the agent would roll a workload back, or remove it.
	var deployment api.BundleDeployment
	switch err := r.live.Get(work, request.NamespacedName, &deployment); {
	case apierrors.IsNotFound(err):
		return reconcile.Result{}, r.remove(work, request.Name)
	case err != nil:
		return reconcile.Result{}, err
	case deployment.Spec.DeploymentID == "":
		return reconcile.Result{}, nil // staged, and waiting for its turn
	}

	report, err := r.deploy(work, &deployment)
	report.DeploymentID = deployment.Spec.DeploymentID
	if err != nil {
		text := err.Error()
		report.Error = strings.ToValidUTF8(text[:min(maxErrorText, len(text))], "")
	}
	// The comparison is with what is stored, not with what was last sent: the controller trims old reports.
	if !equality.Semantic.DeepEqual(report, deployment.Status.Report) {
		err = errors.Join(err, patchStatus(ctx, r.management, &deployment, "report", report))
	}
	return reconcile.Result{}, err
}

// deploy installs a deployment if the cluster does not hold it yet, and inspects the result.
func (r *reconciler) deploy(ctx context.Context, deployment *api.BundleDeployment) (api.Report, error) {
	spec := deployment.Spec
	release, err := loadRelease(ctx, r.downstream, deployment.Name)
	if err != nil {
		return api.Report{}, err
	}
	objects, err := render(r.downstream, deployment)
	if err == nil && release.deploymentID != spec.DeploymentID {
		err = release.install(ctx, spec.DeploymentID, objects)
	}
	if err != nil {
		return api.Report{AppliedDeploymentID: release.deploymentID}, err
	}

	r.triggers.follow(deployment.Name, objects)
	report, err := inspect(ctx, r.downstream, objects)
	if err == nil && !report.NonModified && spec.Options.CorrectDrift {
		if err = release.apply(ctx, objects); err == nil {
			report, err = inspect(ctx, r.downstream, objects)
		}
	}
	report.AppliedDeploymentID = release.deploymentID
	return report, err
}

func (r *reconciler) remove(ctx context.Context, bundle string) error {
	r.triggers.forget(bundle)
	release, err := loadRelease(ctx, r.downstream, bundle)
	if err != nil {
		return err
	}
	return release.uninstall(ctx)
}

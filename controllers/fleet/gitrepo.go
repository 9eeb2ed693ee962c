package fleet

import (
	"cmp"
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	api "github.com/righting-harness/righting/controllers/fleet/api/v1alpha1"
)

// gitRepoReconciler rolls up each GitRepo's BundleDeployments. It is apart from the poller so that a slow Git server
// does not hold up status.
type gitRepoReconciler struct {
	client  client.Client
	defects Defects
}

func (r *gitRepoReconciler) setup(mgr manager.Manager) error {
	allRepos := func(ctx context.Context, _ client.Object) []reconcile.Request {
		return every(ctx, r.client, &api.GitRepoList{})
	}
	return rollingUp(mgr, "gitrepo", &api.GitRepo{}).
		Watches(&api.Bundle{}, gathered(named(gitRepoOf))).
		Watches(&api.BundleDeployment{}, gathered(named(func(d *api.BundleDeployment) string { return d.Spec.GitRepo }))).
		Watches(&api.Cluster{}, gathered(allRepos), builder.WithPredicates(standingChanged)).
		Complete(r)
}

func (r *gitRepoReconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	var repo api.GitRepo
	if err := r.client.Get(ctx, request.NamespacedName, &repo); err != nil {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	var deployments api.BundleDeploymentList
	if err := r.client.List(ctx, &deployments, client.MatchingFields{byGitRepo: repo.Name}, client.UnsafeDisableDeepCopy); err != nil {
		return reconcile.Result{}, err
	}
	agents, err := presences(ctx, r.client)
	if err != nil {
		return reconcile.Result{}, err
	}
	bundles, err := bundlesOf(ctx, r.client, &repo)
	if err != nil {
		return reconcile.Result{}, err
	}

	before, sum := repo.DeepCopy(), newTally()
	for i := range deployments.Items {
		deployment := &deployments.Items[i]
		sum.add(assess(deployment, agents[deployment.Spec.Cluster], r.defects))
	}
	sum.writeTo(&repo.Status.Rollup, repo.Generation)
	if state, message := troubleUpstream(&repo, bundles); state != api.Ready {
		repo.Status.State, repo.Status.Conditions = state, slices.Clone(before.Status.Conditions)
		setReady(&repo.Status.Conditions, repo.Generation, state, message)
	}
	return reconcile.Result{}, saveStatus(ctx, r.client, before, &repo)
}

// troubleUpstream finds what the BundleDeployments cannot show, because it keeps them from being made or changed.
func troubleUpstream(repo *api.GitRepo, bundles []api.Bundle) (api.State, string) {
	switch poll := repo.Status.Poll; {
	case poll.ObservedGeneration != repo.Generation:
		return api.Pending, "the repository has not been polled yet"
	case poll.Error != "":
		return api.GitError, poll.Error
	case repo.Status.State != api.Ready:
		return api.Ready, ""
	case len(bundles) == 0:
		return api.Pending, "there are no Bundles yet"
	}
	for _, bundle := range bundles {
		ready := currentReady(bundle.Status.Conditions, bundle.Generation)
		if ready == nil {
			return api.Pending, "Bundle " + bundle.Name + " has not been rolled out yet"
		}
		if ready.Status != metav1.ConditionTrue {
			return bundle.Status.State, ready.Message
		}
	}
	return api.Ready, ""
}

func gitRepoOf(bundle *api.Bundle) string {
	if owner := metav1.GetControllerOf(bundle); owner != nil {
		return owner.Name
	}
	return ""
}

// bundlesOf returns a GitRepo's Bundles, by name.
func bundlesOf(ctx context.Context, cache client.Reader, repo *api.GitRepo) ([]api.Bundle, error) {
	var all api.BundleList
	if err := cache.List(ctx, &all); err != nil {
		return nil, err
	}
	own := slices.DeleteFunc(all.Items, func(b api.Bundle) bool { return !metav1.IsControlledBy(&b, repo) })
	slices.SortFunc(own, func(a, b api.Bundle) int { return cmp.Compare(a.Name, b.Name) })
	return own, nil
}

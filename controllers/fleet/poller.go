package fleet

import (
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	api "github.com/righting-harness/righting/controllers/fleet/api/v1alpha1"
)

const defaultPollingInterval = 15 * time.Second

// gitPoller keeps one Bundle for each path of each GitRepo.
type gitPoller struct {
	client client.Client
	live   client.Reader
	git    *gitClient
}

func (r *gitPoller) setup(mgr manager.Manager) error {
	return builder.ControllerManagedBy(mgr).Named("gitpoller").WithOptions(controllerOptions()).
		For(&api.GitRepo{}, builder.WithPredicates(specChanged)).
		Complete(r)
}

func (r *gitPoller) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	var repo api.GitRepo
	if err := r.client.Get(ctx, request.NamespacedName, &repo); err != nil || !repo.DeletionTimestamp.IsZero() {
		r.git.forget(request.Name)
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}

	before := repo.DeepCopy()
	poll := &repo.Status.Poll
	poll.ObservedGeneration, poll.Error = repo.Generation, ""
	commit, bundles, err := r.read(ctx, &repo)
	if err == nil {
		err = r.write(ctx, &repo, bundles)
	}
	switch {
	case apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err):
		return reconcile.Result{}, err // only the cache is behind
	case err != nil:
		// What is deployed stays deployed: a repository that cannot be read is not an empty one.
		poll.Error = err.Error()
	default:
		poll.Commit = commit
	}
	if err := saveStatus(ctx, r.client, before, &repo); err != nil {
		return reconcile.Result{}, err
	}
	if interval := repo.Spec.PollingInterval; interval != nil && interval.Duration > 0 {
		return reconcile.Result{RequeueAfter: interval.Duration}, nil
	}
	return reconcile.Result{RequeueAfter: defaultPollingInterval}, nil
}

// read returns the head of the branch and the Bundles that it calls for.
func (r *gitPoller) read(ctx context.Context, repo *api.GitRepo) (string, []api.Bundle, error) {
	head, err := r.git.head(ctx, repo)
	if err != nil {
		return "", nil, fmt.Errorf("reading %s: %w", repo.Spec.Repo, err)
	}
	var bundles []api.Bundle
	for _, folder := range repo.Spec.Paths {
		bundle := api.Bundle{
			ObjectMeta: metav1.ObjectMeta{Name: bundleName(repo.Name, folder)},
			Spec:       api.BundleSpec{Files: head.filesIn(folder), Delivery: repo.Spec.Delivery},
		}
		if len(bundle.Spec.Files) == 0 {
			return "", nil, fmt.Errorf("branch %s has no manifests in %q", repo.Spec.Branch, folder)
		}
		if hasBundle(bundles, bundle.Name) {
			return "", nil, fmt.Errorf("two paths would both make the Bundle %s", bundle.Name)
		}
		bundles = append(bundles, bundle)
	}
	return head.commit, bundles, nil
}

// write makes the GitRepo's Bundles equal to wanted.
func (r *gitPoller) write(ctx context.Context, repo *api.GitRepo, wanted []api.Bundle) error {
	existing, err := bundlesOf(ctx, r.client, repo)
	if err != nil {
		return err
	}
	var failures []error
	for _, want := range wanted {
		bundle := &api.Bundle{ObjectMeta: want.ObjectMeta}
		_, err := controllerutil.CreateOrUpdate(ctx, r.client, bundle, func() error {
			bundle.Spec = want.Spec
			return controllerutil.SetControllerReference(repo, bundle, r.client.Scheme())
		})
		failures = append(failures, err)
	}
	for _, bundle := range existing {
		if !hasBundle(wanted, bundle.Name) {
			failures = append(failures, r.remove(ctx, repo, &bundle))
		}
	}
	return errors.Join(failures...)
}

// remove takes a workload off every cluster, so it does not act on the cache's word alone.
func (r *gitPoller) remove(ctx context.Context, repo *api.GitRepo, bundle *api.Bundle) error {
	var stored api.GitRepo
	if err := r.live.Get(ctx, client.ObjectKeyFromObject(repo), &stored); err != nil || stored.Generation != repo.Generation {
		return err
	}
	return client.IgnoreNotFound(r.client.Delete(ctx, bundle, client.Preconditions{UID: &bundle.UID}))
}

func hasBundle(bundles []api.Bundle, name string) bool {
	return slices.ContainsFunc(bundles, func(b api.Bundle) bool { return b.Name == name })
}

var notInNames = regexp.MustCompile(`[^a-z0-9]+`)

func bundleName(repo, folder string) string {
	return strings.Trim(notInNames.ReplaceAllString(strings.ToLower(repo+"-"+path.Clean(folder)), "-"), "-")
}

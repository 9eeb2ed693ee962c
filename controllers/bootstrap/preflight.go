package bootstrap

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"k8s.io/apimachinery/pkg/util/version"
)

func (r *run) checkDatastore(ctx context.Context) error {
	if r.Defects.NoDatastoreCheck {
		return nil
	}
	err := r.retry(ctx, preflightTries, func(ctx context.Context) error {
		ctx, cancel := r.limit(ctx, r.Timings.Command)
		defer cancel()
		return r.source.logIn(ctx, r.Dial)
	})
	if _, refused := errors.AsType[final](err); refused {
		return fmt.Errorf("the datastore refused the login: %w; correct the user, password or database in the data source", err)
	}
	if err != nil {
		return fmt.Errorf("the datastore does not answer: %w", err)
	}
	return nil
}

func (r *run) gatherFacts(ctx context.Context) error {
	for _, h := range r.hosts {
		if err := h.look(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) validateFacts(context.Context) error {
	if r.Defects.CleanupLeavesService {
		if err := r.refuseStoppedServices(); err != nil {
			return err
		}
	}
	wanted := version.MustParseSemantic(r.config.Version)
	for _, h := range r.hosts {
		if h.facts.Unit == "" || h.marked() && !h.facts.Joined {
			continue
		}
		if h.facts.Unit != h.Role {
			return fmt.Errorf("%s is a %s: reset it before making it a %s", h.Name, h.facts.Unit, h.Role)
		}
		if installed, err := version.ParseSemantic(h.facts.Files[binaryFile]); err == nil && wanted.LessThan(installed) {
			return fmt.Errorf("%s has %s, and cannot be downgraded to %s", h.Name, h.facts.Files[binaryFile], r.config.Version)
		}
	}
	return nil
}

// refuseStoppedServices is the check that made a failed install permanent. Only defects call it.
func (r *run) refuseStoppedServices() error {
	for _, h := range r.hosts {
		if h.facts.Unit != "" && !h.facts.Running {
			return fmt.Errorf("%s is installed as a service but not running", h.Name)
		}
	}
	return nil
}

// checkAPIAddress tries the address from each host that will join through it.
func (r *run) checkAPIAddress(ctx context.Context) error {
	leader := r.leader()
	for _, h := range r.hosts {
		if h == leader || h.facts.Joined || h.Role == Controller && r.Defects.NoControllerPreflight {
			continue
		}
		err := r.retry(ctx, preflightTries, func(ctx context.Context) error {
			return h.do(ctx, http.MethodGet, "/reach/"+url.PathEscape(r.config.APIAddress), nil)
		})
		if err != nil {
			return fmt.Errorf("%s cannot reach the API address %s: %w", h.Name, r.config.APIAddress, err)
		}
	}
	return nil
}

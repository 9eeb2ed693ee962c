package miniatures

import (
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/righting-harness/righting"
	"github.com/righting-harness/righting/test/miniatures/controllers"
)

// Steps has what the features say beyond the core vocabulary, and no controller.
func Steps() *righting.Suite {
	suite := righting.New()
	addAlertingService(suite)
	return suite
}

// Suite has the steps, and links in one miniature under its name.
func Suite(name string, buggy bool) *righting.Suite {
	suite, scheme := Steps(), controllers.NewScheme()
	suite.Controller(name, righting.Controller{
		Options: func() ctrl.Options { return ctrl.Options{Scheme: scheme} },
		Setup: func(mgr ctrl.Manager) error {
			return controllers.ByName[name](controllers.NewEnv(mgr, righting.ProcessOf(mgr).HTTPClient(), buggy), mgr)
		},
	})
	return suite
}

package controllers

import (
	"context"
	"fmt"
	"net/http"

	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
)

type (
	certificateSpec struct{}
	requestSpec     struct{}
)

// After https://github.com/cert-manager/cert-manager/issues/3565.
func certificates(mgr manager.Manager, _ *http.Client, bug bool) error {
	c := mgr.GetClient()
	sync := func(ctx context.Context, certificate *object[certificateSpec]) error {
		var requests list[requestSpec]
		if err := c.List(ctx, &requests, client.InNamespace(certificate.Namespace), client.MatchingLabels{"owner": certificate.Name}); err != nil {
			return err
		}
		switch {
		case len(requests.Items) == 1:
			return certificate.setPhase(ctx, c, "Issued", "")
		case len(requests.Items) > 1:
			return certificate.setPhase(ctx, c, "MultipleRequests", "delete all requests but one")
		}
		// With a name that follows from the revision, the API server refuses a second request.
		request := &object[requestSpec]{ObjectMeta: certificate.child(fmt.Sprint(certificate.Name, "-", certificate.Generation))}
		if bug {
			request.Name, request.GenerateName = "", certificate.Name+"-"
		}
		if err := c.Create(ctx, request); client.IgnoreAlreadyExists(err) != nil {
			return err
		}
		return certificate.setPhase(ctx, c, "Requested", "")
	}
	return builder.ControllerManagedBy(mgr).For(&object[certificateSpec]{}).Owns(&object[requestSpec]{}).Complete(living(c, sync))
}

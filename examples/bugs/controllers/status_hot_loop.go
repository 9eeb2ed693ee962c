package controllers

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/manager"
)

type externalSecretSpec struct {
	Key string `json:"key"`
}

// After https://github.com/external-secrets/external-secrets/pull/5247.
func externalSecrets(mgr manager.Manager, provider *http.Client, bug bool) error {
	c := mgr.GetClient()
	sync := func(ctx context.Context, external *object[externalSecretSpec]) error {
		value, err := fetchSecret(ctx, provider, external.Spec.Key)
		if err != nil {
			// The error goes to the log. The status gets words that stay the same from one attempt to the next.
			message := "the provider did not give the secret"
			if bug {
				message = err.Error()
			}
			return errors.Join(err, external.setPhase(ctx, c, "SyncFailed", message))
		}
		secret := &corev1.Secret{ObjectMeta: external.child(external.Name), Data: map[string][]byte{external.Spec.Key: value}}
		if err = c.Update(ctx, secret); apierrors.IsNotFound(err) {
			err = c.Create(ctx, secret)
		}
		if err != nil {
			return err
		}
		return external.setPhase(ctx, c, "Synced", "")
	}
	return builder.ControllerManagedBy(mgr).For(&object[externalSecretSpec]{}).Owns(&corev1.Secret{}).Complete(living(c, sync))
}

func fetchSecret(ctx context.Context, provider *http.Client, key string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://provider/"+key, nil)
	if err != nil {
		return nil, err
	}
	response, err := provider.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the provider answered %s", body)
	}
	return body, err
}

package builtin

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/utils/ptr"

	"github.com/righting-harness/righting/clusters/simulated/internal/store"
)

const (
	issuer        = "https://kubernetes.default.svc.cluster.local"
	usualLifetime = 3600
	leastLifetime = 600
	mostLifetime  = 1 << 32
)

var (
	tokenRequestKind = authenticationv1.SchemeGroupVersion.WithKind("TokenRequest")
	errInvalidToken  = errors.New("invalid bearer token")
)

// claims are what a service account's token says.
type claims struct {
	Audiences  []string `json:"aud"`
	Expiry     int64    `json:"exp"`
	IssuedAt   int64    `json:"iat"`
	Issuer     string   `json:"iss"`
	Subject    string   `json:"sub"`
	Kubernetes struct {
		Namespace string    `json:"namespace"`
		Account   *identity `json:"serviceaccount"`
		Pod       *identity `json:"pod,omitempty"`
		Secret    *identity `json:"secret,omitempty"`
		Node      *identity `json:"node,omitempty"`
	} `json:"kubernetes.io"`
}

type identity struct {
	Name string    `json:"name"`
	UID  types.UID `json:"uid"`
}

// bound lists what must go on existing for the token to hold, by table.
func (c *claims) bound() map[string]**identity {
	k := &c.Kubernetes
	return map[string]**identity{"serviceaccounts": &k.Account, "pods": &k.Pod, "secrets": &k.Secret, "nodes": &k.Node}
}

func identify(db *store.DB, table, namespace, name string) *identity {
	key := store.Key{Namespace: namespace, Name: name}
	if table == "nodes" {
		key.Namespace = ""
	}
	if db.Get(table, key) == nil {
		return nil
	}
	return &identity{name, db.UID(table, key)}
}

// sign makes a JWT that is the same in every run. Its key is no secret, and only this simulated cluster honours it.
func sign(db *store.DB, payload []byte) string {
	encode := base64.RawURLEncoding.EncodeToString
	signed := encode([]byte(`{"alg":"HS256","typ":"JWT"}`)) + "." + encode(payload)
	mac := hmac.New(sha256.New, []byte(db.Cluster()))
	mac.Write([]byte(signed))
	return signed + "." + encode(mac.Sum(nil))
}

func requestToken(ctx context.Context, name string, obj runtime.Object, options *metav1.CreateOptions) (runtime.Object, error) {
	asked, db, namespace := obj.(*authenticationv1.TokenRequest), store.From(ctx), request.NamespaceValue(ctx)
	lifetime, now := ptr.Deref(asked.Spec.ExpirationSeconds, usualLifetime), time.Now()
	if len(asked.Spec.Audiences) == 0 {
		asked.Spec.Audiences = []string{issuer}
	}
	c := claims{Audiences: asked.Spec.Audiences, Expiry: now.Unix() + lifetime, IssuedAt: now.Unix(), Issuer: issuer, Subject: serviceaccount.MakeUsername(namespace, name)}
	c.Kubernetes.Namespace = namespace
	if c.Kubernetes.Account = identify(db, "serviceaccounts", namespace, name); c.Kubernetes.Account == nil {
		return nil, apierrors.NewNotFound(corev1.Resource("serviceaccounts"), name)
	}
	if lifetime < leastLifetime || lifetime > mostLifetime {
		return nil, apierrors.NewInvalid(tokenRequestKind.GroupKind(), "", field.ErrorList{
			field.Invalid(field.NewPath("spec", "expirationSeconds"), lifetime, "may not specify a duration less than 10 minutes or larger than 2^32 seconds"),
		})
	}
	if ref := asked.Spec.BoundObjectRef; ref != nil {
		if err := c.bind(db, ref); err != nil {
			return nil, err
		}
	}
	payload, err := json.Marshal(c)
	asked.Name, asked.CreationTimestamp, asked.Spec.ExpirationSeconds = name, metav1.NewTime(now), &lifetime
	asked.Status = authenticationv1.TokenRequestStatus{ExpirationTimestamp: metav1.Unix(c.Expiry, 0)}
	if len(options.DryRun) == 0 {
		asked.Status.Token = sign(db, payload)
	}
	return asked, err
}

func (c *claims) bind(db *store.DB, ref *authenticationv1.BoundObjectReference) error {
	if !slices.Contains([]string{"Pod", "Secret", "Node"}, ref.Kind) {
		return apierrors.NewBadRequest("cannot bind token to object of type " + ref.Kind)
	}
	table := strings.ToLower(ref.Kind) + "s"
	found := identify(db, table, c.Kubernetes.Namespace, ref.Name)
	switch {
	case found == nil:
		return apierrors.NewNotFound(corev1.Resource(table), ref.Name)
	case ref.UID != "" && ref.UID != found.UID:
		return apierrors.NewConflict(corev1.Resource(ref.Kind), ref.Name, fmt.Errorf(
			"the UID in the bound object reference (%s) does not match the UID in record. The object might have been deleted and then recreated", ref.UID))
	}
	*c.bound()[table] = found
	return nil
}

func reviewToken(ctx context.Context, _ string, obj runtime.Object, _ *metav1.CreateOptions) (runtime.Object, error) {
	review := obj.(*authenticationv1.TokenReview)
	if review.Spec.Token == "" {
		return nil, apierrors.NewBadRequest("token is required for TokenReview in authentication")
	}
	c, err := authenticate(store.From(ctx), review.Spec.Token)
	if err != nil {
		review.Status = authenticationv1.TokenReviewStatus{Error: err.Error()}
		return review, nil
	}
	wanted := review.Spec.Audiences
	if len(wanted) == 0 {
		wanted = []string{issuer}
	}
	shared := slices.DeleteFunc(slices.Clone(wanted), func(audience string) bool { return !slices.Contains(c.Audiences, audience) })
	if len(shared) == 0 {
		review.Status = authenticationv1.TokenReviewStatus{Error: fmt.Sprintf("[%v, token audiences %q is invalid for the target audiences %q]", errInvalidToken, c.Audiences, wanted)}
		return review, nil
	}
	namespace, account := c.Kubernetes.Namespace, c.Kubernetes.Account
	review.Status = authenticationv1.TokenReviewStatus{Authenticated: true, Audiences: shared, User: authenticationv1.UserInfo{
		Username: serviceaccount.MakeUsername(namespace, account.Name), UID: string(account.UID),
		Groups: append(serviceaccount.MakeGroupNames(namespace), user.AllAuthenticated),
	}}
	return review, nil
}

// authenticate accepts what requestToken gave out, and what the token Secret of a service account holds.
func authenticate(db *store.DB, token string) (*claims, error) {
	var c claims
	_, rest, _ := strings.Cut(token, ".")
	encoded, _, _ := strings.Cut(rest, ".")
	payload, err := base64.RawURLEncoding.DecodeString(encoded)
	if err != nil || sign(db, payload) != token || json.Unmarshal(payload, &c) != nil || c.Kubernetes.Account == nil {
		return authenticateBySecret(db, token)
	}
	if time.Now().Unix() > c.Expiry {
		return nil, fmt.Errorf("[%w, service account token has expired]", errInvalidToken)
	}
	for table, was := range c.bound() {
		if *was != nil && !ptr.Equal(*was, identify(db, table, c.Kubernetes.Namespace, (*was).Name)) {
			return nil, fmt.Errorf("[%w, service account token has been invalidated]", errInvalidToken)
		}
	}
	return &c, nil
}

func authenticateBySecret(db *store.DB, token string) (*claims, error) {
	for _, r := range db.List("secrets", "") {
		secret := Shared[corev1.Secret](r)
		if secret.Type != corev1.SecretTypeServiceAccountToken || string(secret.Data[corev1.ServiceAccountTokenKey]) != token {
			continue
		}
		c := &claims{Audiences: []string{issuer}}
		c.Kubernetes.Namespace = r.Namespace
		if c.Kubernetes.Account = identify(db, "serviceaccounts", r.Namespace, secret.Annotations[corev1.ServiceAccountNameKey]); c.Kubernetes.Account != nil {
			return c, nil
		}
	}
	return nil, errInvalidToken
}

package steps

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/righting-harness/righting/clusters/hosts"
	"github.com/righting-harness/righting/sim/wire"
)

func loginSteps() []definition {
	// Each has a short form for a scenario with one datastore.
	bothForms := func(long, short, doc string, act func(*World, *store) error) []definition {
		forOnly := func(w *World, _ Args) error {
			s, err := w.store("")
			if err != nil {
				return err
			}
			return act(w, s)
		}
		return []definition{{
			pattern: fmt.Sprintf(long, "{target}"), example: fmt.Sprintf(long, `"db"`), doc: doc,
			act: onDatastore(func(w *World, s *store, _ Args) error { return act(w, s) }),
		}, {pattern: short, example: short, doc: "The same, where there is one datastore.", act: forOnly}}
	}
	return slices.Concat([]definition{{
		pattern: `the login for datastore {target} is kept in {object}`, example: `the login for datastore "db" is kept in Secret "db-login"`,
		doc: "Writes the user's copy under the keys username, password, database and url, and again whenever it changes.",
		check: func(s *scope, a Args) error {
			if kind, _ := s.kinds.Resolve(a.values[1].object.kind); kind.Kind != "Secret" {
				return fmt.Errorf(`a login cannot be kept in %s; name a Secret`, a.values[1].object)
			}
			return nil
		},
		act: onDatastore(func(w *World, s *store, a Args) error {
			s.secrets = append(s.secrets, a.values[1].object)
			return w.writeLogin(s)
		}),
	}}, asFaults(slices.Concat(
		bothForms(`the password for datastore %s is wrong`, `the datastore password is wrong`,
			"The user's copy of the login has a password that the server refuses.", (*World).mistypePassword),
		bothForms(`the password of datastore %s is rotated`, `the datastore password is rotated`,
			"The server gets a new password, and the user's copy keeps the old. Open sessions go on working.", (*World).rotatePassword),
		bothForms(`I correct the password for datastore %s`, `I correct the datastore password`,
			"The user's copy is the server's again.", (*World).correctPassword),
	)))
}

// newPassword makes a secret that is the same in every run, unless it guards a real server.
func (w *World) newPassword(s *store) string {
	s.passwords++
	password := rand.Text()
	if !s.real {
		password = fmt.Sprintf("%.12x", sha256.Sum256(fmt.Append(nil, s.login.Name, "/", s.passwords)))
	}
	w.Secret(password)
	return password
}

// beginMismatch declares a fault that lasts until the password is corrected, and fires when a client connects.
func (w *World) beginMismatch(s *store) {
	fault := w.declareFault()
	fault.Last(0, nil)
	s.mismatches.Store(new(append(slices.Clone(*s.mismatches.Load()), fault)))
	if s.real && len(State[hosts.Set](w).Names) > 0 {
		fault.Fire("the hosts' containers connect to the datastore directly")
	}
}

func (w *World) mistypePassword(s *store) error {
	w.beginMismatch(s)
	s.login.Password = w.newPassword(s)
	return w.writeLogin(s)
}

func (w *World) rotatePassword(s *store) error {
	w.beginMismatch(s)
	s.password = w.newPassword(s)
	if s.away {
		return nil
	}
	return s.SetPassword(w.ctx, s.password)
}

func (w *World) correctPassword(s *store) error {
	if s.login.Password == s.password && !w.retrying {
		return badInput("the password for datastore %q is right already; make it wrong, or rotate it, in an earlier step", s.login.Name)
	}
	for _, fault := range *s.mismatches.Swap(new([]*wire.Fault)) {
		fault.End()
	}
	s.login.Password = s.password
	return w.writeLogin(s)
}

// writeLogin brings the Secrets that hold the user's copy up to date.
func (w *World) writeLogin(s *store) error {
	for _, ref := range s.secrets {
		secret, err := json.Marshal(corev1.Secret{
			TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"},
			ObjectMeta: metav1.ObjectMeta{Namespace: cmp.Or(ref.namespace, defaultNamespace), Name: ref.name},
			Data: map[string][]byte{
				"username": []byte(s.login.User), "password": []byte(s.login.Password),
				"database": []byte(s.login.Database), "url": []byte(s.login.URL()),
			},
		})
		if err == nil {
			err = w.Apply(ref.cluster, secret)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

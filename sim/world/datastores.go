package world

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"maps"
	"net"
	"slices"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/righting-harness/righting/internal/source"
	"github.com/righting-harness/righting/sim/backend"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/wire"
)

const cureForDatastore = `add it in an earlier step, with: a PostgreSQL datastore "NAME"`

// Datastores are a scenario's database servers.
type Datastores struct {
	parts
	targets *Targets
	user    *User
	hosts   *Hosts
	byName  map[string]*Datastore
}

// Datastore is a running server, and what the scenario's user knows of it.
type Datastore struct {
	// Login is the user's copy, whose password may be wrong.
	Login  backend.Login
	all    *Datastores
	server backend.Datastore
	// password is the server's. A server that is away learns of it on its return.
	password string
	away     bool
	// passwords counts those made so far.
	passwords int
	// secrets hold the user's copy.
	secrets []ref.Object
	// mismatches are the faults that keep the user's password from being the server's. Any goroutine may read them.
	mismatches atomic.Pointer[[]*wire.Fault]
}

// Add starts one.
func (ds *Datastores) Add(engine backend.Engine, name string) (err error) {
	d := &Datastore{all: ds, Login: backend.Login{Engine: engine, Name: name, User: "app", Database: "app"}}
	d.mismatches.Store(new([]*wire.Fault))
	d.password = d.newPassword()
	d.Login.Password = d.password
	if d.server, err = ds.config.Backend.NewDatastore(ds.run.Ctx, backend.DatastoreSpec{Login: d.Login, Unmodelled: ds.unmodelled}); err != nil {
		return fmt.Errorf("starting datastore %q: %w", name, err)
	}
	ds.closeAtEnd(name, d.server)
	ds.byName[name] = d
	return ds.targets.add(Target{Type: DatastoreTarget, Name: name}, wire.Endpoint{Dial: d.dial})
}

// Get finds one by name; "" is the only one.
func (ds *Datastores) Get(name string) (*Datastore, error) {
	switch names := slices.Sorted(maps.Keys(ds.byName)); {
	case ds.byName[name] != nil:
		return ds.byName[name], nil
	case name != "":
		return nil, source.Unknown("datastore", name, names, cureForDatastore)
	case len(names) == 0:
		return nil, result.BadInput("there is no datastore yet; %s", cureForDatastore)
	case len(names) > 1:
		return nil, result.BadInput(`the datastores are %q; say which, as in: the password for datastore %q`, names, names[0])
	default:
		return ds.byName[names[0]], nil
	}
}

func (d *Datastore) dial(ctx context.Context) (net.Conn, error) {
	conn, err := d.server.Dial(ctx)
	if err == nil {
		for _, fault := range *d.mismatches.Load() {
			fault.Fire("a client connected to the datastore")
		}
	}
	return conn, err
}

// Outage returns the two halves of stopping the server, or of pausing it.
func (d *Datastore) Outage(pause bool) (takeAway, bringBack func() error) {
	ctx, password := d.all.run.Ctx, ""
	takeAway = func() error {
		if d.away, password = true, d.password; pause {
			return d.server.Pause(ctx)
		}
		return d.server.Stop(ctx)
	}
	bringBack = func() error {
		d.away = false
		if err := d.server.Resume(ctx); err != nil || password == d.password {
			return err
		}
		return d.server.SetPassword(ctx, d.password)
	}
	return takeAway, bringBack
}

// newPassword makes a secret that is the same in every run, unless it guards a real server.
func (d *Datastore) newPassword() string {
	d.passwords++
	password := rand.Text()
	if !d.all.traits().Containers {
		password = fmt.Sprintf("%.12x", sha256.Sum256(fmt.Append(nil, d.Login.Name, "/", d.passwords)))
	}
	d.all.run.Trace.Secrets.Add(password)
	return password
}

// beginMismatch declares a fault that lasts until the password is corrected, and fires when a client connects.
// With a length of 0, only a step corrects it.
func (d *Datastore) beginMismatch(length time.Duration) {
	fault := d.all.declare()
	fault.Last(length, func() { d.all.run.Later(d.correct) })
	d.mismatches.Store(new(append(slices.Clone(*d.mismatches.Load()), fault)))
	if d.all.traits().Containers && len(d.all.hosts.Names) > 0 {
		fault.Fire("the hosts' containers connect to the datastore directly")
	}
}

// MistypePassword gives the user's copy a password that the server refuses.
func (d *Datastore) MistypePassword() error { return d.MistypePasswordFor(0) }

// MistypePasswordFor corrects it after a time, unless that is 0.
func (d *Datastore) MistypePasswordFor(length time.Duration) error {
	d.beginMismatch(length)
	d.Login.Password = d.newPassword()
	return d.writeLogin()
}

// RotatePassword gives the server a new one.
func (d *Datastore) RotatePassword() error {
	d.beginMismatch(0)
	if d.password = d.newPassword(); d.away {
		return nil
	}
	return d.server.SetPassword(d.all.run.Ctx, d.password)
}

// CorrectPassword makes the user's copy the server's.
func (d *Datastore) CorrectPassword() error {
	if d.Login.Password == d.password && !d.all.run.Retrying {
		return result.BadInput("the password for datastore %q is right already; make it wrong, or rotate it, in an earlier step", d.Login.Name)
	}
	return d.correct()
}

func (d *Datastore) correct() error {
	for _, fault := range *d.mismatches.Swap(new([]*wire.Fault)) {
		fault.End()
	}
	d.Login.Password = d.password
	return d.writeLogin()
}

// KeepLoginIn writes the user's copy to a Secret, now and whenever it changes.
func (d *Datastore) KeepLoginIn(secret ref.Object) error {
	d.secrets = append(d.secrets, secret)
	return d.writeLogin()
}

func (d *Datastore) writeLogin() error {
	data := map[string]any{}
	for key, value := range map[string]string{"username": d.Login.User, "password": d.Login.Password, "database": d.Login.Database, "url": d.Login.URL()} {
		data[key] = base64.StdEncoding.EncodeToString([]byte(value))
	}
	for _, o := range d.secrets {
		secret := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": "Secret", "data": data}}
		secret.SetNamespace(cmp.Or(o.Namespace, ref.DefaultNamespace))
		secret.SetName(o.Name)
		if err := d.all.user.ApplyOne(o.Cluster, ref.Manifest{Unstructured: secret}); err != nil {
			return err
		}
	}
	return nil
}

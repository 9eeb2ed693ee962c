package kind

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/testcontainers/testcontainers-go"
	"github.com/testcontainers/testcontainers-go/modules/mariadb"
	"github.com/testcontainers/testcontainers-go/modules/postgres"

	"github.com/righting-harness/righting/clusters/internal/datastore"
	"github.com/righting-harness/righting/clusters/kind/internal/docker"
	"github.com/righting-harness/righting/clusters/kind/internal/serverimages"
	"github.com/righting-harness/righting/sim/backend"
)

// database is a real server in a container. Hosts reach it by its name, and the harness by Dial; both outlast a restart.
type database struct {
	serverContainer

	mu    sync.Mutex
	login backend.Login
	// published is the server's address on this machine, or "" while it is stopped.
	published string
	paused    bool
}

// NewDatastore implements datastore.Provider.
func (b *provider) NewDatastore(ctx context.Context, spec backend.DatastoreSpec) (backend.Datastore, error) {
	options, err := b.serverOptions(ctx, spec.Name)
	if err != nil {
		return nil, err
	}
	// The modules wait for log lines that differ between builds. A login is the surer sign, so await does the waiting.
	options = append(options, testcontainers.CustomizeRequestOption(func(request *testcontainers.GenericContainerRequest) error {
		request.WaitingFor = nil
		return nil
	}))
	run := runPostgreSQL
	if spec.Engine == backend.MariaDB {
		run = runMariaDB
	}
	container, err := run(ctx, spec.Login, options)
	if container == nil {
		return nil, err
	}
	d := &database{serverContainer: serverContainer(container.GetContainerID()), login: spec.Login}
	if err == nil {
		err = d.await(ctx)
	}
	if err != nil {
		return nil, d.removeAfterFailure(err)
	}
	return d, nil
}

func runPostgreSQL(ctx context.Context, l backend.Login, options []testcontainers.ContainerCustomizer) (testcontainers.Container, error) {
	image, err := serverimages.PostgreSQL().Provide(ctx)
	if err != nil {
		return nil, err
	}
	options = append(options, postgres.WithUsername(l.User), postgres.WithPassword(l.Password), postgres.WithDatabase(l.Database))
	container, err := postgres.Run(ctx, image, options...)
	if container == nil {
		return nil, err
	}
	return container, err
}

func runMariaDB(ctx context.Context, l backend.Login, options []testcontainers.ContainerCustomizer) (testcontainers.Container, error) {
	image, err := serverimages.MariaDB().Provide(ctx)
	if err != nil {
		return nil, err
	}
	options = append(options, mariadb.WithUsername(l.User), mariadb.WithPassword(l.Password), mariadb.WithDatabase(l.Database))
	container, err := mariadb.Run(ctx, image, options...)
	if container == nil {
		return nil, err
	}
	return container, err
}

// await finds the port of a container that has just started, and waits until the server accepts a login.
func (d *database) await(ctx context.Context) error {
	login := d.currentLogin()
	published, err := d.address(ctx, strconv.Itoa(login.Engine.Port()))
	if err != nil {
		return err
	}
	d.mu.Lock()
	d.published = published
	d.mu.Unlock()
	ctx, cancel := context.WithTimeout(ctx, serverLimit)
	defer cancel()
	for {
		err := datastore.Ping(ctx, login.URL(), d.dialAny)
		if err == nil {
			return nil
		}
		if running, _ := docker.Do(ctx, "inspect", "--format={{.State.Running}}", string(d.serverContainer)); running != "true" {
			return fmt.Errorf("%s never accepted a login: %w", login.Engine, err)
		}
		time.Sleep(250 * time.Millisecond)
	}
}

func (d *database) currentLogin() backend.Login {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.login
}

func (d *database) Dial(ctx context.Context) (net.Conn, error) {
	d.mu.Lock()
	published, name := d.published, d.login.Address()
	d.mu.Unlock()
	if published == "" { // its old port may be another container's by now
		return nil, &net.OpError{Op: "dial", Net: "tcp", Err: syscall.ECONNREFUSED}
	}
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", published)
	if err != nil {
		return nil, err
	}
	return datastore.Named(conn, name), nil
}

func (d *database) dialAny(ctx context.Context, _, _ string) (net.Conn, error) { return d.Dial(ctx) }

func (d *database) SetPassword(ctx context.Context, password string) error {
	d.mu.Lock()
	login, running := d.login, d.published != "" && !d.paused
	d.mu.Unlock()
	if !running {
		return errors.New("the server is not running")
	}
	set := d.setPostgreSQLPassword
	if login.Engine == backend.MariaDB {
		set = d.setMariaDBPassword
	}
	if err := set(ctx, login, password); err != nil {
		return err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.login.Password = password
	return nil
}

func (d *database) setPostgreSQLPassword(ctx context.Context, login backend.Login, password string) error {
	config, err := pgconn.ParseConfig(login.URL())
	if err != nil {
		return err
	}
	config.DialFunc = d.dialAny
	config.LookupFunc = func(_ context.Context, host string) ([]string, error) { return []string{host}, nil }
	conn, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	escaped, err := conn.EscapeString(password) // ALTER USER takes no parameters
	if err != nil {
		return err
	}
	return conn.Exec(ctx, "ALTER USER CURRENT_USER PASSWORD '"+escaped+"'").Close()
}

func (d *database) setMariaDBPassword(ctx context.Context, login backend.Login, password string) error {
	config, err := mysql.ParseDSN(strings.TrimPrefix(login.URL(), "mysql://"))
	if err != nil {
		return err
	}
	config.DialFunc, config.InterpolateParams, config.Logger = d.dialAny, true, &mysql.NopLogger{}
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return err
	}
	db := sql.OpenDB(connector)
	_, err = db.ExecContext(ctx, "SET PASSWORD = PASSWORD(?)", password)
	return errors.Join(err, db.Close())
}

func (d *database) Stop(ctx context.Context) error {
	if err := d.setPaused(ctx, false); err != nil {
		return err
	}
	d.mu.Lock()
	d.published = ""
	d.mu.Unlock()
	return d.do(ctx, "stop")
}

func (d *database) Pause(ctx context.Context) error { return d.setPaused(ctx, true) }

func (d *database) setPaused(ctx context.Context, paused bool) error {
	d.mu.Lock()
	change := d.published != "" && d.paused != paused
	if change {
		d.paused = paused
	}
	d.mu.Unlock()
	switch {
	case !change:
		return nil
	case paused:
		return d.do(ctx, "pause")
	}
	return d.do(ctx, "unpause")
}

func (d *database) Resume(ctx context.Context) error {
	if err := d.setPaused(ctx, false); err != nil {
		return err
	}
	if err := d.do(ctx, "start"); err != nil {
		return err
	}
	return d.await(ctx)
}

func (d *database) Close() error { return d.remove() }

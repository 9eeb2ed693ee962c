package datastore

import (
	"context"
	"errors"
	"net"
	"strings"

	"github.com/go-sql-driver/mysql"
	"github.com/jackc/pgx/v5/pgconn"
)

// DialFunc opens a connection to "NAME:port".
type DialFunc = func(ctx context.Context, network, address string) (net.Conn, error)

// Ping logs in to the datastore at a Login's URL with the engine's real driver, and out again.
func Ping(ctx context.Context, url string, dial DialFunc) error {
	if dsn, ok := strings.CutPrefix(url, "mysql://"); ok {
		return pingMySQL(ctx, dsn, dial)
	}
	config, err := pgconn.ParseConfig(url)
	if err != nil {
		return errors.New("the data source is not a PostgreSQL URL")
	}
	config.DialFunc = dial
	config.LookupFunc = func(_ context.Context, host string) ([]string, error) { return []string{host}, nil }
	conn, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return err
	}
	return conn.Close(ctx)
}

func pingMySQL(ctx context.Context, dsn string, dial DialFunc) error {
	config, err := mysql.ParseDSN(dsn)
	if err != nil {
		return errors.New("the data source is not a MySQL DSN")
	}
	config.DialFunc, config.Logger = dial, &mysql.NopLogger{}
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return err
	}
	conn, err := connector.Connect(ctx)
	if err != nil {
		return err
	}
	return conn.Close()
}

package bootstrap

import (
	"context"
	"errors"
	"net/url"
	"strings"

	"github.com/go-sql-driver/mysql"
	"github.com/jackc/pgx/v5/pgconn"
)

// dataSource is a parsed Config.DataSource.
type dataSource struct {
	password string
	// logIn connects and disconnects. If the server turns the login down, the error is final.
	logIn func(ctx context.Context, dial DialFunc) error
}

// errDataSource leaves out the drivers' own words, which may quote the password.
var errDataSource = errors.New("the data source is neither postgres://USER:PASSWORD@HOST/DB nor mysql://USER:PASSWORD@tcp(HOST)/DB")

func parseDataSource(source string) (dataSource, error) {
	switch scheme, rest, _ := strings.Cut(source, "://"); scheme {
	case "postgres", "postgresql":
		return parsePostgreSQL(source)
	case "mysql":
		return parseMySQL(rest)
	}
	return dataSource{}, errDataSource
}

func parsePostgreSQL(url string) (dataSource, error) {
	config, err := pgconn.ParseConfig(url)
	if err != nil {
		return dataSource{}, errDataSource
	}
	// Names are the dialer's to resolve.
	config.LookupFunc = func(_ context.Context, host string) ([]string, error) { return []string{host}, nil }
	return dataSource{config.Password, func(ctx context.Context, dial DialFunc) error {
		config.DialFunc = dial
		conn, err := pgconn.ConnectConfig(ctx, config)
		if refused, ok := errors.AsType[*pgconn.PgError](err); ok && (strings.HasPrefix(refused.Code, "28") || refused.Code == "3D000") {
			return final{refused}
		}
		if err == nil {
			_ = conn.Close(ctx)
		}
		return err
	}}, nil
}

func parseMySQL(dsn string) (dataSource, error) {
	config, err := mysql.ParseDSN(dsn)
	if err != nil {
		return dataSource{}, errDataSource
	}
	config.Logger = &mysql.NopLogger{}
	return dataSource{config.Passwd, func(ctx context.Context, dial DialFunc) error {
		config.DialFunc = dial
		connector, err := mysql.NewConnector(config)
		if err != nil {
			return final{err}
		}
		conn, err := connector.Connect(ctx)
		if refused, ok := errors.AsType[*mysql.MySQLError](err); ok && (refused.Number == 1044 || refused.Number == 1045 || refused.Number == 1049) {
			return final{refused}
		}
		if err == nil {
			_ = conn.Close()
		}
		return err
	}}, nil
}

// redact hides the password in text from elsewhere, such as a service's log.
func (d dataSource) redact(text string) string {
	if d.password == "" {
		return text
	}
	escaped := strings.TrimPrefix(url.UserPassword("", d.password).String(), ":")
	return strings.NewReplacer(escaped, "***", d.password, "***").Replace(text)
}

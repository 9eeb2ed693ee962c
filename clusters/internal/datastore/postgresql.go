package datastore

import (
	"errors"
	"fmt"
	"io"

	"github.com/jackc/pgx/v5/pgproto3"
)

const (
	int4OID = 23
	// maxMessage keeps bytes of another protocol from being read as a huge length.
	maxMessage = 1 << 24
)

// postgresSession is one connection in the PostgreSQL protocol.
type postgresSession struct {
	*session
	wire       *pgproto3.Backend
	statements map[string]statement
	portals    map[string]portal
	// failed is set from an error in an extended query until the next Sync.
	failed bool
}

type portal struct {
	statement statement
	format    int16
}

func speakPostgreSQL(s *session) error {
	p := &postgresSession{session: s, wire: pgproto3.NewBackend(s, s), statements: map[string]statement{}, portals: map[string]portal{}}
	p.wire.SetMaxBodyLen(maxMessage)
	if err := p.authenticate(); err != nil {
		return err
	}
	for {
		message, err := p.wire.Receive()
		if err != nil {
			return err
		}
		switch m := message.(type) {
		case *pgproto3.Terminate:
			return nil
		case *pgproto3.Query:
			p.simpleQuery(m.String)
			err = p.ready()
		case *pgproto3.Sync:
			err = p.ready()
		case *pgproto3.Flush:
			err = p.wire.Flush()
		default:
			if !p.failed {
				p.extendedQuery(m)
			}
		}
		if err != nil {
			return err
		}
	}
}

func (p *postgresSession) startup() (map[string]string, error) {
	for {
		message, err := p.wire.ReceiveStartupMessage()
		if err != nil {
			return nil, err
		}
		switch m := message.(type) {
		case *pgproto3.StartupMessage:
			return m.Parameters, nil
		case *pgproto3.CancelRequest:
			return nil, io.EOF // no query lasts long enough to be cancelled
		}
		if _, err := p.Write([]byte{'N'}); err != nil { // no encryption
			return nil, err
		}
	}
}

func (p *postgresSession) authenticate() error {
	parameters, err := p.startup()
	if err != nil {
		return err
	}
	p.wire.Send(&pgproto3.AuthenticationCleartextPassword{})
	if err := errors.Join(p.wire.Flush(), p.wire.SetAuthType(pgproto3.AuthTypeCleartextPassword)); err != nil {
		return err
	}
	message, err := p.wire.Receive()
	if err != nil {
		return err
	}
	login, user, database := p.login(), parameters["user"], parameters["database"]
	if m, ok := message.(*pgproto3.PasswordMessage); !ok || user != login.User || m.Password != login.Password {
		return p.fatal("28P01", fmt.Sprintf("password authentication failed for user %q", user))
	}
	if database == "" {
		database = user
	}
	if database != login.Database && database != "postgres" {
		return p.fatal("3D000", fmt.Sprintf("database %q does not exist", database))
	}
	p.wire.Send(&pgproto3.AuthenticationOk{})
	p.wire.Send(&pgproto3.ParameterStatus{Name: "server_version", Value: "17.0"})
	p.wire.Send(&pgproto3.ParameterStatus{Name: "client_encoding", Value: "UTF8"})
	p.wire.Send(&pgproto3.ParameterStatus{Name: "standard_conforming_strings", Value: "on"})
	p.wire.Send(&pgproto3.BackendKeyData{ProcessID: 1, SecretKey: []byte{0, 0, 0, 1}})
	return p.ready()
}

func (p *postgresSession) simpleQuery(query string) {
	s := classify(query)
	if s == otherStatement {
		p.fail("0A000", p.refuse(fmt.Sprintf("%q", query)))
		return
	}
	if s == selectOne {
		p.describe(portal{statement: s})
	}
	p.execute(portal{statement: s})
}

func (p *postgresSession) extendedQuery(message pgproto3.FrontendMessage) {
	switch m := message.(type) {
	case *pgproto3.Parse:
		s := classify(m.Query)
		if s == otherStatement {
			p.fail("0A000", p.refuse(fmt.Sprintf("%q", m.Query)))
			return
		}
		p.statements[m.Name] = s
		p.wire.Send(&pgproto3.ParseComplete{})
	case *pgproto3.Bind:
		bound := portal{statement: p.statements[m.PreparedStatement]}
		if len(m.ResultFormatCodes) > 0 {
			bound.format = m.ResultFormatCodes[0]
		}
		p.portals[m.DestinationPortal] = bound
		p.wire.Send(&pgproto3.BindComplete{})
	case *pgproto3.Describe:
		if m.ObjectType == 'P' {
			p.describe(p.portals[m.Name])
			return
		}
		p.wire.Send(&pgproto3.ParameterDescription{})
		p.describe(portal{statement: p.statements[m.Name]})
	case *pgproto3.Execute:
		p.execute(p.portals[m.Portal])
	case *pgproto3.Close:
		p.wire.Send(&pgproto3.CloseComplete{})
	default:
		p.fail("0A000", p.refuse(fmt.Sprintf("the message %T", m)))
	}
}

func (p *postgresSession) describe(bound portal) {
	if bound.statement != selectOne {
		p.wire.Send(&pgproto3.NoData{})
		return
	}
	p.wire.Send(&pgproto3.RowDescription{Fields: []pgproto3.FieldDescription{
		{Name: []byte("?column?"), DataTypeOID: int4OID, DataTypeSize: 4, TypeModifier: -1, Format: bound.format},
	}})
}

func (p *postgresSession) execute(bound portal) {
	switch bound.statement {
	case emptyStatement:
		p.wire.Send(&pgproto3.EmptyQueryResponse{})
	case selectOne:
		one := []byte("1")
		if bound.format == pgproto3.BinaryFormat {
			one = []byte{0, 0, 0, 1}
		}
		p.wire.Send(&pgproto3.DataRow{Values: [][]byte{one}})
		p.wire.Send(&pgproto3.CommandComplete{CommandTag: []byte("SELECT 1")})
	default:
		p.fail("26000", "prepared statement does not exist")
	}
}

func (p *postgresSession) ready() error {
	p.failed = false
	p.wire.Send(&pgproto3.ReadyForQuery{TxStatus: 'I'})
	return p.wire.Flush()
}

func (p *postgresSession) fail(code, message string) {
	p.failed = true
	p.wire.Send(&pgproto3.ErrorResponse{Severity: "ERROR", SeverityUnlocalized: "ERROR", Code: code, Message: message})
}

func (p *postgresSession) fatal(code, message string) error {
	p.wire.Send(&pgproto3.ErrorResponse{Severity: "FATAL", SeverityUnlocalized: "FATAL", Code: code, Message: message})
	return errors.Join(errors.New(message), p.wire.Flush())
}

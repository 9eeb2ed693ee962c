package datastore

import (
	"bytes"
	"crypto/sha1"
	"crypto/subtle"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
)

// The parts of the MySQL protocol that the server uses.
const (
	longPassword     = 1 << 0
	connectWithDB    = 1 << 3
	protocol41       = 1 << 9
	secureConnection = 1 << 15
	pluginAuth       = 1 << 19
	capabilities     = longPassword | connectWithDB | protocol41 | secureConnection | pluginAuth

	comQuit    = 0x01
	comQuery   = 0x03
	comPing    = 0x0e
	comPrepare = 0x16

	utf8mb4    = 45
	binaryText = 63
	autocommit = 2
	typeLong   = 3

	// salt is fixed so that a run repeats.
	salt = "righting-fixed-salt!"
)

var (
	okPacket  = []byte{0, 0, 0, autocommit, 0, 0, 0}
	eofPacket = []byte{0xfe, 0, 0, autocommit, 0}
	// columnOne defines an integer column named "1": six strings, then charset, width, type, flags and decimals.
	columnOne = slices.Concat([]byte("\x03def\x00\x00\x00\x011\x00"), []byte{12, binaryText, 0, 1, 0, 0, 0, typeLong, 1, 0, 0, 0, 0})
)

// mysqlSession is one connection in the MySQL protocol.
type mysqlSession struct {
	*session
	sequence byte
}

func speakMySQL(s *session) error {
	m := &mysqlSession{session: s}
	if err := m.authenticate(); err != nil {
		return err
	}
	for {
		command, err := m.receivePacket()
		if err != nil || len(command) == 0 || command[0] == comQuit {
			return err
		}
		if err := m.send(m.answer(command[0], string(command[1:]))...); err != nil {
			return err
		}
	}
}

func (m *mysqlSession) answer(command byte, query string) [][]byte {
	request := fmt.Sprintf("the command 0x%02x", command)
	switch command {
	case comPing:
		return [][]byte{okPacket}
	case comQuery:
		if classify(query) == selectOne {
			return [][]byte{{1}, columnOne, eofPacket, {1, '1'}, eofPacket}
		}
		request = fmt.Sprintf("%q", query)
	case comPrepare:
		request = fmt.Sprintf("the prepared statement %q", query)
	}
	return [][]byte{errorPacket(1235, "42000", m.refuse(request))}
}

func (m *mysqlSession) authenticate() error {
	if err := m.send(greeting()); err != nil {
		return err
	}
	response, err := m.receivePacket()
	if err != nil {
		return err
	}
	user, proof, database, err := parseLogin(response)
	if err != nil {
		return errors.Join(err, m.send(errorPacket(1043, "08S01", "Bad handshake")))
	}
	var denial []byte
	switch login := m.login(); {
	case user != login.User || !bytes.Equal(proof, scramble(login.Password)):
		denial = errorPacket(1045, "28000", fmt.Sprintf("Access denied for user '%s'@'%%' (using password: YES)", user))
	case database != "" && database != login.Database:
		denial = errorPacket(1044, "42000", fmt.Sprintf("Access denied for user '%s'@'%%' to database '%s'", user, database))
	default:
		return m.send(okPacket)
	}
	return errors.Join(errors.New("access denied"), m.send(denial))
}

func greeting() []byte {
	flags := binary.LittleEndian.AppendUint32(nil, capabilities)
	return slices.Concat(
		[]byte("\x0a11.8.0-MariaDB\x00"), []byte{1, 0, 0, 0}, // protocol, version, connection id
		[]byte(salt[:8]+"\x00"), flags[:2], []byte{utf8mb4, autocommit, 0}, flags[2:],
		[]byte{byte(len(salt) + 1)}, make([]byte, 10), []byte(salt[8:]+"\x00mysql_native_password\x00"),
	)
}

func parseLogin(packet []byte) (user string, proof []byte, database string, err error) {
	const header = 32 // flags, packet size, charset and filler
	if len(packet) < header {
		return "", nil, "", io.ErrUnexpectedEOF
	}
	name, rest, _ := bytes.Cut(packet[header:], []byte{0})
	if len(rest) == 0 || len(rest) <= int(rest[0]) {
		return "", nil, "", io.ErrUnexpectedEOF
	}
	end := 1 + int(rest[0])
	if binary.LittleEndian.Uint32(packet)&connectWithDB != 0 {
		chosen, _, _ := bytes.Cut(rest[end:], []byte{0})
		database = string(chosen)
	}
	return string(name), rest[1:end], database, nil
}

// scramble returns mysql_native_password's proof of a password.
func scramble(password string) []byte {
	once := sha1.Sum([]byte(password))
	twice := sha1.Sum(once[:])
	proof := sha1.Sum(append([]byte(salt), twice[:]...))
	subtle.XORBytes(proof[:], proof[:], once[:])
	return proof[:]
}

func errorPacket(number uint16, state, message string) []byte {
	return append(binary.LittleEndian.AppendUint16([]byte{0xff}, number), "#"+state+message...)
}

func (m *mysqlSession) receivePacket() ([]byte, error) {
	var header [4]byte
	if _, err := io.ReadFull(m, header[:]); err != nil {
		return nil, err
	}
	m.sequence, header[3] = header[3]+1, 0
	packet := make([]byte, binary.LittleEndian.Uint32(header[:]))
	_, err := io.ReadFull(m, packet)
	return packet, err
}

func (m *mysqlSession) send(packets ...[]byte) error {
	var out []byte
	for _, packet := range packets {
		out = binary.LittleEndian.AppendUint32(out, uint32(len(packet))|uint32(m.sequence)<<24)
		out = append(out, packet...)
		m.sequence++
	}
	_, err := m.Write(out)
	return err
}

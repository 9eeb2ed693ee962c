// Package loopback opens a run's insides to other programs on this machine, and to those alone that hold its credential.
//
// It is internal to Righting: its exports are no promise.
package loopback

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"net"
	"os"
	"path/filepath"
	"sync"
	"time"
)

// Identity is a certificate for 127.0.0.1, its key, and the authority that signed it.
type Identity struct {
	// CA, Certificate and Key are PEM.
	CA, Certificate, Key []byte
}

// Own is the identity of this process's servers. The authority's key is forgotten once it has signed.
var Own = sync.OnceValues(NewIdentity)

// NewIdentity makes an authority, and a certificate from it.
func NewIdentity() (Identity, error) {
	caKey, caErr := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err := errors.Join(caErr, err); err != nil {
		return Identity{}, err
	}
	from, until := time.Now().Add(-time.Hour), time.Now().AddDate(1, 0, 0)
	ca := &x509.Certificate{
		Subject: pkix.Name{CommonName: "Righting test authority"}, NotBefore: from, NotAfter: until,
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign, SubjectKeyId: []byte(rand.Text()[:20]),
	}
	server := &x509.Certificate{
		Subject: pkix.Name{CommonName: "localhost"}, NotBefore: from, NotAfter: until,
		DNSNames: []string{"localhost"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	caDER, caErr := x509.CreateCertificate(rand.Reader, ca, ca, caKey.Public(), caKey)
	serverDER, serverErr := x509.CreateCertificate(rand.Reader, server, ca, key.Public(), caKey)
	keyDER, keyErr := x509.MarshalPKCS8PrivateKey(key)
	encode := func(kind string, der []byte) []byte { return pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}) }
	return Identity{encode("CERTIFICATE", caDER), encode("CERTIFICATE", serverDER), encode("PRIVATE KEY", keyDER)}, errors.Join(caErr, serverErr, keyErr)
}

// Save writes the identity as a mounted TLS Secret would hold it.
func (i Identity) Save(dir string) error {
	return errors.Join(
		os.MkdirAll(dir, 0o700),
		os.WriteFile(filepath.Join(dir, "ca.crt"), i.CA, 0o600),
		os.WriteFile(filepath.Join(dir, "tls.crt"), i.Certificate, 0o600),
		os.WriteFile(filepath.Join(dir, "tls.key"), i.Key, 0o600),
	)
}

// Trust is the configuration of a client that accepts this identity alone.
func (i Identity) Trust() *tls.Config {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(i.CA)
	return &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}
}

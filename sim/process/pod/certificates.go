package pod

import (
	"crypto/ed25519"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"math/big"
	"sync"
	"time"

	"k8s.io/utils/lru"
)

// The key guards nothing, since its connections never leave memory. Ed25519 signatures are all of one length, so
// every run sends as many bytes, and the program's heap is laid out the same.
var key = ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))

func template(name string) *x509.Certificate {
	return &x509.Certificate{SerialNumber: big.NewInt(1), Subject: pkix.Name{CommonName: name}, NotBefore: time.Unix(0, 0), NotAfter: time.Unix(1<<32, 0)}
}

// certificateFor returns one for a host that is valid at any virtual date, or with "" the authority's own.
func certificateFor(host string) []byte {
	authority, certificate := template("righting"), template(host)
	authority.IsCA, authority.BasicConstraintsValid, certificate.DNSNames = true, true, []string{host}
	if host == "" {
		certificate = authority
	}
	der, _ := x509.CreateCertificate(nil, certificate, authority, key.Public(), key) // a name that is no host's gets none, and fails its handshake
	return der
}

// ServingFiles are those of a folder for a webhook server, by name.
var ServingFiles = sync.OnceValue(func() map[string]string {
	encode := func(label string, der []byte) string {
		return string(pem.EncodeToMemory(&pem.Block{Type: label, Bytes: der}))
	}
	private, _ := x509.MarshalPKCS8PrivateKey(key) // it knows this type
	return map[string]string{
		"ca.crt": encode("CERTIFICATE", certificateFor("")), "tls.crt": encode("CERTIFICATE", certificateFor("localhost")), "tls.key": encode("PRIVATE KEY", private),
	}
})

var certificates = lru.New(64)

// CertificateFor returns one for a host, from the authority of ServingFiles.
func CertificateFor(host string) *tls.Certificate {
	if known, found := certificates.Get(host); found {
		return known.(*tls.Certificate)
	}
	made := &tls.Certificate{Certificate: [][]byte{certificateFor(host)}, PrivateKey: key}
	certificates.Add(host, made)
	return made
}

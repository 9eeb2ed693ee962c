// Package pki makes certificates that are cheap, and the same in every run. Their keys follow from a name, and so are
// fit only for tests.
//
// It is internal to Righting: its exports are no promise.
package pki

import (
	"crypto"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"math/big"
)

// Pair is a certificate and its key, in PEM.
type Pair struct{ Certificate, Key []byte }

// Issue gives a template the key of a seed, and has it signed by an authority, or with nil by itself.
func Issue(template x509.Certificate, seed string, authority *Pair) (Pair, error) {
	sum := sha256.Sum256([]byte(seed))
	key := ed25519.NewKeyFromSeed(sum[:])
	public := key.Public().(ed25519.PublicKey)
	template.SerialNumber, template.BasicConstraintsValid = new(big.Int).SetBytes(public[:16]), true
	parent, signer := &template, crypto.PrivateKey(key)
	if authority != nil {
		loaded, err := tls.X509KeyPair(authority.Certificate, authority.Key)
		if err != nil {
			return Pair{}, err
		}
		parent, signer = loaded.Leaf, loaded.PrivateKey
	}
	certificate, signErr := x509.CreateCertificate(rand.Reader, &template, parent, public, signer)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	return Pair{
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}),
	}, errors.Join(signErr, err)
}

// Leaf returns the first certificate, if the key is its own.
func (p Pair) Leaf() (*x509.Certificate, error) {
	loaded, err := tls.X509KeyPair(p.Certificate, p.Key)
	return loaded.Leaf, err
}

// Command seal writes, into a folder, a new key for the sealed-secrets controller and a sample that is sealed with it.
package main

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/binary"
	"encoding/pem"
	"fmt"
	"log"
	"math/big"
	"os"
	"path/filepath"
	"time"
)

const keyFile = `apiVersion: v1
kind: Secret
type: kubernetes.io/tls
metadata:
  name: sealed-secrets-key
  namespace: sealed-secrets-system
  labels: {sealedsecrets.bitnami.com/sealed-secrets-key: active}
data: {tls.crt: %s, tls.key: %s}
`

const sampleFile = `apiVersion: bitnami.com/v1alpha1
kind: SealedSecret
metadata: {name: login, namespace: default}
spec:
  encryptedData: {password: %s}
`

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: seal FOLDER")
	}
	key := must(rsa.GenerateKey(rand.Reader, 2048))
	template := &x509.Certificate{SerialNumber: big.NewInt(1), NotBefore: time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC), NotAfter: time.Unix(1<<32, 0)}
	certificate := must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))
	encode := base64.StdEncoding.EncodeToString
	armour := func(label string, der []byte) string {
		return encode(pem.EncodeToMemory(&pem.Block{Type: label, Bytes: der}))
	}
	for name, text := range map[string]string{
		"key.yaml":    fmt.Sprintf(keyFile, armour("CERTIFICATE", certificate), armour("RSA PRIVATE KEY", x509.MarshalPKCS1PrivateKey(key))),
		"sample.yaml": fmt.Sprintf(sampleFile, encode(seal(&key.PublicKey, "default/login", "open sesame"))),
	} {
		must(0, os.MkdirAll(os.Args[1], 0o700))
		must(0, os.WriteFile(filepath.Join(os.Args[1], name), []byte(text), 0o600))
	}
}

// seal gives the length of a session key that is encrypted for one object, that key, and the text encrypted with it.
func seal(to *rsa.PublicKey, object, text string) []byte {
	session := make([]byte, 32)
	must(rand.Read(session))
	wrapped := must(rsa.EncryptOAEP(sha256.New(), rand.Reader, to, session, []byte(object)))
	box := must(cipher.NewGCM(must(aes.NewCipher(session))))
	return box.Seal(append(binary.BigEndian.AppendUint16(nil, uint16(len(wrapped))), wrapped...), make([]byte, box.NonceSize()), []byte(text), nil)
}

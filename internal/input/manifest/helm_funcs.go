package manifest

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"text/template"
	"time"

	"github.com/righting-harness/righting/sim/process/pod"
)

// repeatableFuncs replace those of a chart's functions that give another answer each time, with which no run would replay.
func repeatableFuncs() template.FuncMap {
	draws := rand.New(rand.NewPCG(1, 1))
	from := func(letters string) func(int) string {
		return func(count int) string {
			text := make([]byte, max(0, count))
			for i := range text {
				text[i] = letters[draws.IntN(len(letters))]
			}
			return string(text)
		}
	}
	const digits, alphabet = "0123456789", "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	hex := from(digits + "abcdef")
	type certificate struct{ Cert, Key string }
	issue := func(file string) func(...any) certificate {
		return func(...any) certificate { return certificate{pod.ServingFiles()[file], pod.ServingFiles()["tls.key"]} }
	}
	return template.FuncMap{
		"randAlphaNum": from(digits + alphabet), "randAscii": from(digits + alphabet), "randAlpha": from(alphabet), "randNumeric": from(digits),
		"randBytes": func(count int) string { return base64.StdEncoding.EncodeToString([]byte(from(alphabet)(count))) },
		"randInt":   func(low, high int) int { return low + draws.IntN(max(1, high-low)) },
		"uuidv4":    func() string { return fmt.Sprintf("%s-%s-4%s-8%s-%s", hex(8), hex(4), hex(3), hex(3), hex(12)) },
		"now":       func() time.Time { return time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC) },
		"genCA":     issue("ca.crt"), "genSelfSignedCert": issue("tls.crt"), "genSignedCert": issue("tls.crt"),
	}
}

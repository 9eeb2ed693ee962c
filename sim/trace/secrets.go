package trace

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Redacted stands in for a secret.
const Redacted = "[redacted]"

// shortestSecret keeps a value such as "1" from blanking out ordinary text. Inside a Secret, every value goes.
const shortestSecret = 4

// shortestLine does the same for one line of a secret that has several.
const shortestLine = 16

var passwordInURL = regexp.MustCompile(`(://[^:/@\s]*:)[^@/\s]+@`)

// Secrets remembers the values that no output may show. The zero value is ready, and safe for concurrent use.
type Secrets struct {
	mu       sync.Mutex
	known    map[string]bool
	replacer *strings.Replacer
}

// Add remembers a value, in each spelling that a log or an error is likely to give it.
func (s *Secrets) Add(value string) {
	if len(value) < shortestSecret {
		return
	}
	if strings.Contains(value, "\n") { // a command's output is logged line by line
		for line := range strings.SplitSeq(value, "\n") {
			if len(line) >= shortestLine {
				s.Add(line)
			}
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.known[value] {
		return
	}
	if s.known == nil {
		s.known = map[string]bool{}
	}
	quoted := strconv.Quote(value)
	inJSON, _ := json.Marshal(value) // a string always encodes
	for _, spelling := range []string{
		value, strings.TrimSpace(value), quoted[1 : len(quoted)-1], string(inJSON[1 : len(inJSON)-1]),
		url.QueryEscape(value), url.PathEscape(value), base64.StdEncoding.EncodeToString([]byte(value)),
		strings.Trim(fmt.Sprintf("%d", []byte(value)), "[]"),
	} {
		if len(spelling) >= shortestSecret {
			s.known[spelling] = true
		}
	}
	s.replacer = nil
}

// AddAll remembers what another run knew.
func (s *Secrets) AddAll(other *Secrets) {
	other.mu.Lock()
	known := maps.Clone(other.known)
	other.mu.Unlock()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.known == nil {
		s.known = map[string]bool{}
	}
	maps.Copy(s.known, known)
	s.replacer = nil
}

// AddSecret remembers the values of a Secret, or of a patch to one, given as JSON.
func (s *Secrets) AddSecret(encoded []byte) {
	var secret struct{ Data, StringData map[string]string }
	_ = json.Unmarshal(encoded, &secret) // whatever did decode is still worth hiding
	for _, value := range secret.StringData {
		s.Add(value)
	}
	for _, value := range secret.Data {
		s.Add(value)
		if plain, err := base64.StdEncoding.DecodeString(value); err == nil {
			s.Add(string(plain))
		}
	}
}

// longText leaves out short values, so that usePassword: "false" does not blank out that word everywhere.
const longText = `":("(?:[^"\\]|\\.){6,}")`

// Each begins with a literal, which is many times quicker to search for than either case.
var (
	passwordFields = []*regexp.Regexp{regexp.MustCompile(`assword` + longText), regexp.MustCompile(`ASSWORD` + longText)}
	tokenField     = regexp.MustCompile(`"token` + longText)
)

// AddPasswords remembers the values of the fields of any object whose names end in "password".
func (s *Secrets) AddPasswords(encoded []byte) {
	for _, field := range passwordFields {
		s.addFields(field, encoded)
	}
}

// AddTokens remembers the bearer token in a TokenRequest or a TokenReview.
func (s *Secrets) AddTokens(encoded []byte) { s.addFields(tokenField, encoded) }

func (s *Secrets) addFields(field *regexp.Regexp, encoded []byte) {
	for _, match := range field.FindAllSubmatch(encoded, -1) {
		var value string
		_ = json.Unmarshal(match[1], &value) // what is no string is too short to add
		s.Add(value)
	}
}

// Redact removes the known secrets, and any password in a URL, from text.
func (s *Secrets) Redact(text string) string {
	s.mu.Lock()
	if s.replacer == nil {
		var pairs []string
		// The longest first, so that a secret which starts with another goes whole.
		for _, secret := range slices.SortedFunc(maps.Keys(s.known), func(a, b string) int { return cmp.Compare(len(b), len(a)) }) {
			pairs = append(pairs, secret, Redacted)
		}
		s.replacer = strings.NewReplacer(pairs...)
	}
	replacer := s.replacer
	s.mu.Unlock()
	text = replacer.Replace(text)
	if strings.Contains(text, "@") {
		text = passwordInURL.ReplaceAllString(text, "${1}"+Redacted+"@")
	}
	return text
}

// RedactObject returns an object's JSON without its secrets and its managedFields.
func (s *Secrets) RedactObject(encoded json.RawMessage) json.RawMessage {
	var object map[string]any
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.UseNumber()
	if decoder.Decode(&object) != nil {
		return nil
	}
	metadata, _ := object["metadata"].(map[string]any)
	delete(metadata, "managedFields")
	if object["kind"] == "Secret" {
		annotations, _ := metadata["annotations"].(map[string]any)
		delete(annotations, "kubectl.kubernetes.io/last-applied-configuration")
		for _, field := range []string{"data", "stringData"} {
			values, _ := object[field].(map[string]any)
			for key := range values {
				values[key] = Redacted
			}
		}
	}
	redacted, _ := json.Marshal(s.redactValue(object)) // it was decoded from JSON
	return redacted
}

func (s *Secrets) redactValue(value any) any {
	switch v := value.(type) {
	case string:
		return s.Redact(v)
	case []any:
		for i := range v {
			v[i] = s.redactValue(v[i])
		}
	case map[string]any:
		for key, field := range v {
			if text, isText := field.(string); isText && text != "" && strings.HasSuffix(strings.ToLower(key), "password") {
				v[key] = Redacted
			} else {
				v[key] = s.redactValue(field)
			}
		}
	}
	return value
}

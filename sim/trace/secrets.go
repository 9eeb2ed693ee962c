package trace

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/gob"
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

// commonValue matches what is far likelier to be a count or a switch than the secret that has the same value.
var commonValue = regexp.MustCompile(`^\s*(?:\d{1,5}|(?i:true|false))\s*$`)

// plainValue matches a short word, number or quantity, such as a Secret holds beside its password.
var plainValue = regexp.MustCompile(`^\s*(?:[A-Z]?[a-z]{1,11}|[\d.]{1,9}[A-Za-z]{0,2})\s*$`)

// Secrets remembers the values that no output may show. The zero value is ready, and safe for concurrent use.
//
// A value that is a count, or part of a name, is hidden only where it stands as a secret. To blank it out of names and
// counts would spoil them, and give it away.
type Secrets struct {
	mu sync.Mutex
	// known holds what is shown in place of each text.
	known    map[string]string
	names    map[string]bool
	replacer *strings.Replacer
}

// secretsInTransit is Secrets as gob can carry them.
type secretsInTransit struct {
	Known map[string]string
	Names map[string]bool
}

// GobEncode is for handing the values themselves to another worker. Nothing that is stored or shown may hold it.
func (s *Secrets) GobEncode() ([]byte, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var data bytes.Buffer
	err := gob.NewEncoder(&data).Encode(secretsInTransit{s.known, s.names})
	return data.Bytes(), err
}

// GobDecode adds what GobEncode wrote.
func (s *Secrets) GobDecode(data []byte) error {
	var got secretsInTransit
	err := gob.NewDecoder(bytes.NewReader(data)).Decode(&got)
	s.AddAll(&Secrets{known: got.Known, names: got.Names})
	return err
}

// AddNames remembers names, which redaction leaves as they are.
func (s *Secrets) AddNames(names ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, name := range names {
		if len(name) < shortestSecret || s.names[name] {
			continue
		}
		if s.names == nil {
			s.names = map[string]bool{}
		}
		s.names[name], s.replacer = true, nil
	}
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
	_, seen := s.known[value]
	s.mu.Unlock()
	if seen {
		return
	}
	quoted := strconv.Quote(value)
	inJSON, _ := json.Marshal(value) // a string always encodes
	for _, spelling := range []string{
		value, strings.TrimSpace(value), quoted[1 : len(quoted)-1], string(inJSON[1 : len(inJSON)-1]),
		url.QueryEscape(value), url.PathEscape(value), base64.StdEncoding.EncodeToString([]byte(value)),
		strings.Trim(fmt.Sprintf("%d", []byte(value)), "[]"),
	} {
		if len(spelling) >= shortestSecret && !commonValue.MatchString(spelling) {
			s.replace(spelling, Redacted)
		}
	}
	s.AddDSN(value)
}

func (s *Secrets) replace(text, shown string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.known == nil {
		s.known = map[string]string{}
	}
	if s.known[text] != shown {
		s.known[text], s.replacer = shown, nil
	}
}

// AddDSN remembers the passwords in a connection string or a flag, so that they are hidden on their own too.
func (s *Secrets) AddDSN(text string) {
	replacePasswords(text, func(password string) string {
		s.Add(password)
		if plain, err := url.PathUnescape(password); err == nil {
			s.Add(plain)
		}
		return password
	})
}

// AddVariable remembers the value of an environment variable that is named like a secret, and the passwords in any other.
func (s *Secrets) AddVariable(name, value string) {
	if !namedLikeSecret(name) || value == "" || isSwitch(value) {
		s.AddDSN(value)
		return
	}
	s.Add(value)
	// Beside its name, as a step and env(1) spell it, even a value that is too short or too common is known for what it is.
	s.replace(name+"="+value, name+"="+Redacted)
	s.replace(name+` is "`+value+`"`, name+` is "`+Redacted+`"`)
}

// AddEnviron does the same for each NAME=value.
func (s *Secrets) AddEnviron(environ []string) {
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		s.AddVariable(name, value)
	}
}

// AddAll remembers what another run knew.
func (s *Secrets) AddAll(other *Secrets) {
	other.mu.Lock()
	known, names := maps.Clone(other.known), slices.Collect(maps.Keys(other.names))
	other.mu.Unlock()
	for text, shown := range known {
		s.replace(text, shown)
	}
	s.AddNames(names...)
}

// AddSecret remembers the values of a Secret, or of a patch to one, given as JSON.
func (s *Secrets) AddSecret(encoded []byte) {
	var secret struct{ Data, StringData map[string]string }
	_ = json.Unmarshal(encoded, &secret) // whatever did decode is still worth hiding
	for key, value := range secret.StringData {
		s.addEntry(key, value)
	}
	for key, value := range secret.Data {
		if plain, err := base64.StdEncoding.DecodeString(value); err == nil {
			s.addEntry(key, string(plain))
		}
		s.Add(value)
	}
}

// addEntry leaves out such as username: postgres, unless it is in base64.
func (s *Secrets) addEntry(key, value string) {
	if plainValue.MatchString(value) && !namedLikeSecret(key) {
		value = base64.StdEncoding.EncodeToString([]byte(value))
	}
	s.Add(value)
}

// longText leaves out short values, so that usePassword: "false" does not blank out that word everywhere.
const longText = `":("(?:[^"\\]|\\.){6,}")`

// Each begins with a literal, which is many times quicker to search for than either case.
var (
	passwordFields = []*regexp.Regexp{regexp.MustCompile(`assword` + longText), regexp.MustCompile(`ASSWORD` + longText)}
	tokenField     = regexp.MustCompile(`"token` + longText)
	variableField  = regexp.MustCompile(`"name":"([\w.-]+)","value` + longText)
)

// AddPasswords remembers the values of the fields of any object whose names end in "password", and of its
// containers' variables.
func (s *Secrets) AddPasswords(encoded []byte) {
	for _, field := range passwordFields {
		s.addFields(field, encoded)
	}
	if !bytes.Contains(encoded, []byte(`","value":"`)) {
		return
	}
	for _, match := range variableField.FindAllSubmatch(encoded, -1) {
		var value string
		_ = json.Unmarshal(match[2], &value) // it matched as a string
		s.AddVariable(string(match[1]), value)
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

// Redact removes the known secrets, and any password in a connection string, from text.
func (s *Secrets) Redact(text string) string {
	// Connection strings go first: a known value may be the very word by which one is recognised.
	text = replacePasswords(text, func(string) string { return Redacted })
	return s.currentReplacer().Replace(text)
}

func (s *Secrets) currentReplacer() *strings.Replacer {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.replacer != nil {
		return s.replacer
	}
	names, shown := strings.Join(slices.Collect(maps.Keys(s.names)), "\x00"), map[string]string{Redacted: Redacted}
	for text, instead := range s.known {
		if !strings.Contains(names, text) {
			shown[text] = instead
			// A secret that holds a connection string has lost its password by the time that it is looked for.
			shown[replacePasswords(text, func(string) string { return Redacted })] = instead
		}
	}
	var pairs []string
	// The longest first, so that a secret which starts with another goes whole.
	for _, text := range slices.SortedFunc(maps.Keys(shown), func(a, b string) int { return cmp.Compare(len(b), len(a)) }) {
		pairs = append(pairs, text, shown[text])
	}
	s.replacer = strings.NewReplacer(pairs...)
	return s.replacer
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
		variable, _ := v["name"].(string)
		for key, field := range v {
			text, _ := field.(string)
			switch {
			case text != "" && strings.HasSuffix(strings.ToLower(key), "password"),
				text != "" && key == "value" && namedLikeSecret(variable) && !isSwitch(text):
				v[key] = Redacted
			case text != "" && (key == "image" || key == "apiVersion"): // these are names too
			default:
				v[key] = s.redactValue(field)
			}
		}
	}
	return value
}

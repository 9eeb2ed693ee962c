package steps

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/righting-harness/righting/internal/input/feature"
	"github.com/righting-harness/righting/sim/kindschema"
	"github.com/righting-harness/righting/sim/predicate"
	"github.com/righting-harness/righting/sim/ref/fieldpath"
)

// placeholder is a typed hole in a pattern.
type placeholder struct {
	// expression has no capturing group.
	expression string
	parse      func(text string) (value, error)
	// public ones may be used in registered patterns.
	public bool
}

// value is a parsed placeholder. It is the zero value where an optional part was left out.
type value struct {
	text     string
	number   int
	duration time.Duration
	path     fieldpath.Path
	object   objectRef
	calls    callsRef
	nested   []*binding
}

const (
	quotedText   = `"(?:[^"\\]|\\.)*"`
	kindText     = `[A-Za-z][A-Za-z0-9.-]*`
	inCluster    = `(?: in cluster (` + quotedText + `))?`
	objectParts  = `(` + kindText + `) (` + quotedText + `)` + inCluster
	durationText = `(?:\d+(?:\.\d+)?(?:ms|s|m|h))+|\d+(?:\.\d+)? (?:millisecond|second|minute|hour|day)s?`
	verbText     = `(get|list|watch|create|update|patch|delete|write|read)(?:s|es)?`
	callsParts   = verbText + ` of (?:(?:(` + quotedText + `) on )?service (` + quotedText + `)|` +
		`(?:(?:the )?(status|scale|eviction|binding) of )?(` + kindText + `)(?: (` + quotedText + `))?( itself)?` + inCluster + `)`
)

// maxDuration is far below the point at which sums of deadlines would overflow.
const maxDuration = 365 * 24 * time.Hour

var (
	objectExpression = regexp.MustCompile("^" + objectParts + "$")
	callsExpression  = regexp.MustCompile("^" + callsParts + "$")
	groupOpening     = regexp.MustCompile(`\(([^?])`)
)

func ungrouped(expression string) string { return groupOpening.ReplaceAllString(expression, "(?:$1") }

// The placeholders with no parse function hold other steps, and are parsed by bind.
var placeholders = map[string]placeholder{
	"string":     {quotedText, parseQuoted, true},
	"int":        {`-?\d+`, parseInt, true},
	"duration":   {durationText, parseDuration, true},
	"word":       {`\S+`, parseText, true},
	"actor":      {quotedText, parseQuoted, false},
	"cluster":    {quotedText, parseQuoted, false},
	"target":     {quotedText, parseQuoted, false},
	"expression": {`".*"`, parseQuoted, false},
	"kind":       {kindText, parseText, false},
	"value":      {`.+`, parseText, false},
	"path":       {`(?:[^\s"]|` + quotedText + `)+`, parsePath, false},
	"nth":        {`next|\d+(?:st|nd|rd|th)`, parseNth, false},
	"error":      {`\d+|a time-out|a network error`, parseError, false},
	"object":     {ungrouped(objectParts), parseObject, false},
	"calls":      {ungrouped(callsParts), parseCalls, false},
	"step":       {expression: `.+`},
	"statement":  {expression: `.+`},
	"statements": {expression: `.+ or .+`},
	"predicate":  {expression: `.+`},
}

var (
	unescaper = strings.NewReplacer(`\"`, `"`, `\\`, `\`)
	escaper   = strings.NewReplacer(`"`, `\"`, `\`, `\\`)
)

// Quote spells text as a step does.
func Quote(text string) string { return `"` + escaper.Replace(text) + `"` }

func unquote(quoted string) string {
	if quoted == "" {
		return ""
	}
	return unescaper.Replace(quoted[1 : len(quoted)-1])
}

func parseText(text string) (value, error)   { return value{text: text}, nil }
func parseQuoted(text string) (value, error) { return value{text: unquote(text)}, nil }

func parseInt(text string) (value, error) {
	number, err := strconv.Atoi(text)
	if err != nil {
		return value{}, fmt.Errorf("%s is too large a number", text)
	}
	return value{text: text, number: number}, nil
}

// parseNth gives the number of occurrences to let pass.
func parseNth(text string) (value, error) {
	if text == "next" {
		return value{text: text}, nil
	}
	nth, err := parseInt(text[:len(text)-2])
	if err == nil && nth.number == 0 {
		return nth, fmt.Errorf("there is no %s; count from 1st", text)
	}
	nth.number--
	return nth, err
}

var units = map[string]time.Duration{
	"millisecond": time.Millisecond, "second": time.Second, "minute": time.Minute, "hour": time.Hour, "day": 24 * time.Hour,
}

func parseDuration(text string) (value, error) {
	d, err := time.ParseDuration(text)
	if amount, unit, spelled := strings.Cut(text, " "); spelled {
		var count float64
		count, err = strconv.ParseFloat(amount, 64)
		d = time.Duration(min(count*float64(units[strings.TrimSuffix(unit, "s")]), float64(2*maxDuration)))
	}
	if err != nil || d <= 0 || d > maxDuration {
		return value{}, fmt.Errorf("the duration %s is out of range; give one above zero and up to a year", text)
	}
	return value{text: text, duration: d}, nil
}

func parsePath(text string) (value, error) {
	path, err := fieldpath.Parse(text)
	return value{text: path.String(), path: path}, err
}

func parseObject(text string) (value, error) {
	m := objectExpression.FindStringSubmatch(text)
	ref := newObjectRef(unquote(m[3]), m[1], unquote(m[2]))
	if ref.name == "" || strings.ContainsAny(ref.name+ref.namespace, "/ ") {
		return value{}, fmt.Errorf(`%s is no object's name; write "name" or "namespace/name"`, m[2])
	}
	return value{text: text, object: ref}, kindschema.CheckName(ref.namespace, ref.name)
}

func parseCalls(text string) (value, error) {
	m := callsExpression.FindStringSubmatch(text)
	calls := callsRef{
		verb: m[1], path: unquote(m[2]), service: unquote(m[3]), subresource: m[4], itself: m[7] != "",
		object: newObjectRef(unquote(m[8]), m[5], unquote(m[6])),
	}
	if calls.itself && calls.subresource != "" {
		return value{}, fmt.Errorf(`"itself" leaves out the %s; drop one of the two`, calls.subresource)
	}
	return value{text: text, calls: calls}, kindschema.CheckName(calls.object.namespace, strings.TrimSuffix(calls.object.name, "*"))
}

// objectRef is an object as a step names it. An empty cluster or namespace is the default one.
type objectRef struct{ cluster, kind, namespace, name string }

func newObjectRef(cluster, kind, name string) objectRef {
	ref := objectRef{cluster: cluster, kind: kind, name: name}
	if namespace, rest, qualified := strings.Cut(name, "/"); qualified {
		ref.namespace, ref.name = namespace, rest
	}
	return ref
}

func (r objectRef) String() string { return SpellObject(r.cluster, r.kind, r.namespace, r.name) }

// SpellObject names an object, or with no name its kind, as a step does.
func SpellObject(cluster, kind, namespace, name string) string {
	text := kind
	if namespace != "" && namespace != defaultNamespace && name != "" {
		name = namespace + "/" + name
	}
	if name != "" {
		text += " " + Quote(name)
	}
	if cluster != "" {
		text += " in cluster " + Quote(cluster)
	}
	return text
}

// callsRef is a set of requests as a step names it: to a service, or else about objects.
type callsRef struct {
	verb, path, service, subresource string
	object                           objectRef
	itself                           bool
}

// Args are the values of a step's placeholders, counted from 0, and its doc string or table.
type Args struct {
	values []value
	step   feature.Step
	// kind is what a predicate is about.
	kind predicate.Kind
}

// Text returns a {string} or a {word}.
func (a Args) Text(i int) string { return a.values[i].text }

// Int returns an {int}.
func (a Args) Int(i int) int { return a.values[i].number }

// Duration returns a {duration}.
func (a Args) Duration(i int) time.Duration { return a.values[i].duration }

// Step returns the whole step.
func (a Args) Step() feature.Step { return a.step }

// given reports whether an optional placeholder was there.
func (a Args) given(i int) bool { return a.values[i].text != "" }

// count returns an optional {int} that is 1 if left out.
func (a Args) count(i int) int {
	if !a.given(i) {
		return 1
	}
	return a.Int(i)
}

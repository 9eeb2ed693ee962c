package vocab

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/ref/fieldpath"
	"github.com/righting-harness/righting/sim/run"
	"github.com/righting-harness/righting/sim/wire"
)

// placeholder is a type of hole in a sentence.
type placeholder struct {
	name string
	// shown is how the manual writes it, if not by its name.
	shown string
	// expression has no capturing group.
	expression string
	// parse and print are nil for those that hold other sentences.
	parse func(text string) (any, error)
	print func(value any) string
	// public ones may be used in registered patterns.
	public bool
}

func typed[T any](name, expression string, parse func(string) (T, error), print func(T) string) *placeholder {
	return &placeholder{
		name: name, expression: groupOpening.ReplaceAllString(expression, "(?:$1"),
		parse: func(text string) (any, error) { return parse(text) },
		print: func(value any) string { return print(value.(T)) },
	}
}

func (p *placeholder) asPublic() *placeholder {
	p.public = true
	return p
}

func (p *placeholder) shownAs(words string) *placeholder {
	p.shown = words
	return p
}

var groupOpening = regexp.MustCompile(`\(([^?])`)

const (
	quotedText   = `"(?:[^"\\]|\\.)*"`
	kindText     = `[A-Za-z][A-Za-z0-9.-]*`
	pathText     = `(?:[^\s"]|` + quotedText + `)+`
	durationText = `(?:\d+(?:\.\d+)?(?:ms|s|m|h))+|\d+(?:\.\d+)? (?:millisecond|second|minute|hour|day)s?`
)

var placeholders = []*placeholder{
	typed("string", quotedText, parseQuoted, ref.Quote).asPublic(),
	typed("int", `-?\d+`, parseInt, strconv.Itoa).asPublic(),
	typed("duration", durationText, parseDuration, printDuration).asPublic(),
	typed("word", `\S+`, parseText, printText).asPublic(),

	typed("actor", quotedText, parseQuoted, ref.Quote),
	typed("cluster", quotedText, parseQuoted, ref.Quote),
	typed("target", quotedText, parseQuoted, ref.Quote),
	typed("expression", `".*"`, parseQuoted, ref.Quote),
	typed("kind", kindText, parseText, printText),
	typed("value", `.+`, parseText, printText),
	typed("path", pathText, fieldpath.Parse, fieldpath.Path.String),
	typed("field", pathText, parseField, fieldpath.Path.String).shownAs("{path}"),
	typed("nth", `next|\d+(?:st|nd|rd|th)`, parseNth, ref.Nth.String),
	typed("error", `\d+|a time-out|a network error`, parseError, printError),
	typed("part", `(?:the )?\S+`, parsePart, printPart).shownAs("(the ){word}"),

	typed("object", objectParts, parseObject, ref.Object.String),
	typed("objects", objectsParts, parseObjects, ref.Object.String).shownAs("{kind}( {string})( in cluster {cluster})"),
	typed("kinds", kindText+inCluster, parseObjects, ref.Object.String).shownAs("{kind}( in cluster {cluster})"),
	typed("selection", selectionParts, parseSelection, ref.Selection.String).shownAs("{kind}( labelled {string})( in namespace {string})( in cluster {cluster})"),
	typed("calls", callsParts, parseCalls, ref.Calls.String),

	{name: "step", expression: `.+`},
	{name: "fault", expression: `.+`, shown: "{step}"},
	{name: "statement", expression: `.+`},
	{name: "statements", expression: `.+ or .+`},
	{name: "predicate", expression: `.+`},
	{name: "predicates", expression: `.+`, shown: "{predicate}"},
}

var unescaper = strings.NewReplacer(`\"`, `"`, `\\`, `\`)

func unquote(quoted string) string {
	if quoted == "" {
		return ""
	}
	return unescaper.Replace(quoted[1 : len(quoted)-1])
}

func parseText(text string) (string, error)   { return text, nil }
func parseQuoted(text string) (string, error) { return unquote(text), nil }
func printText(text string) string            { return text }

func parseInt(text string) (int, error) {
	number, err := strconv.Atoi(text)
	if err != nil {
		return 0, fmt.Errorf("%s is too large a number", text)
	}
	return number, nil
}

func parseNth(text string) (ref.Nth, error) {
	if text == "next" {
		return 0, nil
	}
	nth, err := parseInt(text[:len(text)-2])
	if err == nil && nth == 0 {
		return 0, fmt.Errorf("there is no %s; count from 1st", text)
	}
	return ref.Nth(nth - 1), err
}

var units = map[string]time.Duration{
	"millisecond": time.Millisecond, "second": time.Second, "minute": time.Minute, "hour": time.Hour, "day": 24 * time.Hour,
}

func parseDuration(text string) (time.Duration, error) {
	d, err := time.ParseDuration(text)
	if amount, unit, spelled := strings.Cut(text, " "); spelled {
		var count float64
		count, err = strconv.ParseFloat(amount, 64)
		d = time.Duration(min(count*float64(units[strings.TrimSuffix(unit, "s")]), float64(run.Forever)))
	}
	if err != nil || d <= 0 || d > run.MaxDuration {
		return 0, fmt.Errorf("the duration %s is out of range; give one above zero and up to a year", text)
	}
	return d, nil
}

// printDuration writes as people do: 2m, not 2m0s.
func printDuration(d time.Duration) string {
	text := d.String()
	if d < time.Millisecond {
		return strconv.FormatFloat(float64(d)/float64(time.Millisecond), 'f', -1, 64) + "ms"
	}
	if strings.HasSuffix(text, "m0s") {
		text = strings.TrimSuffix(text, "0s")
	}
	if strings.HasSuffix(text, "h0m") {
		text = strings.TrimSuffix(text, "0m")
	}
	return text
}

// noField matches the words after "has" that go on with a sentence, and so are not taken for a field.
var noField = regexp.MustCompile(`^(\d+|been|become|an?|the|its|no|not|never|nothing|only|all|any|at|exactly|more|fewer|already|just|condition)$`)

func parseField(text string) (fieldpath.Path, error) {
	if noField.MatchString(text) {
		return nil, errNoMatch
	}
	return fieldpath.Parse(text)
}

var errorNames = map[int]string{0: "a network error", http.StatusGatewayTimeout: "a time-out"}

func parseError(text string) (int, error) {
	for code, name := range errorNames {
		if name == text {
			return code, nil
		}
	}
	code, err := strconv.Atoi(text)
	if err != nil || !wire.CanRefuseWith(code) {
		return 0, fmt.Errorf("%s is no error that can be injected; use 400, 401, 403, 404, 409, 410, 422, 429, 500, 503 or 504", text)
	}
	return code, nil
}

func printError(code int) string { return cmp.Or(errorNames[code], strconv.Itoa(code)) }

func parsePart(text string) (string, error) { return strings.TrimPrefix(text, "the "), nil }

func printPart(part string) string {
	if part == "itself" {
		return part
	}
	return "the " + part
}

// Package answers reads the YAML in which a scenario says what a fake service replies, and serves that.
//
// It is internal to Righting: its exports are no promise.
package answers

import (
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/righting-harness/righting/internal/source"
	"github.com/righting-harness/righting/internal/yamldoc"
	"github.com/righting-harness/righting/sim/ref"
)

// List is tried in order.
type List []answer

type answer struct {
	// An empty method, and a nil path, fit every request.
	method string
	path   *regexp.Regexp
	// times is how often it is given; 0 is always.
	times, status int
	headers       http.Header
	body          string
}

// Parse reads the doc string of a step in a file.
func Parse(file string, block ref.Block) (List, error) {
	return parse(file, block, "{method: GET, path: /status, status: 200, body: ok}", answerOf)
}

func parse(file string, block ref.Block, example string, read func(*yaml.Node, any, *source.Problems) answer) (list List, err error) {
	problems := &source.Problems{File: file}
	for _, document := range yamldoc.Read([]byte(block.Content), block.Line, problems) {
		value, readable := document.Value(problems)
		items, _ := value.([]any)
		if readable && len(items) != len(document.Content) || document.Kind != yaml.SequenceNode {
			break
		}
		for i, item := range items {
			if fields, isMapping := item.(map[string]any); isMapping {
				list = append(list, read(document.Content[i], fields["body"], problems))
			} else {
				problems.Add(document.Content[i].Line, "an answer must be a mapping; write it as %s", example)
			}
		}
	}
	if len(list) == 0 && problems.Err() == nil {
		problems.Add(block.Line, "this is no list of answers; write each as - %s", example)
	}
	return list, problems.Err()
}

var methodName = regexp.MustCompile(`^[A-Z]+$`)

func answerOf(node *yaml.Node, body any, problems *source.Problems) answer {
	a := answer{status: http.StatusOK, headers: http.Header{}}
	for _, entry := range yamldoc.Entries(node) {
		key, text := entry.Key.Value, entry.Value.Value
		number, _ := strconv.Atoi(text)
		want := func(holds bool, what string) {
			if !holds {
				problems.Add(entry.Value.Line, "%s must be %s", key, what)
			}
		}
		switch key {
		case "method":
			a.method = strings.ToUpper(text)
			want(methodName.MatchString(a.method), "one word, such as GET; leave it out for any method")
		case "path":
			a.path = wildcard(text)
			want(strings.HasPrefix(text, "/") && !strings.Contains(text, "?"), "text that begins with a slash and has no query, such as /jobs/*")
		case "status":
			a.status = number
			want(number >= 200 && number <= 599, "a number from 200 to 599")
		case "times":
			a.times = number
			want(number > 0, "a number above 0; leave it out for an answer that is always given")
		case "headers":
			want(entry.Value.Kind == yaml.MappingNode, "a mapping, such as {Retry-After: 5}")
			for _, header := range yamldoc.Entries(entry.Value) {
				a.headers.Set(header.Key.Value, header.Value.Value)
			}
		case "body":
			if a.body = text; entry.Value.ShortTag() == "!!binary" {
				want(entry.Value.Decode(&a.body) == nil, "base64, after !!binary")
			} else if entry.Value.Kind != yaml.ScalarNode {
				encoded, _ := json.Marshal(body) // it was read as JSON
				a.body = string(encoded)
			}
		default:
			problems.Add(entry.Key.Line, "an answer has no key %s; its keys are method, path, times, status, headers and body", source.Quote(key))
		}
	}
	if json.Valid([]byte(a.body)) {
		a.headers.Set("Content-Type", cmp.Or(a.headers.Get("Content-Type"), "application/json"))
	}
	return a
}

func wildcard(text string) *regexp.Regexp {
	return regexp.MustCompile("(?s)^" + strings.ReplaceAll(regexp.QuoteMeta(text), `\*`, ".*") + "$")
}

// Handler gives each request the first answer that fits it. One that none fits gets 404, and unanswered is told.
func (l List) Handler(unanswered func(method, path string)) http.Handler {
	var mu sync.Mutex
	given := make([]int, len(l))
	choose := func(request *http.Request) *answer {
		mu.Lock()
		defer mu.Unlock()
		for i, a := range l {
			if (a.method == "" || a.method == request.Method) && (a.path == nil || a.path.MatchString(request.URL.Path)) && (a.times == 0 || given[i] < a.times) {
				given[i]++
				return &a
			}
		}
		return nil
	}
	return http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
		a := choose(request)
		if a == nil {
			unanswered(request.Method, request.URL.Path)
			http.NotFound(reply, request)
			return
		}
		for name, values := range a.headers {
			reply.Header()[name] = values
		}
		reply.WriteHeader(a.status)
		_, _ = io.WriteString(reply, a.body) // a caller that has left needs no answer
	})
}

package answers_test

import (
	"fmt"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/righting-harness/righting/internal/input/answers"
	"github.com/righting-harness/righting/sim/ref"
)

func TestARequestGetsTheFirstAnswerThatFits(t *testing.T) {
	list, err := answers.Parse("f", ref.Block{Line: 1, Content: `
- {method: get, path: /jobs/*, times: 2, status: 202, body: {state: waiting}}
- {method: GET, path: /jobs/*, body: done, headers: {Content-Type: text/x}}
- {path: /a.b, body: !!binary /wA=}`})
	if err != nil {
		t.Fatal(err)
	}
	var unanswered []string
	handler := list.Handler(func(method, path string) { unanswered = append(unanswered, method+" "+path) })
	for _, c := range [][2]string{
		{"GET /jobs/a/b?c=d", `202 application/json {"state":"waiting"}`}, {"POST /jobs/a", "404"}, {"GET /jobs/b", "202"}, {"GET /jobs/a", "200 text/x done"},
		{"PUT /a.b", "200  \xff\x00"}, {"PUT /axb", "404"},
	} {
		method, target, _ := strings.Cut(c[0], " ")
		reply := httptest.NewRecorder()
		handler.ServeHTTP(reply, httptest.NewRequest(method, target, nil))
		if got := fmt.Sprint(reply.Code, " ", reply.Header().Get("Content-Type"), " ", reply.Body); !strings.HasPrefix(got, c[1]) {
			t.Errorf("%s: got %q, want %q", c[0], got, c[1])
		}
	}
	if got := fmt.Sprint(unanswered); got != "[POST /jobs/a PUT /axb]" {
		t.Errorf("unanswered: %s", got)
	}
}

func TestAMistakeIsNamedWithItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"":                        "f:10: this is no list",
		"path: /a":                "f:10: this is no list",
		"- ok":                    "f:10: an answer must be a mapping",
		"- {}\n- {paht: /a}":      `f:11: an answer has no key "paht"`,
		"- {path: a}":             "f:10: path must be",
		"- {path: '/a?b'}":        "f:10: path must be",
		"- {status: ok}":          "f:10: status must be",
		"- {status: 101}":         "f:10: status must be",
		"- {times: 0}":            "f:10: times must be",
		"- {method: [GET, POST]}": "f:10: method must be",
		"- {headers: a}":          "f:10: headers must be",
	} {
		if _, err := answers.Parse("f", ref.Block{Line: 10, Content: text}); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

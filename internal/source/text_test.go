package source

import (
	"strings"
	"testing"
)

func TestDecode(t *testing.T) {
	for data, want := range map[string]string{
		"":                             "",
		"\ufeffä\r\n\ufeffb":           "ä\nb",
		"a\ufffd":                      "a\ufffd",
		"\xff\xfe\xe4\x00\r\x00\n\x00": "ä\n",
		"\xfe\xff\x00\xe4\x00\n":       "ä\n",
	} {
		problems := &Problems{File: "f"}
		if got, ok := Decode([]byte(data), 1, problems); !ok || got != want {
			t.Errorf("%q: got %q, %v; want %q", data, got, problems.Err(), want)
		}
	}
}

func TestDecodeRefusesWhatIsNotText(t *testing.T) {
	const unmarked = "f:1: this line holds a NUL, as UTF-16 without a byte order mark does; save the file as UTF-8"
	for data, want := range map[string]string{
		"a\x00\xe4\x00\n\x00": unmarked,
		"\x00a\x00\n":         unmarked,
		"\xff\xfea\x00b":      "f: it is cut short",
		"a\n\xe4":             "f:2: this line is not UTF-8",
		"\ufeffa\n\xe4":       "f:2: this line is not UTF-8",
		"a\n\x1b[0m":          "f:2: this line holds a terminal's colour code",
	} {
		problems := &Problems{File: "f"}
		if _, ok := Decode([]byte(data), 1, problems); ok || !strings.HasPrefix(problems.Err().Error(), want) {
			t.Errorf("%q: got %v, want %q", data, problems.Err(), want)
		}
	}
}

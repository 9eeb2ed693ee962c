package withheld

import (
	"strings"
	"testing"
)

func TestMaskingIsExactlyUndone(t *testing.T) {
	for _, c := range []struct{ secret, text, want string }{
		{"hunter2", "password: hunter2", "password: [secret:db/key]"},
		{"test", `Secret: test, "testdata"`, `Secret: [secret:db/key], "testdata"`},
		{"test", `I apply "test/a.yaml"`, `I apply "test/a.yaml"`},
		{"correct horse", "url: x/correct horses", "url: x/[secret:db/key]s"},
		{"1", "password: 1", "password: 1"},
		{"line-one\nline-two\n", "secret: |\n  line-one\n  line-two\n", "secret: |\n  [secret:db/key]\n  [secret:db/key:2]\n"},
		{"first\nsec\"ond!", `secret: "first\nsec\"ond!"`, `secret: "[secret:db/key]\nsec\"[secret:db/key:2]"`},
	} {
		var v Values
		v.Add("db/key", c.secret, strings.Replace(c.text, "I apply", "another step", 1))
		masked := v.Mask(c.text)
		if plain, unknown := v.Unmask(masked); masked != c.want || plain != c.text || unknown != nil {
			t.Errorf("%q became %q, and then %q with %q unknown; want %q", c.text, masked, plain, unknown, c.want)
		}
	}
	if _, unknown := (Values{}).Unmask("a: [secret:db/key]"); len(unknown) != 1 {
		t.Errorf("the unknown references are %q", unknown)
	}
}

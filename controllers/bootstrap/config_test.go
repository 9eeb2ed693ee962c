package bootstrap

import (
	"errors"
	"strings"
	"testing"
)

func TestABadConfigurationIsRefusedWholeAndKeepsItsPassword(t *testing.T) {
	for _, source := range []string{"postgres://app:hunter2@db:port/app", "mysql://app:hunter2@tcp(db", "app:hunter2@db"} {
		config := Config{Version: "latest", DataSource: source, Hosts: []Host{{"a", Worker}, {"a", "boss"}}}
		err := Tool{}.Apply(t.Context(), config) // with no way to reach a host, it would panic if it tried
		if _, refused := errors.AsType[*PreflightError](err); !refused || strings.Contains(err.Error(), "hunter2") {
			t.Fatalf("%s: got %v, want a preflight error without the password", source, err)
		}
		for _, problem := range []string{`"latest"`, "data source", "API address", "no host is a controller", `"boss"`, "listed twice"} {
			if !strings.Contains(err.Error(), problem) {
				t.Errorf("%s: %q lacks %s", source, err, problem)
			}
		}
	}
}

func TestThePasswordIsHiddenInAServiceLog(t *testing.T) {
	for _, source := range []string{"postgres://app:hunter2@db/app", "postgres://app:hunter2%40@db/app", "mysql://app:hunter2@tcp(db)/app"} {
		parsed, err := parseDataSource(source)
		if err != nil {
			t.Fatal(err)
		}
		if line := parsed.redact("cannot open " + source); strings.Contains(line, "hunter2") || !strings.Contains(line, "app:***@") {
			t.Errorf("got %q", line)
		}
	}
}

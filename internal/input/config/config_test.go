package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/righting-harness/righting/sim/process/command"

	"github.com/google/go-cmp/cmp"

	"github.com/righting-harness/righting/internal/input/savedforms"
	"github.com/righting-harness/righting/sim/result"
)

const sample = `controllers:
  größe:
    build: [make, build]
    command: [./bin/manager, "--kubeconfig={{kubeconfig}}"]
    env: {WEBHOOKS: false, MODE: 0644}
kind: {nodeImage: "node:1"}
`

func TestLoadTakesEverySavedForm(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "my project")
	path := filepath.Join(dir, Name)
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	want := File{Path: path, Dir: dir, Kind: Kind{NodeImage: "node:1"}, Controllers: map[string]Controller{"größe": {
		Line: 2, Build: []string{"make", "build"}, Command: []string{"./bin/manager", "--kubeconfig={{kubeconfig}}"}, Env: map[string]string{"WEBHOOKS": "false", "MODE": "0644"},
	}}}
	forms := savedforms.Of(sample)
	forms["spaces"] = []byte(strings.NewReplacer(" ", "  ", "\n", " \n").Replace(sample))
	forms["empty documents"] = []byte(sample + "---\n---\n")
	forms["anchors"] = []byte(strings.Replace(sample, "WEBHOOKS: false", "<<: &shared {WEBHOOKS: false}", 1))
	forms["JSON"] = []byte(`{"kind": {"nodeImage": "node:1"}, "controllers": {
		"größe": {"build": ["make", "build"], "command": ["./bin/manager", "--kubeconfig={{kubeconfig}}"], "env": {"WEBHOOKS": false, "MODE": "0644"}}}}`)
	for name, data := range forms {
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
		got, err := Load(path)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v %s", name, err, diff)
		}
	}
}

func TestAnAbsentFileIsAnErrorOnlyIfRequired(t *testing.T) {
	t.Chdir(t.TempDir())
	if got, err := Load(""); err != nil || !cmp.Equal(got, File{}) {
		t.Errorf("got %v, %v", got, err)
	}
	if _, err := Load(Name); err == nil || result.FailureOf(err).Check != result.CheckBadInput {
		t.Errorf("got %v", err)
	}
}

func TestKeysAreAsWrittenAndWinOverMergedOnes(t *testing.T) {
	file, err := Parse("r.yaml", []byte("controllers: {no: {command: [x], env: {Y: 1.10, ON: off, NULL: a, <<: [{Y: 2, N: 3}, {N: 4}]}}}"))
	if diff := cmp.Diff(map[string]string{"Y": "1.10", "ON": "off", "NULL": "a", "N": "3"}, file.Controllers["no"].Env); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestPassEnv(t *testing.T) {
	for list, problem := range map[string]string{
		"[A, AWS_*]": "", "A": "must list names", "[A=1]": "cannot name", `["*"]`: "cannot name", "[[A]]": "must be text", "[KUBECONFIG]": "never passed on",
	} {
		file, err := Parse("r.yaml", []byte("controllers: {a: {command: [x], passEnv: "+list+"}}"))
		if problem == "" && (err != nil || !cmp.Equal(file.Controllers["a"].PassEnv, []string{"A", "AWS_*"})) ||
			problem != "" && (err == nil || !strings.Contains(err.Error(), problem)) {
			t.Errorf("%s: got %v, %v", list, file, err)
		}
	}
}

func TestMainAndArgs(t *testing.T) {
	for controller, problem := range map[string]string{
		`main: ./cmd, args: [--a, "{{port}}"]`: "", "main: ./cmd, command: [x]": "remove its build and command", "main: ./cmd, build: [make]": "remove its build",
		"command: [x], args: [a]": "go with main", "main: ./cmd, args: --a": "must be a list", `main: ./cmd, args: ["{{prot}}"]`: "no placeholder",
		"main: ./...": "one Go package", "main: -toolexec=x": "one Go package", "main: null": "one Go package", "main: [./cmd]": "must be text",
	} {
		file, err := Parse("r.yaml", []byte("controllers: {a: {"+controller+"}}"))
		if want := (Controller{Line: 1, Main: "./cmd", Args: []string{"--a", "{{port}}"}}); problem == "" && (err != nil || !cmp.Equal(file.Controllers["a"], want)) {
			t.Errorf("%s: got %v, %v", controller, file, err)
		}
		if problem != "" && (err == nil || !strings.Contains(err.Error(), problem)) {
			t.Errorf("%s: got %v, want %q", controller, err, problem)
		}
	}
}

func TestEveryProblemComesAtOnce(t *testing.T) {
	_, err := Parse("r.yaml", []byte(`controllers:
  a:
    comand: [x]
  b:
    command: ./manager --flag
    env: [A=1]
  c/d:
    command: [x, "{{prot}}", "{{service}}"]
backend: sim
`))
	want := []string{
		`r.yaml:2: the controller "a" has no command;`, `r.yaml:3: a controller has no key "comand"; did you mean command?`, "r.yaml:5: command must list",
		"r.yaml:6: env must be a mapping;", `r.yaml:7: "c/d" cannot name`, `r.yaml:8: "{{prot}}" is no placeholder;`, `r.yaml:8: "{{service}}" is no placeholder;`,
		`r.yaml:9: the file has no key "backend"; its keys are accept, controllers, kind`,
	}
	if err == nil || strings.Count(err.Error(), "\n") != len(want)-1 {
		t.Fatalf("got %v", err)
	}
	for i, line := range strings.Split(err.Error(), "\n") {
		if !strings.HasPrefix(line, want[i]) {
			t.Errorf("got %q, want %q", line, want[i])
		}
	}
}

func TestExpandLeavesGoTemplatesAndValuesAlone(t *testing.T) {
	got, err := command.Expand("{{ port }} {{service: s3}} {{range .items}}{{.name}}{{end}}", func(p command.Placeholder) (string, error) { return "{{" + string(p.Type) + "}}" + p.Name, nil })
	if want := "{{port}} {{service}}s3 {{range .items}}{{.name}}{{end}}"; err != nil || got != want {
		t.Errorf("got %q, %v", got, err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(sample))
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := Parse("r.yaml", data)
		for name, c := range file.Controllers {
			if err == nil && len(c.Command) == 0 {
				t.Errorf("%q was taken without a command", name)
			}
		}
	})
}

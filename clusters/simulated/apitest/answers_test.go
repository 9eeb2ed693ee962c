package apitest

import (
	_ "embed"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

//go:embed testdata/answers.yaml
var answers []byte

func TestUpstreamGivesTheRealAnswers(t *testing.T) { checkAnswers(t, newAPI(t)) }

func checkAnswers(t *testing.T, a api) {
	var cases []struct {
		Name, Cause string
		Code        int
		Has         map[string]string
		Object      *unstructured.Unstructured
		Patch       json.RawMessage
	}
	if err := yaml.UnmarshalStrict(answers, &cases); err != nil {
		t.Fatal(err)
	}
	kinds, err := a.cluster.Kinds(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	a.want(201, "POST", accounts, named("default", ""))
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			a.t = t
			kind, _ := kinds.Find(c.Object.GroupVersionKind())
			object, err := c.Object.MarshalJSON()
			if err != nil {
				t.Fatal(err)
			}
			method, path, body := "POST", kind.Path("default", ""), string(object)
			if c.Patch != nil {
				a.want(201, method, path, body)
				method, path, body = "MERGE", kind.Path("default", c.Object.GetName()), string(c.Patch)
			} else if kind.Kind != "Service" { // a dry run allocates nothing
				path += "?dryRun=All"
			}
			got := a.want(c.Code, method, path, body)
			if causes := strings.Fields(got.at("details.causes.*.field")); c.Cause != "" && !slices.Contains(causes, c.Cause) {
				t.Errorf("the refusal does not name %s: %s", c.Cause, got.at("message"))
			}
			for path, value := range c.Has {
				got.has(path, value)
			}
		})
	}
}

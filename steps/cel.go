package steps

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/ext"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/righting-harness/righting/steps/internal/fieldpath"
)

// celCostLimit is what Kubernetes allows one validation rule.
const celCostLimit = 1_000_000

var celEnvironment = sync.OnceValues(func() (*cel.Env, error) {
	return cel.NewEnv(cel.Variable("self", cel.DynType), cel.OptionalTypes(), cel.CrossTypeNumericComparisons(true), ext.Strings(), ext.Sets(), ext.Lists())
})

var (
	celTests  sync.Map // expression to objectTest
	celFields = regexp.MustCompile(`\bself((?:\.\w+|\[\d+\])+)(\(?)`)
)

func celTest(expression string) (objectTest, error) {
	if cached, found := celTests.Load(expression); found {
		return cached.(objectTest), nil
	}
	environment, err := celEnvironment()
	if err != nil {
		return nil, err
	}
	tree, issues := environment.Compile(expression)
	if issues.Err() != nil {
		first := issues.Errors()[0]
		return nil, badInput("the CEL expression is wrong at column %d: %s; the object is called self", first.Location.Column()+1, first.Message)
	}
	if output := tree.OutputType(); !output.IsAssignableType(cel.BoolType) {
		return nil, badInput("the CEL expression gives %s; make it a comparison", output)
	}
	program, err := environment.Program(tree, cel.CostLimit(celCostLimit))
	if err != nil {
		return nil, badInput("the CEL expression cannot be run: %v", err)
	}
	test := objectTest(func(object *unstructured.Unstructured) error {
		answer, _, err := program.Eval(map[string]any{"self": object.Object})
		if err != nil {
			return celError(err)
		}
		holds, isBool := answer.Value().(bool)
		switch {
		case !isBool:
			return badInput("the CEL expression gives %v, not true or false; make it a comparison", answer)
		case !holds:
			return celFalse{expression, object}
		}
		return nil
	})
	celTests.Store(expression, test)
	return test, nil
}

// celError tells a field that is not there yet from an expression that can never work.
func celError(err error) error {
	text := err.Error()
	switch {
	case strings.Contains(text, "cost limit"):
		return badInput("the CEL expression costs more than %d; simplify it, or write a predicate in Go", celCostLimit)
	case strings.Contains(text, "no such overload"):
		return badInput("the CEL expression mixes types (%v); convert one side, as with int() or string()", err)
	}
	return unevaluable("it cannot be evaluated: %v", err)
}

// celFalse shows the fields that an expression reads, and does that work only if someone asks.
type celFalse struct {
	expression string
	object     *unstructured.Unstructured
}

func (f celFalse) Error() string {
	parts := []string{"it is false"}
	for _, m := range celFields.FindAllStringSubmatch(f.expression, -1) {
		field := m[1]
		if m[2] != "" { // the last name is a method's
			field = field[:strings.LastIndex(field, ".")]
		}
		path, err := fieldpath.Parse(field)
		if err != nil {
			continue
		}
		found, _ := path.Get(f.object.Object)
		if part := field[1:] + " is " + encode(found); !slices.Contains(parts, part) {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, "; ")
}

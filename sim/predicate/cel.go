package predicate

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/ext"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apiserver/pkg/cel/library"
	"k8s.io/utils/lru"

	"github.com/righting-harness/righting/sim/ref/fieldpath"
)

// celCostLimit is what Kubernetes allows one validation rule.
const celCostLimit = 1_000_000

// celEnvironment leaves self untyped, since CEL's checker would refuse sound uses of an object as a map, such as
// size(self.status). celChecker holds an expression to the schema instead.
var celEnvironment = sync.OnceValues(func() (*cel.Env, error) {
	return cel.NewEnv(append(celOthers(),
		cel.Variable("self", cel.DynType), cel.OptionalTypes(), cel.CrossTypeNumericComparisons(true),
		cel.ASTValidators(cel.ValidateDurationLiterals(), cel.ValidateTimestampLiterals(), cel.ValidateRegexLiterals()),
		ext.Strings(), ext.Sets(), ext.Lists(), ext.TwoVarComprehensions(),
		library.Quantity(), library.URLs(), library.Regex(), library.Lists(library.ListsVersion(1)), library.IP(), library.CIDR(),
		library.Format(), library.SemverLib(library.SemverVersion(1)),
		celFunction(selectFunction, 3, celSelect), celFunction(compareFunction, 4, celCompare),
	)...)
})

// programKey is all that a program depends on. Of the schema that is only which comparisons are of quantities.
type programKey struct{ expression, quantities string }

// rememberedExpressions bounds the memory of a process that meets ever new expressions.
const rememberedExpressions = 1024

var (
	celTrees    = lru.New(rememberedExpressions) // expression to *cel.Ast
	celPrograms = lru.New(rememberedExpressions) // programKey to cel.Program
)

func cached[K comparable, V any](cache *lru.Cache, key K, build func() (V, error)) (V, error) {
	if value, found := cache.Get(key); found {
		return value.(V), nil
	}
	value, err := build()
	if err == nil {
		cache.Add(key, value)
	}
	return value, err
}

func compile(environment *cel.Env, expression string) (*cel.Ast, error) {
	tree, issues := environment.Compile(expression)
	if issues.Err() != nil {
		first := issues.Errors()[0]
		return nil, fmt.Errorf("the CEL expression is wrong at column %d: %s; the object is called self", first.Location.Column()+1, first.Message)
	}
	if output := tree.OutputType(); !output.IsAssignableType(cel.BoolType) {
		return nil, fmt.Errorf("the CEL expression gives %s; make it a comparison", output)
	}
	return tree, nil
}

func (k Kind) program(expression string) (cel.Program, error) {
	environment, err := celEnvironment()
	if err != nil {
		return nil, err
	}
	tree, err := cached(celTrees, expression, func() (*cel.Ast, error) { return compile(environment, expression) })
	if err != nil {
		return nil, err
	}
	quantities, err := checkCEL(tree.NativeRep(), k)
	if err != nil {
		return nil, fmt.Errorf("the CEL expression is wrong: %w", err)
	}
	return cached(celPrograms, programKey{expression, fmt.Sprint(quantities)}, func() (cel.Program, error) {
		own, err := compile(environment, expression) // the cached tree is shared, and this one is changed
		if err != nil {
			return nil, err
		}
		rewrite(own.NativeRep(), quantities)
		program, err := environment.Program(own, cel.CostLimit(celCostLimit), cel.CostTracking(&library.CostEstimator{}))
		if err != nil {
			return nil, fmt.Errorf("the CEL expression cannot be run: %w", err)
		}
		return program, nil
	})
}

// Satisfies tests that a CEL expression is true of self.
func (k Kind) Satisfies(expression string) (Test, error) {
	program, err := k.program(expression)
	return func(object *unstructured.Unstructured) error {
		root := k.open(object)
		answer, _, err := program.Eval(map[string]any{
			"self": celValue(object.Object, root), surroundingsVariable: surroundings{types.NullValue, k.Others, object.GetNamespace()},
		})
		if err != nil {
			return celError(err)
		}
		holds, isBool := answer.Value().(bool)
		switch {
		case !isBool:
			return inconclusive(Invalid, "the CEL expression gives %v, not true or false; make it a comparison", answer.Value())
		case !holds:
			return celFalse{expression, object.Object, root}
		}
		return nil
	}, err
}

// celError tells a value that is not there from an expression that can never work.
func celError(err error) error {
	if d, isInconclusive := errors.AsType[Inconclusive](err); isInconclusive {
		return d
	}
	switch text := err.Error(); {
	case strings.Contains(text, "cost limit"):
		return inconclusive(Invalid, "the CEL expression costs more than %d; simplify it, or write a predicate in Go", celCostLimit)
	case strings.Contains(text, "no such overload"):
		return inconclusive(Invalid, "the CEL expression mixes types (%v); convert one side, as with int() or string()", err)
	}
	return inconclusive(Unevaluable, "it cannot be evaluated: %v", err)
}

var celFields = regexp.MustCompile(`\bself((?:\.\w+|\[\d+\])+)(\(?)`)

// celFalse shows the fields that an expression reads, and does that work only if someone asks.
type celFalse struct {
	expression string
	object     map[string]any
	root       place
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
		found, p, _ := f.root.follow(f.object, path)
		part := field[1:] + " is " + Encode(found)
		if zero := p.zero(nil); found == nil && zero != nil {
			part = field[1:] + " is " + Encode(zero) + " (omitted)"
		}
		if !slices.Contains(parts, part) {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, "; ")
}

package predicate

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/types"
	celref "github.com/google/cel-go/common/types/ref"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/righting-harness/righting/sim/kindschema"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/ref/fieldpath"
)

// Others gives a test the objects beside its own.
type Others interface {
	// Cluster names that of the test's own object.
	Cluster() string
	// Kind fails for a kind that the cluster does not have.
	Kind(ref.Object) (Kind, error)
	// Get returns nil for an object that does not exist.
	Get(ref.Object) *unstructured.Unstructured
	List(kind ref.Object) []*unstructured.Unstructured
}

// other describes another kind, of which nothing is known before a run.
func (k Kind) other(named ref.Object) (Kind, error) {
	if k.Others == nil {
		return Kind{}, nil
	}
	return k.Others.Kind(named)
}

// SameAs tests that a field has the value that it has in another object. Two absent values prove nothing.
func (k Kind) SameAs(path fieldpath.Path, named ref.Object) (Test, error) {
	schema, err := k.Schema.At(path, kindschema.Reading)
	kind, kindErr := k.other(named)
	_, otherErr := kind.Schema.At(path, kindschema.Reading)
	return k.at(path, func(found any, p place) error {
		object := k.Others.Get(named)
		if object == nil {
			return inconclusive(Unevaluable, "%s does not exist", named)
		}
		theirs, q, err := kind.open(object).follow(object.Object, path)
		switch {
		case err != nil:
			return err
		case p.unwritten:
			return errNoStatus
		case q.unwritten:
			return inconclusive(Unevaluable, "%s has no status yet", named)
		case found == nil && theirs == nil:
			return inconclusive(Unevaluable, "neither it nor %s has %s", named, path)
		case found == nil:
			found = p.zero(theirs)
		case theirs == nil:
			theirs = q.zero(found)
		}
		if order, known := compareQuantities(found, theirs); (known && order == 0 && isQuantity(schema)) || Encode(found) == Encode(theirs) {
			return nil
		}
		return fmt.Errorf("%s is %s, and in %s it is %s", path, Encode(found), named, Encode(theirs))
	}), cmp.Or(err, kindErr, otherErr)
}

// object('Kind', 'name') and objects('Kind', 'selector') become calls of these, with surroundings as a first argument.
const (
	objectFunction       = "@object"
	objectsFunction      = "@objects"
	surroundingsVariable = "@surroundings"
)

func celOthers() []cel.EnvOption {
	expand := func(function string) cel.MacroFactory {
		return func(factory cel.MacroExprFactory, _ ast.Expr, args []ast.Expr) (ast.Expr, *common.Error) {
			if _, isText := args[0].AsLiteral().(types.String); !isText {
				return nil, factory.NewError(args[0].ID(), "give the kind as text in quotes")
			}
			if len(args) == 1 {
				args = append(args, factory.NewLiteral(types.String("")))
			}
			return factory.NewCall(function, factory.NewIdent(surroundingsVariable), args[0], args[1]), nil
		}
	}
	return []cel.EnvOption{
		cel.Variable(surroundingsVariable, cel.DynType), celFunction(objectFunction, 3, celGet), celFunction(objectsFunction, 3, celList),
		cel.Macros(cel.GlobalMacro("object", 2, expand(objectFunction)),
			cel.GlobalMacro("objects", 1, expand(objectsFunction)), cel.GlobalMacro("objects", 2, expand(objectsFunction))),
	}
}

// NamesOthers reports whether an expression may read more than self.
func NamesOthers(expression string) bool { return strings.Contains(expression, "object") }

// surroundings carries the other objects through an expression, which can do nothing else with it.
type surroundings struct {
	celref.Val
	others Others
	// namespace is that of self.
	namespace string
}

// open takes the arguments of either function.
func open(args []celref.Val) (s surroundings, kind Kind, named ref.Object, text string, err error) {
	s = args[0].(surroundings)
	named = ref.Object{Cluster: s.others.Cluster(), Kind: string(args[1].(types.String))}
	text, isText := args[2].Value().(string)
	if !isText {
		return s, kind, named, "", fmt.Errorf("the name or selector of a %s is %v; give text", named.Kind, args[2].Value())
	}
	if kind, err = s.others.Kind(named); kind.Namespaced {
		named.Namespace = s.namespace
	}
	return s, kind, named, text, err
}

func celGet(args ...celref.Val) celref.Val {
	s, kind, named, name, err := open(args)
	if err != nil {
		return types.WrapErr(inconclusive(Invalid, "the CEL expression is wrong: %v", err))
	}
	given := ref.NewObject(named.Cluster, named.Kind, name)
	given.Namespace = cmp.Or(given.Namespace, named.Namespace)
	object := s.others.Get(given)
	if object == nil {
		return types.WrapErr(inconclusive(Unevaluable, "%s does not exist", given))
	}
	return celValue(object.Object, kind.open(object))
}

func celList(args ...celref.Val) celref.Val {
	s, kind, named, text, err := open(args)
	selector, selectorErr := labels.Parse(text)
	if err := cmp.Or(err, selectorErr); err != nil {
		return types.WrapErr(inconclusive(Invalid, "the CEL expression is wrong: %v", err))
	}
	var items []celref.Val
	for _, object := range s.others.List(named) {
		if (named.Namespace == "" || object.GetNamespace() == named.Namespace) && selector.Matches(labels.Set(object.GetLabels())) {
			items = append(items, celValue(object.Object, kind.open(object)))
		}
	}
	return types.NewRefValList(types.DefaultTypeAdapter, items)
}

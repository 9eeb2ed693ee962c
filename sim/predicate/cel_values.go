package predicate

import (
	"slices"
	"strings"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/overloads"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"

	"github.com/righting-harness/righting/sim/kindschema"
)

// The functions that rewrite puts in. No expression can name them.
const (
	selectFunction  = "@select"
	compareFunction = "@compare"
)

func celFunction(name string, arguments int, body func(...ref.Val) ref.Val) cel.EnvOption {
	return cel.Function(name, cel.Overload(name+"_any", slices.Repeat([]*cel.Type{cel.DynType}, arguments), cel.DynType, cel.FunctionBinding(body)))
}

// rewrite has celSelect do an expression's plain selections, and celCompare its comparisons. CEL asks a map the same
// question for x.f, has(x.f) and x.?f, so the map itself could not give a zero value to the first alone.
func rewrite(tree *ast.AST, quantities []int64) {
	factory, lastID := ast.NewExprFactory(), ast.MaxID(tree)
	literal := func(value ref.Val) ast.Expr {
		lastID++
		return factory.NewLiteral(lastID, value)
	}
	zeros := askedZeros(tree.Expr())
	ast.PostOrderVisit(tree.Expr(), ast.NewExprVisitor(func(e ast.Expr) {
		replace := func(function string, args ...ast.Expr) {
			delete(tree.ReferenceMap(), e.ID())
			e.SetKindCase(factory.NewCall(e.ID(), function, args...))
		}
		if parent, name := selection(e); parent != nil {
			replace(selectFunction, parent, literal(types.String(name)), literal(types.DefaultTypeAdapter.NativeToValue(zeros[e.ID()])))
			return
		}
		function, ofQuantities := e.AsCall().FunctionName(), slices.Contains(quantities, e.ID())
		if ofQuantities || function == operators.Equals || function == operators.NotEquals {
			args := e.AsCall().Args()
			replace(compareFunction, literal(types.String(function)), args[0], args[1], literal(types.Bool(ofQuantities)))
		}
	}))
}

// selection takes x.f and x['f'] apart, and returns nil for anything else.
func selection(e ast.Expr) (parent ast.Expr, name string) {
	if e.Kind() == ast.SelectKind && !e.AsSelect().IsTestOnly() {
		return e.AsSelect().Operand(), e.AsSelect().FieldName()
	}
	if args := argumentsOf(e, operators.Index); args != nil {
		if key, isText := args[1].AsLiteral().(types.String); isText {
			return args[0], string(key)
		}
	}
	return nil, ""
}

// askedZeros finds, by ID, the fields of which an expression asks whether they are zero. That tells their type where
// nothing else does.
func askedZeros(root ast.Expr) map[int64]any {
	zeros := map[int64]any{}
	ask := func(e ast.Expr, zero any) {
		if args := argumentsOf(e, overloads.Size); len(args) == 1 {
			e, zero = args[0], []any{}
		} else if e.AsCall().FunctionName() == overloads.Size {
			e, zero = e.AsCall().Target(), []any{}
		}
		for ; e != nil; e, _ = selection(e) {
			zeros[e.ID()], zero = zero, map[string]any{}
		}
	}
	ast.PostOrderVisit(root, ast.NewExprVisitor(func(e ast.Expr) {
		if args := argumentsOf(e, operators.LogicalNot); args != nil {
			ask(args[0], false)
		}
		args := argumentsOf(e, operators.Equals)
		for i, arg := range args {
			if arg.Kind() == ast.LiteralKind && isZero(arg.AsLiteral().Value()) {
				ask(args[1-i], arg.AsLiteral().Value())
			}
		}
	}))
	return zeros
}

// celObject is a map that knows its place.
type celObject struct {
	traits.Mapper
	fields map[string]any
	place  place
}

func celValue(value any, p place) ref.Val {
	switch value := value.(type) {
	case map[string]any:
		return &celObject{types.NewStringInterfaceMap(types.DefaultTypeAdapter, value), value, p}
	case []any:
		items := make([]ref.Val, len(value))
		for i, item := range value {
			items[i] = celValue(item, p.index(i))
		}
		return types.NewRefValList(types.DefaultTypeAdapter, items)
	}
	return types.DefaultTypeAdapter.NativeToValue(value)
}

func (o *celObject) Find(key ref.Val) (ref.Val, bool) {
	name, isText := key.(types.String)
	if value, found := o.fields[string(name)]; isText && found {
		return celValue(value, o.place.field(o.fields, string(name))), true
	}
	return nil, false
}

func (o *celObject) Get(key ref.Val) ref.Val {
	if value, found := o.Find(key); found {
		return value
	}
	return o.Mapper.Get(key)
}

// celSelect takes a parent, a name, and the zero value that the field is compared with, or null.
func celSelect(args ...ref.Val) ref.Val {
	switch parent := args[0].(type) {
	case *celObject:
		name := string(args[1].(types.String))
		// A blank status may spell out some of its zeros.
		if value, found := parent.Find(args[1]); found && (!parent.place.unwritten || parent.place.path == "") {
			return value
		}
		var other any
		if args[2] != types.NullValue {
			other = args[2].Value()
		}
		return parent.omitted(name, other)
	case *types.Optional:
		if fields, isMap := parent.GetValue().(traits.Mapper); isMap {
			if value, found := fields.Find(args[1]); found {
				return types.OptionalOf(value)
			}
		}
		return types.OptionalNone
	case traits.Mapper:
		return parent.Get(args[1])
	}
	return types.NewErr("no such key: %v", args[1])
}

// omitted answers with an error where it has no value to give, so that the other side of || or && may still decide.
func (o *celObject) omitted(name string, other any) ref.Val {
	if _, err := o.place.schema.Child(o.place.path, name, kindschema.Reading); err != nil {
		return types.WrapErr(inconclusive(Invalid, "the CEL expression is wrong: %v", err))
	}
	p := o.place.field(o.fields, name)
	if p.unwritten {
		return types.WrapErr(errNoStatus)
	}
	if zero := p.zero(other); zero != nil {
		return celValue(zero, p)
	}
	return types.NewErr("no such key: %v; if it may be absent, ask has() first", p.missing())
}

// celCompare takes an operator, its two sides, and whether one of them is a quantity.
func celCompare(args ...ref.Val) ref.Val {
	operator, a, b, ofQuantities := string(args[0].(types.String)), args[1], args[2], args[3] == types.True
	if list, isList := b.(traits.Lister); isList && operator == operators.In {
		for items := list.Iterator(); items.HasNext() == types.True; {
			if celCompare(types.String(operators.Equals), a, items.Next(), args[3]) == types.True {
				return types.True
			}
		}
		return types.False
	}
	order, known := 0, false
	if ofQuantities {
		order, known = compareQuantities(a.Value(), b.Value())
	}
	switch {
	case known:
	case operator == operators.Equals || operator == operators.NotEquals:
		if readAlike(a, b) || readAlike(b, a) {
			return types.WrapErr(inconclusive(Mistyped, "the CEL expression compares %s with %s; convert one side, as with int() or string()", Encode(a.Value()), Encode(b.Value())))
		}
		if types.Equal(a, b) != types.True {
			order = 1
		}
	default:
		comparer, ordered := a.(traits.Comparer)
		if !ordered {
			return types.NoSuchOverloadErr()
		}
		answer := comparer.Compare(b)
		sign, isSign := answer.(types.Int)
		if !isSign {
			return answer
		}
		order = int(sign)
	}
	return types.Bool(slices.Contains(signs[operator], order))
}

// signs are the orders of its two sides for which an operator is true.
var signs = map[string][]int{
	operators.Equals: {0}, operators.NotEquals: {-1, 1},
	operators.Less: {-1}, operators.LessEquals: {-1, 0}, operators.Greater: {1}, operators.GreaterEquals: {0, 1},
}

// readAlike reports whether the first is text that spells the second, which is not.
func readAlike(a, b ref.Val) bool {
	switch b.(type) {
	case types.Int, types.Double, types.Bool:
		text, isText := a.(types.String)
		return isText && strings.EqualFold(string(text), Encode(b.Value()))
	}
	return false
}

package predicate

import (
	"cmp"
	"fmt"
	"maps"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"

	"github.com/righting-harness/righting/sim/kindschema"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/ref/fieldpath"
)

// operand is what the schema says of a part of an expression.
type operand struct {
	schema *kindschema.Schema
	path   string
}

func (o operand) item() operand { return operand{o.schema.Item(), o.path + "[0]"} }

// celChecker follows the fields that an expression reads through a schema.
type celChecker struct {
	tree *ast.AST
	kind Kind
	// quantities are the IDs of the comparisons with a quantity on either side.
	quantities []int64
	err        error
}

// checkCEL refuses a field that the kind cannot have, and a comparison whose sides can never be equal.
func checkCEL(tree *ast.AST, kind Kind) (quantities []int64, err error) {
	c := &celChecker{tree: tree, kind: kind}
	c.walk(tree.Expr(), map[string]operand{"self": {schema: kind.Schema}})
	return c.quantities, c.err
}

func (c *celChecker) walk(e ast.Expr, names map[string]operand) operand {
	switch e.Kind() {
	case ast.IdentKind:
		return names[e.AsIdent()]
	case ast.SelectKind:
		if field := c.field(c.walk(e.AsSelect().Operand(), names), e.AsSelect().FieldName()); !e.AsSelect().IsTestOnly() {
			return field
		}
	case ast.CallKind:
		return c.call(e, names)
	case ast.ComprehensionKind:
		return c.loop(e.AsComprehension(), names)
	case ast.ListKind:
		for _, item := range e.AsList().Elements() {
			c.walk(item, names)
		}
	case ast.MapKind:
		for _, entry := range e.AsMap().Entries() {
			c.walk(entry.AsMapEntry().Key(), names)
			c.walk(entry.AsMapEntry().Value(), names)
		}
	}
	return operand{}
}

func (c *celChecker) field(parent operand, name string) operand {
	schema, err := parent.schema.Child(parent.path, name, kindschema.Reading)
	c.err = cmp.Or(c.err, err)
	return operand{schema, fieldpath.Child(parent.path, name)}
}

func (c *celChecker) loop(loop ast.ComprehensionExpr, outer map[string]operand) operand {
	over, names := c.walk(loop.IterRange(), outer), maps.Clone(outer)
	names[loop.AccuVar()], names[loop.IterVar()] = c.walk(loop.AccuInit(), outer), operand{}
	if loop.HasIterVar2() {
		names[loop.IterVar2()] = over.item()
	} else if over.schema.Is(kindschema.List) {
		names[loop.IterVar()] = over.item()
	}
	c.walk(loop.LoopStep(), names)
	c.walk(loop.Result(), names)
	// filter expands to "test ? result + [item] : result", and gives a list like the one that it was given.
	if step := argumentsOf(loop.LoopStep(), operators.Conditional); step != nil && over.schema.Is(kindschema.List) && !loop.HasIterVar2() {
		if sum := argumentsOf(step[1], operators.Add); sum != nil && sum[1].Kind() == ast.ListKind && sum[1].AsList().Elements()[0].AsIdent() == loop.IterVar() {
			return over
		}
	}
	return operand{}
}

// argumentsOf returns nil for anything but a call of that function.
func argumentsOf(e ast.Expr, function string) []ast.Expr {
	if e.Kind() != ast.CallKind || e.AsCall().FunctionName() != function {
		return nil
	}
	return e.AsCall().Args()
}

func (c *celChecker) call(e ast.Expr, names map[string]operand) operand {
	call := e.AsCall()
	var target operand
	if call.IsMemberFunction() {
		target = c.walk(call.Target(), names)
	}
	args := call.Args()
	sides := make([]operand, len(args))
	for i, arg := range args {
		sides[i] = c.walk(arg, names)
	}
	switch function := call.FunctionName(); function {
	case operators.Index, operators.OptIndex, operators.OptSelect:
		if name, isName := args[1].AsLiteral().(types.String); isName {
			return c.field(sides[0], string(name))
		}
		return sides[0].item()
	case objectFunction, objectsFunction:
		if c.kind.Others == nil {
			break
		}
		other, err := c.kind.Others.Kind(ref.Object{Cluster: c.kind.Others.Cluster(), Kind: string(args[1].AsLiteral().(types.String))})
		if c.err = cmp.Or(c.err, err); function == objectsFunction {
			return operand{schema: kindschema.ListOf(other.Schema)}
		}
		return operand{schema: other.Schema}
	case "value":
		return target
	case "orValue": // its default may be outside the field's enum, or of another type
		if target.schema != nil && familyOf(target.schema) == c.family(args[0], sides[0]) && !target.schema.Is(kindschema.Object, kindschema.Map, kindschema.List) {
			return operand{&kindschema.Schema{Type: target.schema.Type}, target.path}
		}
	case operators.In:
		if sides[1].schema.Is(kindschema.List) {
			c.compare(e, function, sides[1].item(), args[0], sides[0])
		} else if args[1].Kind() == ast.ListKind {
			for _, item := range args[1].AsList().Elements() {
				c.compare(e, function, sides[0], item, operand{})
			}
		}
	case operators.Equals, operators.NotEquals, operators.Less, operators.LessEquals, operators.Greater, operators.GreaterEquals:
		c.compare(e, function, sides[0], args[1], sides[1])
		c.compare(e, function, sides[1], args[0], sides[0])
	}
	return operand{}
}

// compare checks a field against the other side of a comparison.
func (c *celChecker) compare(comparison ast.Expr, function string, field operand, e ast.Expr, other operand) {
	if isQuantity(field.schema) {
		c.quantities = append(c.quantities, comparison.ID())
	}
	if this, that := familyOf(field.schema), c.family(e, other); this != "" && that != "" && this != that {
		c.err = cmp.Or(c.err, fmt.Errorf("%s is %s, and is compared with %s; convert one side, as with int() or string()",
			kindschema.Subject(field.path), field.schema.Type, that))
	}
	ordering := function != operators.Equals && function != operators.NotEquals && function != operators.In
	if text, isText := e.AsLiteral().(types.String); isText && text != "" && (!ordering || field.schema.Is(kindschema.Quantity)) {
		c.err = cmp.Or(c.err, checkFit(string(text), field.path, field.schema))
	}
}

// familyOf is the same for types whose values CEL may find equal. It is empty if the value may be of several.
func familyOf(schema *kindschema.Schema) kindschema.Type {
	switch {
	case schema.Is(kindschema.Text, kindschema.Bytes):
		return kindschema.Text
	case schema.Is(kindschema.Integer, kindschema.Number):
		return kindschema.Number
	case schema.Is(kindschema.Object, kindschema.Map):
		return kindschema.Map
	case schema.Is(kindschema.Boolean, kindschema.List):
		return schema.Type
	}
	return ""
}

var celFamilies = map[types.Kind]kindschema.Type{
	types.StringKind: kindschema.Text, types.BoolKind: kindschema.Boolean, types.ListKind: kindschema.List, types.MapKind: kindschema.Map,
	types.IntKind: kindschema.Number, types.UintKind: kindschema.Number, types.DoubleKind: kindschema.Number,
	types.TimestampKind: "a timestamp", types.DurationKind: "a duration", types.BytesKind: "bytes",
}

func (c *celChecker) family(e ast.Expr, o operand) kindschema.Type {
	return cmp.Or(familyOf(o.schema), celFamilies[c.tree.GetType(e.ID()).Kind()])
}

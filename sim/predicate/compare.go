package predicate

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/righting-harness/righting/sim/kindschema"
)

// comparison holds a wanted value against a found one.
type comparison struct {
	// subset lets the found value have more fields, and more items in any order.
	subset bool
	// early is set once a status that is yet to be written has been taken for zero.
	early bool
}

func (c comparison) judge(want wanted, found any, p place) error {
	if err := c.differs(want, found, p); err != nil || !c.early {
		return err
	}
	return errNoStatus
}

// differs names the first part of want that is not so. A null in want asks for an absent field.
func (c *comparison) differs(want wanted, found any, p place) error {
	switch {
	case want.value == nil && found == nil:
		return nil
	case found != nil:
		c.early = c.early || p.unwritten
		return c.present(want, found, p)
	case want.fields != nil && c.subset && len(want.fields) == 0 && !p.schema.Is(kindschema.Map):
		return p.missing() // in a pattern, {} asks that an object be there
	}
	zero := p.zero(want.value)
	if want.items != nil && len(want.items) == 0 && c.subset {
		zero = want.value
	}
	c.early = c.early || p.unwritten
	if _, isMap := zero.(map[string]any); isMap && want.fields != nil {
		return c.fields(want, nil, p)
	}
	if zero == nil || c.present(want, zero, p) != nil {
		return p.missing()
	}
	return nil
}

func (c *comparison) present(want wanted, found any, p place) error {
	fields, isMap := found.(map[string]any)
	items, isList := found.([]any)
	var inner error
	switch {
	case want.fields != nil && isMap:
		if inner = c.fields(want, fields, p); inner == nil || c.subset {
			return inner
		}
	case isList && c.subset && len(want.items) > 0:
		at, slip := c.unpaired(want.items, items, p)
		if at < 0 {
			return nil
		}
		return cmp.Or(slip, fmt.Errorf("no item of %s matches %s; it is %s", p.path, Encode(want.items[at].value), Encode(found)))
	case isList && want.items != nil && len(want.items) == len(items):
		for i := range items {
			inner = cmp.Or(inner, c.differs(want.items[i], items[i], p.index(i)))
		}
		if inner == nil {
			return nil
		}
	case !isMap && !isList && sameScalar(want.value, found, p.schema):
		return nil
	}
	return cmp.Or(onlyMistyped(inner), differsInType(want, found, p), fmt.Errorf("%s is %s", p.path, Encode(found)))
}

func (c *comparison) fields(want wanted, found map[string]any, p place) error {
	for _, name := range sortedKeys(want.fields) {
		if err := c.differs(want.fields[name], found[name], p.field(found, name)); err != nil {
			return err
		}
	}
	if !c.subset {
		for _, name := range sortedKeys(found) {
			if _, asked := want.fields[name]; !asked && (!isZero(found[name]) || p.field(found, name).noZero) {
				return fmt.Errorf("%s also has %s", p.path, name)
			}
		}
	}
	return nil
}

func sortedKeys[V any](fields map[string]V) []string { return slices.Sorted(maps.Keys(fields)) }

func sameScalar(want, found any, schema *kindschema.Schema) bool {
	if isQuantity(schema) {
		if order, both := compareQuantities(want, found); both {
			return order == 0
		}
	}
	return Encode(want) == Encode(found)
}

func onlyMistyped(err error) error {
	if d, _ := errors.AsType[Inconclusive](err); d.Reason == Mistyped {
		return err
	}
	return nil
}

// differsInType explains two unequal values that read alike, as true and "true" do. For any others it is nil.
func differsInType(want wanted, found any, p place) error {
	wantText, wantIsText := want.value.(string)
	foundText, foundIsText := found.(string)
	switch {
	case wantIsText && !foundIsText && wantText == Encode(found):
		return inconclusive(Mistyped, "%s is %s, which is not text; write the value without quotes", p.path, wantText)
	case foundIsText && want.bare != "" && strings.EqualFold(foundText, want.bare),
		foundIsText && !wantIsText && strings.EqualFold(foundText, Encode(want.value)):
		return inconclusive(Mistyped, "%s is the text %q; write the value in quotes", p.path, foundText)
	}
	return nil
}

// unpaired pairs each wanted item with a different found one, and returns the first that cannot be, or -1, with any
// slip that kept it from one. A greedy pairing would let a loose item take the only match of a strict one, so it moves
// earlier pairs aside.
func (c *comparison) unpaired(want []wanted, found []any, p place) (at int, slip error) {
	takenBy := slices.Repeat([]int{-1}, len(found))
	var pair func(w int, tried []bool) bool
	pair = func(w int, tried []bool) bool {
		for f := range found {
			if tried[f] {
				continue
			}
			if err := c.differs(want[w], found[f], p.index(f)); err != nil {
				slip = cmp.Or(slip, onlyMistyped(err))
				continue
			}
			if tried[f] = true; takenBy[f] < 0 || pair(takenBy[f], tried) {
				takenBy[f] = w
				return true
			}
		}
		return false
	}
	for w := range want {
		if slip = nil; !pair(w, make([]bool, len(found))) {
			return w, slip
		}
	}
	return -1, nil
}

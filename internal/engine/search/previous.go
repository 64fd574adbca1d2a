package search

import (
	"cmp"
	"go/ast"
	"go/token"
	"slices"

	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// This file compiles the functions that read the previous tick: prev, changed, added and removed.

// maxKeptBytes limits how much one expression may keep for each entity.
const maxKeptBytes = 256

// prevCall returns the call in prev(x) or prev(x).Field, or nil.
func (c *compiler) prevCall(e ast.Expr) *ast.CallExpr {
	start, _ := splitPath(e)
	if call, ok := start.(*ast.CallExpr); ok && c.textOf(call.Fun) == "prev" {
		return call
	}
	return nil
}

// looksBackIn reports whether an expression calls a function that reads the previous tick.
func (c *compiler) looksBackIn(e ast.Expr) bool {
	for node := range ast.Preorder(e) {
		call, ok := node.(*ast.CallExpr)
		if ok && c.looksBack(call) {
			return true
		}
	}
	return false
}

func (c *compiler) looksBack(call *ast.CallExpr) bool {
	return slices.Contains([]string{"prev", "changed", "added", "removed", "held"}, c.textOf(call.Fun))
}

// keepSkipped keeps the previous values of the calls that were not compiled because of errUnseen, such as the one in
// any(Task.Path, it > prev(Age)). They are needed in the very tick in which the interface first holds the value.
func (c *compiler) keepSkipped() {
	if len(c.typeWatches) == 0 {
		return
	}
	outer := c.scope
	for node := range ast.Preorder(c.tree) {
		e, isExpr := node.(ast.Expr)
		if !isExpr {
			continue
		}
		start, _ := splitPath(e)
		call, isCall := start.(*ast.CallExpr)
		isInCall := func(at token.Pos) bool { return call.Pos() <= at && at < call.End() }
		if isCall && c.looksBack(call) && !slices.ContainsFunc(c.keptAt, isInCall) {
			c.scope = scope{}
			_, _ = c.operand(e) // a mistake is reported once the expression reads this part
		}
	}
	c.scope = outer
}

// prev compiles a call of prev(), which may be followed by the steps of a path.
func (c *compiler) prev(call *ast.CallExpr, steps []ast.Expr) (operand, error) {
	argument, err := c.argument(call)
	if err != nil {
		return operand{}, err
	}
	if masked := c.maskedFlags(argument); masked != nil && len(steps) == 0 {
		return c.prevMasked(masked)
	}
	k, err := c.keep(call, argument, steps, c.keepForPrev)
	if err != nil {
		return operand{}, err
	}
	value := operandOf(k.column.Whole())
	if k.hashedType != nil {
		return operand{textHash: value.number, hashedType: k.hashedType}, nil
	}
	k.shown = true
	value.duration = k.duration
	return value, nil
}

// keepForPrev is keepValue for the value that a field stands for: a relation's target, or what an interface holds.
func (c *compiler) keepForPrev(f snapshot.Field, at ast.Expr) (*keptValue, error) {
	if c.isRelation(f) {
		f = c.targetOf(f)
	}
	value, err := c.unwrapped(operandOf(f), at)
	if err != nil {
		return nil, err
	}
	return keepValue(*value.named), nil
}

// maskedFlags returns e if it is x&mask for an enum x with a String method, and otherwise nil. Such a mask can
// change from tick to tick, as the program learns names, so all of x is kept.
func (c *compiler) maskedFlags(e ast.Expr) *ast.BinaryExpr {
	masked, ok := e.(*ast.BinaryExpr)
	if !ok || masked.Op != token.AND {
		return nil
	}
	if _, enum := c.enumIn(masked.X); enum == nil || !enum.HasString() {
		return nil
	}
	return masked
}

// prevMasked compiles prev(x&mask) as prev(x)&mask.
func (c *compiler) prevMasked(masked *ast.BinaryExpr) (operand, error) {
	k, err := c.keep(masked, masked.X, nil, c.keepForPrev)
	if err != nil {
		return operand{}, err
	}
	k.shown = true
	mask, err := c.operandBeside(masked.Y, masked.X, nameUse{asFlag: true})
	if err != nil {
		return operand{}, err
	}
	return c.combine(masked, operandOf(k.column.Whole()), mask)
}

func (c *compiler) changedMasked(masked *ast.BinaryExpr) (condition, error) {
	before, err := c.prevMasked(masked)
	if err != nil {
		return nil, err
	}
	now, err := c.operand(masked)
	if err != nil {
		return nil, err
	}
	return c.compare(now, token.NEQ, before), nil
}

func (c *compiler) changed(argument ast.Expr) (condition, error) {
	if masked := c.maskedFlags(argument); masked != nil {
		return c.changedMasked(masked)
	}
	k, err := c.keep(argument, argument, nil, func(f snapshot.Field, _ ast.Expr) (*keptValue, error) {
		if _, isLinked := c.linkedRelations[f.Component]; isLinked && f.Text == "" {
			f = c.targetOf(f)
		}
		return c.keepForChanged(f), nil
	})
	if err != nil {
		return nil, err
	}
	k.usedByChanged = true
	if k.column.Type != types.Uint64 { // a hash is not worth showing
		k.shown = true
	}
	return valueChanged{k}, nil
}

func (c *compiler) added(argument ast.Expr) (condition, error) {
	now, before, err := c.nowAndBefore(argument)
	return allOf{now, not{before}}, err
}

func (c *compiler) removed(argument ast.Expr) (condition, error) {
	now, before, err := c.nowAndBefore(argument)
	return allOf{not{now}, before}, err
}

// nowAndBefore compiles a membership test twice: for the current tick and for the previous one.
func (c *compiler) nowAndBefore(argument ast.Expr) (now, before condition, err error) {
	name := "prev(has(" + c.textOf(argument) + "))"
	k, err := c.compileKept(argument, name, func() (*keptValue, error) {
		test, err := c.membershipTest(argument)
		if err != nil {
			return nil, err
		}
		now = test
		if component := requiredComponent(test); component != nil {
			return keepPresence(component), nil
		}
		return keepCondition(test), nil
	})
	if err != nil {
		return nil, nil, err
	}
	if k.Bytes == 0 { // see keepPresence
		return now, hadPrevious{k}, nil
	}
	wasTrue := c.compareWithConstant(operandOf(k.column.Whole()).number, token.NEQ, zero)
	return now, allOf{hadPrevious{k}, wasTrue}, nil
}

// compileKept calls compile for the argument of a function that reads the previous tick, and adds the
// result to the kept values. A value that reads nothing of an entity is kept in one shared cell.
func (c *compiler) compileKept(at ast.Expr, name string, compile func() (*keptValue, error)) (*keptValue, error) {
	if c.inPrev {
		return nil, c.errorf(at,
			"only one tick is kept, so prev, changed, added and removed cannot be inside each other")
	}
	c.scalar = true
	outer := c.scope
	c.perEntity = false // to find out whether the argument sets it
	c.element = nil
	c.guards = nil
	c.inPrev = true
	k, err := compile()
	c.inPrev = false
	isShared := !c.perEntity
	hasWhere := len(c.guards) > 0
	c.perEntity = c.perEntity || outer.perEntity
	c.element = outer.element
	c.guards = outer.guards
	switch {
	case isUnseen(err):
		// Keep that no entity has the value, for the tick in which one first does.
		_, keepErr := c.addKept(at, &keptValue{}, name)
		return nil, cmp.Or(keepErr, err)
	case err != nil:
		return nil, err
	case hasWhere:
		return nil, c.errorf(at, "write where outside, as in prev(x) where prev(c)")
	}
	k.Shared = isShared
	return c.addKept(at, k, name)
}

// A fieldKeeper decides how a field is kept. It returns nil if the field cannot be kept.
type fieldKeeper func(f snapshot.Field, at ast.Expr) (*keptValue, error)

// keep adds the expression e, followed by some steps, to the kept values. It also adds a guard, so
// that the current condition is false for an entity that has no previous value.
func (c *compiler) keep(at, e ast.Expr, steps []ast.Expr, keeper fieldKeeper) (*keptValue, error) {
	name := "prev(" + c.textOf(e) + c.textOfSteps(at, steps) + ")"
	k, err := c.compileKept(at, name, func() (*keptValue, error) { return c.keptOf(e, steps, keeper) })
	if err != nil {
		return nil, err
	}
	c.guards = append(c.guards, hadPrevious{k})
	return k, nil
}

// keptOf compiles the expression e, followed by some steps, as a kept value.
func (c *compiler) keptOf(e ast.Expr, steps []ast.Expr, keeper fieldKeeper) (*keptValue, error) {
	var value operand
	var err error
	switch {
	case len(steps) > 0:
		value, err = c.pathOperand(e, steps...)
	case c.isCondition(e):
		test, err := c.condition(e)
		return keepCondition(test), err
	default:
		value, err = c.valueOf(e)
	}
	switch {
	case err != nil:
		return nil, err
	case value.field != nil:
		return c.keptField(e, value, keeper)
	case value.number != nil:
		k := keepNumber(value.number)
		k.duration = value.duration
		if k.duration && k.typ == types.Int64 {
			k.typ = types.Elapsed
		}
		return k, nil
	case value.time != nil:
		return keepTime(*value.time), nil
	}
	return nil, c.errorf(e, "%s is %s; only a field, a number or a condition has a previous value",
		c.textOf(e), value.describe())
}

func (c *compiler) keptField(e ast.Expr, value operand, keeper fieldKeeper) (*keptValue, error) {
	f := *value.named
	if err := f.Readable(); err != nil {
		return nil, c.errorf(e, "%w", err)
	}
	k, err := keeper(f, e)
	if err != nil {
		return nil, err
	}
	if k == nil {
		return nil, c.errorf(e, "prev cannot keep all of %s, which is %s; "+
			"name a number, a vector or text in it, or write prev(len(…)) or changed(…)", f, value.describe())
	}
	k.duration = value.duration
	return k, nil
}

// isCondition reports whether an expression can only be a condition, and not a value.
func (c *compiler) isCondition(e ast.Expr) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.UnaryExpr:
		return e.Op == token.NOT
	case *ast.BinaryExpr:
		return e.Op == token.LAND || e.Op == token.LOR || isComparison(e.Op)
	case *ast.CallExpr:
		return c.conditionFunction(c.textOf(e.Fun)) != nil
	}
	isState := isName(e) && len(statesNamed(c.schema, c.textOf(e))) > 0
	return isState || c.isKeyword(e, "active") || c.isKeyword(e, "pooled")
}

// addKept adds k to the kept values and returns it. If an equal value is kept already, it returns that one.
func (c *compiler) addKept(at ast.Expr, k *keptValue, name string) (*keptValue, error) {
	c.keptAt = append(c.keptAt, at.Pos())
	k.Name = name
	if k.typ == nil {
		k.typ = types.Bool
	} else {
		k.Type = k.typ.Text
	}
	if k.optional && k.typ.IsScalar() && !k.typ.IsComplex() && !k.Hashed && k.hashedType == nil {
		k.Number = k.typ.Format()
	}
	for _, old := range c.kept {
		sameCells := old.column.Type == k.typ && old.CellSpec == k.CellSpec && old.hashedType == k.hashedType
		if sameCells {
			return old, nil
		}
	}
	bytes := max(k.Bytes, 8)
	for _, old := range c.kept {
		bytes += max(old.Bytes, 8)
	}
	if bytes > maxKeptBytes {
		return nil, c.errorf(at,
			"the expression would keep over the limit of %d bytes for each entity; name smaller fields", maxKeptBytes)
	}
	k.index = len(c.kept)
	k.column = c.derive(name, k.typ)
	c.computed[k.column.Derived-1].perEntity = !k.Shared
	c.kept = append(c.kept, k)
	c.specs = append(c.specs, k.CellSpec)
	return k, nil
}

// hadPrevious passes the entities that had a kept value in the previous tick.
type hadPrevious struct{ *keptValue }

func (c hadPrevious) narrow(e *evaluator, rows *kernel.Bits) {
	had := &e.recalled[c.index].had
	if row := e.frame.ownerRow; row >= 0 { // in a list, all rows belong to one entity
		always(had.Has(row)).narrow(e, rows)
		return
	}
	rows.And(had)
}

// valueChanged passes the entities that have a value now which differs, bit for bit, from the kept one.
type valueChanged struct{ *keptValue }

func (c valueChanged) narrow(e *evaluator, rows *kernel.Bits) {
	if c.Component != nil && !e.Column(c.Component).Present() {
		rows.Fill(0)
		return
	}
	before := e.Column(c.column)
	now := e.currentCells
	now.Stride = c.Bytes
	c.fill(e, now)
	c.narrowToRowsWithValue(now, rows)
	kernel.NarrowToDifferent(now, before, c.typ.Size, rows)
}

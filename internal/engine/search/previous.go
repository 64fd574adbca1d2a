package search

import (
	"go/ast"
	"go/token"
	"slices"

	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// This file compiles the functions that read the previous tick: prev, changed, added and removed.

// maxKeptBytes bounds what one expression keeps of an entity.
const maxKeptBytes = 256

// prevCall returns the call in prev(x) or prev(x).Field, or nil.
func (c *compiler) prevCall(e ast.Expr) *ast.CallExpr {
	if owners, _ := stepsOf(e); len(owners) > 0 {
		e = owners[0]
	}
	if call, ok := e.(*ast.CallExpr); ok && c.textOf(call.Fun) == "prev" {
		return call
	}
	return nil
}

// prev compiles a call, and the path after it if e is more than that.
func (c *compiler) prev(call *ast.CallExpr, e ast.Expr) (operand, error) {
	argument, err := c.argument(call)
	if err != nil {
		return operand{}, err
	}
	k, err := c.keep(call, argument, c.text[c.offset(call.End()):c.offset(e.End())], keepValue)
	switch {
	case err != nil:
		return operand{}, err
	case k.hashed != nil:
		return operand{textHash: operandOf(k.column.Whole()).number, hashed: k.hashed}, nil
	}
	value := operandOf(k.column.Whole())
	k.shown, value.duration = true, k.duration
	return value, nil
}

func (c *compiler) changed(argument ast.Expr) (condition, error) {
	k, err := c.keep(argument, argument, "", keepIdentity)
	if err != nil {
		return nil, err
	}
	if k.compared = true; k.column.Type != types.Uint64 {
		k.shown = true
	}
	return differs{k}, nil
}

func (c *compiler) added(argument ast.Expr) (condition, error) {
	now, before, err := c.nowAndBefore(argument)
	return allOf{now, not{before}}, err
}

func (c *compiler) removed(argument ast.Expr) (condition, error) {
	now, before, err := c.nowAndBefore(argument)
	return allOf{not{now}, before}, err
}

// nowAndBefore compiles the tests of having a component or being in a state, in the two ticks.
func (c *compiler) nowAndBefore(argument ast.Expr) (now, before condition, err error) {
	k, err := c.compileKept(argument, "prev(has("+c.textOf(argument)+"))", func() (_ *kept, err error) {
		if now, err = c.membership(argument); presenceOf(now) != nil {
			return keepPresence(presenceOf(now)), err
		}
		return keepCondition(now), err
	})
	if err != nil || k.Bytes == 0 {
		return now, had{k}, err
	}
	return now, allOf{had{k}, c.compareWithConstant(operandOf(k.column.Whole()).number, token.NEQ, zero)}, nil
}

// compileKept compiles the argument of a function that looks back, and adds it to what is kept. If it
// reads nothing of an entity, it is kept once for all.
func (c *compiler) compileKept(at ast.Expr, name string, compile func() (*kept, error)) (*kept, error) {
	if c.inPrev {
		return nil, c.errorf(at, "only one tick is kept, so prev, changed, added and removed cannot be inside each other")
	}
	perEntity, element := c.perEntity, c.element
	c.inPrev, c.scalar, c.perEntity, c.element = true, true, false, nil
	k, err := compile()
	if c.inPrev, c.element = false, element; err != nil {
		return nil, err
	}
	k.Shared, c.perEntity = !c.perEntity, perEntity || c.perEntity
	return c.addKept(at, k, name)
}

// keep has an expression kept, and makes the condition in hand depend on an entity's having it.
func (c *compiler) keep(at, e ast.Expr, path string, keepField func(snapshot.Field) *kept) (*kept, error) {
	k, err := c.compileKept(at, "prev("+c.textOf(e)+path+")", func() (*kept, error) { return c.keptOf(e, path, keepField) })
	if err == nil {
		c.needs = append(c.needs, had{k})
	}
	return k, err
}

func (c *compiler) keptOf(e ast.Expr, path string, keepField func(snapshot.Field) *kept) (*kept, error) {
	if path == "" && c.isCondition(e) {
		test, err := c.condition(e)
		return keepCondition(test), err
	}
	var value operand
	var err error
	if path == "" {
		value, err = c.operand(e)
	} else if f, fault := c.schema.Field(c.nameIn(e) + path); fault != nil {
		err = c.errorf(e, "%w", fault)
	} else {
		c.noteField(f)
		value = operandOf(f)
	}
	switch {
	case err != nil:
		return nil, err
	case value.field != nil:
		f := *value.named
		if err := f.Readable(); err != nil {
			return nil, c.errorf(e, "%w", err)
		}
		if k := keepField(f); k != nil {
			return k, nil
		}
		return nil, c.errorf(e, "prev cannot keep all of %s, which is %s; name a number, a vector or text in it, or write prev(len(…)) or changed(…)", f, value.describe())
	case value.number != nil:
		k := keepNumber(value.number)
		if k.duration = value.duration; k.duration && k.typ == types.Int64 {
			k.typ = types.Elapsed
		}
		return k, nil
	case value.time != nil:
		return keepTime(*value.time), nil
	}
	return nil, c.errorf(e, "%s is %s; only a field, a number or a condition has a previous value", c.textOf(e), value.describe())
}

// isCondition reports whether an expression can be nothing else.
func (c *compiler) isCondition(e ast.Expr) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.UnaryExpr:
		return e.Op == token.NOT
	case *ast.BinaryExpr:
		return e.Op == token.LAND || e.Op == token.LOR || isComparison(e.Op)
	case *ast.CallExpr:
		return c.test(c.textOf(e.Fun)) != nil
	}
	return isName(e) && len(statesNamed(c.schema, c.textOf(e))) > 0 || c.isWord(e, "active") || c.isWord(e, "pooled")
}

// addKept returns k, or one like it that the expression has already.
func (c *compiler) addKept(at ast.Expr, k *kept, name string) (*kept, error) {
	if i := slices.IndexFunc(c.kept, func(old *kept) bool {
		return old.column.Name == name && old.column.Type == k.typ && old.Value == k.Value && old.hashed == k.hashed
	}); i >= 0 {
		return c.kept[i], nil
	}
	bytes := max(k.Bytes, 8)
	for _, old := range c.kept {
		bytes += max(old.Bytes, 8)
	}
	if bytes > maxKeptBytes {
		return nil, c.errorf(at, "the expression would keep over the limit of %d bytes for each entity; name smaller fields", maxKeptBytes)
	}
	k.index, k.column = len(c.kept), c.derive(name, k.typ)
	c.kept, c.values = append(c.kept, k), append(c.values, k.Value)
	return k, nil
}

// had passes the entities that had a kept value in the previous tick.
type had struct{ *kept }

func (c had) narrow(e *evaluator, rows *kernel.Bits) {
	if had := &e.recalled[c.index].had; e.owner >= 0 {
		always(had.Has(e.owner)).narrow(e, rows)
	} else {
		rows.And(had)
	}
}

// differs passes the entities that have a value which is not the one that was kept, bit for bit.
type differs struct{ *kept }

func (c differs) narrow(e *evaluator, rows *kernel.Bits) {
	if c.Component != nil && !e.Column(c.Component).Present() {
		rows.Fill(0)
		return
	}
	now, before := e.present, e.Column(c.column)
	now.Stride = c.Bytes
	c.fill(e, now)
	c.narrowToFilled(now, rows)
	kernel.NarrowToDifferent(now, before, c.typ.Size, rows)
}

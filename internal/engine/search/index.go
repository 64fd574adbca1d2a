package search

import (
	"errors"
	"go/ast"
	"go/constant"
	"go/token"
	"reflect"
	"strings"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// index compiles the step f[i], for a list or a map.
func (c *compiler) index(f snapshot.Field, step *ast.IndexExpr, options pathOptions) (snapshot.Field, error) {
	container := f
	container.Path = f.Followed()
	if err := container.Readable(); err != nil {
		return f, c.errorf(step.Index, "%w", err)
	}
	switch container.Type.Kind {
	case reflect.Map:
		return c.mapEntry(container, step, options)
	case reflect.Array, reflect.Slice:
		return c.listElement(container, step)
	}
	return f, c.errorf(step.Index, "%s cannot be indexed: it is of kind %s, not an array, a slice or a map",
		f, container.Type.Kind)
}

func (c *compiler) listElement(list snapshot.Field, step *ast.IndexExpr) (snapshot.Field, error) {
	index, err := c.operand(step.Index)
	switch {
	case err != nil:
		return list, err
	case index.constant != nil:
		return c.extend(list, step, "["+constant.ToInt(index.constant).String()+"]")
	case !index.isWhole():
		return list, c.errorf(step.Index, "an index must be a whole number, and %s is not; write int(…)",
			c.textOf(step.Index))
	}
	c.noteUnshown(list)
	element := &numberedPart{container: list, number: index.number, find: elementAt}
	return c.computeAddresses(c.nameOfStep(list, step), list.Type.Elem, element.fill), nil
}

func elementAt(_ *evaluator, list types.Value, index uint64) types.Value {
	if index >= uint64(list.Len()) { // a negative index is huge
		return types.Value{}
	}
	return list.Index(int(index))
}

// numberedPart finds the part of a list or a map that each row's number leads to.
type numberedPart struct {
	container snapshot.Field
	number    number
	find      func(e *evaluator, container types.Value, number uint64) types.Value
}

func (p *numberedPart) fill(e *evaluator, rows *kernel.Bits, scratch *columnScratch) ecs.Column {
	column := e.Column(p.container.Component)
	if !column.Present() {
		return ecs.Column{}
	}
	addresses := scratch.noAddresses(e.N)
	numbers := e.borrowLanes()
	withNumber := e.borrowBits()
	*withNumber = *rows
	overflows := e.overflows
	for first, lanes := range withNumber.Stretches() {
		p.number.load(e, first, lanes, numbers)
		for lane := range lanes.All() {
			if v := p.container.At(column, first+lane); v.Exists() {
				addresses.Set(first+lane, p.find(e, v, numbers[lane]))
			}
		}
	}
	e.overflows = overflows // a number that large leads nowhere
	e.returnBits(1)
	e.returnLanes(1)
	return addresses.Column()
}

// mapEntry compiles the step m[key]. As in Go, a key that the map lacks gives the zero value.
func (c *compiler) mapEntry(m snapshot.Field, step *ast.IndexExpr, options pathOptions) (snapshot.Field, error) {
	lookup := &keyLookup{m: m, missing: m.Type.Elem.Zero()}
	if options.onlyPresent {
		lookup.missing = types.Value{}
	}
	if m.Type.Key.Role == types.LeftOut {
		return m, c.errorf(step.Index, "the keys of %s are %s", m, m.Type.Key.Reason)
	}
	fill, err := c.keyFiller(lookup, ast.Unparen(step.Index))
	if err != nil {
		return m, suspectConstant(err, m.Type.Key, c.textOf(step.Index))
	}
	c.noteUnshown(m)
	return c.computeAddresses(c.nameOfStep(m, step), m.Type.Elem, fill), nil
}

// keyFiller chooses how to look a key up. Strings, integers, bools and entities are looked up by value. All other
// keys, and the names of an enum's values, are compared as text.
func (c *compiler) keyFiller(lookup *keyLookup, e ast.Expr) (columnFiller, error) {
	keyType := lookup.m.Type.Key
	isString := keyType.Kind == reflect.String
	isInteger := keyType.IsInteger() && keyType.Role != types.Entity
	if !isString && !isInteger && keyType.Role != types.Entity || c.isNameOfKey(keyType, e) {
		return lookup.printed(c, e)
	}
	_, isIdent := e.(*ast.Ident)
	key, err := c.operand(e)
	if err == nil && keyType.Role == types.Entity {
		key, err = c.asEntity(key, e)
	}
	switch {
	case isString && isIdent && errors.Is(err, snapshot.ErrNotRegistered):
		return nil, c.errorf(e, "a key of %s is text; write %q in quotes", lookup.m, c.textOf(e))
	case err != nil:
		return nil, err
	case isString && key.isConstant(constant.String):
		return lookup.constant(types.MapKey{Text: []byte(constant.StringVal(key.constant))}), nil
	case isString && key.field != nil && key.kind() == textKind:
		return lookup.byText(newText(key)), nil
	case keyType.Role == types.Entity && snapshot.IsNilName(c.textOf(e)):
		return lookup.constant(types.MapKey{}), nil
	case keyType.Role == types.Entity && key.isEntity():
		return lookup.byNumber(handleBits(key)), nil
	case isInteger && key.isWhole():
		return lookup.byNumber(key.whole()), nil
	}
	return nil, c.errorf(e, "a key of %s is a %s, and %s is %s", lookup.m, keyType, c.textOf(e), key.describe())
}

// isNameOfKey reports whether a key that is an integer is given by its name, as in Goods[Wood] or Timers["5s"].
func (c *compiler) isNameOfKey(keyType *types.Type, e ast.Expr) bool {
	if keyType.Kind == reflect.String || keyType.Enum == nil && keyType.Role != types.Duration {
		return false
	}
	if c.nameIn(e) != c.textOf(e) {
		return true
	}
	if flags, ok := e.(*ast.BinaryExpr); ok && flags.Op == token.OR && !strings.ContainsAny(c.textOf(e), "\"`") {
		return c.isNameOfKey(keyType, flags.X) && c.isNameOfKey(keyType, flags.Y)
	}
	_, isIdent := e.(*ast.Ident)
	f, err := c.field(c.textOf(e))
	return isIdent && (err != nil || !operandOf(f).isWhole())
}

// keyLookup finds entries of a map.
type keyLookup struct {
	m       snapshot.Field
	missing types.Value // the result for a key that the map lacks
}

// find returns the value of the first of some keys that a map has. If that fits several entries, there is no value.
func (l *keyLookup) find(e *evaluator, m types.Value, keys ...types.MapKey) types.Value {
	for _, key := range keys {
		if !e.hasTimeFor((1 + min(e.Keys.Scanned, kernel.BlockRows)) * types.EntryCost) {
			return types.Value{}
		}
		e.Keys.Scanned = 0
		found, isAmbiguous := e.Keys.Find(m, key)
		if isAmbiguous {
			e.metAmbiguousKey = true
			return types.Value{}
		}
		if found.Exists() {
			return found
		}
	}
	return l.missing
}

func (l *keyLookup) constant(keys ...types.MapKey) columnFiller {
	return func(e *evaluator, rows *kernel.Bits, scratch *columnScratch) ecs.Column {
		return e.mapRows(&l.m, rows, scratch, func(m types.Value, _ int) types.Value {
			return l.find(e, m, keys...)
		})
	}
}

// printed looks up a key that is a constant, or a field of the keys' type.
func (l *keyLookup) printed(c *compiler, key ast.Expr) (columnFiller, error) {
	f, notField := c.peek(key)
	_, isIdent := key.(*ast.Ident)
	switch {
	case l.m.Type.Key.Enum != nil:
	case notField == nil:
		return l.byPrintedField(c, key, f)
	case isUnseen(notField) || isName(key) && !isIdent:
		return nil, notField
	}
	parser := &keyParser{c: c, m: l.m, at: key}
	keys, err := parser.keys()
	return l.constant(keys...), err
}

func (l *keyLookup) byPrintedField(c *compiler, key ast.Expr, f snapshot.Field) (columnFiller, error) {
	keyType := l.m.Type.Key
	if keyType.Kind == reflect.Pointer {
		return nil, c.errorf(key, "the keys of %s are pointers; write what one points to, as a constant", l.m)
	}
	if keyType.Kind != reflect.Interface && f.Followed().Type.Text != keyType.Text {
		return nil, c.errorf(key, "a key of %s is a %s, and %s is a %s", l.m, keyType, f, f.Type)
	}
	c.noteField(f)
	return func(e *evaluator, rows *kernel.Bits, scratch *columnScratch) ecs.Column {
		keys := e.Column(f.Component)
		return e.mapEachRow(&l.m, rows, scratch, func(m types.Value, row int) types.Value {
			key := f.At(keys, row)
			if !key.Exists() {
				return key
			}
			if key.Type == types.Handle { // it belongs to no world, so it cannot print itself
				e.printBuffers[0] = types.AppendEntity(e.printBuffers[0][:0], e.Snapshot.Storage, key.Handle())
			} else {
				e.printBuffers[0] = types.AppendPrintedKey(e.printBuffers[0][:0], key)
			}
			return l.find(e, m, types.MapKey{Form: types.Printed, Text: e.printBuffers[0]})
		})
	}, nil
}

func (l *keyLookup) byText(key text) columnFiller {
	return func(e *evaluator, rows *kernel.Bits, scratch *columnScratch) ecs.Column {
		keys := key.column(e)
		return e.mapEachRow(&l.m, rows, scratch, func(m types.Value, row int) types.Value {
			text, exists := key.at(keys, row, &e.printBuffers[0])
			if !exists {
				return types.Value{}
			}
			return l.find(e, m, types.MapKey{Text: text})
		})
	}
}

func (l *keyLookup) byNumber(key number) columnFiller {
	format := l.m.Type.Key.Format()
	sameSign := format.Class == key.format().Class
	entry := &numberedPart{container: l.m, number: key}
	entry.find = func(e *evaluator, m types.Value, wide uint64) types.Value {
		bits := wide & format.AllBits()
		fits := format.Widen(bits) == wide && (sameSign || int64(wide) >= 0)
		if !fits {
			return l.missing
		}
		return l.find(e, m, types.MapKey{Bits: bits})
	}
	return entry.fill
}

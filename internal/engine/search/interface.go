package search

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/base/suggest"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/omit"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// The type of a value in an interface is only known once the interface has held it. So each Prepare looks for new
// types in the interfaces that the expression reads, and compiles the program again if it finds any. A path through
// an interface thus has a type like any other.

// errUnseen ends the compiling of a value that no interface has held yet. No entity has such a value, so the
// nearest condition around it is false.
var errUnseen = errors.New("no interface has held the value yet")

func isUnseen(err error) bool { return errors.Is(err, errUnseen) }

// interfaceKey identifies one use of an interface in an expression.
type interfaceKey struct {
	name   string
	offset int
}

// heldTypes lists the types that an interface has held, by name. It outlasts each compiling of its program.
type heldTypes struct {
	known []*types.Type

	mu    sync.Mutex
	found []*types.Type // met since the program was compiled
}

func (h *heldTypes) note(t *types.Type) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if !slices.Contains(h.found, t) {
		h.found = append(h.found, t)
	}
}

// learn moves the types that were found to the known ones, and reports whether there were any.
func (h *heldTypes) learn() bool {
	if len(h.found) == 0 {
		return false
	}
	h.known = append(h.known, h.found...)
	h.found = nil
	slices.SortFunc(h.known, func(a, b *types.Type) int { return cmp.Compare(a.FullName(), b.FullName()) })
	return true
}

// typeWatch looks for new types in one interface.
type typeWatch struct {
	survey
	key   interfaceKey
	field snapshot.Field
	held  *heldTypes
	// unknown is for a type that the watch has missed, since the path to it depends on a total or an earlier tick.
	unknown omit.Omission
}

// watchTypes returns the types that an interface is known to hold, and makes the program look for more.
func (c *compiler) watchTypes(f snapshot.Field, at ast.Expr) *heldTypes {
	key := interfaceKey{f.String(), c.offset(at.End())}
	if c.interfaces[key] == nil {
		c.interfaces[key] = new(heldTypes)
	}
	w := &typeWatch{key: key, field: f, held: c.interfaces[key]}
	w.unknown = omit.Omission{Kind: omit.UnknownValue, Text: fmt.Sprintf(
		"%s holds a value of a new type, which is read from the next search on", f)}
	w.survey = c.surveyOfValues(f.Component, w)
	c.typeWatches = slices.DeleteFunc(c.typeWatches, func(old *typeWatch) bool { return old.key == key })
	c.typeWatches = append(c.typeWatches, w)
	return w.held
}

// narrow notes the new types. It passes no row, so that any() goes through a whole list.
func (w *typeWatch) narrow(e *evaluator, rows *kernel.Bits) {
	column := e.Column(w.field.Component)
	var last *types.Type
	narrowByRow(column, rows, func(row int) bool {
		if v := w.field.At(column, row); v.Exists() && !v.IsNil() {
			if t := v.Elem().Type; t != last && !slices.Contains(w.held.known, t) {
				w.held.note(t)
				last = t
			}
		}
		return false
	})
}

// A chooser returns the path to the wanted value in a type that an interface holds, or false if it has none.
type chooser func(held types.Path) (types.Path, bool)

func wholeValue(held types.Path) (types.Path, bool) { return held, true }

// unwrapped returns the value that an operand holds if it is an interface, and otherwise the operand.
func (c *compiler) unwrapped(o operand, at ast.Expr) (operand, error) {
	if o.field == nil || o.field.Followed().Type.Kind != reflect.Interface {
		return o, nil
	}
	f, err := c.heldValue(*o.field, at, o.field.String(), wholeValue)
	if err != nil {
		return operand{}, err
	}
	return operandOf(f), nil
}

// stepIntoInterface compiles a step from an interface: a type assertion, a field of any type that has it, or else a
// step from the value itself.
func (c *compiler) stepIntoInterface(f snapshot.Field, steps []ast.Expr) (snapshot.Field, []ast.Expr, error) {
	step := steps[0]
	name := c.textOf(lastPartOf(step))
	choose := func(held types.Path) (types.Path, bool) {
		member, err := held.Extend(name)
		return member, err == nil && held.Type.Role != types.Entity
	}
	isLink := func(t *types.Type) bool { return t.Role == types.Entity }
	f.Path = f.Followed()
	_, isSelector := step.(*ast.SelectorExpr)
	_, isAssertion := step.(*ast.TypeAssertExpr)
	switch {
	case isAssertion:
		name = strings.TrimLeft(name, "* ")
		choose = func(held types.Path) (types.Path, bool) {
			return held, held.Type.Text == name || held.Type.Name == name
		}
	case !isSelector || slices.ContainsFunc(c.watchTypes(f, step).known, isLink):
		value, err := c.heldValue(f, step, f.String(), wholeValue)
		return value, steps, err
	}
	value, err := c.heldValue(f, step, c.nameOfStep(f, step), choose)
	if isUnseen(err) {
		err = c.explainUnseen(f, step, choose)
	}
	return value, steps[1:], err
}

// explainUnseen handles a field or a type that an interface has not held. A recording knows all types in advance.
func (c *compiler) explainUnseen(f snapshot.Field, step ast.Expr, choose chooser) error {
	name := c.textOf(lastPartOf(step))
	_, isAssertion := step.(*ast.TypeAssertExpr)
	recorded := f.Type.RecordedWith()
	known := c.watchTypes(f, step).known
	isUnlike := func(other string) bool { return !strings.EqualFold(name, other) && !suggest.IsTypo(name, other) }
	var names []string
	for _, t := range slices.Concat(known, recorded) {
		held := types.Path{Type: t}.Followed()
		if _, ok := choose(held); ok {
			return errUnseen
		}
		offered := []string{held.Type.Name}
		if !isAssertion {
			offered = slices.Clone(types.Names(held.Type))
		}
		// Most types of a recording were never in this interface, so only a plain slip is reason to suggest one.
		if !slices.Contains(known, t) {
			offered = slices.DeleteFunc(offered, isUnlike)
		}
		names = append(names, offered...)
	}
	unseen := fmt.Sprintf("%s has held no value with a field %q%s", f, name, suggest.Hint(name, names))
	if isAssertion {
		unseen = fmt.Sprintf("%s has held no %s%s", f, name, suggest.Hint(name, names))
	}
	switch {
	case recorded != nil:
		return c.errorf(lastPartOf(step), "%s", unseen)
	case slices.ContainsFunc(names, func(other string) bool { return suggest.IsTypo(name, other) }):
		c.unseenNames.Addf(omit.MisspeltName, "%s", unseen)
	default:
		c.unseenNames.Addf(omit.UnseenName, "%s", unseen)
	}
	return errUnseen
}

// heldValue returns a field for the chosen value in whatever an interface holds.
func (c *compiler) heldValue(f snapshot.Field, at ast.Expr, name string, choose chooser) (snapshot.Field, error) {
	f.Path = f.Followed()
	v := &variants{field: f, held: c.watchTypes(f, at), paths: map[*types.Type]*types.Path{}}
	var leaves []*types.Type
	for _, t := range v.held.known {
		v.paths[t] = nil
		held := types.Path{Type: t}.Followed()
		if held.Type.Role == types.LeftOut {
			if omission := (types.Hidden{Type: held.Type}).Omission(); omission.Kind != 0 {
				c.unseenNames.Add(omission)
			}
		} else if path, ok := choose(held); ok {
			v.paths[t] = &path
			leaves = append(leaves, path.Type)
		}
	}
	if len(leaves) == 0 && c.guessesTypes {
		if t := recordedType(f, choose); t != nil {
			leaves = append(leaves, t)
		}
	}
	if len(leaves) == 0 {
		return f, errUnseen
	}
	common, other := commonType(leaves)
	if other != nil {
		return f, c.errorf(at, "%s is a %s in some values and a %s in others; choose a type, as in %s.(T)",
			name, common, other, f)
	}
	hasOtherFormat := func(t *types.Type) bool { return t.Format() != common.Format() }
	if isNumber(common) && slices.ContainsFunc(leaves, hasOtherFormat) {
		v.widened = common
	}
	return c.addVariants(name, common, v), nil
}

// recordedType returns the type of a value that an interface has not held yet, if all types of the recording that
// have the value agree on it, or have numbers. Otherwise it returns nil. It tells whether sum(Task.Path) is over
// a list.
func recordedType(f snapshot.Field, choose chooser) *types.Type {
	var found *types.Type
	for _, t := range f.Type.RecordedWith() {
		path, ok := choose(types.Path{Type: t}.Followed())
		if !ok {
			continue
		}
		if found != nil && found != path.Type && (!isNumber(found) || !isNumber(path.Type)) {
			return nil
		}
		found = path.Type
	}
	return found
}

// ReadsInterfaces reports whether the program's type may change at a later snapshot, as an interface holds more types.
func (p *Program) ReadsInterfaces() bool { return len(p.typeWatches) > 0 }

func (c *compiler) addVariants(name string, t *types.Type, v *variants) snapshot.Field {
	c.noteUnshown(v.field)
	value := c.computeAddresses(name, t, v.fill)
	c.computed[value.Component.Derived-1].perEntity = c.readsEntity(v.field.Component)
	return value
}

func isNumber(t *types.Type) bool { return t.IsFloat() || t.IsInteger() && t.Role != types.Entity }

// commonType returns a type that can stand for all of some types. If there is none, it returns two that conflict.
func commonType(all []*types.Type) (common, conflicting *types.Type) {
	common = all[0]
	for _, t := range all[1:] {
		isSmallInteger := func(t *types.Type) bool { return t.IsSigned() || t.IsInteger() && t.Size < 8 }
		switch {
		case t == common:
		case t.Kind == common.Kind && (t.Kind == reflect.String || t.Kind == reflect.Bool):
		case !isNumber(t) || !isNumber(common):
			return common, t
		case isSmallInteger(t) && isSmallInteger(common):
			common = types.Int64
		case t.Format() == common.Format():
			common = map[kernel.Format]*types.Type{
				types.Uint64.Format(): types.Uint64, types.Float32.Format(): types.Float32, kernel.Float64: types.Float64,
			}[t.Format()]
		default:
			common = types.Float64
		}
	}
	return common, nil
}

// variants finds a value in each of the types that an interface holds.
type variants struct {
	field snapshot.Field
	held  *heldTypes
	paths map[*types.Type]*types.Path // nil for a type that lacks the value
	// widened is Int64 or Float64 if the values are numbers of several formats, and otherwise nil.
	widened *types.Type
}

func (v *variants) fill(e *evaluator, rows *kernel.Bits, scratch *columnScratch) ecs.Column {
	return e.mapRows(&v.field, rows, scratch, func(holder types.Value, row int) types.Value {
		if holder.IsNil() {
			return types.Value{}
		}
		held := holder.Elem()
		path, known := v.paths[held.Type]
		if !known {
			v.held.note(held.Type)
		}
		if path == nil {
			return types.Value{}
		}
		value := path.At(held.Column(), 0)
		if v.widened == nil || !value.Exists() {
			return value
		}
		cells := scratch.cells()
		if v.widened.IsFloat() {
			*kernel.At[float64](cells, row) = value.Float()
		} else {
			*kernel.At[uint64](cells, row) = value.Type.Format().Widen(value.Bits())
		}
		return v.widened.At(cells, row)
	})
}

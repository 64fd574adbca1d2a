package types

import (
	"reflect"
	"strings"
	"sync"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
)

// maxInterfaceDepth limits how deeply nested interfaces are converted. A file could nest them endlessly.
const maxInterfaceDepth = 256

// Converter turns recorded values into Go values, for the user's typed layers. Fields are matched by
// name. A field that the recording lacks stays zero, and so does an interface that holds a type that
// the Converter does not know.
//
// Convert is safe for concurrent use. The zero value knows no types.
type Converter struct {
	mu    sync.Mutex
	known map[string]reflect.Type // by full name
	// converted caches the result for each reference, so that shared and cyclic data keeps its shape.
	converted map[conversion]reflect.Value
	// pending holds the functions that have yet to fill in the targets of references. A work list
	// needs less stack than recursion would.
	pending []func()
}

type conversion struct {
	from Target
	to   reflect.Type
}

// FullNameOf is [Type.FullName] for a Go type.
func FullNameOf(t reflect.Type) string { return t.PkgPath() + " " + t.String() }

// Know registers types that an interface may hold. It also registers every type that they refer to,
// and Go's basic types.
func (c *Converter) Know(goTypes ...reflect.Type) {
	if c.known == nil {
		c.known = map[string]reflect.Type{}
		basics := []any{
			false, "", float32(0), float64(0),
			int(0), int8(0), int16(0), int32(0), int64(0),
			uint(0), uint8(0), uint16(0), uint32(0), uint64(0),
		}
		for _, basic := range basics {
			c.Know(reflect.TypeOf(basic))
		}
	}
	for _, t := range goTypes {
		name := FullNameOf(t)
		if c.known[name] != nil {
			continue
		}
		c.known[name] = t
		switch t.Kind() {
		case reflect.Struct:
			for f := range t.Fields() {
				c.Know(f.Type)
			}
		case reflect.Map:
			c.Know(t.Key(), t.Elem())
		case reflect.Pointer, reflect.Slice, reflect.Array:
			c.Know(t.Elem())
		}
		if t.Name() != "" {
			pointer := reflect.PointerTo(t)
			c.known[FullNameOf(pointer)] = pointer
		}
	}
}

// Reset drops the cached results. Call it when the recorded values are about to change.
func (c *Converter) Reset() { c.converted = nil }

// Convert converts v, which must exist, to a Go type. It returns a column that has the result in
// every row.
func (c *Converter) Convert(v Value, to reflect.Type) ecs.Column {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.converted == nil {
		c.converted = map[conversion]reflect.Value{}
	}
	result := reflect.New(to)
	c.pending = c.pending[:0]
	c.fill(result.Elem(), v, 0)
	for len(c.pending) > 0 {
		next := c.pending[len(c.pending)-1]
		c.pending = c.pending[:len(c.pending)-1]
		next()
	}
	return ecs.Column{Base: result.UnsafePointer()}
}

// IsLaidOutAs reports whether recorded values can be read as a Go type without conversion. Both types
// must have the same numbers at the same offsets, and nothing else.
func (t *Type) IsLaidOutAs(goType reflect.Type) bool {
	if t.Kind != goType.Kind() || t.Size != goType.Size() {
		return false
	}
	switch t.Kind {
	case reflect.Array:
		return t.Elem.IsLaidOutAs(goType.Elem())
	case reflect.Struct:
		if len(t.Fields) != goType.NumField() {
			return false
		}
		for i, ours := range t.Fields {
			theirs := goType.Field(i)
			if ours.Name != theirs.Name || ours.Offset != theirs.Offset || !ours.Type.IsLaidOutAs(theirs.Type) {
				return false
			}
		}
		return true
	}
	return t.Kind >= reflect.Bool && t.Kind <= reflect.Complex128
}

// fill converts v and stores the result in to, which must be zero.
func (c *Converter) fill(to reflect.Value, v Value, interfaceDepth int) {
	t, goType := v.Type, to.Type()
	switch {
	case t.IsLaidOutAs(goType):
		copy(kernel.Bytes(ecs.Column{Base: to.Addr().UnsafePointer()}, 0, t.Size), v.Bytes())
	case t.Role == Time && goType.Kind() == reflect.Struct && reflect.TypeOf(v.Time()).ConvertibleTo(goType):
		to.Set(reflect.ValueOf(v.Time()).Convert(goType))
	case t.IsInteger() && to.CanInt():
		to.SetInt(int64(t.Format().Widen(v.Bits())))
	case t.IsInteger() && to.CanUint():
		to.SetUint(t.Format().Widen(v.Bits()))
	case t.IsFloat() && to.CanFloat():
		to.SetFloat(v.Float())
	case t.Kind != goType.Kind():
		// There is no conversion, so the value stays zero.
	case t.Kind == reflect.String:
		to.SetString(strings.Clone(v.Text()))
	case t.Kind == reflect.Struct:
		c.fillStruct(to, v, interfaceDepth)
	case t.Kind == reflect.Array:
		c.fillList(to, v, interfaceDepth)
	case t.Kind == reflect.Interface && !v.IsNil():
		c.fillInterface(to, v.Elem(), interfaceDepth)
	case t.Elem != nil && !v.IsNil():
		to.Set(c.newReference(v, goType))
	}
}

func (c *Converter) fillStruct(to reflect.Value, v Value, interfaceDepth int) {
	for i, m := range v.Type.Members {
		f, found := to.Type().FieldByName(m.Name)
		if !found || len(f.Index) != 1 { // missing, or promoted from an embedded struct
			continue
		}
		// Going through the address makes an unexported field settable.
		address := to.Field(f.Index[0]).Addr().UnsafePointer()
		c.fill(reflect.NewAt(f.Type, address).Elem(), v.Member(i), interfaceDepth)
	}
}

func (c *Converter) fillList(to reflect.Value, v Value, interfaceDepth int) {
	for i := 0; i < min(v.Len(), to.Len()) && v.Type.Elem.Size > 0; i++ {
		c.fill(to.Index(i), v.Index(i), interfaceDepth)
	}
}

func (c *Converter) fillInterface(to reflect.Value, held Value, interfaceDepth int) {
	goType := c.known[held.Type.FullName()]
	if goType == nil || !goType.AssignableTo(to.Type()) || interfaceDepth >= maxInterfaceDepth {
		return
	}
	key := conversion{from: Target{typ: held.Type, at: held.at, length: heldByInterface}, to: goType}
	if !c.converted[key].IsValid() {
		c.converted[key] = c.newValue(held, goType, interfaceDepth+1)
	}
	to.Set(c.converted[key])
}

func (c *Converter) newValue(v Value, goType reflect.Type, interfaceDepth int) reflect.Value {
	result := reflect.New(goType).Elem()
	c.fill(result, v, interfaceDepth)
	return result
}

// newReference makes a pointer, a slice or a map, and adds the filling of its contents to c.pending.
func (c *Converter) newReference(v Value, goType reflect.Type) reflect.Value {
	key := conversion{v.Target(), goType}
	result := c.converted[key]
	if result.IsValid() {
		return result
	}
	switch goType.Kind() {
	case reflect.Pointer:
		result = reflect.New(goType.Elem()).Convert(goType)
		c.pending = append(c.pending, func() { c.fill(result.Elem(), v.Elem(), 0) })
	case reflect.Slice:
		length := v.Len()
		if v.Type.Elem.Size == 0 && goType.Elem().Size() > 0 {
			length = 0 // empty elements take no room in the recording, so nothing bounds their number
		}
		result = reflect.MakeSlice(goType, length, length)
		c.pending = append(c.pending, func() { c.fillList(result, v, 0) })
	default:
		result = reflect.MakeMap(goType)
		c.pending = append(c.pending, func() {
			for key, value := range v.Entries() {
				result.SetMapIndex(c.newValue(key, goType.Key(), 0), c.newValue(value, goType.Elem(), 0))
			}
		})
	}
	c.converted[key] = result
	return result
}

package types

import (
	"reflect"
	"strings"
	"sync"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
)

// maxBoxes bounds the interfaces within interfaces that are converted, which a file could make endless.
const maxBoxes = 256

// Converter makes Go values of recorded ones, for the user's typed layers. Fields go by name. What
// the recording lacks stays zero, as does an interface that holds a type that is not known here.
//
// It is safe for concurrent use. The zero value knows no types.
type Converter struct {
	mu    sync.Mutex
	known map[string]reflect.Type // by full name
	// made holds what references lead to, so that shared and cyclic values stay so.
	made map[conversion]reflect.Value
	// unfilled is the contents of references. A list takes less stack than recursion would.
	unfilled []func()
}

type conversion struct {
	from Target
	to   reflect.Type
}

// FullNameOf is [Type.FullName] for a Go type.
func FullNameOf(t reflect.Type) string { return t.PkgPath() + " " + t.String() }

// Know lets interfaces hold some types, all that those lead to, and Go's own.
func (c *Converter) Know(goTypes ...reflect.Type) {
	if c.known == nil {
		c.known = map[string]reflect.Type{}
		for _, basic := range []any{false, 0, int8(0), int16(0), int32(0), int64(0), uint(0), uint8(0), uint16(0), uint32(0), uint64(0), float32(0), 0.0, ""} {
			c.Know(reflect.TypeOf(basic))
		}
	}
	for _, t := range goTypes {
		if c.known[FullNameOf(t)] != nil {
			continue
		}
		switch c.known[FullNameOf(t)] = t; t.Kind() {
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
			c.known[FullNameOf(reflect.PointerTo(t))] = reflect.PointerTo(t)
		}
	}
}

// Reset forgets the values that were made, since the recorded ones are about to change.
func (c *Converter) Reset() { c.made = nil }

// Convert returns a Go value like v, which must exist, as a column that has it in every row.
func (c *Converter) Convert(v Value, to reflect.Type) ecs.Column {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.made == nil {
		c.made = map[conversion]reflect.Value{}
	}
	result := reflect.New(to)
	c.unfilled = c.unfilled[:0]
	for c.fill(result.Elem(), v, 0); len(c.unfilled) > 0; {
		next := c.unfilled[len(c.unfilled)-1]
		c.unfilled = c.unfilled[:len(c.unfilled)-1]
		next()
	}
	return ecs.Column{Base: result.UnsafePointer()}
}

// IsLaidOutAs reports whether recorded values can be taken for those of a Go type as they are:
// they have the same numbers in the same places, and nothing else.
func (t *Type) IsLaidOutAs(goType reflect.Type) bool {
	if t.Kind != goType.Kind() || t.Size != goType.Size() {
		return false
	}
	switch t.Kind {
	case reflect.Array:
		return t.Elem.IsLaidOutAs(goType.Elem())
	case reflect.Struct:
		same := len(t.Fields) == goType.NumField()
		for i := 0; same && i < len(t.Fields); i++ {
			ours, theirs := t.Fields[i], goType.Field(i)
			same = ours.Name == theirs.Name && ours.Offset == theirs.Offset && ours.Type.IsLaidOutAs(theirs.Type)
		}
		return same
	}
	return t.Kind >= reflect.Bool && t.Kind <= reflect.Complex128
}

// fill sets a zero value.
func (c *Converter) fill(to reflect.Value, v Value, boxes int) {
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
	case t.Kind == reflect.String:
		to.SetString(strings.Clone(v.Text()))
	case t.Kind == reflect.Struct:
		for i, m := range t.Members {
			if f, found := goType.FieldByName(m.Name); found && len(f.Index) == 1 {
				c.fill(reflect.NewAt(f.Type, to.Field(f.Index[0]).Addr().UnsafePointer()).Elem(), v.Member(i), boxes) // which may be private
			}
		}
	case t.Kind == reflect.Array:
		c.fillList(to, v, boxes)
	case t.Kind == reflect.Interface && !v.IsNil():
		c.fillInterface(to, v.Elem(), boxes)
	case t.Elem != nil && !v.IsNil():
		to.Set(c.target(v, goType))
	}
}

func (c *Converter) fillList(to reflect.Value, v Value, boxes int) {
	for i := 0; i < min(v.Len(), to.Len()) && v.Type.Elem.Size > 0; i++ {
		c.fill(to.Index(i), v.Index(i), boxes)
	}
}

func (c *Converter) fillInterface(to reflect.Value, held Value, boxes int) {
	if goType := c.known[held.Type.FullName()]; goType != nil && goType.AssignableTo(to.Type()) && boxes < maxBoxes {
		key := conversion{Target{held.Type, held.at, -1}, goType}
		if !c.made[key].IsValid() {
			c.made[key] = c.value(held, goType, boxes+1)
		}
		to.Set(c.made[key])
	}
}

func (c *Converter) value(v Value, goType reflect.Type, boxes int) reflect.Value {
	result := reflect.New(goType).Elem()
	c.fill(result, v, boxes)
	return result
}

// target makes a pointer, a slice or a map, and leaves its contents for later.
func (c *Converter) target(v Value, goType reflect.Type) reflect.Value {
	key := conversion{v.Target(), goType}
	result := c.made[key]
	if result.IsValid() {
		return result
	}
	switch goType.Kind() {
	case reflect.Pointer:
		result = reflect.New(goType.Elem()).Convert(goType)
		c.unfilled = append(c.unfilled, func() { c.fill(result.Elem(), v.Elem(), 0) })
	case reflect.Slice:
		length := v.Len()
		if v.Type.Elem.Size == 0 && goType.Elem().Size() > 0 {
			length = 0 // no bytes of the recording vouch for it
		}
		result = reflect.MakeSlice(goType, length, length)
		c.unfilled = append(c.unfilled, func() { c.fillList(result, v, 0) })
	default:
		result = reflect.MakeMap(goType)
		c.unfilled = append(c.unfilled, func() {
			for key, value := range v.Entries() {
				result.SetMapIndex(c.value(key, goType.Key(), 0), c.value(value, goType.Elem(), 0))
			}
		})
	}
	c.made[key] = result
	return result
}

package field

import (
	"reflect"
	"strings"
	"time"
)

// A shape is what a Printer has worked out about a type, so as not to ask reflection per value.
type shape struct {
	typ     reflect.Type
	kind    reflect.Kind
	size    uintptr
	form    form
	enum    *Enum
	elem    *shape // of a pointer, an array, a slice or a map
	key     *shape
	members []member
}

type member struct {
	name   string
	offset uintptr
	shape  *shape
}

// form marks the types that do not print as their kind does.
type form uint8

const (
	plainForm form = iota
	handleForm
	timeForm
	durationForm
	vectorForm  // a struct of just X, Y and perhaps Z
	wrapperForm // a struct of just one embedded field
	opaqueForm  // not read at all
	guardedForm // not read, since a lock beside it says that other goroutines use it
)

// shapeOf compiles the type at a route. Only the way down to a field with declared names needs
// shapes of its own. All others are shared by type, which also ties up recursive types.
func (p *Printer) shapeOf(t reflect.Type, route string, mayBeNamed bool) *shape {
	mayBeNamed = mayBeNamed && p.namesBelow(route)
	if s := p.shapes[t]; s != nil && !mayBeNamed {
		return s
	}
	s := &shape{typ: t, kind: t.Kind(), size: t.Size()}
	var declared []string
	if mayBeNamed {
		declared = p.style.Names[route]
	} else {
		p.shapes[t] = s
	}
	switch {
	case t == p.style.Handle:
		s.form = handleForm
	case t == reflect.TypeFor[time.Time]():
		s.form = timeForm
	case t == reflect.TypeFor[time.Duration]():
		s.form = durationForm
	case IsOpaque(t):
		s.form = opaqueForm
	case s.kind == reflect.Struct:
		p.addMembers(s, route, mayBeNamed)
	case s.kind == reflect.Pointer:
		s.elem = p.shapeOf(t.Elem(), route, mayBeNamed && t.Elem().Kind() != reflect.Pointer)
	case s.kind == reflect.Array || s.kind == reflect.Slice:
		s.elem = p.shapeOf(t.Elem(), "", false)
	case s.kind == reflect.Map:
		s.key, s.elem = p.shapeOf(t.Key(), "", false), p.shapeOf(t.Elem(), "", false)
	default:
		s.enum = NewEnum(t, declared)
	}
	return s
}

func (p *Printer) namesBelow(route string) bool {
	for named := range p.style.Names {
		if route == "" || named == route || strings.HasPrefix(named, route+".") {
			return true
		}
	}
	return false
}

func (p *Printer) addMembers(s *shape, route string, mayBeNamed bool) {
	embeds, numbers, letters := false, true, ""
	for f := range s.typ.Fields() {
		if f.Name == "_" || f.Anonymous && f.Type.Size() == 0 {
			continue // padding, or a marker such as that of a relation
		}
		inner := &shape{typ: f.Type, size: f.Type.Size(), form: guardedForm}
		if !IsGuarded(s.typ, f) {
			inner = p.shapeOf(f.Type, Join(route, f.Name), mayBeNamed)
		}
		s.members = append(s.members, member{f.Name, f.Offset, inner})
		embeds = f.Anonymous
		numbers = numbers && (IsFloat(f.Type.Kind()) || IsInteger(f.Type.Kind()))
		letters += strings.ToUpper(f.Name) + " "
	}
	switch {
	case numbers && (letters == "X Y " || letters == "X Y Z "):
		s.form = vectorForm
	case embeds && len(s.members) == 1:
		s.form = wrapperForm
	}
}

// dynamicShape compiles the type found in an interface, which any worker may come upon.
func (p *Printer) dynamicShape(t reflect.Type) *shape {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.shapeOf(t, "", false)
}

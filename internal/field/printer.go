package field

// This file reads raw memory. It relies on each pointer leading to a value of its shape's type.

import (
	"reflect"
	"strconv"
	"sync"
	"time"
	"unsafe"
)

const (
	// MaxDepth is how many levels of structs, lists and maps are printed.
	MaxDepth = 8
	// Nil stands for a value that is not there.
	Nil = "<nil>"

	cutMark   = "…"
	emptyText = "?"
)

// Style is what a Printer cannot learn from a type. The zero Style is ready for use.
type Style struct {
	// Handle is the 8-byte type of entities, which print as index.generation by way of Split.
	Handle reflect.Type
	Split  func(handle uint64) (index, generation uint32)
	// Names holds the declared names of enums by their fields' routes.
	Names map[string][]string
}

// Printer prints the values at the end of one path as compact text that is safe for a terminal.
// It is safe for concurrent use, and allocates only for maps, interfaces and new values of a type
// with a String method.
type Printer struct {
	style Style
	root  *shape

	mutex  sync.Mutex
	shapes map[reflect.Type]*shape
	fault  string
}

// NewPrinter compiles a printer for the values that path.At returns.
func NewPrinter(path Path, style Style) *Printer {
	p := &Printer{style: style, shapes: map[reflect.Type]*shape{}}
	p.root = p.shapeOf(path.Type, path.route, true)
	return p
}

// Append appends a value in at most limit bytes. What is cut, by length or depth, ends in "…".
func (p *Printer) Append(dst []byte, value unsafe.Pointer, limit int) []byte {
	start := len(dst)
	return cut(p.append(dst, p.root, value, 0, start+limit), start, limit)
}

// Enum returns the names of the printer's values, or nil if they have none.
func (p *Printer) Enum() *Enum {
	if p.root.kind == reflect.Pointer {
		return p.root.elem.enum
	}
	return p.root.enum
}

// Fault describes a panic in a String method whose value was printed since ClearFault, or is "".
func (p *Printer) Fault() string {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.fault
}

// ClearFault forgets the fault, so that a frame reports only its own.
func (p *Printer) ClearFault() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.fault = ""
}

// noteFault keeps the least fault, not the first, which would depend on the workers' timing.
func (p *Printer) noteFault(fault string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.fault == "" || fault < p.fault {
		p.fault = fault
	}
}

// append gives up soon after dst grows longer than end.
func (p *Printer) append(dst []byte, s *shape, value unsafe.Pointer, depth, end int) []byte {
	switch {
	case value == nil:
		return append(dst, Nil...)
	case s.form == handleForm:
		return p.appendHandle(dst, *(*uint64)(value))
	case s.form == opaqueForm:
		return append(append(append(dst, '<'), s.typ.String()...), '>')
	case s.form == guardedForm:
		return append(dst, "<behind a lock>"...)
	case s.form == timeForm:
		return (*time.Time)(value).AppendFormat(dst, time.RFC3339Nano)
	case s.form == durationForm:
		return append(dst, (*time.Duration)(value).String()...)
	case IsInteger(s.kind):
		return p.appendInteger(dst, s, LoadBits(value, s.size, IsSigned(s.kind)))
	case IsFloat(s.kind):
		return AppendFloat(dst, LoadFloat(value, s.size), s.size)
	}
	switch s.kind {
	case reflect.Bool:
		return strconv.AppendBool(dst, *(*bool)(value))
	case reflect.Complex64, reflect.Complex128:
		return appendComplex(dst, value, s.size/2)
	case reflect.String:
		return appendString(dst, *(*string)(value), depth > 0, end)
	case reflect.Func, reflect.Chan, reflect.UnsafePointer:
		if *(*unsafe.Pointer)(value) == nil {
			return append(dst, Nil...)
		}
		return append(append(append(dst, '<'), s.kind.String()...), '>')
	case reflect.Pointer, reflect.Interface:
		if s, value = p.follow(s, value); s == nil {
			return append(dst, cutMark...)
		}
		return p.append(dst, s, value, depth, end)
	}
	if depth >= MaxDepth {
		return append(dst, cutMark...)
	}
	switch s.kind {
	case reflect.Struct:
		return p.appendStruct(dst, s, value, depth+1, end)
	case reflect.Map:
		return p.appendMap(dst, s, value, depth+1, end)
	}
	return p.appendList(dst, s, value, depth+1, end)
}

// follow goes through pointers and interfaces. It returns no value at a nil one, and no shape if
// they lead on and on.
func (p *Printer) follow(s *shape, value unsafe.Pointer) (*shape, unsafe.Pointer) {
	for range maxPointers {
		switch {
		case value != nil && s.kind == reflect.Pointer:
			s, value = s.elem, *(*unsafe.Pointer)(value)
		case value != nil && s.kind == reflect.Interface:
			held := ValueAt(s.typ, value).Elem()
			if !held.IsValid() {
				return s, nil
			}
			s, value = p.dynamicShape(held.Type()), Boxed(held)
		default:
			return s, value
		}
	}
	return nil, nil
}

func (p *Printer) appendHandle(dst []byte, handle uint64) []byte {
	if handle == 0 {
		return append(dst, "none"...)
	}
	index, generation := p.style.Split(handle)
	dst = append(strconv.AppendUint(dst, uint64(index), 10), '.')
	return strconv.AppendUint(dst, uint64(generation), 10)
}

func (p *Printer) appendInteger(dst []byte, s *shape, bits uint64) []byte {
	if s.enum == nil {
		return appendBits(dst, s.kind, bits)
	}
	dst, fault := s.enum.Append(dst, bits)
	if fault != "" {
		p.noteFault(fault)
	}
	return dst
}

func appendComplex(dst []byte, value unsafe.Pointer, half uintptr) []byte {
	dst = AppendFloat(dst, LoadFloat(value, half), half)
	imaginary := LoadFloat(unsafe.Add(value, half), half)
	var scratch [32]byte
	text := AppendFloat(scratch[:0], imaginary, half)
	if text[0] != '-' && text[0] != '+' {
		dst = append(dst, '+')
	}
	return append(append(dst, text...), 'i')
}

func appendString(dst []byte, text string, quoted bool, end int) []byte {
	switch {
	case quoted:
		return append(appendClean(append(dst, '"'), text, true, end), '"')
	case text == "":
		return append(dst, emptyText...)
	}
	return appendClean(dst, text, false, end)
}

func (p *Printer) appendStruct(dst []byte, s *shape, value unsafe.Pointer, depth, end int) []byte {
	if s.form == wrapperForm {
		return p.append(dst, s.members[0].shape, unsafe.Add(value, s.members[0].offset), depth, end)
	}
	opening, between, closing := "{", " ", "}"
	if s.form == vectorForm {
		opening, between, closing = "(", ", ", ")"
	}
	dst = append(dst, opening...)
	for i := 0; i < len(s.members) && len(dst) <= end; i++ {
		m := &s.members[i]
		if i > 0 {
			dst = append(dst, between...)
		}
		if s.form != vectorForm {
			dst = append(append(dst, m.name...), ':')
		}
		dst = p.append(dst, m.shape, unsafe.Add(value, m.offset), depth, end)
	}
	return append(dst, closing...)
}

func (p *Printer) appendList(dst []byte, s *shape, value unsafe.Pointer, depth, end int) []byte {
	first, length := s.list(value)
	dst = append(dst, '[')
	for i := 0; i < length && len(dst) <= end; i++ {
		if i > 0 {
			dst = append(dst, ' ')
		}
		dst = p.append(dst, s.elem, unsafe.Add(first, uintptr(i)*s.elem.size), depth, end)
	}
	return append(dst, ']')
}

func (s *shape) list(value unsafe.Pointer) (first unsafe.Pointer, length int) {
	if s.kind == reflect.Slice {
		return SliceAt(value)
	}
	return value, s.typ.Len()
}

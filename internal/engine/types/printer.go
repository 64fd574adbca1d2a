package types

import (
	"math"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/base/printable"
)

const (
	// MaxDepth is how many levels of structs, lists and maps are printed, and how many references
	// in a row are followed by any other walk.
	MaxDepth = 8
	// Nil stands for a value that is not there.
	Nil = "<nil>"

	emptyText = "?"
)

// notation marks the structs that are not printed as {Name:value …}.
type notation uint8

const (
	withNames notation = iota
	asVector           // just the numbers X, Y and perhaps Z
	asInner            // just one embedded field
)

func notationOf(t *Type) notation {
	var names []string
	numbers := true
	for _, m := range t.Members {
		names, numbers = append(names, strings.ToUpper(m.Name)), numbers && (m.Type.IsFloat() || m.Type.IsInteger())
	}
	switch letters := strings.Join(names, " "); {
	case numbers && (letters == "X Y" || letters == "X Y Z"):
		return asVector
	case len(t.Members) == 1 && t.Members[0].Embedded:
		return asInner
	}
	return withNames
}

// Printer prints values as compact text that is safe for a terminal. Its work follows the length
// of the text, but for sorting maps, which [Printer.Allow] bounds. It allocates only for maps, and
// for new values of a type with a String method.
//
// It is for one goroutine, and for as long as the world does not change. The zero value is ready.
type Printer struct {
	// Panicked reports that some text has the [PanicMark].
	Panicked bool

	mapSorter
}

// Append appends a value in at most limit bytes. What is cut, by length or depth, ends in "…".
func (p *Printer) Append(dst []byte, v Value, limit int) []byte {
	return p.appendWithin(dst, v, 0, limit)
}

// AppendKey is Append for the key of a map, which has its quotes if it is text.
func (p *Printer) AppendKey(dst []byte, v Value, limit int) []byte {
	return p.appendWithin(dst, v, 1, limit)
}

func (p *Printer) appendWithin(dst []byte, v Value, depth, limit int) []byte {
	start := len(dst)
	return printable.Cut(p.append(dst, v, depth, start+limit), start, limit)
}

// append gives up soon after dst grows longer than end.
func (p *Printer) append(dst []byte, v Value, depth, end int) []byte {
	t := v.Type
	switch {
	case !v.Exists():
		return append(dst, Nil...)
	case t.Role == LeftOut:
		return appendNote(dst, t.Reason)
	case t.Role == Entity:
		return AppendEntity(dst, t.set.storage, v.Handle())
	case t.Role == Time:
		return v.Time().AppendFormat(dst, time.RFC3339Nano)
	case t.Role == Duration:
		return append(dst, time.Duration(v.Bits()).String()...)
	case t.Standard != NotStandard:
		return AppendStandard(dst, v)
	case t.Enum != nil:
		dst, panicked := t.Enum.Append(dst, t.Format().Widen(v.Bits()))
		p.Panicked = p.Panicked || panicked
		return dst
	case t.IsInteger():
		return appendInteger(dst, t, t.Format().Widen(v.Bits()))
	case t.IsFloat():
		return AppendFloat(dst, v.Float(), t.Size)
	}
	switch t.Kind {
	case reflect.Bool:
		return strconv.AppendBool(dst, v.Bits() != 0)
	case reflect.Complex64, reflect.Complex128:
		return appendComplex(dst, v.Complex(), t.Size/2)
	case reflect.String:
		return appendString(dst, v.Text(), depth > 0, end)
	case reflect.Func, reflect.Chan, reflect.UnsafePointer:
		if v.IsNil() {
			return append(dst, Nil...)
		}
		return appendNote(dst, t.Kind.String())
	case reflect.Pointer, reflect.Interface:
		if target, ends := follow(v); ends {
			return p.append(dst, target, depth, end)
		}
		return append(dst, printable.CutMark...)
	}
	if depth >= MaxDepth {
		return append(dst, printable.CutMark...)
	}
	switch t.Kind {
	case reflect.Struct:
		return p.appendStruct(dst, v, depth+1, end)
	case reflect.Map:
		return p.appendMap(dst, v, depth+1, end)
	}
	return p.appendList(dst, v, depth+1, end)
}

// follow goes through pointers and interfaces, unless they lead on and on.
func follow(v Value) (target Value, ends bool) {
	for range maxPointers {
		if !v.Exists() || v.Type.Role == LeftOut || v.Type.Kind != reflect.Pointer && v.Type.Kind != reflect.Interface {
			return v, true
		}
		v = v.Elem()
	}
	return Value{}, false
}

// Unwrap returns what is printed in place of a value: it goes through pointers, interfaces and
// structs that only embed another. The result may not exist.
func Unwrap(v Value) Value {
	for range MaxDepth {
		if v, _ = follow(v); !v.Exists() || v.Type.notation != asInner {
			break
		}
		v = v.Member(0)
	}
	return v
}

func appendNote(dst []byte, note string) []byte {
	return append(append(append(dst, '<'), note...), '>')
}

// AppendEntity appends "index.generation", or "none".
func AppendEntity(dst []byte, storage ecs.Storage, handle ecs.Handle) []byte {
	if handle == 0 {
		return append(dst, "none"...)
	}
	index, generation := storage.Split(handle)
	dst = append(strconv.AppendUint(dst, uint64(index), 10), '.')
	return strconv.AppendUint(dst, uint64(generation), 10)
}

func appendInteger(dst []byte, t *Type, wide uint64) []byte {
	if t.IsSigned() {
		return strconv.AppendInt(dst, int64(wide), 10)
	}
	return strconv.AppendUint(dst, wide, 10)
}

// AppendFloat appends the shortest text that reads back as the same float of size bytes.
func AppendFloat(dst []byte, value float64, size uintptr) []byte {
	format := byte('f')
	if abs := math.Abs(value); abs != 0 && (abs < 1e-4 || abs >= 1e15) {
		format = 'g'
	}
	return strconv.AppendFloat(dst, value, format, -1, int(8*size))
}

func appendComplex(dst []byte, value complex128, floatSize uintptr) []byte {
	dst = AppendFloat(dst, real(value), floatSize)
	var scratch [32]byte
	text := AppendFloat(scratch[:0], imag(value), floatSize)
	if text[0] != '-' && text[0] != '+' {
		dst = append(dst, '+')
	}
	return append(append(dst, text...), 'i')
}

func appendString(dst []byte, text string, quoted bool, end int) []byte {
	switch {
	case quoted:
		return append(printable.Append(append(dst, '"'), text, true, end), '"')
	case text == "":
		return append(dst, emptyText...)
	}
	return printable.Append(dst, text, false, end)
}

func (p *Printer) appendStruct(dst []byte, v Value, depth, end int) []byte {
	t := v.Type
	if t.notation == asInner {
		return p.append(dst, v.Member(0), depth, end)
	}
	opening, between, closing := "{", " ", "}"
	if t.notation == asVector {
		opening, between, closing = "(", ", ", ")"
	}
	dst = append(dst, opening...)
	for i := 0; i < len(t.Members) && len(dst) <= end; i++ {
		if i > 0 {
			dst = append(dst, between...)
		}
		if t.notation != asVector {
			dst = append(append(dst, t.Members[i].Name...), ':')
		}
		dst = p.append(dst, v.Member(i), depth, end)
	}
	return append(dst, closing...)
}

func (p *Printer) appendList(dst []byte, v Value, depth, end int) []byte {
	dst = append(dst, '[')
	for i, length := 0, v.Len(); i < length && len(dst) <= end; i++ {
		if i > 0 {
			dst = append(dst, ' ')
		}
		dst = p.append(dst, v.Index(i), depth, end)
	}
	return append(dst, ']')
}

func (p *Printer) appendMap(dst []byte, v Value, depth, end int) []byte {
	const leastEntryBytes = len("k:v ")
	entries, sorted := p.FirstEntries(v, max(end-len(dst), 0)/leastEntryBytes+2)
	if !sorted {
		dst = strconv.AppendInt(append(dst, "{"+printable.CutMark+" "...), int64(v.Len()), 10)
		return append(dst, " entries}"...)
	}
	dst = append(dst, '{')
	for i := 0; i < len(entries) && len(dst) <= end; i++ {
		if i > 0 {
			dst = append(dst, ' ')
		}
		dst = append(p.append(dst, entries[i].Key, depth, end), ':')
		dst = p.append(dst, entries[i].Value, depth, end)
	}
	return append(dst, '}')
}

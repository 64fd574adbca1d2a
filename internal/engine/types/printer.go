package types

import (
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/base/printable"
)

const (
	// MaxDepth is how many levels of structs, lists and maps are printed, or shown in the inspector.
	MaxDepth = 8
	// Nil is the text for a value that does not exist.
	Nil = "<nil>"
	// DeadMark ends the text of a link to an entity that is not alive.
	DeadMark = " (dead)"
)

// notation says how a struct is printed.
type notation uint8

const (
	withNames notation = iota // {Name:value …}
	asVector                  // (1, 2), for a struct of only the numbers X, Y and perhaps Z
	asInner                   // as the embedded field, for a struct that has no other member
)

func notationOf(t *Type) notation {
	var names []string
	allNumbers := true
	for _, m := range t.Members {
		names = append(names, strings.ToUpper(m.Name))
		if !m.Type.IsFloat() && !m.Type.IsInteger() {
			allNumbers = false
		}
	}
	switch letters := strings.Join(names, " "); {
	case allNumbers && (letters == "X Y" || letters == "X Y Z"):
		return asVector
	case len(t.Members) == 1 && t.Members[0].Embedded:
		return asInner
	}
	return withNames
}

// Printer prints values as compact text that is safe for a terminal. Its work is proportional to the
// length of the text, except for sorting maps, which [Printer.Allow] limits. It allocates only for
// maps, and for values that it has not yet passed to their type's String method.
//
// A Printer is for one goroutine, and is valid until the world changes. The zero value is ready.
type Printer struct {
	// MarksDead adds the [DeadMark] to links, and prints a nil map as [Nil], since using either can panic. Text that is
	// meant for programs leaves it off.
	MarksDead bool
	// NamesHeld puts the type's name before a struct that an interface holds, as in Haul{Steps:3}. Keys never have it.
	NamesHeld bool

	// Panicked reports that a String method panicked, so that some text contains the [PanicMark].
	Panicked bool
	// Truncated reports that some text lacks a part of its value.
	Truncated bool

	// canonical gives one text to values that are equal; see [AppendCanonicalKey].
	canonical bool

	mapSorter
}

// Append appends a value in at most limit bytes. Text that is too long or too deeply nested is
// truncated, and ends in "…".
func (p *Printer) Append(dst []byte, v Value, limit int) []byte {
	return p.appendWithin(dst, v, 0, limit)
}

// AppendKey is like Append, for the key of a map. It puts a string in quotes, and marks no link as dead, since the
// key may become part of a path.
func (p *Printer) AppendKey(dst []byte, v Value, limit int) []byte {
	marksDead := p.MarksDead
	p.MarksDead = false
	namesHeld := p.NamesHeld
	p.NamesHeld = false
	dst = p.appendWithin(dst, v, 1, limit)
	p.MarksDead = marksDead
	p.NamesHeld = namesHeld
	return dst
}

func (p *Printer) appendWithin(dst []byte, v Value, depth, limit int) []byte {
	start := len(dst)
	dst = p.append(dst, v, depth, start+limit)
	p.Truncated = p.Truncated || len(dst)-start > limit
	return printable.Truncate(dst, start, limit)
}

// appendEllipsis stands in for a value that is not printed.
func (p *Printer) appendEllipsis(dst []byte) []byte {
	p.Truncated = true
	return append(dst, printable.Ellipsis...)
}

// appendStandard is [AppendStandard], and notes a big number that is too long to print.
func (p *Printer) appendStandard(dst []byte, v Value) []byte {
	start := len(dst)
	dst = AppendStandard(dst, v)
	if string(dst[start:]) == printable.Ellipsis {
		p.Truncated = true
	}
	return dst
}

// append appends a value at a nesting depth. It stops soon after dst grows longer than end.
func (p *Printer) append(dst []byte, v Value, depth, end int) []byte {
	t := v.Type
	switch {
	case !v.Exists():
		return append(dst, Nil...)
	case t.Role == LeftOut:
		return appendNote(dst, t.Reason)
	case t.Role == Entity:
		return p.appendLink(dst, t.set.storage, v.Handle())
	case t.Role == Time && p.canonical:
		return v.Instant().AppendFormat(dst, time.RFC3339Nano)
	case t.Role == Time:
		return v.Time().AppendFormat(dst, time.RFC3339Nano)
	case t.Role == Duration:
		return append(dst, time.Duration(v.Bits()).String()...)
	case t.Standard != NotStandard:
		return p.appendStandard(dst, v)
	case t.Enum != nil && !p.canonical:
		dst, panicked := t.Enum.Append(dst, t.Format().Widen(v.Bits()))
		p.Panicked = p.Panicked || panicked
		return dst
	case t.IsInteger():
		return appendInteger(dst, t, t.Format().Widen(v.Bits()))
	case t.IsFloat() && p.canonical && v.Float() == 0: // also -0
		return append(dst, '0')
	case t.IsFloat():
		return AppendFloat(dst, v.Float(), t.Size)
	}
	switch t.Kind {
	case reflect.Bool:
		return strconv.AppendBool(dst, v.Bits() != 0)
	case reflect.Complex64, reflect.Complex128:
		return appendComplex(dst, v.Complex(), t.Size/2)
	case reflect.String:
		return appendString(dst, v.Text(), depth > 0 || needsQuotes(v.Text()), end)
	case reflect.Func, reflect.Chan, reflect.UnsafePointer:
		if v.IsNil() {
			return append(dst, Nil...)
		}
		return appendNote(dst, t.Kind.String())
	case reflect.Map:
		if p.MarksDead && v.IsNil() {
			return append(dst, Nil...)
		}
	case reflect.Pointer, reflect.Interface:
		target, ok := indirect(v)
		if !ok {
			return p.appendEllipsis(dst)
		}
		if p.NamesHeld && t.Kind == reflect.Interface && isPlainStruct(target) {
			dst = printable.Append(dst, target.Type.Name, false, end)
		}
		return p.append(dst, target, depth, end)
	}
	if depth >= MaxDepth {
		return p.appendEllipsis(dst)
	}
	switch t.Kind {
	case reflect.Struct:
		return p.appendStruct(dst, v, depth+1, end)
	case reflect.Map:
		return p.appendMap(dst, v, depth+1, end)
	}
	return p.appendList(dst, v, depth+1, end)
}

// isPlainStruct reports whether a value prints as its fields, in brackets.
func isPlainStruct(v Value) bool {
	if !v.Exists() {
		return false
	}
	t := v.Type
	return t.Kind == reflect.Struct && t.Role == Ordinary && t.Standard == NotStandard && t.notation != asInner
}

// indirect follows pointers and interfaces to the value at the end. It returns false if the chain is
// too long, as a cycle is.
func indirect(v Value) (Value, bool) {
	for range maxPointers {
		if !v.Exists() || v.Type.Role == LeftOut {
			return v, true
		}
		if v.Type.Kind != reflect.Pointer && v.Type.Kind != reflect.Interface {
			return v, true
		}
		v = v.Elem()
	}
	return Value{}, false
}

// Unwrap returns the value that is printed in place of v. It looks through pointers, interfaces, and
// structs whose only member is embedded. The result may not exist.
func Unwrap(v Value) Value {
	for range MaxDepth {
		v, _ = indirect(v)
		if !v.Exists() || v.Type.notation != asInner {
			break
		}
		v = v.Member(0)
	}
	return v
}

// Opened returns the value whose parts are listed as those of v, so that the names on the way to each make a path. It
// is like [Unwrap], but stops at a struct whose embedded field must be spelt out.
func Opened(v Value) Value {
	for range MaxDepth {
		v, _ = indirect(v)
		if !v.Exists() || v.Type.notation != asInner {
			break
		}
		embedded := v.Type.Members[0]
		inner := Path{Type: embedded.Type}.Followed().Type
		isShadowed := slices.ContainsFunc(inner.Fields, func(f Field) bool { return f.Name == embedded.Name })
		if inner.IsContainer() || isShadowed {
			break
		}
		v = v.Member(0)
	}
	return v
}

func appendNote(dst []byte, note string) []byte {
	dst = append(dst, '<')
	dst = append(dst, note...)
	return append(dst, '>')
}

func (p *Printer) appendLink(dst []byte, storage ecs.Storage, handle ecs.Handle) []byte {
	dst = AppendEntity(dst, storage, handle)
	if p.MarksDead && handle != 0 && !storage.Alive(handle) {
		dst = append(dst, DeadMark...)
	}
	return dst
}

// AppendEntity appends "index.generation", or "none".
func AppendEntity(dst []byte, storage ecs.Storage, handle ecs.Handle) []byte {
	if handle == 0 {
		return append(dst, "none"...)
	}
	index, generation := storage.Split(handle)
	dst = strconv.AppendUint(dst, uint64(index), 10)
	dst = append(dst, '.')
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
	dst = append(dst, text...)
	return append(dst, 'i')
}

func appendString(dst []byte, text string, quoted bool, end int) []byte {
	if !quoted {
		return printable.Append(dst, text, false, end)
	}
	dst = append(dst, '"')
	dst = printable.Append(dst, text, true, end)
	return append(dst, '"')
}

// needsQuotes reports whether a text that stands alone would look like another without them.
func needsQuotes(text string) bool {
	return text == "" || text == Nil || text[0] == '"' || text[0] == ' ' || text[len(text)-1] == ' '
}

func (p *Printer) appendStruct(dst []byte, v Value, depth, end int) []byte {
	t := v.Type
	style := t.notation
	if p.canonical {
		style = withNames
	}
	if style == asInner {
		return p.append(dst, v.Member(0), depth, end)
	}
	opening, closing := "{", "}"
	separator := " "
	if style == asVector {
		opening, closing = "(", ")"
		separator = ", "
	}
	dst = append(dst, opening...)
	for i := 0; i < len(t.Members) && len(dst) <= end; i++ {
		if i > 0 {
			dst = append(dst, separator...)
		}
		if style != asVector {
			dst = append(dst, t.Members[i].Name...)
			dst = append(dst, ':')
		}
		dst = p.append(dst, v.Member(i), depth, end)
	}
	return append(dst, closing...)
}

func (p *Printer) appendList(dst []byte, v Value, depth, end int) []byte {
	dst = append(dst, '[')
	length := v.Len()
	for i := 0; i < length && len(dst) <= end; i++ {
		if i > 0 {
			dst = append(dst, ' ')
		}
		dst = p.append(dst, v.Index(i), depth, end)
	}
	return append(dst, ']')
}

func (p *Printer) appendMap(dst []byte, v Value, depth, end int) []byte {
	const minEntryBytes = len("k:v ")
	room := max(end-len(dst), 0)
	truncated := p.Truncated                                   // sorting may print the keys, and cut them short
	entries, sorted := p.FirstEntries(v, room/minEntryBytes+2) // enough to overflow the room
	p.Truncated = truncated || !sorted
	if !sorted {
		dst = append(dst, "{"+printable.Ellipsis+" "...)
		dst = strconv.AppendInt(dst, int64(v.Len()), 10)
		return append(dst, " entries}"...)
	}
	namesHeld := p.NamesHeld
	dst = append(dst, '{')
	for i := 0; i < len(entries) && len(dst) <= end; i++ {
		if i > 0 {
			dst = append(dst, ' ')
		}
		p.NamesHeld = false
		dst = p.append(dst, entries[i].Key, depth, end)
		p.NamesHeld = namesHeld
		dst = append(dst, ':')
		dst = p.append(dst, entries[i].Value, depth, end)
	}
	return append(dst, '}')
}

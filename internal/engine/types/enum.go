package types

import (
	"fmt"
	"reflect"
	"strings"
	"sync"

	"github.com/massdebug/massdebug/internal/base/printable"
)

const (
	// maxCachedNames limits the cache for a type, such as an ID, whose values all print differently.
	maxCachedNames = 1 << 14
	// probedValues is how many values, counting from zero, a look-up by name tries.
	probedValues = 256
)

// Enum names the values of an integer type. A name comes from the declared list, or else from the
// type's String method. An Enum is safe for concurrent use.
type Enum struct {
	typ      *Type
	declared []string
	stringer bool

	mutex sync.RWMutex
	cache map[uint64]enumName
}

type enumName struct{ text, fault string }

// newEnum returns an Enum in which declared[i] names the value i. It returns nil if the type is not
// an integer, or has neither declared names nor a String method.
func newEnum(t *Type, declared []string) *Enum {
	if !t.IsInteger() {
		return nil
	}
	e := &Enum{typ: t, cache: map[uint64]enumName{}}
	if t.recorded == nil {
		e.stringer = t.goType.Implements(reflect.TypeFor[fmt.Stringer]())
	} else if t.Enum != nil {
		e.stringer = t.Enum.stringer
		e.cache = t.Enum.cache
	}
	if !e.stringer && len(declared) == 0 {
		return nil
	}
	for _, name := range declared {
		e.declared = append(e.declared, printable.Clean(name))
	}
	return e
}

// Append appends the name of a value, or its number if it has no name. bits is the value widened to
// 64 bits. If String panicked, a note that describes the panic follows the number.
func (e *Enum) Append(dst []byte, bits uint64) (text []byte, panicked bool) {
	name, fault := e.Name(bits)
	if name != "" {
		return append(dst, name...), false
	}
	dst = appendInteger(dst, e.typ, bits)
	if fault != "" {
		dst = appendNote(append(dst, ' '), fault)
	}
	return dst, fault != ""
}

// Name returns the name of a value, or the description of a panic in String. Both are empty if the
// value has no name.
func (e *Enum) Name(bits uint64) (name, fault string) {
	if bits < uint64(len(e.declared)) && e.declared[bits] != "" {
		return e.declared[bits], ""
	}
	if !e.stringer {
		return "", ""
	}
	e.mutex.RLock()
	entry, ok := e.cache[bits]
	e.mutex.RUnlock()
	if ok || e.typ.recorded != nil { // a recorded type has no String to call, only its cache
		return entry.text, entry.fault
	}
	e.mutex.Lock()
	defer e.mutex.Unlock()
	entry, ok = e.cache[bits]
	if !ok {
		entry = e.callString(bits)
		if len(e.cache) < maxCachedNames {
			e.cache[bits] = entry
		}
	}
	return entry.text, entry.fault
}

func (e *Enum) callString(bits uint64) (entry enumName) {
	value := reflect.New(e.typ.goType).Elem()
	number := string(appendInteger(nil, e.typ, bits))
	if e.typ.IsSigned() {
		value.SetInt(int64(bits))
	} else {
		value.SetUint(bits)
	}
	defer func() {
		if cause := recover(); cause != nil {
			entry.fault = printable.Clean(fmt.Sprintf("%s(%s)"+PanicMark+"%v", e.typ, number, cause))
		}
	}()
	text := value.Interface().(fmt.Stringer).String()
	if text == e.typ.Name+"("+number+")" {
		return enumName{} // the stringer tool's way to say that there is no name
	}
	return enumName{text: printable.Clean(text)}
}

// Value finds a value by its name, first exactly and then ignoring case. String cannot be inverted,
// so besides the declared names it tries only the small values and the single bits; see Probes.
func (e *Enum) Value(name string) (uint64, bool) {
	name = strings.TrimSpace(name)
	names, values := e.List()
	for i := range names {
		if names[i] == name {
			return values[i], true
		}
	}
	for i := range names {
		if strings.EqualFold(names[i], name) {
			return values[i], true
		}
	}
	return 0, false
}

// List returns the names that Value can find, and their values.
func (e *Enum) List() (names []string, values []uint64) {
	for _, bits := range e.Probes() {
		if name, _ := e.Name(bits); name != "" {
			names = append(names, name)
			values = append(values, bits)
		}
	}
	return names, values
}

// Probes returns the values that List tries: the small ones, each single bit, and -1 if the type is
// signed. For a one-byte type, that includes every non-negative value.
func (e *Enum) Probes() []uint64 {
	signed := e.typ.IsSigned()
	width := int(8 * e.typ.Size)
	if signed {
		width--
	}
	var values []uint64
	smallValues := uint64(max(probedValues, len(e.declared)))
	for bits := uint64(0); bits < smallValues && bits>>width == 0; bits++ {
		values = append(values, bits)
	}
	for bit := 8; bit < width; bit++ {
		values = append(values, 1<<bit)
	}
	if signed {
		values = append(values, ^uint64(0))
	}
	return values
}

// PanicMark appears in the text of a value whose String method panicked.
const PanicMark = ".String panicked: "

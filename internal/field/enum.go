package field

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"sync"
)

const (
	// maxCachedNames bounds the memory for a type, such as an ID, whose every value prints differently.
	maxCachedNames = 1 << 14
	// probedValues is how many values from zero up are asked for their name in a look-up by name.
	probedValues = 256
)

// Enum names the values of an integer type, by a declared list or else by its String method.
// It is safe for concurrent use.
type Enum struct {
	typ      reflect.Type
	declared []string
	stringer bool

	mutex sync.RWMutex
	cache map[uint64]enumName
}

type enumName struct{ text, fault string }

// NewEnum returns nil if the type is no integer, or if nothing names its values. The i-th
// declared name is for the value i.
func NewEnum(t reflect.Type, declared []string) *Enum {
	stringer := t.Implements(reflect.TypeFor[fmt.Stringer]())
	if !IsInteger(t.Kind()) || !stringer && len(declared) == 0 {
		return nil
	}
	e := &Enum{typ: t, stringer: stringer, cache: map[uint64]enumName{}}
	for _, name := range declared {
		e.declared = append(e.declared, Clean(name))
	}
	return e
}

// Append appends a value's name, or else its number. If String panicked, the text and fault say how.
func (e *Enum) Append(dst []byte, bits uint64) (text []byte, fault string) {
	name, fault := e.name(bits)
	if name != "" {
		return append(dst, name...), ""
	}
	if dst = appendBits(dst, e.typ.Kind(), bits); fault != "" {
		dst = append(append(append(dst, " <"...), fault...), '>')
	}
	return dst, fault
}

func appendBits(dst []byte, kind reflect.Kind, bits uint64) []byte {
	if IsSigned(kind) {
		return strconv.AppendInt(dst, int64(bits), 10)
	}
	return strconv.AppendUint(dst, bits, 10)
}

func (e *Enum) name(bits uint64) (name, fault string) {
	if bits < uint64(len(e.declared)) && e.declared[bits] != "" {
		return e.declared[bits], ""
	}
	if !e.stringer {
		return "", ""
	}
	e.mutex.RLock()
	entry, ok := e.cache[bits]
	e.mutex.RUnlock()
	if ok {
		return entry.text, entry.fault
	}
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if entry, ok = e.cache[bits]; !ok {
		entry = e.callString(bits)
		if len(e.cache) < maxCachedNames {
			e.cache[bits] = entry
		}
	}
	return entry.text, entry.fault
}

func (e *Enum) callString(bits uint64) (entry enumName) {
	value := reflect.New(e.typ).Elem()
	number := string(appendBits(nil, e.typ.Kind(), bits))
	if IsSigned(e.typ.Kind()) {
		value.SetInt(int64(bits))
	} else {
		value.SetUint(bits)
	}
	defer func() {
		if cause := recover(); cause != nil {
			entry.fault = Clean(fmt.Sprintf("%s(%s)"+PanicMark+"%v", e.typ, number, cause))
		}
	}()
	text := value.Interface().(fmt.Stringer).String()
	if text == e.typ.Name()+"("+number+")" {
		return enumName{} // the stringer tool's way to say that there is no name
	}
	return enumName{text: Clean(text)}
}

// Value finds a value by its name, as typed and then ignoring case. Beyond the declared names it
// tries the small values and the single bits, since String cannot be run backwards.
func (e *Enum) Value(name string) (uint64, bool) {
	name = strings.TrimSpace(name)
	names, values := e.Known()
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

// Known lists the names that Value finds, and their values.
func (e *Enum) Known() (names []string, values []uint64) {
	width, signed := e.typ.Bits(), IsSigned(e.typ.Kind())
	if signed {
		width--
	}
	try := func(bits uint64) {
		if name, _ := e.name(bits); name != "" {
			names, values = append(names, name), append(values, bits)
		}
	}
	for bits := uint64(0); bits < uint64(max(probedValues, len(e.declared))) && bits>>width == 0; bits++ {
		try(bits)
	}
	for bit := 8; bit < width; bit++ {
		try(1 << bit)
	}
	if signed {
		try(^uint64(0))
	}
	return names, values
}

// PanicMark is in the text of a value whose String method panicked.
const PanicMark = ".String panicked: "

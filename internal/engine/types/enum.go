package types

import (
	"fmt"
	"reflect"
	"strings"
	"sync"

	"github.com/massdebug/massdebug/internal/base/printable"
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
	typ      *Type
	declared []string
	stringer bool

	mutex sync.RWMutex
	cache map[uint64]enumName
}

type enumName struct{ text, fault string }

// newEnum returns nil if the type is no integer, or if nothing names its values. The i-th
// declared name is for the value i.
func newEnum(t *Type, declared []string) *Enum {
	if !t.IsInteger() {
		return nil
	}
	e := &Enum{typ: t, cache: map[uint64]enumName{}}
	if t.recorded == nil {
		e.stringer = t.goType.Implements(reflect.TypeFor[fmt.Stringer]())
	} else if t.Enum != nil {
		e.stringer, e.cache = t.Enum.stringer, t.Enum.cache
	}
	if !e.stringer && len(declared) == 0 {
		return nil
	}
	for _, name := range declared {
		e.declared = append(e.declared, printable.Clean(name))
	}
	return e
}

// Append appends the name of a value, widened to 64 bits, or else its number. If String panicked,
// the text says how.
func (e *Enum) Append(dst []byte, bits uint64) (text []byte, panicked bool) {
	name, fault := e.Name(bits)
	if name != "" {
		return append(dst, name...), false
	}
	if dst = appendInteger(dst, e.typ, bits); fault != "" {
		dst = appendNote(append(dst, ' '), fault)
	}
	return dst, fault != ""
}

// Name returns the name of a value, or how String panicked, or neither.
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
	if ok || e.typ.recorded != nil { // whose cache has all the names that there are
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

// Value finds a value by its name, as typed and then ignoring case. Beyond the declared names it
// tries the small values and the single bits, since String cannot be run backwards.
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

// List returns the names that Value finds, and their values.
func (e *Enum) List() (names []string, values []uint64) {
	for _, bits := range e.Probes() {
		if name, _ := e.Name(bits); name != "" {
			names, values = append(names, name), append(values, bits)
		}
	}
	return names, values
}

// Probes returns the values that List tries. They are all that a single byte can have, but for the
// negative ones.
func (e *Enum) Probes() (values []uint64) {
	width, signed := int(8*e.typ.Size), e.typ.IsSigned()
	if signed {
		width--
	}
	for bits := uint64(0); bits < uint64(max(probedValues, len(e.declared))) && bits>>width == 0; bits++ {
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

// PanicMark is in the text of a value whose String method panicked.
const PanicMark = ".String panicked: "

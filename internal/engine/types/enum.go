package types

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/massdebug/massdebug/internal/base/printable"
)

// maxCachedNames limits the cache for a type, such as an ID, whose values all print differently.
const maxCachedNames = 1 << 14

// Enum names the values of an integer type. A name comes from the declared list, or else from the
// type's String method. An Enum is safe for concurrent use.
//
// Pass it only values that the world holds or has held. On any other, String may hang or end the process.
type Enum struct {
	typ      *Type
	declared []string
	stringer bool
	// constants are from the source of a recorded program. They count as declared names, and fill the cache.
	constants []Constant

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
		e.constants = t.Enum.constants
		e.cache = t.Enum.cache
	}
	if !e.stringer && len(declared) == 0 && len(e.constants) == 0 {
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
	if !e.stringer && len(e.constants) == 0 {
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

// HasString reports whether a String method may give names besides the declared ones.
func (e *Enum) HasString() bool { return e.stringer }

// DeclaredValue finds a value by its declared name, first exactly and then ignoring case.
func (e *Enum) DeclaredValue(name string) (uint64, bool) {
	name = strings.TrimSpace(name)
	i := slices.Index(e.declared, name)
	if i < 0 {
		i = slices.IndexFunc(e.declared, func(other string) bool { return strings.EqualFold(other, name) })
	}
	if i < 0 {
		return e.constantNamed(name)
	}
	return uint64(i), name != ""
}

// DeclaredNames returns a new list of the declared names.
func (e *Enum) DeclaredNames() []string {
	return slices.DeleteFunc(slices.Clone(e.declared), func(name string) bool { return name == "" })
}

// RecordedValues returns a new list of the values whose names a recording has looked up. The type must be
// from a recording.
func (e *Enum) RecordedValues() []uint64 { return slices.Collect(maps.Keys(e.cache)) }

// SameName reports whether a result of String is the name that the user has typed. Letter case counts only in a
// name of one letter, since such names tend to come in both cases.
func SameName(name, typed string) bool {
	typed = strings.TrimSpace(typed)
	if utf8.RuneCountInString(typed) <= 1 {
		return name == typed && name != ""
	}
	return strings.EqualFold(name, typed)
}

// PanicMark appears in the text of a value whose String method panicked.
const PanicMark = ".String panicked: "

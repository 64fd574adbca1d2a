package types

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/base/printable"
)

// The limits on the descriptions that Load accepts.
const (
	MaxDescriptions  = 1 << 14
	maxFieldsPerType = 1 << 16 // as countFields counts them
	maxFieldsInAll   = 1 << 21
	maxTextBytes     = 1 << 16
)

// Recorded is the context that is needed to read the values of a recording's types.
type Recorded struct {
	// WordBytes is the size of a pointer on the machine that made the recording.
	WordBytes int
	// Heap returns the bytes that recorded references point into. Any worker may call it.
	Heap func() []byte
	// HeapNumber says which heap that is. Two moments with the same number give a target the same offset.
	HeapNumber func() uint64
	// Storage is used only to split handles.
	Storage ecs.Storage
	// Constants may be nil.
	Constants ConstantsFunc

	types []*Type
}

// Load builds types from their descriptions. The descriptions are not trusted: Load checks everything
// that a [Value] relies on.
func Load(list []Description, names []EnumName, from Recorded) ([]*Type, error) {
	if len(list) > MaxDescriptions {
		return nil, fmt.Errorf("%d types are over the limit of %d", len(list), MaxDescriptions)
	}
	if from.WordBytes != 4 && from.WordBytes != 8 {
		return nil, fmt.Errorf("a pointer has 4 or 8 bytes, not %d", from.WordBytes)
	}
	set := &Set{storage: from.Storage}
	for range list {
		from.types = append(from.types, &Type{set: set, recorded: &from})
	}
	for i := range list {
		if err := from.load(from.types[i], &list[i]); err != nil {
			return nil, fmt.Errorf("type %d, %.80q: %w", i, list[i].Text, err)
		}
	}
	fieldCounts := map[*Type]int64{}
	var totalFields int64
	for i, t := range from.types {
		fields := countFields(t, fieldCounts)
		totalFields += fields
		if fields > maxFieldsPerType || totalFields > maxFieldsInAll {
			return nil, fmt.Errorf(
				"type %d, %.80q, contains itself, or is over the limit of %d fields in a type and %d in all",
				i, t.Text, maxFieldsPerType, maxFieldsInAll)
		}
		if !from.fits(t) {
			return nil, fmt.Errorf("type %d, %.80q: its parts do not fit its %d bytes", i, t.Text, t.Size)
		}
		if t.Role == Ordinary {
			t.Members = slices.DeleteFunc(slices.Clone(t.Fields), isFiller)
		}
	}
	for _, name := range names {
		if uint(name.Type) >= uint(len(list)) || from.types[name.Type].Enum == nil {
			return nil, fmt.Errorf("type %d has a name for a value, but is no enum", name.Type)
		}
		from.types[name.Type].Enum.cache[name.Value] = enumName{cleanText(name.Name), cleanText(name.Fault)}
	}
	for _, t := range from.types {
		from.nameConstants(t)
	}
	finish(from.types...)
	return from.types, nil
}

func cleanText(text string) string { return printable.CleanWithin(text, maxTextBytes) }

// load fills in t from its description.
func (r *Recorded) load(t *Type, d *Description) error {
	var firstErr error // from typeAt or checkedSize
	typeAt := func(number int) *Type {
		if uint(number) >= uint(len(r.types)) {
			firstErr = cmp.Or(firstErr, fmt.Errorf("there is no type %d", number))
			return t
		}
		return r.types[number]
	}
	checkedSize := func(n int64) uintptr {
		if n < 0 || n > math.MaxInt32 {
			firstErr = cmp.Or(firstErr, errors.New("a size is over the limit of 2 GiB"))
		}
		return uintptr(n)
	}
	t.Size = checkedSize(d.Size)
	t.Name = cleanText(d.Name)
	t.Package = cleanText(d.Package)
	t.Text = cleanText(d.Text)
	t.namesake = d.Namesake
	if d.LeftOut != "" {
		t.Role = LeftOut
		t.Reason = cleanText(d.LeftOut)
		if d.HidesFloats {
			t.Actual = &Type{FloatParts: make([]Part, 1)} // a stand-in for which HasFloats is true
		}
		return firstErr
	}

	t.Kind = kindNamed(d.Kind)
	role := slices.Index(roleNames, d.Role)
	if t.Kind == reflect.Invalid || role < 0 {
		return fmt.Errorf("there is no kind %.20q of role %.20q", d.Kind, d.Role)
	}
	t.Role = Role(role)
	t.Ignored = d.Ignored
	switch t.Kind {
	case reflect.Struct:
		for _, f := range d.Fields {
			t.Fields = append(t.Fields, Field{
				Name:      cleanText(f.Name),
				Offset:    checkedSize(f.Offset),
				Type:      typeAt(f.Type),
				Embedded:  f.Embedded,
				PrivateTo: f.PrivateTo,
			})
		}
	case reflect.Array:
		t.Len = int(checkedSize(d.Len))
		t.Elem = typeAt(d.Elem)
	case reflect.Map:
		t.Key = typeAt(d.Key)
		t.Elem = typeAt(d.Elem)
	case reflect.Pointer, reflect.Slice:
		t.Elem = typeAt(d.Elem)
	}
	if d.Named && t.IsInteger() {
		t.Enum = &Enum{typ: t, stringer: true, cache: map[uint64]enumName{}}
	}
	return firstErr
}

// kindNamed is the inverse of reflect.Kind.String. It returns Invalid for an unknown name.
func kindNamed(name string) reflect.Kind {
	for kind := reflect.Bool; kind <= reflect.UnsafePointer; kind++ {
		if kind.String() == name {
			return kind
		}
	}
	return reflect.Invalid
}

// countFields counts a type and its fields, including those of nested structs and of each element of
// a short array. It returns more than maxFieldsPerType for a type that contains itself. counts caches
// the results.
func countFields(t *Type, counts map[*Type]int64) int64 {
	if count, known := counts[t]; known {
		return count
	}
	const tooMany = maxFieldsPerType + 1
	counts[t] = tooMany // what the recursion finds if it comes back to t
	count := int64(1)
	for _, f := range t.Fields {
		count += countFields(f.Type, counts)
	}
	if t.Kind == reflect.Array {
		elements := 1
		if t.Size <= shortArrayBytes {
			elements = max(t.Len, 1)
		}
		count += int64(elements) * countFields(t.Elem, counts)
	}
	counts[t] = min(count, tooMany)
	return counts[t]
}

// fits reports whether every read of a value of type t stays within t.Size.
func (r *Recorded) fits(t *Type) bool {
	size, word := int64(t.Size), int64(r.WordBytes)
	switch {
	case t.Role == LeftOut:
		return true
	case t.Role == Entity && size != 8:
		return false
	case t.Role == Duration && t.Kind != reflect.Int64:
		return false
	case t.Role == Time && (t.Kind != reflect.Struct || size < TimeBytes):
		return false
	}
	switch t.Kind {
	case reflect.Struct:
		end := int64(0)
		for _, f := range t.Fields {
			if int64(f.Offset) < end {
				return false
			}
			end = int64(f.Offset) + int64(f.Type.Size)
		}
		return end <= size
	case reflect.Array:
		return size == int64(t.Len)*int64(t.Elem.Size)
	case reflect.Bool, reflect.Int8, reflect.Uint8:
		return size == 1
	case reflect.Int16, reflect.Uint16:
		return size == 2
	case reflect.Int32, reflect.Uint32, reflect.Float32:
		return size == 4
	case reflect.Int64, reflect.Uint64, reflect.Float64, reflect.Complex64:
		return size == 8
	case reflect.Complex128:
		return size == 16
	case reflect.String, reflect.Interface:
		return size == 2*word
	case reflect.Slice:
		return size == 3*word
	}
	return size == word
}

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

// The limits on descriptions. A type's weight is its fields, with those of the structs and short
// arrays in it.
const (
	MaxDescriptions      = 1 << 14
	maxWeight, allWeight = 1 << 16, 1 << 21
	maxTextBytes         = 1 << 16
)

// Recorded is what the values of some descriptions are read with.
type Recorded struct {
	// WordBytes is the size of a pointer where they were recorded.
	WordBytes int
	// Heap returns what references lead into. Any worker may call it.
	Heap func() []byte
	// Storage is asked only to split handles.
	Storage ecs.Storage

	types []*Type
}

// Load returns the types of some descriptions, which may come from anywhere: it checks all that a
// [Value] relies on.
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
	weights, total := map[*Type]int64{}, int64(0)
	for i, t := range from.types {
		weight := weigh(t, weights)
		if total += weight; weight > maxWeight || total > allWeight {
			return nil, fmt.Errorf("type %d, %.80q, contains itself, or is over the limit of %d fields in a type and %d in all", i, t.Text, maxWeight, allWeight)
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
	finish(from.types...)
	return from.types, nil
}

func cleanText(text string) string { return printable.CleanWithin(text, maxTextBytes) }

func (r *Recorded) load(t *Type, d *Description) (err error) {
	find := func(number int) *Type {
		if uint(number) >= uint(len(r.types)) {
			err = cmp.Or(err, fmt.Errorf("there is no type %d", number))
			return t
		}
		return r.types[number]
	}
	size := func(n int64) uintptr {
		if n < 0 || n > math.MaxInt32 {
			err = cmp.Or(err, errors.New("a size is over the limit of 2 GiB"))
		}
		return uintptr(n)
	}
	t.Size, t.Name, t.Package, t.Text, t.namesake = size(d.Size), cleanText(d.Name), cleanText(d.Package), cleanText(d.Text), d.Namesake
	if d.LeftOut != "" {
		if t.Role, t.Reason = LeftOut, cleanText(d.LeftOut); d.HidesFloats {
			t.Actual = &Type{FloatParts: make([]Part, 1)}
		}
		return err
	}

	for t.Kind = reflect.UnsafePointer; t.Kind != reflect.Invalid && t.Kind.String() != d.Kind; {
		t.Kind--
	}
	role := slices.Index(roleNames, d.Role)
	if t.Kind == reflect.Invalid || role < 0 {
		return fmt.Errorf("there is no kind %.20q of role %.20q", d.Kind, d.Role)
	}
	t.Role, t.Ignored = Role(role), d.Ignored
	switch t.Kind {
	case reflect.Struct:
		for _, f := range d.Fields {
			t.Fields = append(t.Fields, Field{cleanText(f.Name), size(f.Offset), find(f.Type), f.Embedded, f.PrivateTo})
		}
	case reflect.Array:
		t.Len, t.Elem = int(size(d.Len)), find(d.Elem)
	case reflect.Map:
		t.Key, t.Elem = find(d.Key), find(d.Elem)
	case reflect.Pointer, reflect.Slice:
		t.Elem = find(d.Elem)
	}
	if d.Named && t.IsInteger() {
		t.Enum = &Enum{typ: t, stringer: true, cache: map[uint64]enumName{}}
	}
	return err
}

// weigh returns more than maxWeight for a type that contains itself.
func weigh(t *Type, weights map[*Type]int64) int64 {
	if weight, known := weights[t]; known {
		return weight
	}
	weights[t] = maxWeight + 1
	weight := int64(1)
	for _, f := range t.Fields {
		weight += weigh(f.Type, weights)
	}
	if t.Kind == reflect.Array && t.Size <= shortArrayBytes {
		weight += int64(max(t.Len, 1)) * weigh(t.Elem, weights)
	} else if t.Kind == reflect.Array {
		weight += weigh(t.Elem, weights)
	}
	weights[t] = min(weight, maxWeight+1)
	return weights[t]
}

// fits reports whether all that is read of a value lies within its size.
func (r *Recorded) fits(t *Type) bool {
	size, word := int64(t.Size), int64(r.WordBytes)
	switch {
	case t.Role == LeftOut:
		return true
	case t.Role == Entity && size != 8, t.Role == Duration && t.Kind != reflect.Int64, t.Role == Time && (t.Kind != reflect.Struct || size < TimeBytes):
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

package search

import (
	"math/bits"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"github.com/massdebug/massdebug/internal/engine/types"
)

// maxVocabulary is how many values of one type a vocabulary takes in. A type such as an ID has a name for
// every entity.
const maxVocabulary = 1 << 12

// Vocabulary holds the values of enums that searches have met in a live world. A String method cannot be
// inverted, and must not be tried on other values, so these are all that a name can be found among.
//
// Programs that share a Vocabulary must run on one goroutine. The zero value is empty.
type Vocabulary struct {
	byType map[reflect.Type]*types.ValueSet
	// version counts the changes.
	version int
}

// valuesOf returns the values of an integer type that have been met, or that a recording has.
func (v *Vocabulary) valuesOf(t *types.Type) *types.ValueSet {
	if t.GoType() == nil {
		return types.NewValueSet(t.Format(), t.Enum.RecordedValues())
	}
	if set := v.byType[t.GoType()]; set != nil {
		return set
	}
	return new(types.ValueSet)
}

// add adds values of a live type, and returns all of them.
func (v *Vocabulary) add(t *types.Type, values []uint64) *types.ValueSet {
	if v.byType == nil {
		v.byType = map[reflect.Type]*types.ValueSet{}
	}
	v.byType[t.GoType()] = types.NewValueSet(t.Format(), append(values, v.valuesOf(t).Values...))
	v.version++
	return v.valuesOf(t)
}

// namedValue is a value that has been met, and its name, which may be empty.
type namedValue struct {
	value uint64
	name  string
	// flags has the parts of a name such as "Wet|Burning". It is nil unless there is one for each set bit.
	flags []string
}

// glossary lists the values of one type that have been met, in ascending order.
type glossary struct {
	typ     *types.Type
	met     *types.ValueSet
	entries []namedValue
}

func (v *Vocabulary) glossaryOf(t *types.Type) glossary {
	g := glossary{typ: t, met: v.valuesOf(t)}
	for _, value := range g.met.Values {
		name, _ := t.Enum.Name(value)
		setBits := bits.OnesCount64(value & t.Format().AllBits())
		g.entries = append(g.entries, namedValue{value: value, name: name, flags: splitFlags(name, setBits)})
	}
	return g
}

// splitFlags splits a name into at least count parts, or returns nil.
func splitFlags(name string, count int) []string {
	if count == 0 {
		return nil
	}
	isPunctuation := func(r rune) bool { return strings.ContainsRune("|,+;/[]{}", r) }
	parts := strings.FieldsFunc(name, isPunctuation)
	if len(parts) < count {
		parts = strings.FieldsFunc(name, func(r rune) bool { return isPunctuation(r) || unicode.IsSpace(r) })
	}
	if len(parts) < count {
		return nil
	}
	for i := range parts {
		parts[i] = strings.TrimSpace(parts[i])
	}
	return parts
}

// valueNamed returns the lowest value with a name. A match in exact letter case beats any other.
func (g glossary) valueNamed(name string) (uint64, bool) {
	i := slices.IndexFunc(g.entries, func(e namedValue) bool { return e.name != "" && e.name == name })
	if i < 0 {
		i = slices.IndexFunc(g.entries, func(e namedValue) bool { return types.SameName(e.name, name) })
	}
	if i < 0 {
		return 0, false
	}
	return g.entries[i].value, true
}

// flagNamed finds the bit of a flag that has only occurred together with others. It returns 0 if no name lists
// the flag.
//
// Flags that have always occurred together cannot be told apart. They get their common bits in the order in
// which they are listed, and isSure is false. Any such choice gives the same answers on the values so far.
func (g glossary) flagNamed(name string) (flag uint64, isSure bool) {
	candidates := g.bitsOccurringWith(name)
	if bits.OnesCount64(candidates) <= 1 {
		return g.typ.Format().Widen(candidates), candidates != 0
	}
	first := slices.IndexFunc(g.entries, func(e namedValue) bool { return e.lists(name) })
	left := candidates
	for _, other := range g.entries[first].flags {
		if types.SameName(other, name) {
			break
		}
		if g.bitsOccurringWith(other) == candidates {
			left &= left - 1
		}
	}
	return g.typ.Format().Widen(left & -left), false
}

// bitsOccurringWith returns the bits that are set in just those values whose names list a flag.
func (g glossary) bitsOccurringWith(flag string) uint64 {
	common := g.typ.Format().AllBits()
	listed := false
	for _, e := range g.entries {
		if e.lists(flag) {
			common &= e.value
			listed = true
		} else if e.flags != nil {
			common &^= e.value
		}
	}
	if !listed {
		return 0
	}
	return common
}

func (e namedValue) lists(flag string) bool {
	return slices.ContainsFunc(e.flags, func(other string) bool { return types.SameName(other, flag) })
}

// listsAllFlags reports whether the name of every value lists the flags in it.
func (g glossary) listsAllFlags() bool {
	return !slices.ContainsFunc(g.entries, func(e namedValue) bool { return e.value != 0 && e.flags == nil })
}

// isOfFlags reports whether the names show that the type is a set of flags, and list those of every value.
func (g glossary) isOfFlags() bool {
	isCombination := func(e namedValue) bool { return len(e.flags) > 1 && e.value&(e.value-1) != 0 }
	return g.listsAllFlags() && slices.ContainsFunc(g.entries, isCombination)
}

// bitsMet returns the bits that are set in any value.
func (g glossary) bitsMet() uint64 {
	var all uint64
	for _, e := range g.entries {
		all |= e.value
	}
	return all
}

// names lists the declared names and those that have been met, each once. With asFlags, it lists the parts of
// the names instead.
func (g glossary) names(asFlags bool) []string {
	names := g.typ.Enum.DeclaredNames()
	listed := map[string]bool{"": true}
	for _, name := range names {
		listed[name] = true
	}
	for _, e := range g.entries {
		parts := []string{e.name}
		if asFlags && e.flags != nil {
			parts = e.flags
		}
		for _, name := range parts {
			if !listed[name] {
				listed[name] = true
				names = append(names, name)
			}
		}
	}
	return names
}

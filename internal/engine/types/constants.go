package types

import (
	"slices"
	"strings"
)

// Constant is a name that the recorded program's source gives to a value, which is widened to 64 bits.
type Constant struct {
	Name  string
	Value uint64
}

// ConstantsFunc lists the constants of a named integer type. Of two with one value, the earlier one is printed.
// Either all of them have a name, or none has.
type ConstantsFunc func(pkg, name string) []Constant

// MayLackConstants reports whether t is a recorded integer type whose values have no names, although the program's
// source could give them some.
func (t *Type) MayLackConstants() bool {
	hasSource := t.recorded != nil && t.recorded.Constants != nil
	isPlain := t.Role == Ordinary && t.IsInteger() && t.Enum == nil
	return hasSource && isPlain && t.Package != "" && !isStandardLibrary(t.Package)
}

// nameConstants makes an enum of a recorded integer type that has constants, and had no String method.
func (r *Recorded) nameConstants(t *Type) {
	if !t.MayLackConstants() {
		return
	}
	constants := r.Constants(t.Package, t.Name)
	if len(constants) == 0 {
		return
	}
	t.HasConstants = true
	if constants[0].Name == "" {
		return
	}
	t.Enum = &Enum{typ: t, constants: constants, cache: map[uint64]enumName{}}
	for _, c := range slices.Backward(constants) {
		t.Enum.cache[c.Value] = enumName{text: cleanText(c.Name)}
	}
}

// constantNamed finds a constant by its name, first exactly and then ignoring case.
func (e *Enum) constantNamed(name string) (uint64, bool) {
	i := slices.IndexFunc(e.constants, func(c Constant) bool { return c.Name == name })
	if i < 0 {
		i = slices.IndexFunc(e.constants, func(c Constant) bool { return strings.EqualFold(c.Name, name) })
	}
	if i < 0 {
		return 0, false
	}
	return e.constants[i].Value, true
}

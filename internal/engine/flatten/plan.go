package flatten

import (
	"reflect"
	"slices"

	"github.com/massdebug/massdebug/internal/engine/types"
)

// Plan is what flattening the values of one type takes, beyond a copy.
type Plan struct {
	Type *types.Type
	// Number is that of the type's description.
	Number int

	rewrites, enums []fix
	elem, key       *Plan
	names           int // of an enum: how many have been asked for
}

// fix is a part of a value that needs attention.
type fix struct {
	offset, size int
	plan         *Plan // of the part's type
}

// IsPlain reports whether a copy of a value is all that is needed.
func (p *Plan) IsPlain() bool { return len(p.rewrites) == 0 }

// HasWideEnums reports whether [Worker.NameEnums] has anything to do.
func (p *Plan) HasWideEnums() bool { return len(p.enums) > 0 }

// Plan returns that of a type. It is not for use while workers run.
func (f *Flattener) Plan(t *types.Type) *Plan {
	number, first := f.Number(t), len(f.plans)
	for i := first; i < len(f.Types); i++ {
		f.plans = append(f.plans, &Plan{Type: f.Types[i], Number: i})
	}
	for _, p := range f.plans[first:] {
		if p.rewrites, p.enums = f.appendFixes(nil, p.Type, 0, isRewritten), f.appendFixes(nil, p.Type, 0, isWideEnum); p.Type.Role == types.LeftOut {
			continue
		}
		if p.Type.Elem != nil {
			p.elem = f.plans[f.Number(p.Type.Elem)]
		}
		if p.Type.Key != nil {
			p.key = f.plans[f.Number(p.Type.Key)]
		}
		if p.Type.Enum != nil {
			for _, value := range p.Type.Enum.Probes() {
				f.name(p, value)
			}
		}
	}
	return f.plans[number]
}

// appendFixes finds the parts of some sort. An array that has any is one fix.
func (f *Flattener) appendFixes(fixes []fix, t *types.Type, offset int, wanted func(*types.Type) bool) []fix {
	switch {
	case t.Size == 0:
	case t.Role == types.Ordinary && t.Kind == reflect.Struct:
		for _, m := range t.Members {
			fixes = f.appendFixes(fixes, m.Type, offset+int(m.Offset), wanted)
		}
	case contains(t, wanted):
		fixes = append(fixes, fix{offset, int(t.Size), f.plans[f.Number(t)]})
	}
	return fixes
}

func contains(t *types.Type, wanted func(*types.Type) bool) bool {
	switch {
	case t.Role == types.Ordinary && t.Kind == reflect.Struct:
		return slices.ContainsFunc(t.Members, func(m types.Field) bool { return contains(m.Type, wanted) })
	case t.Role == types.Ordinary && t.Kind == reflect.Array:
		return contains(t.Elem, wanted)
	}
	return wanted(t)
}

func isRewritten(t *types.Type) bool {
	return t.Role == types.LeftOut || t.Role != types.Entity && !t.IsScalar()
}

// isWideEnum reports whether an integer with a String method can have values that were not probed.
func isWideEnum(t *types.Type) bool { return t.Enum != nil && (t.Size > 1 || t.IsSigned()) }

// The limits on the values whose names are kept. A type such as an ID has a name for every entity.
const maxNamesOfType, maxNames = 1 << 12, 1 << 16

type enumValue struct {
	plan  *Plan
	value uint64
}

// name asks for the name of a value, unless it has. It reports whether there is room for more.
func (f *Flattener) name(p *Plan, value uint64) bool {
	if p.names >= maxNamesOfType || len(f.named) >= maxNames {
		return false
	}
	if _, known := f.named[enumValue{p, value}]; !known {
		f.named[enumValue{p, value}], p.names = struct{}{}, p.names+1
		if name, fault := p.Type.Enum.Name(value); name != "" || fault != "" {
			f.EnumNames = append(f.EnumNames, types.EnumName{Type: p.Number, Value: value, Name: name, Fault: fault})
		}
	}
	return true
}

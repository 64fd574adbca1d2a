package flatten

import (
	"reflect"
	"slices"

	"github.com/massdebug/massdebug/internal/engine/types"
)

// Plan lists what must be done to flatten a value of one type, after the value has been copied.
type Plan struct {
	Type *types.Type
	// Number is the index of the type's description in the flattener's List.
	Number int

	rewrites  []part // the parts whose recorded form differs from their live form
	enums     []part // the parts that hold wide enums
	elem, key *Plan
	nameCount int // for an enum, how many of its names have been looked up
}

// part is a range of bytes within a value.
type part struct {
	offset, size int
	plan         *Plan // of the part's type
}

// IsPlain reports whether a value's recorded form is an exact copy of its bytes.
func (p *Plan) IsPlain() bool { return len(p.rewrites) == 0 }

// HasWideEnums reports whether [Worker.NameEnums] has anything to do.
func (p *Plan) HasWideEnums() bool { return len(p.enums) > 0 }

// Plan returns the plan of a type. While workers run, only a worker that holds the lock may call it.
func (f *Flattener) Plan(t *types.Type) *Plan {
	// Numbering a type also numbers the types that it refers to. Create all their plans before filling
	// any in, since the plans refer to each other.
	number := f.Number(t)
	firstNew := len(f.plans)
	for i := firstNew; i < len(f.Types); i++ {
		f.plans = append(f.plans, &Plan{Type: f.Types[i], Number: i})
	}
	for _, p := range f.plans[firstNew:] {
		p.rewrites = f.appendParts(nil, p.Type, 0, isRewritten)
		p.enums = f.appendParts(nil, p.Type, 0, isWideEnum)
		if p.Type.Role == types.LeftOut {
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
				f.recordName(p, value)
			}
		}
	}
	return f.plans[number]
}

// appendParts appends the parts of a value whose types are wanted, looking inside structs. An array that
// contains any wanted type becomes a single part.
func (f *Flattener) appendParts(parts []part, t *types.Type, offset int, wanted func(*types.Type) bool) []part {
	if t.Size == 0 {
		return parts
	}
	if t.Role == types.Ordinary && t.Kind == reflect.Struct {
		for _, m := range t.Members {
			parts = f.appendParts(parts, m.Type, offset+int(m.Offset), wanted)
		}
		return parts
	}
	if contains(t, wanted) {
		parts = append(parts, part{offset: offset, size: int(t.Size), plan: f.plans[f.Number(t)]})
	}
	return parts
}

// contains reports whether a type is wanted, or is a struct or an array with a wanted type inside.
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
	return t.Role == types.LeftOut || (t.Role != types.Entity && !t.IsScalar())
}

// isWideEnum reports whether a type is an integer with a String method that can have values beyond the
// ones that Plan probes. The names of such values must be looked up as they occur.
func isWideEnum(t *types.Type) bool { return t.Enum != nil && (t.Size > 1 || t.IsSigned()) }

// The limits on how many enum names are looked up. A type such as an ID has a name for every entity.
const (
	maxNamesPerType = 1 << 12
	maxNames        = 1 << 16
)

type enumValue struct {
	plan  *Plan
	value uint64
}

// recordName adds the name of an enum value to EnumNames, unless the value has been looked up before. It
// reports false, and does nothing, if a limit on names has been reached.
func (f *Flattener) recordName(p *Plan, value uint64) bool {
	if p.nameCount >= maxNamesPerType || len(f.named) >= maxNames {
		return false
	}
	key := enumValue{p, value}
	if _, known := f.named[key]; known {
		return true
	}
	f.named[key] = struct{}{}
	p.nameCount++
	if name, fault := p.Type.Enum.Name(value); name != "" || fault != "" {
		f.EnumNames = append(f.EnumNames, types.EnumName{Type: p.Number, Value: value, Name: name, Fault: fault})
	}
	return true
}

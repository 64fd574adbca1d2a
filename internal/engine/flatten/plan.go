package flatten

import (
	"reflect"
	"slices"

	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// Plan lists what must be done to flatten a value of one type.
type Plan struct {
	Type *types.Type
	// Number is the index of the type's description in the flattener's List.
	Number int

	leavesOut bool   // some of a value's own bytes must not be read
	copies    []part // if so, the parts that are copied
	rewrites  []part // the parts whose recorded form differs from their live form
	enums     []part // the parts that hold enums
	elem, key *Plan
	entries   *types.EntryReader   // for a map, once one has been read
	held      map[uintptr]heldType // for an interface, by its first word
	nameCount int                  // for an enum, how many of its names have been looked up
}

// heldType is a type that an interface has held.
type heldType struct {
	plan *Plan
	// isInline means that the interface's second word is the value, and not its address.
	isInline bool
}

// heldBy returns the type in an interface that is not nil. It asks reflect only once for each type.
func (f *Flattener) heldBy(v types.Value, p *Plan) heldType {
	typeWord := *kernel.At[uintptr](v.Column(), 0)
	held, known := p.held[typeWord]
	if !known {
		value := v.Elem()
		held.plan = f.Plan(value.Type)
		held.isInline = value.Column().Base == kernel.Field(v.Column(), WordBytes).Base
		if p.held == nil {
			p.held = map[uintptr]heldType{}
		}
		p.held[typeWord] = held
	}
	return held
}

// part is a range of bytes within a value.
type part struct {
	offset, size int
	plan         *Plan // of the part's type; nil for bytes that are only copied
}

// firstAfter returns the first row of a list whose part ends after the byte offset start. at is that part's
// distance from start, and is negative if the part begins before it.
func (p *part) firstAfter(start, stride int) (row, at int) {
	if skipped := start - p.offset - p.size; skipped >= 0 {
		row = skipped/stride + 1
	}
	return row, row*stride + p.offset - start
}

// IsPlain reports whether a value's recorded form is an exact copy of its bytes.
func (p *Plan) IsPlain() bool { return len(p.rewrites) == 0 && !p.leavesOut }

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
		p.enums = f.appendParts(nil, p.Type, 0, isEnum)
		p.leavesOut = contains(p.Type, isLeftOut)
		if p.leavesOut {
			p.copies = f.appendCopies(nil, p.Type, 0)
		}
		if p.Type.Role == types.LeftOut {
			continue
		}
		if p.Type.Elem != nil {
			p.elem = f.plans[f.Number(p.Type.Elem)]
		}
		if p.Type.Key != nil {
			p.key = f.plans[f.Number(p.Type.Key)]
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

// appendCopies appends the parts of a value that may be read, joining those that touch. An array of which only
// some bytes may be read becomes a single part with a plan.
func (f *Flattener) appendCopies(parts []part, t *types.Type, offset int) []part {
	last := len(parts) - 1
	switch {
	case t.Size == 0 || isLeftOut(t):
		return parts
	case !contains(t, isLeftOut):
		if last >= 0 && parts[last].plan == nil && parts[last].offset+parts[last].size == offset {
			parts[last].size += int(t.Size)
			return parts
		}
		return append(parts, part{offset: offset, size: int(t.Size)})
	case t.Kind == reflect.Array:
		return append(parts, part{offset: offset, size: int(t.Size), plan: f.plans[f.Number(t)]})
	}
	for _, m := range t.Members {
		parts = f.appendCopies(parts, m.Type, offset+int(m.Offset))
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

func isLeftOut(t *types.Type) bool { return t.Role == types.LeftOut }

func isRewritten(t *types.Type) bool { return !isLeftOut(t) && t.Role != types.Entity && !t.IsScalar() }

func isEnum(t *types.Type) bool { return t.Enum != nil }

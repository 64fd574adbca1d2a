package census

import (
	"bytes"
	"reflect"
	"slices"
	"sync"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/compare"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// A field is the unit in which writes are reported. Structs are split into their members, and anything else is one
// field with all that it holds or leads to.
type field struct {
	component *snapshot.Component // in the later snapshot
	name      Field
	offset    uintptr
	// before and after are its types in the two snapshots, since each moment of a recording may have its own.
	before, after *types.Type
	// mayShare says that it may lead to the data of another owner.
	mayShare bool
}

// A plan lists the fields of a component.
type plan struct {
	plain  []*field // those that are compared as bytes
	hashed []*field
}

func newPlan(c *snapshot.Component, before *types.Type) *plan {
	p := new(plan)
	p.add(field{component: c, name: Field{c.Name, c.Resource}, before: before, after: c.Type})
	return p
}

func (p *plan) add(f field) {
	t := f.after
	switch {
	case len(t.Parts) == 0 || len(f.before.Parts) == 0 || t.Size != f.before.Size:
		// There is nothing that both snapshots have.
	case t.Kind == reflect.Struct && t.Role == types.Ordinary && t.Standard == types.NotStandard:
		p.addMembers(f)
	case t.Solid || t.Role == types.Entity:
		p.plain = append(p.plain, &f)
	default:
		f.mayShare = compare.MayShare(t)
		p.hashed = append(p.hashed, &f)
	}
}

func (p *plan) addMembers(outer field) {
	for _, m := range outer.after.Members {
		isSame := func(other types.Field) bool { return other.Name == m.Name && other.Offset == m.Offset }
		i := slices.IndexFunc(outer.before.Members, isSame)
		if i < 0 {
			continue
		}
		p.add(field{
			component: outer.component,
			name:      Field{types.Join(outer.name.Path, m.Name), outer.name.Resource},
			offset:    outer.offset + m.Offset,
			before:    outer.before.Members[i].Type,
			after:     m.Type,
		})
	}
}

// valuesAt returns the field in each snapshot, given where its entity is in each. A resource needs no locations.
func (f *field) valuesAt(before, after *snapshot.Snapshot, was, is location) (earlier, later types.Value) {
	id := f.component.ID
	var columns [2]ecs.Column
	if f.component.Resource {
		columns[0] = before.Resource(before.Resources[id])
		columns[1] = after.Resource(f.component)
	} else {
		columns[0] = kernel.From(before.Column(was.table(), before.Components[id]), was.row())
		columns[1] = kernel.From(after.Column(is.table(), f.component), is.row())
	}
	return f.before.At(kernel.Field(columns[0], f.offset), 0), f.after.At(kernel.Field(columns[1], f.offset), 0)
}

// anyUnequal reports whether the field's own bytes differ in any of n rows.
func (f *field) anyUnequal(before, after ecs.Column, n int) bool {
	for start := 0; start < n; start += batch {
		if f.unequalRows(kernel.From(before, start), kernel.From(after, start), min(batch, n-start)) != 0 {
			return true
		}
	}
	return false
}

// batch is the most rows for one call of unequalRows.
const batch = 64

// unequalRows returns a bit for each row in which the field's own bytes differ.
func (f *field) unequalRows(before, after ecs.Column, n int) uint64 {
	before = kernel.Field(before, f.offset)
	after = kernel.Field(after, f.offset)
	switch f.after.Size {
	case 1:
		return unequalRows[[1]byte](before, after, n)
	case 2:
		return unequalRows[[2]byte](before, after, n)
	case 4:
		return unequalRows[[4]byte](before, after, n)
	case 8:
		return unequalRows[[8]byte](before, after, n)
	}
	var rows uint64
	for row := range n {
		if !bytes.Equal(kernel.Bytes(before, row, f.after.Size), kernel.Bytes(after, row, f.after.Size)) {
			rows |= 1 << row
		}
	}
	return rows
}

func unequalRows[T comparable](before, after ecs.Column, n int) uint64 {
	var rows uint64
	for row := range n {
		rows |= kernel.OneIf(*kernel.At[T](before, row) != *kernel.At[T](after, row)) << (row % 64)
	}
	return rows
}

// A heapComparison compares the heaps of two snapshots, when it is first asked. Most systems change nothing there, and
// a reference then needs no hash unless its own bytes have changed.
type heapComparison struct {
	once  sync.Once
	equal bool
}

// areEqual reports whether the heaps that a field points into are known to be equal. A nil comparison knows nothing.
func (h *heapComparison) areEqual(f *field) bool {
	if h == nil {
		return false
	}
	h.once.Do(func() {
		before, isRecorded := f.before.Heap()
		after, _ := f.after.Heap()
		h.equal = isRecorded && bytes.Equal(before, after)
	})
	return h.equal
}

package digest

// This file reads raw memory. It relies on each pointer leading to a value of its layout's type.

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"unsafe"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/field"
	"github.com/massdebug/massdebug/internal/kernel"
	"github.com/massdebug/massdebug/internal/schema"
)

const textBytes = 256

// components compares the two values of the current component. Types that share only their name
// are compared as wholes.
func (d *differ) components(a, b unsafe.Pointer) {
	layoutA, layoutB := d.rules.component(d.component[0].Type), d.rules.component(d.component[1].Type)
	switch {
	case layoutA == layoutB:
		d.values(layoutA, a, b, "", 0)
	case layoutB != nil && d.a.value(layoutA, a, 0) != d.b.value(layoutB, b, 0):
		d.report("", d.text(0, layoutA, a, ""), d.text(1, layoutB, b, ""))
	}
}

// values goes down to the smallest parts that differ, guided by their hashes.
func (d *differ) values(l *layout, a, b unsafe.Pointer, path string, depth int) {
	if d.full() || d.a.value(l, a, depth) == d.b.value(l, b, depth) {
		return
	}
	before := len(d.list)
	switch {
	case l.form == structForm:
		for _, m := range l.members {
			d.values(m.layout, unsafe.Add(a, m.offset), unsafe.Add(b, m.offset), field.Join(path, m.name), depth)
		}
	case l.form == arrayForm:
		d.lists(l.elem, a, b, l.typ.Len(), l.typ.Len(), path, depth)
	case depth >= MaxDepth:
	case l.form == sliceForm:
		firstA, lengthA := field.SliceAt(a)
		firstB, lengthB := field.SliceAt(b)
		d.lists(l.elem, firstA, firstB, lengthA, lengthB, path, depth+1)
	case l.form == mapForm:
		d.maps(l, a, b, path, depth+1)
	case l.form == pointerForm:
		if a, b := *(*unsafe.Pointer)(a), *(*unsafe.Pointer)(b); a != nil && b != nil {
			d.values(l.elem, a, b, path, depth+1)
		}
	case l.form == interfaceForm:
		a, b := field.ValueAt(l.typ, a).Elem(), field.ValueAt(l.typ, b).Elem()
		if a.IsValid() && b.IsValid() && a.Type() == b.Type() {
			d.values(d.rules.dynamic(a.Type()), field.Boxed(a), field.Boxed(b), path, depth+1)
		}
	}
	if len(d.list) == before {
		d.leaf(l, a, b, path)
	}
}

func (d *differ) lists(elem *layout, a, b unsafe.Pointer, lengthA, lengthB int, path string, depth int) {
	for i := 0; i < max(lengthA, lengthB) && !d.full(); i++ {
		var inA, inB unsafe.Pointer
		if i < lengthA {
			inA = unsafe.Add(a, uintptr(i)*elem.size)
		}
		if i < lengthB {
			inB = unsafe.Add(b, uintptr(i)*elem.size)
		}
		d.elements(elem, inA, inB, path+"["+strconv.Itoa(i)+"]", depth)
	}
}

func (d *differ) maps(l *layout, a, b unsafe.Pointer, path string, depth int) {
	type entry struct {
		hash   uint64
		key    string
		values [2]unsafe.Pointer
	}
	byKey := map[uint64]entry{}
	for side, table := range []unsafe.Pointer{a, b} {
		for iter := field.ValueAt(l.typ, table).MapRange(); iter.Next(); {
			key := field.Boxed(iter.Key())
			hash := d.reader(side).value(l.key, key, depth)
			e := byKey[hash]
			if e.hash, e.values[side] = hash, field.Boxed(iter.Value()); l.key.form == stringForm {
				e.key = fmt.Sprintf("%.64q", *(*string)(key))
			} else {
				e.key = d.text(side, l.key, key, "[key]")
			}
			byKey[hash] = e
		}
	}
	for _, e := range slices.SortedFunc(maps.Values(byKey), func(x, y entry) int {
		return cmp.Or(cmp.Compare(x.key, y.key), cmp.Compare(x.hash, y.hash))
	}) {
		d.elements(l.elem, e.values[0], e.values[1], path+"["+e.key+"]", depth)
	}
}

// elements is values for the elements of a list or a map, one of which may not be there.
func (d *differ) elements(l *layout, a, b unsafe.Pointer, path string, depth int) {
	switch {
	case d.full():
	case a == nil:
		d.report(path, absent, d.text(1, l, b, path))
	case b == nil:
		d.report(path, d.text(0, l, a, path), absent)
	default:
		d.values(l, a, b, path, depth)
	}
}

func (d *differ) leaf(l *layout, a, b unsafe.Pointer, path string) {
	textA, textB := d.text(0, l, a, path), d.text(1, l, b, path)
	if textA == textB {
		textA, textB = textA+d.detail(0, l, a), textB+d.detail(1, l, b)
	}
	d.report(path, textA, textB)
}

// detail tells apart values that print alike, such as two NaNs, or an int and a uint in interfaces.
func (d *differ) detail(side int, l *layout, value unsafe.Pointer) string {
	switch {
	case l.form == plainForm && l.size <= wordBytes:
		return fmt.Sprintf(" (bits %#x)", kernel.Load(value, l.size))
	case l.form == interfaceForm:
		return field.Clean(fmt.Sprintf(" (%T)", field.ValueAt(l.typ, value).Interface()))
	}
	return fmt.Sprintf(" (hash %#x)", d.reader(side).value(l, value, 0))
}

func (d *differ) text(side int, l *layout, value unsafe.Pointer, path string) string {
	r, fragment := d.reader(side), d.component[side]
	if l.form == handleForm {
		return r.entityText(*(*ecs.Handle)(value))
	}
	// A path through a map or an interface does not resolve, and has no declared names either.
	inner, err := field.Resolve(fragment.Type, path)
	if err == nil && inner.Type != l.typ {
		inner = inner.Followed()
	}
	if err != nil || inner.Type != l.typ {
		fragment = &schema.Fragment{Type: l.typ}
		inner = fragment.Whole().Path
	}
	return string(r.world.Schema.Printer(schema.Field{Fragment: fragment, Path: inner}).Append(nil, value, textBytes))
}

func (d *differ) targets(a, b ecs.Handle) {
	if d.a.entity(a) != d.b.entity(b) {
		d.report("(target)", d.a.entityText(a), d.b.entityText(b))
	}
}

func (d *differ) reader(side int) *reader { return [2]*reader{&d.a, &d.b}[side] }

func (r *reader) entityText(handle ecs.Handle) string {
	switch {
	case handle == 0:
		return "none"
	case !r.world.Storage.Alive(handle):
		return "dead"
	}
	return "#" + r.world.UIDOf(handle).String()
}

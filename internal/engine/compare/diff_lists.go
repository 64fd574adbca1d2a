package compare

import (
	"bytes"
	"reflect"
	"strconv"

	"github.com/massdebug/massdebug/internal/engine/types"
)

// The values of [Difference.Edit].
const (
	PutIn    = "put in"
	TakenOut = "taken out"
)

// lists compares two arrays or slices. An array goes index by index, and so does a slice unless its elements have
// shifted.
func (d *differ) lists(a, b types.Value, path string) {
	whole := hunk{endA: a.Len(), endB: b.Len()}
	if a.Type.Kind == reflect.Array {
		d.byIndex(a, b, whole, path)
		return
	}
	if hunks := d.alignByAddress(a, b); hunks != nil {
		// The elements that were kept may have changed too.
		var last hunk
		for _, h := range append(hunks, hunk{whole.endA, whole.endA, whole.endB, whole.endB}) {
			d.byIndex(a, b, hunk{last.endA, h.startA, last.endB, h.startB}, path)
			d.takeOut(a, h.startA, h.endA, path)
			d.putIn(b, h.startB, h.endB, path)
			last = h
		}
		return
	}
	hunks := d.alignByValue(a, b)
	if hunks == nil {
		hunks = []hunk{whole}
	}
	for _, h := range hunks {
		d.byIndex(a, b, h, path)
	}
}

// byIndex compares the elements of a hunk in pairs, under their indices in b, and then reports those that are left over.
func (d *differ) byIndex(a, b types.Value, h hunk, path string) {
	paired := min(h.endA-h.startA, h.endB-h.startB)
	canSkip := d.isBytewise(a, b) && h.startA == h.startB
	for i := 0; i < paired && !d.full(); i++ {
		if canSkip {
			i = nextUnequal(a, b, h.startA+i, h.startA+paired) - h.startA
			if i == paired {
				break
			}
		}
		inA := a.Index(h.startA + i)
		inB := b.Index(h.startB + i)
		if !d.equal(inA, inB) {
			d.unequalValues(inA, inB, indexPath(path, h.startB+i))
		}
	}
	d.takeOut(a, h.startA+paired, h.endA, path)
	d.putIn(b, h.startB+paired, h.endB, path)
}

func (d *differ) takeOut(a types.Value, start, end int, path string) {
	for i := start; i < end && !d.full(); i++ {
		d.reportEdit(TakenOut, indexPath(path, i), d.a.presentText(a.Index(i)), absent)
	}
}

func (d *differ) putIn(b types.Value, start, end int, path string) {
	for i := start; i < end && !d.full(); i++ {
		d.reportEdit(PutIn, indexPath(path, i), absent, d.b.presentText(b.Index(i)))
	}
}

func (d *differ) reportEdit(edit, path, a, b string) {
	d.template.Edit = edit
	d.report(path, a, b)
	d.template.Edit = ""
}

func indexPath(list string, i int) string { return list + "[" + strconv.Itoa(i) + "]" }

// isBytewise reports whether the elements of two lists are equal exactly if their bytes are.
func (d *differ) isBytewise(a, b types.Value) bool {
	return d.layoutsOf(a.Type.Elem, b.Type.Elem)[0].solid && a.Type.Elem.Size == b.Type.Elem.Size
}

// nextUnequal returns the first index from i on at which the bytes of two lists differ, or else end.
func nextUnequal(a, b types.Value, i, end int) int {
	size := int(a.Type.Elem.Size)
	if size == 0 {
		return end
	}
	inA, inB := a.Contents(), b.Contents()
	for _, step := range [...]int{1024, 1} {
		for i+step <= end && bytes.Equal(inA[i*size:][:step*size], inB[i*size:][:step*size]) {
			i += step
		}
	}
	return i
}

// alignByAddress aligns two moments of a list of pointers. An element is then the same even if its target has changed.
func (d *differ) alignByAddress(a, b types.Value) []hunk {
	kind := a.Type.Elem.Kind
	if d.a.earliest == nil || (kind != reflect.Pointer && kind != reflect.Interface) {
		return nil
	}
	var addresses [2][]uint64
	for side, list := range [...]types.Value{a, b} {
		for i := range list.Len() {
			element := unboxed(list.Index(i))
			if element.Type.Kind != reflect.Pointer {
				return nil
			}
			addresses[side] = append(addresses[side], element.Bits())
		}
	}
	return align(addresses[0], addresses[1])
}

func (d *differ) alignByValue(a, b types.Value) []hunk {
	shorter := min(a.Len(), b.Len())
	sameLength := a.Len() == b.Len()
	if shorter == 0 || a.Type.Elem.Size == 0 || (sameLength && d.tolerance > 0 && a.Type.Elem.HasFloats()) {
		return nil
	}
	start := 0
	if d.isBytewise(a, b) {
		start = nextUnequal(a, b, 0, shorter)
		if start == shorter || (sameLength && !mayHaveShifted(a, b, start)) {
			return nil
		}
	}
	layouts := d.layoutsOf(a.Type.Elem, b.Type.Elem)
	hunks := align(d.a.hashElements(layouts[0], a, start), d.b.hashElements(layouts[1], b, start))
	for i, h := range hunks {
		hunks[i] = hunk{start + h.startA, start + h.endA, start + h.startB, start + h.endB}
	}
	return hunks
}

func (s *side) hashElements(l *layout, list types.Value, start int) []uint64 {
	hashes := make([]uint64, list.Len()-start)
	for i := range hashes {
		hashes[i] = s.hashAs(l, list.Index(start+i))
	}
	return hashes
}

// mayHaveShifted is a quick test for two lists of plain data and of one length, which first differ at start. It spares
// a large grid the hashing of each cell. After a shift the unequal elements lie close together, and the old ones
// are still there.
func mayHaveShifted(a, b types.Value, start int) bool {
	const longRun = 8
	length := a.Len()
	count, run := 0, 0
	last := start
	for i := start; i < length && run < longRun; i = nextUnequal(a, b, i+1, length) {
		if i > last+1 {
			run = 0
		}
		run++
		count++
		last = i
	}
	if run < longRun && 2*count <= last-start {
		return false
	}
	size := int(a.Type.Elem.Size)
	occursIn := func(list, other types.Value) bool {
		rest := other.Contents()[start*size:]
		return bytes.Contains(rest, list.Index(start).Bytes()) || bytes.Contains(rest, list.Index(last).Bytes())
	}
	return occursIn(a, b) || occursIn(b, a)
}

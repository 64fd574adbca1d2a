package writes

import (
	"math/bits"
	"slices"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
)

// This file compares a component in the rows that have not moved. It takes a block of rows at a time, and one part
// after another, so that each loop reads one type of number. Subjects and sites are still listed in the order of rows.

// BlockRows is the most rows of a block. A set of them is one word.
const BlockRows = 64

// A block is some rows of a table, with a component's columns before and after the step.
type block struct {
	table   int
	rows    []int32
	was, is ecs.Column
	// unequal has, for each part, the rows in which it differs.
	unequal []uint64
	// subjects is parallel to rows. It is set only for those that differ.
	subjects [BlockRows]int32
}

// comparePatchedRows compares the rows that a component's patches touch.
func (r *Reader) comparePatchedRows(rt *root, patches []byte) {
	b := &r.block
	r.pairing.VisitPatchedRows(rt.ID, rt.shape.size, patches, func(table int, rows []int32) {
		b.table = table
		b.was, b.is, _ = r.columnsOf(rt, table)
		for chunk := range slices.Chunk(rows, BlockRows) {
			b.rows = chunk
			r.compareBlock(rt.shape, b)
		}
	})
}

// compareBlock leaves the references to compareReferences, if that will run.
func (r *Reader) compareBlock(s *shape, b *block) {
	var inWords, inOthers uint64
	b.unequal = b.unequal[:0]
	for i := range s.parts {
		p := &s.parts[i]
		var rows uint64
		if p.isWord() {
			rows = p.unequalWords(b)
			inWords |= rows
		} else if len(r.dirty) == 0 || !r.isReference(p) {
			rows = UnequalBytes(p.in(b.was), p.in(b.is), b.rows, uintptr(p.end-p.offset))
			inOthers |= rows
		}
		b.unequal = append(b.unequal, rows)
	}
	if inOthers != 0 {
		r.compareRowByRow(s, b, inWords|inOthers)
	} else if inWords != 0 {
		r.findSubjects(b, inWords)
		r.listSites(s, b)
		for i, rows := range b.unequal {
			if p := &s.parts[i]; rows != 0 {
				c := r.changes[p.site.ID]
				p.loops.written(extend(&c.Written, bits.OnesCount64(rows)), p.in(b.was), p.in(b.is), b, rows)
			}
		}
	}
}

// unequalWords returns the rows of a block in which a number or a link differs.
func (p *part) unequalWords(b *block) uint64 {
	rows := UnequalBytes(p.in(b.was), p.in(b.is), b.rows, p.format.Size)
	if p.class == linkPart || p.format.Size < 8 || p.format.Class == kernel.Float {
		return rows
	}
	// Large integers may differ and still round to the same Value.
	for rest := rows; rest != 0; rest &= rest - 1 {
		row := int(b.rows[bits.TrailingZeros64(rest)])
		if p.word(kernel.From(p.in(b.was), row)) == p.word(kernel.From(p.in(b.is), row)) {
			rows &^= rest & -rest
		}
	}
	return rows
}

// compareRowByRow is for a block in which a text, an array or a reference differs.
func (r *Reader) compareRowByRow(s *shape, b *block, rows uint64) {
	for ; rows != 0; rows &= rows - 1 {
		bit := bits.TrailingZeros64(rows)
		row := int(b.rows[bit])
		r.moveToRow(b.table, row)
		for i, unequal := range b.unequal {
			if unequal>>bit&1 != 0 {
				r.comparePart(&s.parts[i], kernel.From(b.was, row), kernel.From(b.is, row))
			}
		}
	}
}

// findSubjects is subjectIn for some rows of a block.
func (r *Reader) findSubjects(b *block, rows uint64) {
	handles := r.pair.After.Entities(b.table)
	subjectOf := r.pairing.subjectOf[r.pairing.firstRows[b.table]:]
	earlier := r.pairing.counterparts[b.table]
	step := r.pairing.steps
	count := len(r.step.Subjects)
	extend(&r.step.Subjects, BlockRows)
	subjects := r.step.Subjects
	for ; rows != 0; rows &= rows - 1 {
		bit := bits.TrailingZeros64(rows) % BlockRows
		row := b.rows[bit]
		known := &subjectOf[row]
		if known.step != step {
			*known = rowSubject{step, int32(count)}
			subjects[count] = Subject{Handle: handles[row], Before: Row{earlier, row}, After: Row{int32(b.table), row}}
			count++
		}
		b.subjects[bit] = known.subject
	}
	r.step.Subjects = subjects[:count]
}

// listSites lists the sites that a block is the first to change, in the order of their first rows.
func (r *Reader) listSites(s *shape, b *block) {
	var firstRows uint64
	for i, rows := range b.unequal {
		if rows != 0 && !r.isListed(s.parts[i].site) {
			firstRows |= rows & -rows
		}
	}
	for ; firstRows != 0; firstRows &= firstRows - 1 {
		for i, rows := range b.unequal {
			if rows&firstRows&-firstRows != 0 {
				r.listedChanges(s.parts[i].site)
			}
		}
	}
}

// UnequalBytes returns a bit for each of up to 64 rows in which the first bytes of two columns differ.
func UnequalBytes(was, is ecs.Column, rows []int32, size uintptr) uint64 {
	switch size {
	case 1:
		return unequalValues[uint8](was, is, rows)
	case 2:
		return unequalValues[uint16](was, is, rows)
	case 4:
		return unequalValues[uint32](was, is, rows)
	case 8:
		return unequalValues[uint64](was, is, rows)
	}
	var unequal uint64
	for i, row := range rows {
		if !sameBytes(kernel.From(was, int(row)), kernel.From(is, int(row)), int(size)) {
			unequal |= 1 << i
		}
	}
	return unequal
}

func unequalValues[T comparable](was, is ecs.Column, rows []int32) (unequal uint64) {
	for i, row := range rows {
		unequal |= kernel.OneIf(*kernel.At[T](was, int(row)) != *kernel.At[T](is, int(row))) << (uint(i) % BlockRows)
	}
	return unequal
}

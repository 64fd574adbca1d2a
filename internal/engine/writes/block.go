package writes

import (
	"math/bits"
	"slices"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
)

// This file compares a component in the rows that have not moved. It takes a block of rows at a time, and one part
// after another, so that each loop reads one type of number. There are three passes over the blocks:
//
//  1. Find the rows in which each part differs.
//  2. List the subjects and the sites in the order of the rows, and make room for the writes.
//  3. Fill in the writes.
//
// The first and the last read the columns, and run on several workers.

// BlockRows is the most rows of a block. A set of them is one word.
const BlockRows = 64

// taskBlocks is how many blocks are worth waking a worker for.
const taskBlocks = 256

// A block is some rows of a table, with a component's columns before and after the step.
type block struct {
	table   int
	rows    []int32
	was, is ecs.Column
	// parts is parallel to those of the component.
	parts []partOfBlock
	// inWords has the rows in which a number or a link differs, and inOthers those in which another part does.
	inWords, inOthers uint64
}

type partOfBlock struct {
	// unequal has the rows in which the part differs.
	unequal uint64
	// firstWrite is where their writes go, as an index into the site's Written.
	firstWrite int
}

// blockPass is the job that makes a pass over the blocks of one component.
type blockPass struct {
	reader *Reader
	shape  *shape
	blocks []block
	visit  func(*Reader, *shape, *block)
	// rows and parts are the memory of the blocks.
	rows  []int32
	parts []partOfBlock
}

func (p *blockPass) run(visit func(*Reader, *shape, *block)) {
	p.visit = visit
	if tasks := (len(p.blocks) + taskBlocks - 1) / taskBlocks; tasks > 1 {
		p.reader.pair.Run(p, tasks)
	} else {
		p.Do(0, 0)
	}
}

func (p *blockPass) Do(_, task int) {
	for i := task * taskBlocks; i < min((task+1)*taskBlocks, len(p.blocks)); i++ {
		p.visit(p.reader, p.shape, &p.blocks[i])
	}
}

// comparePatchedRows compares the rows that a component's patches touch.
func (r *Reader) comparePatchedRows(rt *root, patches []byte) {
	pass := r.divideIntoBlocks(rt, patches)
	pass.run((*Reader).findUnequal)
	r.reserveFor(pass)
	for i := range pass.blocks {
		r.listBlock(rt.shape, &pass.blocks[i])
	}
	pass.run((*Reader).fillWrites)
}

func (r *Reader) divideIntoBlocks(rt *root, patches []byte) *blockPass {
	p := &r.blockPass
	*p = blockPass{reader: r, shape: rt.shape, blocks: p.blocks[:0], rows: p.rows[:0], parts: p.parts[:0]}
	r.pairing.VisitPatchedRows(rt.ID, rt.shape.size, patches, func(table int, rows []int32) {
		was, is, _ := r.columnsOf(rt, table)
		kept := extend(&p.rows, len(rows))
		copy(kept, rows)
		for chunk := range slices.Chunk(kept, BlockRows) {
			parts := extend(&p.parts, len(rt.shape.parts))
			p.blocks = push(p.blocks, block{table: table, rows: chunk, was: was, is: is, parts: parts})
		}
	})
	return p
}

// findUnequal leaves the references to compareReferences, if that will run.
func (r *Reader) findUnequal(s *shape, b *block) {
	for i := range s.parts {
		p := &s.parts[i]
		var rows uint64
		if p.isWord() {
			rows = p.unequalWords(b)
			b.inWords |= rows
		} else if len(r.dirty) == 0 || !r.isReference(p) {
			rows = UnequalBytes(p.in(b.was), p.in(b.is), b.rows, uintptr(p.end-p.offset))
			b.inOthers |= rows
		}
		b.parts[i] = partOfBlock{unequal: rows}
	}
}

// reserveFor grows the step's lists at once to what the blocks need, so that long ones are not copied again and again.
func (r *Reader) reserveFor(pass *blockPass) {
	if len(pass.blocks) < taskBlocks {
		return
	}
	mostWrites := 0
	for i := range pass.shape.parts {
		p := &pass.shape.parts[i]
		if !p.isWord() {
			continue
		}
		count := 0
		for j := range pass.blocks {
			count += bits.OnesCount64(pass.blocks[j].parts[i].unequal)
		}
		reserve(&r.changesAt(p.site).Written, count)
		mostWrites = max(mostWrites, count)
	}
	reserve(&r.step.Subjects, max(mostWrites-len(r.step.Subjects), 0))
}

// reserve makes room for more elements, and for a few more in later steps.
func reserve[T any](list *[]T, count int) {
	if needed := len(*list) + count; needed > cap(*list) {
		*list = append(make([]T, 0, needed+needed/4), *list...)
	}
}

func (r *Reader) listBlock(s *shape, b *block) {
	if b.inOthers != 0 {
		r.compareRowByRow(s, b, b.inWords|b.inOthers)
		return
	}
	if b.inWords == 0 {
		return
	}
	r.findSubjects(b, b.inWords)
	r.listSites(s, b)
	for i := range b.parts {
		if own := &b.parts[i]; own.unequal != 0 {
			c := r.changes[s.parts[i].site.ID]
			own.firstWrite = len(c.Written)
			extend(&c.Written, bits.OnesCount64(own.unequal))
		}
	}
}

func (r *Reader) fillWrites(s *shape, b *block) {
	if b.inOthers != 0 {
		return // listBlock has done it
	}
	subjectOf := r.pairing.subjectOf[r.pairing.firstRows[b.table]:]
	for i, own := range b.parts {
		if p := &s.parts[i]; own.unequal != 0 {
			dst := r.changes[p.site.ID].Written[own.firstWrite:][:bits.OnesCount64(own.unequal)]
			p.loops.written(dst, p.in(b.was), p.in(b.is), b.rows, own.unequal, subjectOf)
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
		for i, own := range b.parts {
			if own.unequal>>bit&1 != 0 {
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
		row := b.rows[bits.TrailingZeros64(rows)]
		known := &subjectOf[row]
		if known.step != step {
			*known = rowSubject{step, int32(count)}
			subjects[count] = Subject{Handle: handles[row], Before: Row{earlier, row}, After: Row{int32(b.table), row}}
			count++
		}
	}
	r.step.Subjects = subjects[:count]
}

// listSites lists the sites that a block is the first to change, in the order of their first rows.
func (r *Reader) listSites(s *shape, b *block) {
	var firstRows uint64
	for i, own := range b.parts {
		if own.unequal != 0 && !r.isListed(s.parts[i].site) {
			firstRows |= own.unequal & -own.unequal
		}
	}
	for ; firstRows != 0; firstRows &= firstRows - 1 {
		for i, own := range b.parts {
			if own.unequal&firstRows&-firstRows != 0 {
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

package export

import (
	"bytes"
	"math"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/search"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// maxPrinted is the length in bytes at which a printed value is truncated.
const maxPrinted = 4 << 10

// vector holds some rows of one column, in either bits or text.
type vector struct {
	// valid is false for a null. Such a row's entry in bits or text is stale.
	valid []bool
	// bits holds an integer widened to 64 bits, a float as a float64, or a time in microseconds.
	bits []uint64
	// nanos holds the nanoseconds that a time has beyond its microseconds. It is nil for other kinds.
	nanos []uint16
	// text may point into the recording, so it is valid only during the pass.
	text [][]byte
}

func (v *vector) slice(from, to int) vector {
	if v.text != nil {
		return vector{valid: v.valid[from:to], text: v.text[from:to]}
	}
	part := vector{valid: v.valid[from:to], bits: v.bits[from:to]}
	if v.nanos != nil {
		part.nanos = v.nanos[from:to]
	}
	return part
}

// repeats reports whether a row, which must be valid, has the same value as the previous row.
func (v *vector) repeats(row int) bool {
	switch {
	case row == 0 || !v.valid[row-1]:
		return false
	case v.text != nil:
		return bytes.Equal(v.text[row], v.text[row-1])
	}
	return v.bits[row] == v.bits[row-1]
}

// batch gathers the rows of one block, or of many small tables.
type batch struct {
	vectors []vector
	rows    int
	// These count over the whole export; see [Result].
	truncated, farTimes int64

	printer types.Printer
	textBuf []byte // holds the text that is generated here, rather than found in the recording
	handles [kernel.BlockRows]ecs.Handle
}

func newBatch(columns []column) *batch {
	b := &batch{vectors: make([]vector, len(columns))}
	for i, c := range columns {
		v := &b.vectors[i]
		v.valid = make([]bool, kernel.BlockRows)
		if c.kind == textKind {
			v.text = make([][]byte, kernel.BlockRows)
		} else {
			v.bits = make([]uint64, kernel.BlockRows)
		}
		if c.kind == timeKind {
			v.nanos = make([]uint16, kernel.BlockRows)
		}
	}
	return b
}

// next returns a column's next rows for the caller to fill, all marked as valid or all as null. It
// does not advance b.rows.
func (b *batch) next(column, rows int, valid bool) vector {
	v := b.vectors[column].slice(b.rows, b.rows+rows)
	fill(v.valid, valid)
	return v
}

func fill[T any](list []T, value T) {
	for i := range list {
		list[i] = value
	}
}

// addIdentity fills in the columns uid, entity and generation. In a world that has UIDs, the uid of an entity
// without one is null.
func (b *batch) addIdentity(block *scan.Block, rows []int) {
	s := block.Snapshot
	uids := b.next(uidColumn, len(rows), true)
	indices := b.next(entityColumn, len(rows), true)
	generations := b.next(generationColumn, len(rows), true)
	s.Storage.Entities(block.Table, block.Start, b.handles[:block.N])
	keys := s.UIDs(block.Table)
	zeroKey := s.KeyOfIndex(0) // XOR with this turns a sortable key back into the UID
	for i, row := range rows {
		index, generation := s.Storage.Split(b.handles[row])
		uids.bits[i] = keys.Key(block.Start+row) ^ zeroKey
		indices.bits[i] = uint64(index)
		generations.bits[i] = uint64(generation)
	}
	if s.UID == nil || (keys.Column.Present() && s.UID.Direct()) {
		return
	}
	for i, row := range rows {
		_, uids.valid[i] = keys.Own(block.Start + row)
	}
}

// addPooled fills in the column pooled. An entity is pooled if any of its categories counts it as
// inactive.
func (b *batch) addPooled(block *scan.Block, rows []int) {
	var active kernel.Bits
	active.Fill(block.N)
	for _, category := range block.Snapshot.Categories {
		if category.Active != nil && category.Includes(block.Mask()) {
			block.Narrow(category.Active, &active)
		}
	}
	v := b.next(pooledColumn, len(rows), true)
	for i, row := range rows {
		v.bits[i] = bit(!active.Has(row))
	}
}

// addField fills in the batch's column at from some rows of a table's column.
func (b *batch) addField(at int, from *source, s *snapshot.Snapshot, table int, column ecs.Column, rows []int) {
	v := b.next(at, len(rows), column.Present() || from.mode == asPresence)
	switch {
	case from.mode == asPresence:
		present := from.field.Component.In(&s.Tables[table].Mask)
		fill(v.bits, bit(present))
	case !column.Present():
		// The rows are already marked as null.
	case from.mode == asEntity || from.mode == asGeneration:
		for i, row := range rows {
			v.setLink(i, from.mode, s, s.Follow((*snapshot.Link)(&from.field), table, column, row))
		}
	case from.mode == asNumber && from.field.Direct():
		format := from.field.Type.Format()
		numbers := kernel.Field(column, from.field.Offset())
		for i, row := range rows {
			v.bits[i] = widen(format, kernel.Load(numbers, row, format.Size))
		}
	default:
		for i, row := range rows {
			b.set(&v, i, from.mode, s, from.field.At(column, row))
		}
	}
}

// addElements fills in the batch's column at from a part of each row's element.
func (b *batch) addElements(at int, from *source, s *snapshot.Snapshot, parts []types.Value) {
	v := b.next(at, len(parts), true)
	for i, part := range parts {
		b.set(&v, i, from.mode, s, from.field.At(part.Column(), 0))
	}
}

// computed is an expression, with a column for each part of its value.
type computed struct {
	program *search.Program // prepared for the current tick
	columns []computedColumn
}

type computedColumn struct {
	*source
	at   int    // in the batch
	next vector // the rows that are being filled
}

// addComputed fills in the columns of an expression for some of a block's rows. The rows must be ascending, and may repeat.
func (b *batch) addComputed(c computed, block *scan.Block, rows []int) {
	for i := range c.columns {
		c.columns[i].next = b.next(c.columns[i].at, len(rows), false)
	}
	block.Rows.Fill(0)
	for _, row := range rows {
		block.Rows.Add(row)
	}
	i := 0
	c.program.EachValue(block, func(row int, value types.Value) {
		for ; i < len(rows) && rows[i] <= row; i++ {
			if rows[i] != row {
				continue
			}
			for j := range c.columns {
				column := &c.columns[j]
				b.set(&column.next, i, column.mode, block.Snapshot, column.field.At(value.Column(), 0))
			}
		}
	})
}

func (v *vector) setLink(i int, mode readMode, s *snapshot.Snapshot, target ecs.Handle) {
	part, generation := s.Storage.Split(target)
	if mode == asGeneration {
		part = generation
	}
	v.bits[i] = uint64(part)
	v.valid[i] = target != 0
}

// set stores a value in row i of v, or a null if the value does not exist.
func (b *batch) set(v *vector, i int, mode readMode, s *snapshot.Snapshot, value types.Value) {
	v.valid[i] = value.Exists()
	if !value.Exists() {
		return
	}
	t := value.Type
	switch mode {
	case asNumber:
		v.bits[i] = widen(t.Format(), value.Bits())
	case asEntity, asGeneration:
		v.setLink(i, mode, s, value.Handle())
	case asTime:
		const maxSeconds = math.MaxInt64/1_000_000 - 1 // beyond this, the microseconds overflow
		at := value.Instant()
		fits := -maxSeconds <= at.Unix() && at.Unix() <= maxSeconds
		v.bits[i] = uint64(at.UnixMicro())
		v.nanos[i] = uint16(at.Nanosecond() % 1000)
		v.valid[i] = fits && !at.IsZero()
		if !fits {
			b.farTimes++
		}
	case asText:
		v.text[i] = value.Contents()
	case asName:
		name, _ := t.Enum.Name(t.Format().Widen(value.Bits()))
		start := len(b.textBuf)
		b.textBuf = append(b.textBuf, name...)
		v.text[i] = b.textBuf[start:]
		v.valid[i] = name != ""
	default:
		b.printer.NamesHeld = true
		b.printer.Allow(maxPrinted)
		b.printer.Truncated = false
		start := len(b.textBuf)
		b.textBuf = b.printer.Append(b.textBuf, value, maxPrinted)
		printed := b.textBuf[start:]
		v.text[i] = printed
		v.valid[i] = string(printed) != types.Nil
		if b.printer.Truncated {
			b.truncated++
		}
	}
}

func widen(format kernel.Format, bits uint64) uint64 {
	if format.Class == kernel.Float {
		return math.Float64bits(format.Float(bits))
	}
	return format.Widen(bits)
}

func bit(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}

// reset empties the batch. It also replaces the printer, which is valid only while the world is unchanged.
func (b *batch) reset() {
	b.rows = 0
	b.textBuf = b.textBuf[:0]
	b.printer = types.Printer{}
}

// endOfPiece returns the end of a piece of the batch that starts at row. The piece ends with the row
// in which its text reaches room bytes, so it is never empty. Batches are split in this way because
// many entities may share one long text, which a writer has to copy for each of them.
func (b *batch) endOfPiece(row, room int) int {
	var texts []*vector
	for i := range b.vectors {
		if b.vectors[i].text != nil {
			texts = append(texts, &b.vectors[i])
		}
	}
	for ; row < b.rows && room > 0; row++ {
		for _, v := range texts {
			if v.valid[row] {
				room -= len(v.text[row])
			}
		}
	}
	return row
}

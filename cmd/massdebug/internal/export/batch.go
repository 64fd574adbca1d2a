package export

import (
	"bytes"
	"math"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/base/printable"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// maxPrinted is the most bytes of a value that is printed.
const maxPrinted = 4 << 10

// vector is some rows of one column. Where a row is not valid, its value is left over from earlier.
type vector struct {
	valid []bool
	// bits has an integer widened to 64 bits, a float as a float64, or a time in microseconds.
	bits []uint64
	// text points into the recording, and so lasts only for the pass.
	text [][]byte
}

func (v *vector) slice(from, to int) vector {
	if v.text != nil {
		return vector{valid: v.valid[from:to], text: v.text[from:to]}
	}
	return vector{valid: v.valid[from:to], bits: v.bits[from:to]}
}

// repeats reports whether a valid row has the same value as the one before.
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

	printer types.Printer
	made    []byte // the text that is not in the recording
	handles [kernel.BlockRows]ecs.Handle
}

func newBatch(columns []column) *batch {
	b := &batch{vectors: make([]vector, len(columns))}
	for i, c := range columns {
		v := &b.vectors[i]
		if v.valid = make([]bool, kernel.BlockRows); c.kind == textKind {
			v.text = make([][]byte, kernel.BlockRows)
		} else {
			v.bits = make([]uint64, kernel.BlockRows)
		}
	}
	return b
}

// next returns the room in a column for so many more rows, which are all valid or all not.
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

// addIdentity fills in whose rows they are.
func (b *batch) addIdentity(block *scan.Block, rows []int) {
	s, n := block.Snapshot, len(rows)
	uid, index, generation := b.next(uidColumn, n, true), b.next(entityColumn, n, true), b.next(generationColumn, n, true)
	s.Storage.Entities(block.Table, block.Start, b.handles[:block.N])
	uids, zero := s.UIDs(block.Table), s.KeyOfIndex(0)
	for i, row := range rows {
		at, born := s.Storage.Split(b.handles[row])
		uid.bits[i], index.bits[i], generation.bits[i] = uids.Key(block.Start+row)^zero, uint64(at), uint64(born)
	}
}

// addPooled marks the rows that some category of theirs does not count as active.
func (b *batch) addPooled(block *scan.Block, rows []int) {
	active := block.Rows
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

// addField fills in one column from some rows of a table's. It returns how many values were cut.
func (b *batch) addField(at int, from *source, s *snapshot.Snapshot, table int, column ecs.Column, rows []int) (cut int) {
	v := b.next(at, len(rows), column.Present() || from.reading == asPresence)
	t := from.field.Type
	switch {
	case from.reading == asPresence:
		fill(v.bits, bit(from.field.Component.In(&s.Tables[table].Mask)))
	case !column.Present():
	case from.reading == asEntity || from.reading == asGeneration:
		for i, row := range rows {
			target := s.Follow((*snapshot.Link)(&from.field), table, column, row)
			part, generation := s.Storage.Split(target)
			if from.reading == asGeneration {
				part = generation
			}
			v.bits[i], v.valid[i] = uint64(part), target != 0
		}
	case from.reading == asNumber && from.field.Direct():
		format, numbers := t.Format(), kernel.Field(column, from.field.Offset())
		for i, row := range rows {
			v.bits[i] = widen(format, kernel.Load(numbers, row, format.Size))
		}
	default:
		for i, row := range rows {
			value := from.field.At(column, row)
			if v.valid[i] = value.Exists(); v.valid[i] && !b.set(&v, i, from.reading, value) {
				cut++
			}
		}
	}
	return cut
}

// set reports whether it has stored the whole value.
func (b *batch) set(v *vector, i int, reading reading, value types.Value) bool {
	switch t := value.Type; reading {
	case asNumber:
		v.bits[i] = widen(t.Format(), value.Bits())
	case asTime:
		const mostSeconds = math.MaxInt64/1_000_000 - 1 // past which the microseconds overflow
		at := value.Time()
		v.bits[i], v.valid[i] = uint64(at.UnixMicro()), -mostSeconds <= at.Unix() && at.Unix() <= mostSeconds
	case asText:
		v.text[i] = value.Contents()
	case asName:
		name, _ := t.Enum.Name(t.Format().Widen(value.Bits()))
		start := len(b.made)
		b.made = append(b.made, name...)
		v.text[i], v.valid[i] = b.made[start:], name != ""
	default:
		b.printer.Allow(maxPrinted)
		start := len(b.made)
		b.made = b.printer.Append(b.made, value, maxPrinted)
		v.text[i], v.valid[i] = b.made[start:], string(b.made[start:]) != types.Nil
		return !bytes.Contains(v.text[i], []byte(printable.CutMark))
	}
	return true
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

// reset empties the batch, and lets go of what the printer knows of the world.
func (b *batch) reset() { b.rows, b.made, b.printer = 0, b.made[:0], types.Printer{} }

// endOfPiece returns how far from a row the text stays within some bytes, or else the next row. Many
// entities may share one long text, which a writer has to copy for each.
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

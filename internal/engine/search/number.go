package search

import (
	"math"
	"math/bits"

	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// A number has a value for each row, or for some.
type number interface {
	format() kernel.Format
	// load fills the lanes for the given rows, among the 64 from the block's row first on, and
	// returns those of them that have a value. The other lanes may hold anything.
	load(e *evaluator, first int, rows uint64, out *kernel.Lanes) uint64
}

// stored is a number or a bool in a field, under a mask.
type stored struct {
	*snapshot.Number
	mask uint64
}

func newStored(n *snapshot.Number) *stored { return &stored{n, math.MaxUint64} }

func (n *stored) format() kernel.Format { return n.Format }

// inPlace reports whether a kernel can read the values as they lie.
func (n *stored) inPlace() bool { return n.Direct() && n.mask == math.MaxUint64 }

func (n *stored) load(e *evaluator, first int, rows uint64, out *kernel.Lanes) uint64 {
	const fewRows = 8
	column := kernel.From(e.Column(n.Component), first)
	if !column.Present() {
		return 0
	}
	if n.inPlace() && bits.OnesCount64(rows) > fewRows {
		e.Kernels.Load(out, kernel.Field(column, n.Offset()), n.Format, bits.Len64(rows))
		return rows
	}
	for rest := rows; rest != 0; rest &= rest - 1 {
		i := bits.TrailingZeros64(rest)
		switch value, ok := n.Bits(column, i); {
		case !ok:
			rows &^= 1 << i
		case n.Format.Class == kernel.Float:
			out.Floats()[i] = n.Format.Float(value)
		default:
			out[i] = n.Format.Widen(value) & n.mask
		}
	}
	return rows
}

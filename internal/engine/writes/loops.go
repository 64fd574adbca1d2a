package writes

import (
	"math/bits"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
)

// loops reads columns of one type of number as Values.
type loops interface {
	// written sets a write for each of the rows whose bit is set in unequal.
	written(dst []Write, was, is ecs.Column, rows []int32, unequal uint64, subjectOf []rowSubject)
	// appeared sets a write for each of the first rows of a column, whose subjects follow each other.
	appeared(dst []Write, is ecs.Column, firstSubject int32)
}

// loopsOf returns the loops for a number or a link.
func loopsOf(p *part) loops {
	bySize := bits.TrailingZeros(uint(p.format.Size))
	switch {
	case p.class == linkPart:
		return loopsFor[float64]{} // these keep all 64 bits as they are
	case p.format.Class == kernel.Unsigned:
		return [...]loops{loopsFor[uint8]{}, loopsFor[uint16]{}, loopsFor[uint32]{}, loopsFor[uint64]{}}[bySize]
	case p.format.Class == kernel.Signed:
		return [...]loops{loopsFor[int8]{}, loopsFor[int16]{}, loopsFor[int32]{}, loopsFor[int64]{}}[bySize]
	case p.format.Size == 4:
		return loopsFor[float32]{}
	}
	return loopsFor[float64]{}
}

type number interface {
	uint8 | uint16 | uint32 | uint64 | int8 | int16 | int32 | int64 | float32 | float64
}

type loopsFor[T number] struct{}

func (loopsFor[T]) written(dst []Write, was, is ecs.Column, rows []int32, unequal uint64, subjectOf []rowSubject) {
	for i := range dst {
		row := int(rows[bits.TrailingZeros64(unequal)])
		unequal &= unequal - 1
		dst[i] = Write{
			Subject: subjectOf[row].subject,
			Old:     Number(float64(*kernel.At[T](was, row))),
			New:     Number(float64(*kernel.At[T](is, row))),
		}
	}
}

func (loopsFor[T]) appeared(dst []Write, is ecs.Column, firstSubject int32) {
	for row := range dst {
		dst[row] = Write{Subject: firstSubject + int32(row), New: Number(float64(*kernel.At[T](is, row)))}
	}
}

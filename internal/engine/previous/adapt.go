package previous

import (
	"math"
	"slices"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
)

// An expression is compiled again when it meets a new type. It may then keep its values in another order, or as
// wider numbers. This file carries the previous tick over, so that the tick of the new type can look back too.

// adaptTo makes the tick's cells readable as those of some specs. It reports whether that is possible.
func (d *tickData) adaptTo(specs []CellSpec) bool {
	if slices.EqualFunc(d.values, specs, func(c cells, spec CellSpec) bool { return c.fits(spec) }) {
		return true
	}
	values := make([]cells, len(specs))
	for i, spec := range specs {
		at := slices.IndexFunc(d.values, func(c cells) bool { return c.isValueOf(spec) })
		if at < 0 {
			return false
		}
		old := &d.values[at]
		switch {
		case old.fits(spec):
			values[i] = cells{words: slices.Clone(old.words), starts: slices.Clone(old.starts), spec: spec}
		case old.spec.Type == "":
			noCells := slices.Repeat([]int{-1}, len(old.starts))
			values[i] = cells{words: make([]uint64, spec.Bytes/8+1), starts: noCells, spec: spec}
		case old.canConvertTo(spec):
			values[i] = old.convertedTo(spec)
		default:
			return false
		}
	}
	d.values = values
	return true
}

// isValueOf reports whether the cells are of the value that a spec describes, in whatever format.
func (c *cells) isValueOf(spec CellSpec) bool {
	return c.spec.Name == spec.Name && (c.spec.Hashed == spec.Hashed || c.spec.Type == "")
}

// fits reports whether the cells can be read as they are.
func (c *cells) fits(spec CellSpec) bool {
	return c.isValueOf(spec) && c.spec.Bytes == spec.Bytes && c.spec.Shared == spec.Shared && c.spec.Type == spec.Type
}

func (c *cells) canConvertTo(spec CellSpec) bool {
	return c.spec.Number.Size > 0 && spec.Number.Size > 0 && c.spec.Shared == spec.Shared
}

// convertedTo returns a copy of the cells whose numbers have a spec's format.
func (c *cells) convertedTo(spec CellSpec) cells {
	count := c.starts[len(c.starts)-1]
	converted := cells{words: make([]uint64, count*int(spec.Bytes)/8+2), starts: slices.Clone(c.starts), spec: spec}
	from := c.all()
	to := converted.all()
	for row := range count {
		bits := convert(kernel.Load(from, row, c.spec.Number.Size), c.spec.Number, spec.Number)
		store(to, row, spec.Number.Size, bits)
		hasValue := kernel.At[byte](kernel.Field(from, c.spec.Number.Size), row)
		*kernel.At[byte](kernel.Field(to, spec.Number.Size), row) = *hasValue
	}
	return converted
}

func convert(bits uint64, from, to kernel.Format) uint64 {
	switch {
	case from == to:
		return bits
	case to.Class == kernel.Float && to.Size == 4:
		return uint64(math.Float32bits(float32(from.Float(bits))))
	case to.Class == kernel.Float:
		return math.Float64bits(from.Float(bits))
	case from.Class == kernel.Float:
		return uint64(int64(from.Float(bits)))
	}
	return from.Widen(bits)
}

func store(column ecs.Column, row int, size uintptr, bits uint64) {
	switch size {
	case 1:
		*kernel.At[uint8](column, row) = uint8(bits)
	case 2:
		*kernel.At[uint16](column, row) = uint16(bits)
	case 4:
		*kernel.At[uint32](column, row) = uint32(bits)
	default:
		*kernel.At[uint64](column, row) = bits
	}
}

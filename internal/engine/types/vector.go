package types

import (
	"fmt"
	"reflect"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
)

// Vector is a path to two or three coordinates. It is read as a [Number] is. In two dimensions, Z
// is 0.
type Vector struct {
	// Dims is 2 or 3.
	Dims int

	axes [3]Number
	// Where the coordinates are floats of one size with no pointer in the way, these find them.
	floatSize uintptr
	offsets   [3]uintptr
}

// AsVector checks that a path ends at a struct with numbers X, Y and perhaps Z, in any letter
// case, or at an array of two or three numbers, or at a pointer to either.
func AsVector(path Path) (*Vector, error) {
	whole := path.Followed()
	step, names := whole.member, []string{"X", "Y", "Z"}
	if whole.Type.Kind == reflect.Array && whole.Type.Len <= 3 {
		step, names = whole.element, []string{"0", "1", "2"}
	}
	if v := vectorOf(step, names...); v != nil {
		return v, nil
	}
	return nil, fmt.Errorf("%s is not a vector: it needs numbers X and Y, or to be an array of 2 or 3 numbers", path.subject())
}

// vectorOf takes axes until a name is empty or leads to no number. It returns nil for under two.
func vectorOf(step func(name string) (Path, error), names ...string) *Vector {
	v := &Vector{}
	for _, name := range names {
		if name == "" {
			break
		}
		to, err := step(name)
		if err != nil {
			break
		}
		axis, err := AsNumber(to)
		if err != nil || axis.IsBool() {
			break
		}
		v.axes[v.Dims] = axis
		v.Dims++
	}
	if v.Dims < 2 {
		return nil
	}
	v.floatSize = v.axes[0].Format.Size
	for i, axis := range v.axes[:v.Dims] {
		if v.offsets[i] = axis.Offset(); !axis.Direct() || axis.Format != (kernel.Format{Class: kernel.Float, Size: v.floatSize}) {
			v.floatSize = 0
		}
	}
	return v
}

// Axes returns the coordinates.
func (v *Vector) Axes() []Number { return v.axes[:v.Dims] }

// Floats returns the offsets and size of the coordinates. It fails unless they are floats of one
// size, with no pointer or slice in the way.
func (v *Vector) Floats() (offsets []uintptr, size uintptr, ok bool) {
	return v.offsets[:v.Dims], v.floatSize, v.floatSize != 0
}

// Packed returns the vectors as a column of drawq.Vec3, if that is how they are stored.
func (v *Vector) Packed(column ecs.Column) ecs.Column {
	if !column.Present() || v.floatSize != 4 || v.Dims != 3 || v.offsets[1] != v.offsets[0]+4 || v.offsets[2] != v.offsets[0]+8 {
		return ecs.Column{}
	}
	return kernel.Field(column, v.offsets[0])
}

// Exact returns the coordinates without rounding them to float32.
func (v *Vector) Exact(column ecs.Column, row int) (xyz [3]float64, ok bool) {
	for i := range v.Dims {
		if xyz[i], ok = v.axes[i].Float(column, row); !ok {
			return [3]float64{}, false
		}
	}
	return xyz, true
}

// Point returns the coordinates as they are drawn.
func (v *Vector) Point(column ecs.Column, row int) (drawq.Vec3, bool) {
	switch {
	case !column.Present():
		return drawq.Vec3{}, false
	case v.floatSize == 4:
		return pointOf[float32](v, column, row), true
	case v.floatSize == 8:
		return pointOf[float64](v, column, row), true
	}
	xyz, ok := v.Exact(column, row)
	return drawq.Vec3{X: float32(xyz[0]), Y: float32(xyz[1]), Z: float32(xyz[2])}, ok
}

func pointOf[T float32 | float64](v *Vector, column ecs.Column, row int) (p drawq.Vec3) {
	p.X = float32(*kernel.At[T](kernel.Field(column, v.offsets[0]), row))
	p.Y = float32(*kernel.At[T](kernel.Field(column, v.offsets[1]), row))
	if v.Dims == 3 {
		p.Z = float32(*kernel.At[T](kernel.Field(column, v.offsets[2]), row))
	}
	return p
}

// Coordinates returns how a kernel reads the vector. It fails unless the numbers are of one format,
// with no pointer or slice in the way.
func (v *Vector) Coordinates() (c kernel.Coordinates, ok bool) {
	c.Format, c.Offsets = v.axes[0].Format, v.offsets[:v.Dims]
	for i := range v.Dims {
		if !v.axes[i].Direct() || v.axes[i].Format != c.Format {
			return c, false
		}
	}
	return c, true
}

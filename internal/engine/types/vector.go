package types

import (
	"fmt"
	"reflect"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
)

// Vector is a path to two or three coordinates. Its methods read a row of a column, as those of
// [Number] do. In two dimensions, Z is 0.
type Vector struct {
	// Dims is 2 or 3.
	Dims int

	axes [3]Number
	// floatSize is the size of the coordinates if they are floats of one size, with no pointer or slice
	// in the way. They can then be loaded straight from offsets. Otherwise floatSize is 0.
	floatSize uintptr
	offsets   [3]uintptr
}

// AsVector checks that a path ends at a struct with numbers X, Y and perhaps Z, in any letter
// case, or at an array of two or three numbers, or at a pointer to either.
func AsVector(path Path) (*Vector, error) {
	whole := path.Followed()
	var v *Vector
	if whole.Type.Kind == reflect.Array && whole.Type.Len <= 3 {
		v = vectorOf(whole.element, "0", "1", "2")
	} else {
		v = vectorOf(whole.member, "X", "Y", "Z")
	}
	if v == nil {
		return nil, fmt.Errorf("%s is not a vector: it needs numbers X and Y, or to be an array of 2 or 3 numbers",
			path.describe())
	}
	return v, nil
}

// vectorOf resolves each name to an axis with step, and stops at the first name that is empty or does
// not lead to a number. It returns nil if it finds fewer than two axes.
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
	floatFormat := kernel.Format{Class: kernel.Float, Size: v.floatSize}
	for i, axis := range v.axes[:v.Dims] {
		v.offsets[i] = axis.Offset()
		if !axis.Direct() || axis.Format != floatFormat {
			v.floatSize = 0
		}
	}
	return v
}

// Axes returns the coordinates.
func (v *Vector) Axes() []Number { return v.axes[:v.Dims] }

// Floats returns the offsets and size of the coordinates. It returns false unless they are floats of
// one size, with no pointer or slice in the way.
func (v *Vector) Floats() (offsets []uintptr, size uintptr, ok bool) {
	return v.offsets[:v.Dims], v.floatSize, v.floatSize != 0
}

// Packed returns the vectors as a column of drawq.Vec3, if they are stored as three adjacent float32s.
// Otherwise the column is not present.
func (v *Vector) Packed(column ecs.Column) ecs.Column {
	adjacent := v.offsets[1] == v.offsets[0]+4 && v.offsets[2] == v.offsets[0]+8
	if !column.Present() || v.floatSize != 4 || v.Dims != 3 || !adjacent {
		return ecs.Column{}
	}
	return kernel.Field(column, v.offsets[0])
}

// Exact returns the coordinates without rounding them to float32.
func (v *Vector) Exact(column ecs.Column, row int) (xyz [3]float64, ok bool) {
	for i := range v.Dims {
		xyz[i], ok = v.axes[i].Float(column, row)
		if !ok {
			return [3]float64{}, false
		}
	}
	return xyz, true
}

// Point returns the coordinates as they are drawn, rounded to float32.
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

// Coordinates describes the vector for a kernel. It returns false unless the numbers have one format,
// with no pointer or slice in the way.
func (v *Vector) Coordinates() (kernel.Coordinates, bool) {
	c := kernel.Coordinates{Format: v.axes[0].Format, Offsets: v.offsets[:v.Dims]}
	for i := range v.Dims {
		if !v.axes[i].Direct() || v.axes[i].Format != c.Format {
			return c, false
		}
	}
	return c, true
}

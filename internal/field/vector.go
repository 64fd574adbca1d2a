package field

import (
	"fmt"
	"reflect"
	"unsafe"
)

// Vector is a path to two or three coordinates.
type Vector struct {
	Path
	// Dims is 2 or 3.
	Dims int
	// Kind is that of X.
	Kind reflect.Kind

	axes [3]Number // from the same base as Path
}

// AsVector checks that a path ends at a struct with numbers X, Y and perhaps Z, in any letter
// case, or at an array of two or three numbers, or at a pointer to either.
func AsVector(path Path) (Vector, error) {
	v := Vector{Path: path.Followed()}
	step, names := v.member, []string{"X", "Y", "Z"}
	if v.Type.Kind() == reflect.Array && v.Type.Len() <= 3 {
		step, names = v.element, []string{"0", "1", "2"}
	}
	for _, name := range names {
		to, err := step(name)
		if err != nil {
			break
		}
		axis, err := AsNumber(to)
		if err != nil || axis.Kind == reflect.Bool {
			break
		}
		v.axes[v.Dims] = axis
		v.Dims++
	}
	if v.Dims < 2 {
		return Vector{}, fmt.Errorf("%s is not a vector: it needs numbers X and Y, or to be an array of 2 or 3 numbers", path.subject())
	}
	v.Kind = v.axes[0].Kind
	return v, nil
}

// Read returns the coordinates, with Z zero in two dimensions. It fails where the path leads nowhere.
func (v *Vector) Read(base unsafe.Pointer) (xyz [3]float64, ok bool) {
	for i := range v.Dims {
		if xyz[i], ok = v.axes[i].Float(base); !ok {
			return [3]float64{}, false
		}
	}
	return xyz, true
}

// Offsets returns the distance of each coordinate from the base. It fails if there is a pointer
// or a slice on the way, or if the coordinates are not all of Kind.
func (v *Vector) Offsets() (offsets [3]uintptr, direct bool) {
	for i := range v.Dims {
		if offsets[i], direct = v.axes[i].Offset(); !direct || v.axes[i].Kind != v.Kind {
			return [3]uintptr{}, false
		}
	}
	return offsets, true
}

// Axis returns the i-th coordinate, as a path from the same base.
func (v *Vector) Axis(i int) Number { return v.axes[i] }

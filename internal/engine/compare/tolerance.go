package compare

import (
	"fmt"
	"math"

	"github.com/massdebug/massdebug/internal/engine/types"
)

// CheckTolerance returns an error unless a number can be a [Rules.Tolerance].
func CheckTolerance(tolerance float64) error {
	if tolerance >= 0 && tolerance < 1 {
		return nil
	}
	return fmt.Errorf("the tolerance is %v; it must be 0 or more and below 1, such as 1e-6", tolerance)
}

// withinTolerance reports whether two values are floats or complex numbers that count as equal.
func (d *differ) withinTolerance(a, b types.Value) bool {
	switch {
	case d.tolerance == 0:
		return false
	case a.Type.IsFloat() && b.Type.IsFloat():
		return isClose(a.Float(), b.Float(), d.tolerance)
	case a.Type.IsComplex() && b.Type.IsComplex():
		x, y := a.Complex(), b.Complex()
		return isClose(real(x), real(y), d.tolerance) && isClose(imag(x), imag(y), d.tolerance)
	}
	return false
}

// isClose takes the tolerance as absolute for numbers up to 1, and as relative above.
func isClose(a, b, tolerance float64) bool {
	switch {
	case math.IsNaN(a) || math.IsNaN(b):
		return math.IsNaN(a) && math.IsNaN(b)
	case math.IsInf(a, 0) || math.IsInf(b, 0):
		return a == b
	}
	return math.Abs(a-b) <= tolerance*max(1, math.Abs(a), math.Abs(b))
}

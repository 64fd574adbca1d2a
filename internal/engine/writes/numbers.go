package writes

import (
	"go/token"
	"math"
	"strconv"
	"time"

	"github.com/massdebug/massdebug/internal/engine/types"
)

// This file writes the numbers of a site, for searches and for people.

// usualDigits is how many digits of a float are printed, unless more are needed to tell it from another.
const usualDigits = 5

// isRounded reports whether a number stands for several integers, since a float64 cannot tell them apart.
func (s *Site) isRounded(x float64) bool { return s.Whole && math.Abs(x) >= 1<<53 }

// Literal returns a number of the site as a search writes it.
func (s *Site) Literal(x float64) string {
	switch {
	case s.Kind == Flag || s.Kind == Presence:
		return strconv.FormatBool(x != 0)
	case s.Whole:
		return strconv.FormatFloat(x, 'f', 0, 64)
	case s.typ.IsFloat() && float64(float32(x)) == x:
		return string(types.AppendFloat(nil, x, s.typ.Size))
	}
	return string(types.AppendFloat(nil, x, 8))
}

// Equals returns a search that matches if the site has a number at a path.
func (s *Site) Equals(path string, x float64) string {
	value := s.Expression(path)
	if s.Kind == State && token.IsIdentifier(s.Print(x)) {
		return value + " == " + s.Print(x)
	}
	if !s.isRounded(x) {
		return value + " == " + s.Literal(x)
	}
	below := math.Nextafter(x, math.Inf(-1))
	above := math.Nextafter(x, math.Inf(1))
	return value + " > " + s.Literal(below) + " && " + value + " < " + s.Literal(above)
}

// Print returns a number of the site for people: an enum's name, and a float with only a few digits.
func (s *Site) Print(x float64) string { return s.print(x, usualDigits) }

// Printer is like Print, with enough digits to tell some numbers apart.
func (s *Site) Printer(numbers ...float64) func(float64) string {
	const allDigits = 17
	digits := usualDigits
	for i, a := range numbers {
		for _, b := range numbers[:i] {
			for a != b && digits < allDigits && s.print(a, digits) == s.print(b, digits) {
				digits++
			}
		}
	}
	return func(x float64) string { return s.print(x, digits) }
}

func (s *Site) print(x float64, digits int) string {
	switch {
	case s.Kind == State && s.typ.Enum != nil && !s.isRounded(x):
		name, _ := s.typ.Enum.Append(nil, uint64(int64(x)))
		return string(name)
	case s.typ.Role == types.Duration && s.Kind == Amount && !s.isRounded(x):
		return time.Duration(x).String()
	case s.isRounded(x):
		return "about " + strconv.FormatFloat(x, 'g', digits, 64)
	case s.Whole:
		return s.Literal(x)
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', digits, 64), 64)
	return string(types.AppendFloat(nil, rounded, 8))
}

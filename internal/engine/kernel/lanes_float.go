package kernel

import (
	"go/token"

	"github.com/massdebug/massdebug/ecs"
)

// LaneGroup is how many lanes the assembly takes at once.
const LaneGroup = 8

// wholeGroups returns how many of n lanes the assembly can take.
func (s Set) wholeGroups(n int) int {
	if !s.avx2 {
		return 0
	}
	return n &^ (LaneGroup - 1)
}

// Load fills the first n lanes from a column of numbers.
func (s Set) Load(out *Lanes, values ecs.Column, f Format, n int) {
	done := s.wholeGroups(n)
	switch {
	case done == 0:
	case f.Size == 8: // an integer of this size is only copied, as a float is
		loadDoublesAVX2(out, values, done)
	case f.Class == Float:
		loadSinglesAVX2(out, values, done)
	default:
		done = 0
	}
	if done < n {
		out.widen(values, f, done, n)
	}
}

// LoadFloats is equivalent to Load followed by [Lanes.ToFloats].
func (s Set) LoadFloats(out *Lanes, values ecs.Column, f Format, n int) {
	done := s.wholeGroups(n)
	switch {
	case f == Format{Signed, 4} && done > 0:
		loadInt32sAVX2(out, values, done)
		if done < n {
			convert[int32](From(values, done), out.Floats()[done:n])
		}
	case f == Format{Signed, 8}:
		convert[int64](values, out.Floats()[:n])
	default:
		s.Load(out, values, f, n)
		out.ToFloats(f.Class, n)
	}
}

// Compute sets the first n lanes of out to a op b, and may overwrite a few lanes after them. op is one
// of + - * / on floats, or & on their bits. out may be the same as a or b.
func (s Set) Compute(out, a *Lanes, op token.Token, b *Lanes, n int) {
	if s.avx2 {
		computeAVX2(out, a, b, int(op-token.ADD), n)
		return
	}
	result := out.Floats()[:n]
	x, y := a.Floats(), b.Floats()
	switch op {
	case token.ADD:
		for i := range result {
			result[i] = x[i] + y[i]
		}
	case token.SUB:
		for i := range result {
			result[i] = x[i] - y[i]
		}
	case token.MUL:
		for i := range result {
			result[i] = x[i] * y[i]
		}
	case token.AND:
		for i := range result {
			out[i] = a[i] & b[i]
		}
	default:
		for i := range result {
			result[i] = x[i] / y[i]
		}
	}
}

// CompareFloats keeps the lanes in which a op b is true. op is one of <, <=, == and !=.
func (s Set) CompareFloats(a *Lanes, op token.Token, b *Lanes, lanes *LaneSet) {
	if !s.avx2 {
		compare[float64](a.Column(), op, b.Column(), lanes[:])
		return
	}
	n := lanes.End()
	switch op {
	case token.LSS:
		compareAVX2(a, b, 0, n, lanes)
	case token.LEQ:
		compareAVX2(a, b, 1, n, lanes)
	case token.EQL:
		compareAVX2(a, b, 2, n, lanes)
	default:
		compareAVX2(a, b, 3, n, lanes)
	}
}

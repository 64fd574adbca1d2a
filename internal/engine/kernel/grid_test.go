package kernel

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/ecs"
)

func TestLoadPointsAgreesWithItsDefinition(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	formats := []Format{{Float, 4}, {Float, 8}, {Float, 4}, {Float, 8}, {Signed, 2}, {Signed, 4}, {Signed, 8}, {Unsigned, 1}, {Unsigned, 8}}
	memory := guardedBytes(t, 1<<16)
	for i := range memory {
		memory[i] = byte(rng.Uint32() | 0x40*rng.Uint32N(2)) // so that many a float64 fits a float32
	}
	for range 3000 {
		c, dims := Coordinates{Format: formats[rng.IntN(len(formats))]}, 2+rng.IntN(2)
		span := dims + rng.IntN(2)*rng.IntN(3)
		for _, slot := range rng.Perm(span)[:dims] {
			c.Offsets = append(c.Offsets, uintptr(slot)*c.Format.Size)
		}
		if rng.IntN(2) == 0 {
			c.Origin = [3]float64{rng.NormFloat64(), 1e6 * rng.NormFloat64(), 7}
		}
		n, stride := 1+rng.IntN(MaxPoints+20), uintptr(span+rng.IntN(3))*c.Format.Size
		size := uintptr(n-1)*stride + uintptr(span)*c.Format.Size
		rows := ecs.Column{Base: ColumnOf(memory[uintptr(len(memory))-size:]).Base, Stride: stride}
		for _, set := range []Set{{}, Best()} {
			var points Points
			set.LoadPoints(&points, rows, n, &c)
			require.Equal(t, min(n, MaxPoints), points.n)
			for i := range 3 * points.n {
				row, axis, value := i/3, i%3, 0.0
				if axis < dims {
					value = c.Format.Float(Load(Field(rows, c.Offsets[axis]), row, c.Format.Size))
				}
				if want, got := float32(value-c.Origin[axis]), *At[float32](points.axis(axis), row); want != got && !(math.IsNaN(value) && got != got) {
					t.Fatalf("%s, %+v, row %d, axis %d: %v, not %v", set.Name(), c, row, axis, got, want)
				}
			}
		}
	}
}

// randomPoints are on quarters, so that many are on an edge.
func randomPoints(rng *rand.Rand) *Points {
	odd := []float64{math.NaN(), math.Inf(1), math.Inf(-1), math.Copysign(0, -1), 3e38, -3e38, -1e-30}
	p := &Points{n: rng.IntN(MaxPoints + 1)}
	for i := range 3 * MaxPoints {
		if p.axes[i%3][i/3] = float32(rng.IntN(40)-20) / 4; rng.IntN(30) == 0 {
			p.axes[i%3][i/3] = float32(odd[rng.IntN(len(odd))])
		}
	}
	return p
}

func finitePoint(p *Points, i int) bool {
	sum := float64(p.axes[0][i]) + float64(p.axes[1][i]) + float64(p.axes[2][i])
	return !math.IsNaN(sum) && !math.IsInf(sum, 0)
}

func TestBoundAgreesWithItsDefinition(t *testing.T) {
	for seed := range uint64(600) {
		rng, set := rand.New(rand.NewPCG(seed/2, 7)), []Set{{}, Best()}[seed%2]
		reach := []float32{2, 4.5, math.MaxFloat32}[rng.IntN(3)]
		fence := Box{[3]float32{-reach, 1 - reach, -reach}, [3]float32{reach, reach, reach - 1}}
		var parts [2]Bounds
		parts[0].Reset(fence)
		parts[1].Reset(fence)
		want, inside, nonFinite := parts[0].Box(), 0, 0
		for batch := range 3 {
			p := randomPoints(rng)
			p.n /= 1 + rng.IntN(8)
			set.Bound(&parts[batch%2], p)
			for i := range p.n {
				within := true
				for axis := range 3 {
					within = within && p.axes[axis][i] >= fence.Lo[axis] && p.axes[axis][i] <= fence.Hi[axis]
				}
				inside, nonFinite = inside+int(OneIf(within)), nonFinite+int(OneIf(!finitePoint(p, i)))
				for axis := 0; within && axis < 3; axis++ {
					want.Lo[axis], want.Hi[axis] = min(want.Lo[axis], p.axes[axis][i]), max(want.Hi[axis], p.axes[axis][i])
				}
			}
		}
		parts[0].Add(&parts[1])
		require.Equal(t, []any{want, inside, nonFinite}, []any{parts[0].Box(), parts[0].Inside, parts[0].NonFinite}, "seed %d", seed)
	}
}

func TestCountCellsAgreesWithItsDefinition(t *testing.T) {
	for seed := range uint64(200) {
		rng, set := rand.New(rand.NewPCG(seed/2, 8)), []Set{{}, Best()}[seed%2]
		axis := func() GridAxis {
			return GridAxis{float32(rng.IntN(9) - 4), []float32{-2, -0.125, 0.125, 1, 16}[rng.IntN(5)], 1 + rng.Int32N(100)}
		}
		g := Grid{axis(), axis(), 1 + rng.IntN(2)}
		parts := []*CellCounts{{}, {}}
		parts[0].Reset(&g, 0)
		parts[1].Reset(&g, 0)
		want, nonFinite := make([]uint32, g.cells()), 0
		for batch := range 100 { // enough to overflow a byte
			p := randomPoints(rng)
			set.CountCells(parts[batch%2], &g, p)
			for i := range p.n {
				column := math.Floor(float64((p.axes[0][i] - g.Columns.Start) * g.Columns.Scale))
				row := math.Floor(float64((p.axes[g.RowAxis][i] - g.Rows.Start) * g.Rows.Scale))
				if !finitePoint(p, i) {
					nonFinite++
				} else if column >= 0 && column < float64(g.Columns.Cells) && row >= 0 && row < float64(g.Rows.Cells) {
					want[int(row)*int(g.Columns.Cells)+int(column)]++
				}
			}
		}
		got := make([]uint32, len(want))
		got[0] = 99
		set.SumCells(got, parts)
		require.Equal(t, want, got, "seed %d", seed)
		require.Equal(t, nonFinite, parts[0].NonFinite+parts[1].NonFinite)
	}
}

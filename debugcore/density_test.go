package debugcore_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/mlange-42/arche/ecs"
	"github.com/mlange-42/arche/generic"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
)

type (
	packedSpot struct {
		Before  uint32
		X, Y, Z float32
	}
	wideSpot  struct{ X, Y, Z float64 }
	flatSpot  struct{ X, Y float32 }
	chosenOne struct{}
)

// scatter attaches to a world of n points, every third one chosen. They lie on multiples of 1/4,
// so that many are on the edge of a cell and no rounding is in doubt.
func scatter[P any](t *testing.T, n int, spot func(drawq.Vec3) P, options ...debugcore.Option) (*debugcore.Debugger, []drawq.Vec3) {
	random := rand.New(rand.NewPCG(uint64(n), 1))
	odd := []float64{math.NaN(), math.Inf(1), math.Inf(-1), math.Copysign(0, -1), 3e38, -3e38}
	number := func() float32 {
		if random.IntN(200) == 0 {
			return float32(odd[random.IntN(len(odd))])
		}
		return float32(random.IntN(160)-80) / 4
	}
	world := ecs.NewWorld()
	plain, chosen := generic.NewMap1[P](&world), generic.NewMap2[P, chosenOne](&world)
	world.NewEntity(ecs.ComponentID[chosenOne](&world)) // has no position
	_, flat := any(*new(P)).(flatSpot)
	points := make([]drawq.Vec3, n)
	for i := range points {
		points[i] = drawq.Vec3{X: number(), Y: number()}
		if !flat {
			points[i].Z = number()
		}
		if at := spot(points[i]); i%3 == 0 {
			chosen.NewWith(&at, &chosenOne{})
		} else {
			plain.NewWith(&at)
		}
	}
	d, err := debugcore.Attach(&world, options...)
	require.NoError(t, err)
	t.Cleanup(func() { d.Close() })
	return d, points
}

func plainDensity(points []drawq.Vec3, space drawq.Space, s debugcore.DensitySettings) debugcore.DensityMap {
	want := debugcore.DensityMap{Counts: make([]uint32, s.Columns*s.Rows)}
	right, up := space.TopDown()
	for i, p := range points {
		column := math.Floor(float64(p.Dot(right)-s.Left) / float64(s.Width) * float64(s.Columns))
		row := math.Floor(float64(p.Dot(up)-s.Bottom) / float64(s.Height) * float64(s.Rows))
		switch {
		case s.Where != "" && i%3 != 0:
		case !p.Finite():
			want.NonFinite++
		case column >= 0 && column < float64(s.Columns) && row >= 0 && row < float64(s.Rows):
			want.Counts[int(row)*s.Columns+int(column)]++
		}
	}
	return want
}

func checkDensity(t *testing.T, d *debugcore.Debugger, points []drawq.Vec3) {
	for _, s := range []debugcore.DensitySettings{
		{Left: -32, Bottom: -32, Width: 64, Height: 64, Columns: 32, Rows: 16},
		{Left: 0, Bottom: 0, Width: 8, Height: 4, Columns: 64, Rows: 2},
		{Left: -4, Bottom: 2, Width: 16, Height: 16, Columns: 1, Rows: 1024, Where: "has(chosenOne)"},
	} {
		got, err := d.Density(s)
		require.NoError(t, err)
		require.Equal(t, plainDensity(points, d.Describe().Space, s), got, "%+v", s)
	}

	var want [][2]drawq.Vec3
	for _, p := range points {
		if p.Finite() && want == nil {
			want = [][2]drawq.Vec3{{p, p}}
		} else if p.Finite() {
			lo, hi := want[0][0], want[0][1]
			want[0] = [2]drawq.Vec3{
				{X: min(lo.X, p.X), Y: min(lo.Y, p.Y), Z: min(lo.Z, p.Z)},
				{X: max(hi.X, p.X), Y: max(hi.Y, p.Y), Z: max(hi.Z, p.Z)},
			}
		}
	}
	lo, hi, ok, err := d.Bounds()
	require.NoError(t, err)
	require.Equal(t, want != nil, ok)
	if ok {
		assert.Equal(t, want[0], [2]drawq.Vec3{lo, hi})
	}
}

func packedAt(p drawq.Vec3) packedSpot { return packedSpot{X: p.X, Y: p.Y, Z: p.Z} }

func TestDensityAndBoundsMatchPlainLoops(t *testing.T) {
	for _, n := range []int{0, 1, 7000} {
		d, points := scatter(t, n, packedAt, debugcore.WithPosition("packedSpot"), debugcore.WithLeftHanded())
		checkDensity(t, d, points)
		d, points = scatter(t, n, func(p drawq.Vec3) wideSpot { return wideSpot{float64(p.X), float64(p.Y), float64(p.Z)} },
			debugcore.WithPosition("wideSpot"), debugcore.WithUpAxis(drawq.YUp))
		checkDensity(t, d, points)
		d, points = scatter(t, n, func(p drawq.Vec3) flatSpot { return flatSpot{p.X, p.Y} },
			debugcore.WithPosition("flatSpot"), debugcore.WithUpAxis(drawq.YDown))
		checkDensity(t, d, points)
	}
}

func TestDensityOnSeveralWorkers(t *testing.T) {
	d, points := scatter(t, 270_000, packedAt, debugcore.WithPosition("packedSpot"), debugcore.WithWorkers(7))
	checkDensity(t, d, points)
}

func TestDensityAllocatesNothing(t *testing.T) {
	d, _ := scatter(t, 5000, packedAt, debugcore.WithPosition("packedSpot"))
	s := debugcore.DensitySettings{Width: 8, Height: 8, Columns: 8, Rows: 8, Where: "has(chosenOne)"}
	assert.Zero(t, testing.AllocsPerRun(5, func() { _, _ = d.Density(s) }))
}

func TestDensityRefusesBadGrids(t *testing.T) {
	d, _ := scatter(t, 1, packedAt, debugcore.WithPosition("packedSpot"))
	nan := float32(math.NaN())
	for s, cause := range map[debugcore.DensitySettings]string{
		{Width: 1, Height: 1, Columns: 1025, Rows: 1}:           "1 to 1024 a side",
		{Width: 1, Height: 1, Columns: 1}:                       "1 to 1024 a side",
		{Height: 1, Columns: 1, Rows: 1}:                        "positive size",
		{Width: -1, Height: 1, Columns: 1, Rows: 1}:             "positive size",
		{Left: nan, Width: 1, Height: 1, Columns: 1, Rows: 1}:   "finite",
		{Width: 1, Height: 1, Columns: 1, Rows: 1, Where: "x("}: "column",
	} {
		_, err := d.Density(s)
		assert.ErrorContains(t, err, cause, "%+v", s)
	}
}

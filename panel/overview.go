package panel

import (
	"slices"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/parse"
)

const defaultOverviewSide = 64

// mapOverview counts entities in a square grid that covers the whole population except the strays.
func mapOverview(r *request) (object, error) {
	side, err := r.intParam("side", defaultOverviewSide, 1, maxMapSide)
	if err != nil {
		return nil, err
	}
	answer, err := r.ask(func(d *debugcore.Debugger) (object, error) {
		bulk, err := d.Bulk()
		if err != nil {
			return nil, err
		}
		grid := squareAround(bulk.Lo, bulk.Hi, d.Describe().Space)
		grid.Columns, grid.Rows = side, side
		grid.Where = parse.AllOf(r.Form["where"]...)
		density, err := d.Density(grid)
		answer := object{
			"area":       []float32{grid.Left, grid.Bottom, grid.Width, grid.Height},
			"side":       side,
			"counts":     slices.Clone(density.Counts),
			"non_finite": density.NonFinite,
			"outside":    bulk.Strays,
		}
		if density.LeftOut != "" {
			answer["left_out"] = density.LeftOut
		}
		return answer, err
	})
	if err == nil {
		answer["full"] = fullCount(answer["counts"].([]uint32))
	}
	return answer, err
}

// squareAround returns a square that covers the box from lo to hi, seen from above. It leaves a
// margin, because a cell excludes its right and top edges.
func squareAround(lo, hi drawq.Vec3, space drawq.Space) debugcore.DensitySettings {
	right, up := space.TopDown()
	middle := lo.Scale(0.5).Add(hi.Scale(0.5))
	size := hi.Sub(lo)
	x, y := middle.Dot(right), middle.Dot(up)
	width, height := size.Dot(right), size.Dot(up) // either may be negative

	extent := max(width, -width, height, -height)
	// Far from the origin, rounding would collapse a smaller square.
	minSide := max(x, -x, y, -y) / (1 << 18)
	side := max(1.05*extent, minSide, 1e-20)
	if width == 0 && height == 0 {
		side = max(side, space.Unit) // a lone entity needs a square too
	}
	return debugcore.DensitySettings{Left: x - side/2, Bottom: y - side/2, Width: side, Height: side}
}
